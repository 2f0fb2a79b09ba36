// The JSON that gestell-run reads and writes (docs/gestell-run.md).

#ifndef GESTELL_RUN_FORMATS_H
#define GESTELL_RUN_FORMATS_H

#include "Settings.h"
#include <filesystem>

namespace gestell::run {

/// What went wrong, in words for the user, or nothing.
using Problem = std::optional<std::string>;

/// A line of a process's journal, which is written as the process goes.
struct JournalEntry {
  std::optional<Device> Gpu;
  /// Replaces any earlier entry of the same shape.
  std::optional<Launch> Launched;
  /// Why the process could not be watched.
  Problem Error;
  /// The process ran its exit handlers, so its counts are all there.
  bool Finished = false;
};

std::string toHex(const void *Bytes, size_t Size);

std::string toJson(const Recording &Whole);
std::string toJson(const JournalEntry &Entry);
std::string toJson(const Settings &Asked);
std::string toJson(const FailedCode &Failed);

/// Reads FOLDER/variants.json, and gives each cubin an absolute path.
[[nodiscard]] Problem readVariants(const std::filesystem::path &Folder,
                                   std::vector<Variant> &Variants);
[[nodiscard]] Problem readJournal(const std::filesystem::path &File,
                                  std::vector<JournalEntry> &Entries);
[[nodiscard]] Problem readSettings(const std::filesystem::path &File,
                                   Settings &Asked);
[[nodiscard]] Problem readFailure(const std::filesystem::path &File,
                                  FailedCode &Failed);

[[nodiscard]] Problem readFile(const std::filesystem::path &File,
                               std::string &Text);
/// The file gets all of the text, or stays as it was.
[[nodiscard]] Problem writeFile(const std::filesystem::path &File,
                                const std::string &Text);

} // namespace gestell::run

#endif
