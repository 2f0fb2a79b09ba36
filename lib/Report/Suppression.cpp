// Silences the findings that a comment in the source, or a rule, names.

#include "gestell/Report/Suppression.h"
#include "gestell/Report/Comments.h"
#include "gestell/Report/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include <deque>
#include <set>

namespace gestell {

namespace path = llvm::sys::path;

using Silences = std::set<std::tuple<StringRef, unsigned, Kind>>;

/// The kinds in ": spill, fp64 (a reason)".
static Expected<SmallVector<Kind>> parseKinds(StringRef Rest) {
  if (!Rest.consume_front(":"))
    return failure("write it as 'gestell-ignore: KIND'");
  SmallVector<Kind> Kinds;
  do {
    Rest = Rest.ltrim();
    StringRef Name =
        Rest.take_while([](char C) { return llvm::isAlnum(C) || C == '-'; });
    Expected<Kind> What = parseKind(Name);
    if (!What)
      return What.takeError();
    Kinds.push_back(*What);
    Rest = Rest.drop_front(Name.size()).ltrim();
  } while (Rest.consume_front(","));
  return Kinds;
}

static Silences readSilences(Report &R) {
  Silences Found;
  for (const SourceFile &File : R.Sources)
    for (const Directive &D : findDirectives(File.Text, "gestell-ignore")) {
      Expected<SmallVector<Kind>> Kinds = parseKinds(D.Rest);
      if (Kinds) {
        for (Kind What : *Kinds)
          Found.insert({File.Path, D.Line + (D.Alone ? 1 : 0), What});
        continue;
      }
      std::string Remark =
          text("The gestell-ignore comment at {0}:{1} silences nothing: {2}",
               File.Path, D.Line, toString(Kinds.takeError()));
      if (!llvm::is_contained(R.Remarks, Remark))
        R.Remarks.push_back(std::move(Remark));
    }
  return Found;
}

namespace {

class RuleMatcher {
public:
  explicit RuleMatcher(const IgnoreRule &Rule)
      : Rule(Rule), Kernel(Rule.Kernel) {
    for (StringRef Glob : Rule.Paths)
      addGlob(Glob);
  }

  bool takes(const KernelReport &K) const {
    return Rule.Kernel.empty() || Kernel.match(K.Name) ||
           Kernel.match(K.Demangled) || Kernel.match(qualifiedName(K));
  }
  bool takes(const Finding &F, const KernelReport &K) const {
    return (Rule.Kinds.empty() || llvm::is_contained(Rule.Kinds, F.What)) &&
           (Rule.Paths.empty() ||
            takesFile(F.Source ? F.Source.File : K.Input));
  }

private:
  /// As in .gitignore, a name with no folder counts at any depth, and a folder
  /// stands for all that is in it.
  void addGlob(StringRef Glob) {
    Glob = path::remove_leading_dotslash(Glob).rtrim('/');
    bool Anywhere = Glob.consume_front("**/") || !Glob.contains('/');
    std::string Flat = llvm::join(llvm::split(Glob, "/**/"), "/");
    for (StringRef Middle : {Glob, StringRef(Flat)})
      for (StringRef Start : {"", Anywhere ? "*/" : ""})
        for (StringRef End : {"", "/*"})
          if (auto Made = llvm::expectedToOptional(llvm::GlobPattern::create(
                  Spellings.emplace_back((Start + Middle + End).str()),
                  MostGlobAlternatives)))
            Globs.push_back(std::move(*Made));
  }

  bool takesFile(StringRef File) const {
    llvm::SmallString<128> Whole(File);
    (void)llvm::sys::fs::make_absolute(Whole);
    path::remove_dots(Whole, /*remove_dot_dot=*/true);
    StringRef Inside = Whole;
    Inside.consume_front(StringRef(Rule.Folder).rtrim('/').str() + "/");
    return llvm::any_of(Globs, [&](const llvm::GlobPattern &Glob) {
      return Glob.match(Inside) ||
             (Glob.prefix().starts_with("/") && Glob.match(Whole));
    });
  }

  const IgnoreRule &Rule;
  llvm::Regex Kernel;
  /// A pattern refers to its text.
  std::deque<std::string> Spellings;
  std::vector<llvm::GlobPattern> Globs;
};

} // namespace

static void silence(KernelReport &K, StringRef By,
                    function_ref<bool(const Finding &)> IsSilenced) {
  auto Rest = std::stable_partition(K.Findings.begin(), K.Findings.end(),
                                    std::not_fn(IsSilenced));
  for (Finding &F : llvm::make_range(Rest, K.Findings.end()))
    K.Silenced.emplace_back(std::move(F)).SilencedBy = By;
  K.Findings.erase(Rest, K.Findings.end());
}

void applySuppressions(Report &R, ArrayRef<IgnoreRule> Rules) {
  Silences Silent = readSilences(R);
  for (KernelReport &K : R.Kernels)
    silence(K, "comment", [&](const Finding &F) {
      return Silent.count({F.Source.File, F.Source.Line, F.What}) != 0;
    });
  for (const IgnoreRule &Rule : Rules) {
    RuleMatcher Matcher(Rule);
    for (KernelReport &K : R.Kernels)
      if (!K.Findings.empty() && Matcher.takes(K))
        silence(K, "settings",
                [&](const Finding &F) { return Matcher.takes(F, K); });
  }
}

} // namespace gestell
