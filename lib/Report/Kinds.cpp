// The table that Kinds.def describes.

#include "gestell/Report/Kinds.h"

namespace gestell {

// The table names kinds and traits without their scopes.
namespace kind_table {

using namespace trait;
#define KIND(Id, ...) [[maybe_unused]] constexpr Kind Id = Kind::Id;
#include "gestell/Report/Kinds.def"

static ArrayRef<KindInfo> rows() {
#define GESTELL_LIST(...)                                                      \
  {                                                                            \
    __VA_ARGS__                                                                \
  }
  static const KindInfo Rows[] = {
#define KIND(Id, Name, Traits, Symptoms, Meaning, Help)                        \
  {Traits, GESTELL_LIST Symptoms, Meaning, Help},
#include "gestell/Report/Kinds.def"
  };
#undef GESTELL_LIST
  return Rows;
}

} // namespace kind_table

const KindInfo &infoOf(Kind What) {
  return kind_table::rows()[static_cast<size_t>(What)];
}

StringRef meaning(Kind K) { return infoOf(K).Meaning; }

ArrayRef<StringRef> spellings(Kind) {
  static constexpr StringRef Names[] = {
#define KIND(Id, Name, ...) Name,
#include "gestell/Report/Kinds.def"
  };
  return Names;
}

} // namespace gestell
