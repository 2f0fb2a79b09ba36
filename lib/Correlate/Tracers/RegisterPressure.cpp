// register-pressure: who made or stretched the live ranges at the peak.

#include "../Pressure.h"

namespace gestell {

TraceResult traceRegisterPressure(const TraceContext &T,
                                  const Observation &Seen) {
  return tracePressure(T, Seen);
}

} // namespace gestell
