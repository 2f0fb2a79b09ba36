// A kernel's estimated time: what limits it, what it assumes, and where it
// goes.

#include "Formats.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include <cmath>

namespace gestell {

std::string microsecondsText(double Microseconds) {
  auto [Value, Unit] = Microseconds >= 1e6 ? std::pair(Microseconds / 1e6, "s")
                       : Microseconds >= 1e3
                           ? std::pair(Microseconds / 1e3, "ms")
                           : std::pair(Microseconds, "µs");
  return Value < 10 ? text("{0:f1} {1}", Value, Unit)
                    : text("{0:f0} {1}", Value, Unit);
}

std::string resourceText(StringRef Resource) {
  return llvm::StringSwitch<std::string>(Resource)
      .Case("issue", "instruction issue")
      .Case("registers", "the register banks")
      .Cases({"alu", "fma", "fp64", "xu", "tensor"},
             text("the {0} pipe", Resource))
      .Case("l1", "L1 and shared memory")
      .Case("constant", "the constant cache")
      .Case("l2", "reads from L2")
      .Case("stores", "writes to L2")
      .Case("dram", "device memory")
      .Case("launch", "the launch itself")
      .Default(Resource.str());
}

static std::string gridText(const LaunchReport &Launched) {
  ArrayRef<unsigned> Shape = Launched.Grid;
  while (Shape.size() > 1 && Shape.back() == 1)
    Shape = Shape.drop_back();
  return text("a grid of {0:$[×]}",
              llvm::make_range(Shape.begin(), Shape.end()));
}

static std::string assumptionsText(const KernelReport &K) {
  constexpr size_t MostShown = 4;
  const EstimateReport &E = *K.Estimate;
  SmallVector<std::string> Parts, Options;
  if (llvm::is_contained(E.Assumed, "grid")) {
    Parts.push_back(K.Launched ? gridText(*K.Launched) : "a large grid");
    Options.emplace_back("--grid");
  }
  if (llvm::is_contained(E.Assumed, "arguments")) {
    size_t Shown = 0;
    for (const auto &[Name, Value] : E.AssumedValues)
      if (Shown++ < MostShown)
        Parts.push_back(text(
            "{0}{1} = {2}",
            !Name.empty() && llvm::isDigit(Name.front()) ? "parameter " : "",
            Name,
            Value == std::trunc(Value) ? text("{0:f0}", Value)
                                       : text("{0:f1}", Value)));
    if (Shown == 0 || Shown > MostShown)
      Parts.emplace_back(Shown ? "other arguments" : "its arguments");
    Options.emplace_back("--param");
  }
  return Parts.empty() ? ""
                       : text("assuming {0} ({1})", llvm::join(Parts, ", "),
                              llvm::join(Options, ", "));
}

/// "62% line 7, 30% line 9", for the few that take the most.
static std::string
sharesText(const KernelReport &K,
           function_ref<std::string(const InstructionReport &)> Label) {
  constexpr size_t MostShown = 6;
  constexpr double LeastShare = 0.01;
  llvm::MapVector<std::string, double, std::map<std::string, unsigned>> Times;
  for (const InstructionReport &I : K.Instructions)
    if (I.Microseconds > 0.0)
      if (std::string Name = Label(I); !Name.empty())
        Times[Name] += *I.Microseconds;
  auto Sorted = Times.takeVector();
  llvm::stable_sort(
      Sorted, [](const auto &A, const auto &B) { return A.second > B.second; });
  SmallVector<std::string> Parts;
  for (const auto &[Name, Time] : ArrayRef(Sorted).take_front(MostShown))
    if (double Share = Time / K.Estimate->Microseconds; Share >= LeastShare)
      Parts.push_back(text("{0:f0}% {1}", 100 * Share, Name));
  return llvm::join(Parts, ", ");
}

void printEstimate(const KernelReport &K, Printer &P) {
  const EstimateReport &E = *K.Estimate;
  P.row("time", text("about {0} on the {1}, limited by {2}",
                     microsecondsText(E.Microseconds), StringRef(E.Gpu).upper(),
                     resourceText(E.Resource)));
  if (std::string Assumed = assumptionsText(K); !Assumed.empty())
    P.row("", Assumed, Ink::Faint);
  if (E.Unsure)
    P.row("", "unsure: branches on data decide much of the work", Ink::Faint);
  if (!P.options().Summary)
    return;
  if (!E.GpuMeasured)
    P.row("", "this GPU was not measured, so its latencies are the H100's",
          Ink::Faint);
  std::string Lines = sharesText(K, [&](const InstructionReport &I) {
    return I.Source ? placeText(I.Source, K.Source.File) : "";
  });
  std::string Passes = sharesText(K, [](const InstructionReport &I) {
    // Instruction selection has a hand in everything.
    auto Last = llvm::find_if(llvm::reverse(I.Passes), [](StringRef Pass) {
      return Pass != "nvptx-isel";
    });
    return I.Synthetic == "spill"    ? "spills"
           : Last == I.Passes.rend() ? ""
                                     : *Last;
  });
  if (!Lines.empty())
    P.row("", "by line: " + Lines);
  if (!Passes.empty())
    P.row("", "by the last pass to change it: " + Passes);
}

} // namespace gestell
