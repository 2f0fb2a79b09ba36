// A replay that recorded history has the shipped instructions, and in place of
// each one's source line the number of a history.

#include "TritonReplays.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace gestell;
using namespace gestell::bisect;
namespace json = llvm::json;

namespace {

/// Copies the steps that some instruction leads to.
class StepCopier {
public:
  StepCopier(const json::Array &Steps, KernelReport &Into)
      : Steps(Steps), Into(Into) {}

  std::optional<unsigned> copy(std::optional<int64_t> Index) {
    const json::Object *Step = Index && uint64_t(*Index) < Steps.size()
                                   ? Steps[*Index].getAsObject()
                                   : nullptr;
    if (!Step)
      return std::nullopt;
    if (auto Known = Copied.find(*Index); Known != Copied.end())
      return Known->second;
    auto Word = [&](StringRef Key) {
      return Step->getString(Key).value_or("").str();
    };
    std::optional<int64_t> Before = Step->getInteger("previous");
    std::optional<unsigned> Previous =
        Before < Index ? copy(Before) : std::nullopt;
    Into.Steps.push_back({Word("pass"), Word("phase"), Word("verb"),
                          Word("detail"), Word("text"), Previous});
    return Copied[*Index] = Into.Steps.size() - 1;
  }

private:
  const json::Array &Steps;
  KernelReport &Into;
  std::map<int64_t, unsigned> Copied;
};

} // namespace

static std::string contentOf(const TritonReplay &Of, StringRef File) {
  return llvm::expectedToOptional(readFile(joinPath(Of.Folder, File)))
      .value_or("");
}

static std::vector<std::string> passesBehind(const KernelReport &K,
                                             std::optional<unsigned> Latest) {
  SmallVector<StringRef> Backwards;
  for (; Latest; Latest = K.Steps[*Latest].Previous)
    if (K.Steps[*Latest].Phase != "input")
      Backwards.push_back(K.Steps[*Latest].Pass);
  llvm::SetVector<StringRef> Once(Backwards.rbegin(), Backwards.rend());
  return {Once.begin(), Once.end()};
}

std::vector<std::string> bisect::adoptHistory(KernelReport &K,
                                              ArrayRef<TritonReplay> Replays) {
  for (const TritonReplay &Each : Replays) {
    const KernelReport *Traced = Each.kernel();
    if (Each.What != TritonReplay::Type::History || !Traced ||
        Traced->CodeSha256 != K.CodeSha256)
      continue;
    auto Json =
        llvm::expectedToOptional(json::parse(contentOf(Each, "history.txt")));
    const json::Object *All = Json ? Json->getAsObject() : nullptr;
    if (!All || !All->getArray("steps") || !All->getArray("lines"))
      continue;
    const json::Array &Lines = *All->getArray("lines");
    K.Steps.clear();
    StepCopier Steps(*All->getArray("steps"), K);
    for (auto [Own, Twin] : llvm::zip(K.Instructions, Traced->Instructions)) {
      if (!Own.Synthetic.empty() || Twin.Source.Line >= Lines.size())
        continue;
      Own.History = Steps.copy(Lines[Twin.Source.Line].getAsInteger());
      Own.Passes = passesBehind(K, Own.History);
    }
    auto Below = llvm::find_if(
        K.Stages, [](StringRef Stage) { return Stage != "source"; });
    if (!Each.Names.empty())
      Below = K.Stages.insert(Below, "llvm");
    K.Stages.insert(Below, "mlir");
    std::string Ran = contentOf(Each, "passes.txt");
    llvm::SetVector<StringRef> Once;
    Once.insert_range(llvm::split(Ran, '\n'));
    return {Once.begin(), Once.end()};
  }
  return {};
}
