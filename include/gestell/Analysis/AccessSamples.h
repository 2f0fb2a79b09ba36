// What each access did when a sample of the grid was executed, in sum.

#ifndef GESTELL_ANALYSIS_ACCESSSAMPLES_H
#define GESTELL_ANALYSIS_ACCESSSAMPLES_H

#include "gestell/Analysis/KernelFacts.h"

namespace gestell {

class AccessSamples {
public:
  /// Prefer samplesOf, which keeps the result.
  explicit AccessSamples(const KernelFacts &Facts);

  /// For an atomic, the mean of the most lanes that name one address.
  double contenders(unsigned Inst) const;
  /// Whether its address rests on data that was made up.
  bool followsData(unsigned Inst) const { return Of.lookup(Inst).FollowsData; }
  /// Whether it ran, and only in buffers that nothing wrote to.
  bool readsUnwritten(unsigned Inst) const;

private:
  struct Sum {
    unsigned Runs = 0;
    unsigned Contenders = 0;
    bool FollowsData = false;
    SmallVector<uint16_t, 1> Buffers;
  };

  DenseMap<unsigned, Sum> Of;
  SmallVector<uint16_t, 4> Written;
};

inline const AccessSamples &samplesOf(const KernelFacts &Facts) {
  return Facts.derived<AccessSamples>();
}

} // namespace gestell

#endif
