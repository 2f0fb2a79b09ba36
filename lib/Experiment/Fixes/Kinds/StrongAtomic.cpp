// strong-atomic: the forms of atomicCAS that name a scope are relaxed under
// clang too. Neither scope is narrower than the memory that it is used on.

#include "../Remedies.h"

namespace gestell::fixes {

std::vector<Remedy> remediesForStrongAtomic(const Site &At) {
  bool InBlock = true;
  std::vector<const Syntax *> Calls;
  for (ArrayRef<unsigned> Group : At.Seen.Groups)
    for (const Syntax *Call : At.callsOf(Group.front()))
      if (Call->Word == "atomicCAS") {
        Calls.push_back(Call);
        // A function may also be called on global memory, from another kernel.
        InBlock &= At.Declared && Call->In == At.Definition &&
                   At.Facts.instruction(Group.front()).space() == Space::Shared;
      }
  StringRef Scoped = InBlock ? "atomicCAS_block" : "atomicCAS_system";
  Editor Edits(*At.Code);
  std::vector<SourceLine> Places;
  for (const Syntax *Call : Calls) {
    Edits.replace(Call->part(0).Text, Scoped);
    Places.push_back(At.Code->placeOf(*Call));
  }
  return {
      {edit::ScopedSwap(Scoped, Places), Edits.take(), {&advice::ScopedSwap}}};
}

} // namespace gestell::fixes
