// Runs a fuzz target without libFuzzer, so that any compiler can build it: on
// the files that are given, and on a fixed series of damaged copies of each.

#include "Fuzz.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include <random>

using namespace gestell;
namespace cl = llvm::cl;

static cl::list<std::string> Inputs(cl::Positional, cl::OneOrMore);
static cl::opt<unsigned> Copies("copies", cl::init(0),
                                cl::desc("Damaged copies of each file"));

static void damage(std::string &Bytes, std::mt19937 &Random) {
  if (Bytes.empty())
    return;
  size_t At = Random() % Bytes.size(), From = Random() % Bytes.size();
  size_t Length = 1 + Random() % 16;
  switch (Random() % 8) {
  case 0:
    return Bytes.resize(At);
  case 1:
    Bytes.erase(At, Length);
    return;
  case 2:
    Bytes.insert(At, Bytes.substr(From, Length));
    return;
  case 3:
    Bytes.replace(At, Length, Length, '\xff');
    return;
  default:
    Bytes[At] = Bytes[From];
  }
}

int main(int Argc, char **Argv) {
  llvm::InitLLVM Init(Argc, Argv);
  cl::ParseCommandLineOptions(Argc, Argv);
  llvm::ExitOnError OrExit("error: ", 2);
  unsigned Whole = 0, Damaged = 0;
  for (const std::string &Path : Inputs) {
    auto File =
        OrExit(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(Path)));
    Whole += fuzz(File->getBuffer());
    for (unsigned Seed = 0; Seed != Copies; ++Seed) {
      std::mt19937 Random(Seed);
      std::string Bytes = File->getBuffer().str();
      for (unsigned Left = 1 + Seed % 4; Left; --Left)
        damage(Bytes, Random);
      Damaged += fuzz(Bytes);
    }
  }
  llvm::outs() << text("refused {0} of {1} files, and {2} of {3} copies\n",
                       Inputs.size() - Whole, Inputs.size(),
                       Copies * Inputs.size() - Damaged,
                       Copies * Inputs.size());
  return 0;
}
