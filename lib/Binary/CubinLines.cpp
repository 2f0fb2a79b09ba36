// Ties the rows of a cubin's two line tables to its kernels.

#include "CubinFile.h"
#include "LineTable.h"
#include "gestell/Binary/SourceFiles.h"

using namespace gestell;

/// Deeper inlining than this loses its outermost frames.
constexpr size_t MaxFrames = 64;

using SequenceVisitor =
    function_ref<void(Kernel &, uint64_t Start, const LineSequence &)>;

/// Each sequence counts from 0; a relocation says in which function.
static void forEachSequence(const CubinFile &File,
                            const CubinFile::Section &Section,
                            const LineTable &Table,
                            const DenseMap<unsigned, Kernel *> &Kernels,
                            SequenceVisitor Visit) {
  for (const LineSequence &Sequence : Table.Sequences) {
    auto Found = Section.Relocations.find(Sequence.AddressField);
    if (Found == Section.Relocations.end() ||
        Found->second.Symbol >= File.Symbols.size())
      continue;
    const CubinFile::Symbol &Function = File.Symbols[Found->second.Symbol];
    if (Function.Section >= File.Sections.size())
      continue;
    if (Kernel *K = Kernels.lookup(Function.Section))
      Visit(*K, Function.Value + Found->second.Addend, Sequence);
  }
}

namespace {

/// Makes one list of frames for each distinct place.
class FrameMaker {
public:
  FrameMaker(const LineTable &Table, StringRef Strings,
             const SourceFiles *Sources)
      : Table(Table), Strings(Strings) {
    SourceFiles Usual;
    for (const std::string &Path : Table.Files)
      InToolchain.push_back(
          (Sources ? *Sources : Usual).isToolchainHeader(Path));
  }

  FrameList make(const LineRow &Row, const FrameList &Callers) {
    if (Row.File == NoIndex)
      return nullptr;
    FrameList &List = Made[{Row.File, Row.Line, Row.Column, Callers.get()}];
    if (List)
      return List;
    StringRef Function =
        Callers ? Strings.substr(Row.FunctionName).split('\0').first : "";
    std::vector<Frame> Frames = {{Table.Files[Row.File], Row.Line, Row.Column,
                                  Function.str(), InToolchain[Row.File]}};
    if (Callers)
      llvm::append_range(Frames, ArrayRef(*Callers).take_front(MaxFrames - 1));
    return List = std::make_shared<const std::vector<Frame>>(std::move(Frames));
  }

private:
  const LineTable &Table;
  StringRef Strings;
  std::vector<bool> InToolchain;
  std::map<std::tuple<unsigned, unsigned, unsigned, const void *>, FrameList>
      Made;
};

} // namespace

void gestell::readLines(const CubinFile &File,
                        const DenseMap<unsigned, Kernel *> &Kernels,
                        const SourceFiles *Sources) {
  const CubinFile::Section &ToPtx = File.section(".nv_debug_line_sass");
  forEachSequence(File, ToPtx, readLineTable(ToPtx.Contents), Kernels,
                  [](Kernel &K, uint64_t Start, const LineSequence &Sequence) {
                    for (const LineRow &Row : Sequence.Rows)
                      K.Notes.PtxLines[Start + Row.Address] = Row.Line;
                  });

  const CubinFile::Section &ToSource = File.section(".debug_line");
  LineTable Table = readLineTable(ToSource.Contents);
  FrameMaker Maker(Table, File.section(".debug_str").Contents, Sources);
  forEachSequence(
      File, ToSource, Table, Kernels,
      [&](Kernel &K, uint64_t Start, const LineSequence &Sequence) {
        std::vector<FrameList> Lists;
        for (const LineRow &Row : Sequence.Rows) {
          Lists.push_back(Maker.make(
              Row, Row.InlinedAt == NoIndex ? nullptr : Lists[Row.InlinedAt]));
          K.Notes.Frames[Start + Row.Address] = Lists.back();
        }
      });
}
