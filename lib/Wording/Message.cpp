// Turns a message into English.

#include "gestell/Wording/Message.h"
#include "gestell/Wording/Phrases.h"
#include "llvm/ADT/StringExtras.h"

namespace gestell {

MessageArgument::MessageArgument(StringRef Word) : Words{Word.str()} {}
MessageArgument::MessageArgument(const char *Word) : Words{Word} {}
MessageArgument::MessageArgument(const std::string &Word) : Words{Word} {}
MessageArgument::MessageArgument(std::vector<std::string> Words)
    : Words(std::move(Words)) {}
MessageArgument::MessageArgument(const SourceLine &Place) : Places{Place} {}
MessageArgument::MessageArgument(std::vector<SourceLine> Places)
    : Places(std::move(Places)) {}
MessageArgument::MessageArgument(const Message &Part) : Parts{Part} {}
MessageArgument::MessageArgument(std::vector<Message> Parts)
    : Parts(std::move(Parts)) {}

bool Message::operator==(const Message &Other) const {
  auto SameLine = [](const SourceLine &A, const SourceLine &B) {
    return A.File == B.File && A.Line == B.Line && A.Column == B.Column;
  };
  auto Same = [&](const MessageArgument &A, const MessageArgument &B) {
    return A.Number == B.Number && A.Words == B.Words && A.Parts == B.Parts &&
           llvm::equal(A.Places, B.Places, SameLine);
  };
  return Row == Other.Row && llvm::equal(Arguments, Other.Arguments, Same);
}

static std::string renderPlaces(ArrayRef<SourceLine> Places, StringRef Style) {
  std::string Lines = linesOf(Places);
  if (Style == "loop")
    return Lines.empty()        ? "a loop"
           : Places.size() == 1 ? "the loop at " + Lines
                                : "the loops at " + Lines;
  if (Lines.empty() || Style.empty())
    return Lines;
  return Style == "aside" ? " (" + Lines + ")" : text(" {0} {1}", Style, Lines);
}

static std::string renderArgument(const MessageArgument &Argument,
                                  StringRef Style,
                                  const MessageContext &Context) {
  if (Argument.Number) {
    if (Style.consume_front("count="))
      return counted(*Argument.Number, Style);
    if (!Style.consume_front("select="))
      return std::to_string(*Argument.Number);
    SmallVector<StringRef> Choices;
    Style.split(Choices, '|');
    return Choices[*Argument.Number].str();
  }
  if (!Argument.Places.empty() ||
      llvm::is_contained({"at", "of", "aside", "loop"}, Style))
    return renderPlaces(Argument.Places, Style);
  std::vector<std::string> Items;
  for (const std::string &Word : Argument.Words)
    Items.push_back(Style != "function" ? Word
                    : isLambda(Word)    ? "a lambda"
                                        : functionName(Word));
  for (const Message &Part : Argument.Parts)
    if (Part)
      Items.push_back(render(Part, Context));
  return Style.consume_front("join=") ? llvm::join(Items, Style)
                                      : listed(Items);
}

static std::string substitute(StringRef Text, const Message &M,
                              const MessageContext &Context) {
  std::string Result;
  while (true) {
    size_t Open = Text.find('{');
    Result += Text.take_front(Open);
    if (Open == StringRef::npos)
      return Result;
    Text = Text.drop_front(Open + 1);
    if (Text.consume_front("{")) {
      Result += '{';
      continue;
    }
    auto [Field, Rest] = Text.split('}');
    auto [Name, Style] = Field.split(':');
    Text = Rest;
    if (Name == "pass") {
      Result += Context.Pass;
      continue;
    }
    size_t Index = Name.front() - '0';
    assert(Index < M.Arguments.size() && "a text names no argument");
    Result += renderArgument(M.Arguments[Index], Style, Context);
  }
}

std::string render(const Message &M, const MessageContext &Context) {
  if (!M)
    return "";
  const char *Own = Context.Written == Language::Mlir     ? M.Row->MlirText
                    : Context.Written == Language::IR     ? M.Row->IRText
                    : Context.Written == Language::Triton ? M.Row->TritonText
                                                          : nullptr;
  return substitute(Own ? Own : M.Row->Text, M, Context);
}

static void addCaveats(const Message &M, const MessageContext &Context,
                       std::vector<std::string> &All) {
  if (M && M.Row->Caveat)
    if (std::string Own = substitute(M.Row->Caveat, M, Context);
        !Own.empty() && !llvm::is_contained(All, Own))
      All.push_back(std::move(Own));
  for (const MessageArgument &Argument : M.Arguments)
    for (const Message &Part : Argument.Parts)
      addCaveats(Part, Context, All);
}

std::string renderCaveat(const Message &M, const MessageContext &Context) {
  std::vector<std::string> All;
  addCaveats(M, Context, All);
  return llvm::join(All, "; ");
}

} // namespace gestell
