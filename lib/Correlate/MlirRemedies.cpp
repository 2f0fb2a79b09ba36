// The checks word their remedies for CUDA. These say the same in MLIR's terms.

#include "Tracers.h"

namespace gestell {

static StringRef remedyInMlir(const Observation &Seen) {
  StringRef General = Seen.Found.Remedy.Text;
  switch (Seen.Found.What) {
  case Kind::Spill:
    return "keep fewer values live at once: unroll less, or tile smaller. A "
           "smaller known_block_size allows more registers";
  case Kind::RegisterPressure:
    return "read or compute values where they are used, or unroll less";
  case Kind::LocalMemory:
    return Seen.Form == Variant::CallFrame
               ? "inline the callee, or pass the data by value"
               : "unroll the loops that index the buffer, so that every index "
                 "is a constant, or keep it in workgroup memory";
  case Kind::NarrowAccess:
    return "move the run with one unmasked vector.load or vector.store that "
           "states its alignment";
  case Kind::GenericAccess:
    return "keep each memref in one memory space, and index a vector only by "
           "constants";
  case Kind::ByteCopy:
    return "move the data with vector.load and vector.store, and state their "
           "alignment";
  case Kind::UnfusedFma:
    return General.contains("fmaf")
               ? "give both operations fastmath<contract>, or use math.fma"
               : "";
  case Kind::Fp64:
    return Seen.Form == Variant::DeliberateDouble
               ? ""
               : "compute in f32, with no arith.extf";
  case Kind::SlowDiv:
    return General.contains("__fdividef")
               ? "give arith.divf fastmath<afn>, if 2 units in the last place "
                 "are enough"
               : "";
  case Kind::AtomicLoop:
    return General.contains("atomicMax")
               ? "use memref.atomic_rmw maxs or mins on the bits as an "
                 "integer, which orders non-negative floats"
               : "";
  case Kind::Call:
    return General.contains("__forceinline__") ? "run the inline pass first"
                                               : "";
  default:
    return "";
  }
}

void adviseInMlir(const Trail &T, Observation &Seen) {
  if (llvm::none_of(T.Book.Steps,
                    [](const Step &S) { return S.When == Phase::Mlir; }))
    return;
  if (StringRef Text = remedyInMlir(Seen); !Text.empty())
    Seen.Found.Remedy.Text = Text;
}

} // namespace gestell
