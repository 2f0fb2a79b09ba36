// The columns of Kinds.def.

#ifndef GESTELL_REPORT_KINDS_H
#define GESTELL_REPORT_KINDS_H

#include "gestell/Report/Finding.h"

namespace gestell {

namespace trait {
constexpr unsigned None = 0;
/// It is about the kernel's registers, so which line it names is up to the
/// register allocator.
constexpr unsigned Pressure = 1 << 0;
/// It is about the addresses that the lanes of a warp touch together.
constexpr unsigned AccessPattern = 1 << 1;
/// Its instructions access local memory.
constexpr unsigned LocalTraffic = 1 << 2;
/// Curing it moves no fewer bytes through DRAM.
constexpr unsigned SmOnly = 1 << 3;
/// It slows down instructions that it does not point at.
constexpr unsigned Indirect = 1 << 4;
/// It describes a loop's overhead or its schedule, and no one operation.
constexpr unsigned Schedule = 1 << 5;
/// Its instructions do none of the source's work, and their share raises it.
constexpr unsigned Overhead = 1 << 6;
/// A check may see it only once unrolling has put the trips side by side.
constexpr unsigned ShownByUnrolling = 1 << 7;
/// No particular opcode marks it.
constexpr unsigned AnyInstruction = 1 << 8;
} // namespace trait

struct KindInfo {
  unsigned Traits;
  /// The kinds that are mere symptoms where they lie on a finding of this one.
  std::vector<Kind> Symptoms;
  StringRef Meaning;
  StringRef Help;
};

const KindInfo &infoOf(Kind What);

/// Whether \p What has any of \p Traits.
inline bool hasTrait(Kind What, unsigned Traits) {
  return (infoOf(What).Traits & Traits) != 0;
}

} // namespace gestell

#endif
