// A message is a code with arguments. The stages pass messages to one another
// and compare their codes; only `render` turns one into English, from the
// tables in the headers beside this one.
//
// A text names its arguments by number, and may give each a style:
//
//   {0}              a number, a word, "a, b and c", "lines 4, 7", or messages
//   {0:at}           " at line 12", or nothing if no line is known
//   {0:of}           " of line 12", or nothing
//   {0:aside}        " (lines 4, 7)", or nothing
//   {0:loop}         "the loop at line 12", "the loops at ...", or "a loop"
//   {0:function}     mangled names, each without its scope and parameters
//   {0:count=load}   "1 load", "3 loads"
//   {0:join=; }      the items of a list, with this between them
//   {0:select=a|b}   the choice that a number or a flag picks, from 0
//   {pass}           the pass that the message is about
//   {{               a brace

#ifndef GESTELL_WORDING_MESSAGE_H
#define GESTELL_WORDING_MESSAGE_H

#include "gestell/Report/Finding.h"

namespace gestell {

/// What the user wrote the kernel in. Advice is given in its terms.
enum class Language : uint8_t { Cuda, Mlir, IR, Triton };

/// One row of a table. Its address is its identity.
struct Wording {
  /// The stable name that reports carry.
  const char *Code;
  const char *Text;
  /// The text for those languages, where it differs.
  const char *MlirText = nullptr;
  const char *IRText = nullptr;
  const char *TritonText = nullptr;
  /// What the author must guarantee, or how results change.
  const char *Caveat = nullptr;
  /// Of advice: it presumes that the source asked for the fault.
  bool PresumesSource = false;
  /// Of a reason: its arguments single out one decision or one object, so two
  /// findings with equal ones have one cause.
  bool Singular = false;

  constexpr Wording(const char *Code, const char *Text)
      : Code(Code), Text(Text) {}
  template <typename T>
  constexpr Wording with(T Wording::*Field, T Value) const {
    Wording Copy = *this;
    Copy.*Field = Value;
    return Copy;
  }
  constexpr Wording inMlir(const char *Other) const {
    return with(&Wording::MlirText, Other);
  }
  constexpr Wording inIR(const char *Other) const {
    return with(&Wording::IRText, Other);
  }
  constexpr Wording inTriton(const char *Other) const {
    return with(&Wording::TritonText, Other);
  }
  constexpr Wording caveat(const char *Words) const {
    return with(&Wording::Caveat, Words);
  }
  constexpr Wording presumesSource() const {
    return with(&Wording::PresumesSource, true);
  }
  constexpr Wording singular() const { return with(&Wording::Singular, true); }

  /// How many arguments its texts use.
  constexpr unsigned arity() const {
    unsigned Count = 0;
    for (const char *At : {Text, MlirText, IRText, TritonText, Caveat})
      for (; At && *At; ++At)
        if (At[0] == '{' && At[1] >= '0' && At[1] <= '9')
          Count = std::max(Count, unsigned(At[1] - '0') + 1);
    return Count;
  }
};

struct Message;

/// A number, or else a list of words, of places or of messages.
struct MessageArgument {
  template <typename T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  MessageArgument(T Value) : Number(int64_t(Value)) {}
  MessageArgument(StringRef Word);
  MessageArgument(const char *Word);
  MessageArgument(const std::string &Word);
  MessageArgument(std::vector<std::string> Words);
  MessageArgument(const SourceLine &Place);
  MessageArgument(std::vector<SourceLine> Places);
  MessageArgument(const Message &Part);
  MessageArgument(std::vector<Message> Parts);

  std::optional<int64_t> Number;
  std::vector<std::string> Words;
  std::vector<SourceLine> Places;
  std::vector<Message> Parts;
};

struct Message {
  /// Null for no message, which renders as nothing.
  const Wording *Row = nullptr;
  std::vector<MessageArgument> Arguments;

  explicit operator bool() const { return Row != nullptr; }
  bool is(const Wording &Other) const { return Row == &Other; }
  StringRef code() const { return Row ? Row->Code : ""; }
  bool operator==(const Message &Other) const;
};

/// A row that makes messages. A wrong number of arguments does not compile.
template <unsigned Arity> struct MessageMaker : Wording {
  template <typename... Ts> Message operator()(Ts &&...Values) const {
    static_assert(sizeof...(Ts) == Arity, "the text takes other arguments");
    return {this, {MessageArgument(std::forward<Ts>(Values))...}};
  }
};

#define GESTELL_MESSAGE(Id, Row)                                               \
  inline constexpr MessageMaker<(Row).arity()> Id { Row }

/// What a message may depend on, beyond its arguments.
struct MessageContext {
  Language Written = Language::Cuda;
  StringRef Pass;
};

std::string render(const Message &M, const MessageContext &Context = {});

/// The caveats of \p M and of the messages in it, each once; empty if none.
std::string renderCaveat(const Message &M, const MessageContext &Context = {});

} // namespace gestell

#endif
