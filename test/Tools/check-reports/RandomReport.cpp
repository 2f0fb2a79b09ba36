// Walks the structs' lists of fields, so a new field is covered at once.

#include "RandomReport.h"
#include "llvm/ADT/bit.h"
#include <cmath>
#include <random>

namespace gestell {
namespace {

constexpr StringRef Fragments[] = {"k.cu",    "gemm",   "loop at ",
                                   " ",       "\"",     "\\",
                                   "\n",      "\r",     "\t",
                                   "\x1b[2J", "\x7f",   "</script>",
                                   "`|`",     "{0}",    "%s",
                                   "é",       "漢字",   "\u202e",
                                   "😀",      "<b>(x)", StringRef("\0", 1)};

struct Filler {
  std::mt19937_64 Random;

  unsigned below(size_t Limit) { return Random() % Limit; }
  template <typename T> void operator()(StringRef, T &Value) { fill(Value); }
  template <typename T> void orNull(StringRef, T &Value) { fill(Value); }

  void fill(bool &Value) { Value = below(2); }
  void fill(double &Value) {
    Value = below(2) ? below(1000) / 100.0 : llvm::bit_cast<double>(Random());
    Value = std::isfinite(Value) ? Value : 0;
  }
  void fill(std::string &Value) {
    for (unsigned Left = below(5); Left != 0; --Left)
      Value += Fragments[below(std::size(Fragments))];
  }
  void fill(SourceLine &Place) {
    if (below(4))
      Place = {Fragments[below(3) ? 0 : below(std::size(Fragments))].str(),
               1 + below(4), below(9)};
  }
  template <typename T> void fill(T &Value) {
    if constexpr (std::is_enum_v<T>)
      Value = static_cast<T>(below(spellings(Value).size()));
    else if constexpr (std::is_integral_v<T>)
      Value = static_cast<T>(below(8) ? below(4) : Random());
    else
      Value.fields(*this);
  }
  template <typename T> void fill(std::optional<T> &Value) {
    if (below(3))
      fill(Value.emplace());
  }
  template <typename T> void fill(std::vector<T> &Values) {
    for (unsigned Left = below(4); Left != 0; --Left)
      fill(Values.emplace_back());
  }
  template <typename T> void fill(std::map<std::string, T> &Values) {
    std::vector<std::string> Keys;
    fill(Keys);
    for (const std::string &Key : Keys)
      fill(Values[Key]);
  }
};

struct Lister {
  raw_ostream &OS;

  template <typename T> void operator()(StringRef Name, T &Value) {
    OS << '\n' << Name << '=';
    list(Value);
  }
  template <typename T> void orNull(StringRef Name, T &Value) {
    (*this)(Name, Value);
  }

  void list(double &Value) { OS << llvm::bit_cast<uint64_t>(Value) << ' '; }
  void list(std::string &Value) { OS << Value.size() << ':' << Value; }
  template <typename T> void list(T &Value) {
    if constexpr (std::is_class_v<T>)
      Value.fields(*this);
    else
      OS << static_cast<uint64_t>(Value) << ' ';
  }
  template <typename T> void list(std::optional<T> &Value) {
    OS << (Value ? "some " : "none ");
    if (Value)
      list(*Value);
  }
  template <typename T> void list(std::vector<T> &Values) {
    OS << Values.size() << " items ";
    for (T &Value : Values)
      list(Value);
  }
  template <typename T> void list(std::map<std::string, T> &Values) {
    for (auto &[Key, Value] : Values)
      (*this)(Key, Value);
  }
};

} // namespace

static void keepBelow(std::optional<unsigned> &Index, size_t Limit) {
  if (Index >= Limit)
    Index.reset();
}

static void makeConsistent(KernelReport &K) {
  K.Name += "k";
  K.Arch += "sm_90";
  for (auto [Index, Loop] : llvm::enumerate(K.Loops))
    keepBelow(Loop.Parent, Index);
  for (auto [Index, Step] : llvm::enumerate(K.Steps))
    keepBelow(Step.Previous, Index);
  for (auto [Index, I] : llvm::enumerate(K.Instructions)) {
    I.Offset = Index;
    keepBelow(I.Loop, K.Loops.size());
    keepBelow(I.History, K.Steps.size());
  }
  for (Finding &F : llvm::concat<Finding>(K.Findings, K.Silenced))
    keepBelow(F.Loop, K.Loops.size());
  for (StageLine &Line : llvm::concat<StageLine>(K.IR, K.Ptx))
    keepBelow(Line.History, K.Steps.size());
}

Report randomReport(unsigned Seed) {
  Filler Fill{std::mt19937_64(Seed)};
  Report R;
  Fill.fill(R);
  R.Toolchain["gestell"] = "1";
  for (KernelReport &K : R.Kernels) {
    makeConsistent(K);
    if (Fill.below(4))
      K.NotAnalysed.clear();
  }
  Fill.fill(R.Sources.emplace_back(SourceFile{"k.cu", "a\n\tb(é)\n"}).Text);
  return R;
}

std::string listValues(Report &R) {
  std::string Values;
  llvm::raw_string_ostream OS(Values);
  Lister{OS}.list(R);
  return Values;
}

} // namespace gestell
