// Writes the page: the report as JSON, and the script that draws it.

#include "gestell/Views/Html.h"
#include "gestell/Report/Shelf.h"
#include "gestell/Views/Views.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SHA256.h"

namespace gestell {

#include "PageAssets.inc"

static std::string titleOf(const Report &R) {
  if (R.Inputs.size() == 1)
    return llvm::sys::path::filename(R.Inputs.front().Path).str();
  return counted(R.Kernels.size(), "kernel");
}

/// The policy lets the page fetch nothing, and run no script but its own.
static void openPage(StringRef Title, raw_ostream &OS) {
  std::string Digest = llvm::encodeBase64(
      llvm::SHA256::hash(llvm::arrayRefFromStringRef(Script)));
  OS << "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n"
     << "<meta charset=\"utf-8\">\n"
     << "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
        "'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-"
     << Digest << "'\">\n"
     << "<meta name=\"viewport\" content=\"width=device-width\">\n"
     << "<link rel=\"icon\" href=\"data:,\">\n<title>";
  llvm::printHTMLEscaped(
      llvm::json::isUTF8(Title) ? Title.str() : llvm::json::fixUTF8(Title), OS);
  OS << " - Gestell</title>\n<style>" << Style << "</style>\n</head>\n<body>\n"
     << "<noscript>This report needs JavaScript.</noscript>\n";
}

static void closePage(raw_ostream &OS) {
  OS << "<script type=\"module\">" << Script << "</script>\n</body>\n</html>\n";
}

namespace {

/// JSON has '<' only inside strings, where it can be escaped; so no text of the
/// user's can end the element.
class ScriptStream : public raw_ostream {
public:
  explicit ScriptStream(raw_ostream &OS) : OS(OS) {}
  ~ScriptStream() override { flush(); }

private:
  void write_impl(const char *Text, size_t Size) override {
    llvm::interleave(llvm::split(StringRef(Text, Size), '<'), OS, "\\u003c");
  }
  uint64_t current_pos() const override { return OS.tell(); }

  raw_ostream &OS;
};

} // namespace

static void embed(StringRef Id, function_ref<void(raw_ostream &)> Write,
                  raw_ostream &OS) {
  OS << "<script type=\"application/json\" id=\"" << Id << "\">";
  ScriptStream Json(OS);
  Write(Json);
  Json.flush();
  OS << "</script>\n";
}

static void embed(StringRef Id, const Report &R, raw_ostream &OS) {
  embed(Id, [&](raw_ostream &Json) { writeReport(R, Json); }, OS);
}

/// For each kernel of the diff: its index in each report, and its rows.
static void writeAlignment(const ReportDiff &D, raw_ostream &OS) {
  llvm::json::OStream Json(OS);
  auto IndexIn = [](const Report &R, const KernelReport *K) {
    return K ? llvm::json::Value(K - R.Kernels.data()) : nullptr;
  };
  auto OrNull = [](unsigned Index) {
    return Index == NoIndex ? nullptr : llvm::json::Value(Index);
  };
  KernelReport Absent;
  Json.arrayBegin();
  for (const KernelDiff &K : D.Kernels)
    Json.object([&] {
      Json.attribute("old", IndexIn(*D.Old, K.Old));
      Json.attribute("new", IndexIn(*D.New, K.New));
      Json.attributeArray("rows", [&] {
        const KernelReport &Old = K.Old ? *K.Old : Absent;
        const KernelReport &New = K.New ? *K.New : Absent;
        WholeKernel HoldOld(Old), HoldNew(New);
        for (const AlignedRow &Row : alignInstructions(Old, New))
          Json.value({OrNull(Row.Old), OrNull(Row.New), Row.Moved});
      });
    });
  Json.arrayEnd();
}

void printHtml(const Report &R, raw_ostream &OS) {
  openPage(titleOf(R), OS);
  embed("report", R, OS);
  closePage(OS);
}

void printHtml(const ReportDiff &D, raw_ostream &OS) {
  openPage(titleOf(*D.Old) + " against " + titleOf(*D.New), OS);
  embed("old", *D.Old, OS);
  embed("new", *D.New, OS);
  embed("diff", [&](raw_ostream &Json) { writeDiff(D, Json); }, OS);
  embed("alignment", [&](raw_ostream &Json) { writeAlignment(D, Json); }, OS);
  closePage(OS);
}

} // namespace gestell
