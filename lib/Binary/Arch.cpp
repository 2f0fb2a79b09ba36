// The names of GPU architectures.

#include "gestell/Binary/Arch.h"

using namespace gestell;

std::optional<Arch> Arch::parse(StringRef Name) {
  std::string Lower = Name.trim().lower();
  StringRef Rest = Lower;
  if (Rest.consume_front("sm") || Rest.consume_front("compute"))
    Rest = Rest.drop_front(Rest.starts_with("_") || Rest.starts_with("-"));

  Arch Result;
  if (Rest.consumeInteger(10, Result.Number) || Result.Number > 999)
    return std::nullopt;
  if (Rest.consume_front(".")) {
    unsigned Minor = 0;
    if (Rest.consumeInteger(10, Minor) || Minor > 9)
      return std::nullopt;
    Result.Number = Result.Number * 10 + Minor;
  }
  if (Rest == "a" || Rest == "f")
    Result.Suffix = Rest.front();
  else if (!Rest.empty())
    return std::nullopt;
  if (Result.Number < 10)
    return std::nullopt;
  return Result;
}

ArrayRef<unsigned> Arch::knownNumbers() {
  static constexpr unsigned Numbers[] = {75,  80,  86,  87,  88,  89, 90,
                                         100, 101, 103, 110, 120, 121};
  return Numbers;
}

std::string Arch::name() const {
  return "sm_" + std::to_string(Number) + std::string(Suffix != 0, Suffix);
}
