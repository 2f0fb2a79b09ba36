// Finds the source lines in a report, and their text.

#include "gestell/Report/Places.h"
#include "gestell/Report/Shelf.h"

namespace gestell {
namespace {

struct PlaceVisitor {
  function_ref<void(SourceLine &)> Visit;

  template <typename T> void operator()(StringRef, T &Value) { walk(Value); }
  template <typename T> void orNull(StringRef, T &) {}

  void walk(SourceLine &Place) {
    if (Place)
      Visit(Place);
  }
  void walk(std::string &) {}
  template <typename T> void walk(T &Value) {
    if constexpr (std::is_class_v<T>)
      Value.fields(*this);
  }
  template <typename T> void walk(std::optional<T> &Value) {
    if (Value)
      walk(*Value);
  }
  template <typename T> void walk(std::vector<T> &Values) {
    for (T &Value : Values)
      walk(Value);
  }
  template <typename T> void walk(std::map<std::string, T> &Values) {
    for (auto &Entry : Values)
      walk(Entry.second);
  }
};

} // namespace

void forEachPlace(KernelReport &K, function_ref<void(SourceLine &)> Visit) {
  unshelve(K);
  PlaceVisitor{Visit}.walk(K);
}

std::vector<StringRef> splitLines(StringRef Text) {
  std::vector<StringRef> Lines;
  while (!Text.empty()) {
    auto [Line, Rest] = Text.split('\n');
    Line.consume_back("\r");
    Lines.push_back(Line);
    Text = Rest;
  }
  return Lines;
}

SourceText::SourceText(const Report &R) {
  for (const SourceFile &File : R.Sources)
    Files.try_emplace(File.Path, splitLines(File.Text));
}

ArrayRef<StringRef> SourceText::lines(StringRef File) const {
  auto Found = Files.find(File);
  if (Found == Files.end())
    return {};
  return Found->second;
}

std::optional<StringRef> SourceText::line(const SourceLine &Place) const {
  ArrayRef<StringRef> Lines = lines(Place.File);
  if (!Place || Place.Line > Lines.size())
    return std::nullopt;
  return Lines[Place.Line - 1];
}

} // namespace gestell
