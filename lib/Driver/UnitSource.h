// What the C++ of a CUDA input means. A watched compile tells that by the way.
// For any other, clang parses the input when that is first needed.

#ifndef GESTELL_LIB_DRIVER_UNITSOURCE_H
#define GESTELL_LIB_DRIVER_UNITSOURCE_H

#include "gestell/Source/Outline.h"
#include <mutex>

namespace gestell::driver {

class ClangCompile;
struct Unit;

/// Threads may share one.
class UnitSource {
public:
  explicit UnitSource(Unit &U);
  ~UnitSource();

  /// Takes the syntax from the unit's compile, for which \p Edited were made.
  void adopt(std::string Syntax, ArrayRef<SourceEdit> Edited);
  /// Null if clang cannot read it.
  const Outline *read();
  /// The same, but null also if that would take a parse, and neither a launch
  /// nor --param calls for one.
  const Outline *readForLaunches();
  /// Fails if \p Edits keep the host code from compiling.
  Error checkHost(ArrayRef<SourceEdit> Edits);
  /// Gives the unit the files that were read, and a remark if that failed.
  void finish();

private:
  Error configure();
  Error parse();
  Expected<std::string> syntaxOf(bool OfHost);

  Unit &U;
  std::mutex Lock;
  std::unique_ptr<ClangCompile> Parser;
  std::string Adopted;
  std::vector<SourceEdit> Protected;
  bool WasTried = false;
  std::optional<Outline> Code;
  std::string Problem;
  std::vector<std::string> FilesRead;
  /// Whether the host code compiles with no edit, once that was asked.
  std::optional<bool> HostCompiles;
};

/// Whether \p Text may hold a launch.
inline bool mentionsLaunch(StringRef Text) {
  return Text.contains("<<<") || Text.contains("<< <") ||
         Text.contains("cudaLaunch");
}

} // namespace gestell::driver

#endif
