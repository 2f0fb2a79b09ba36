// Writes and reads the stored form of a ledger.

#include "gestell/Provenance/LedgerText.h"
#include "llvm/ADT/StringExtras.h"
#include <charconv>

using namespace llvm;

namespace gestell {
namespace {

constexpr StringLiteral Heading = "ledger version ";

template <typename... Ts>
void writeRecord(raw_ostream &OS, StringRef Prefix, char Kind, Ts... Fields) {
  char Buffer[1 + sizeof...(Ts) * 21], *End = Buffer;
  *End++ = Kind;
  ((*End++ = ' ',
    End = std::to_chars(End, std::end(Buffer), int64_t(Fields)).ptr),
   ...);
  OS << Prefix << StringRef(Buffer, End - Buffer);
}

void writeQuoted(StringRef Text, raw_ostream &OS) {
  OS << " \"";
  printAscii(Text, OS);
  OS << "\"\n";
}

/// Takes the fields of one record in turn, and remembers any fault.
class Fields {
public:
  explicit Fields(StringRef Text) : Rest(Text) {}

  int64_t number() {
    int64_t Value = 0;
    Broken |= !Rest.consume_front(" ");
    auto [End, Status] = std::from_chars(Rest.begin(), Rest.end(), Value);
    Broken |= Status != std::errc();
    Rest = Rest.drop_front(End - Rest.begin());
    return Value;
  }

  uint32_t below(uint64_t Limit) {
    uint64_t Value = number();
    Broken |= Value >= Limit;
    return Broken ? 0 : Value;
  }

  uint32_t word() { return below(uint64_t(1) << 32); }

  template <typename E> E enumerator() {
    return E(below(uint64_t(E::Last) + 1));
  }

  std::string quoted() {
    Broken |= !Rest.consume_front(" \"") || !Rest.consume_back("\"");
    std::string Text;
    while (!Rest.empty() && !Broken) {
      size_t Plain = std::min(Rest.find('\\'), Rest.size());
      Text.append(Rest.data(), Plain);
      Rest = Rest.drop_front(Plain);
      uint8_t Byte = 0;
      if (Rest.empty())
        break;
      Broken |=
          Rest.size() < 3 || !tryGetHexFromNibbles(Rest[1], Rest[2], Byte);
      Text += char(Byte);
      Rest = Rest.substr(3);
    }
    return Text;
  }

  bool more() const { return !Broken && !Rest.empty(); }
  bool whole() const { return !Broken && Rest.empty(); }

private:
  StringRef Rest;
  bool Broken = false;
};

/// Adds one record to \p L, which will have \p NodeCount nodes in the end.
bool readRecord(char Kind, Fields F, unsigned Version, uint64_t NodeCount,
                Ledger &L) {
  // Version 1 lacks the last two fields of a shape and of a step.
  auto Flag = [&] { return Version > 1 && F.below(2) != 0; };
  auto String = [&] { return F.below(L.stringCount()); };
  auto Where = [&] { return F.below(L.Places.size()); };
  auto Id = [&] { return F.below(NodeCount); };
  switch (Kind) {
  case 's': {
    size_t Next = L.stringCount();
    return L.intern(F.quoted()) == Next && F.whole();
  }
  case 'p':
    L.Places.push_back({String(), String(), F.word(), F.word(), Where()});
    break;
  case 'h':
    L.Shapes.push_back({String(), String(), F.word(), F.word(),
                        uint8_t(F.below(256)), F.enumerator<Fusion>(),
                        F.below(2) != 0, Flag(), Flag()});
    break;
  case 't':
    L.Steps.push_back(
        {String(), F.enumerator<Phase>(), Version > 1 ? F.word() : 0, Flag()});
    // It does not say what a step did, so the pass's name must.
    if (Version == 1)
      L.Steps.back().Unwraps = is_contained(
          {"sroa", "mem2reg", "argpromotion", "inline", "always-inline"},
          L.string(L.Steps.back().Pass));
    break;
  case 'r':
    L.PassesRun.push_back(String());
    break;
  case 'g':
    L.Digests.push_back({String(), F.word(), String(), F.enumerator<Phase>(),
                         F.word(), F.word(), F.word()});
    break;
  case 'n':
    L.addNode({Where(), String(), String()});
    break;
  case 'e': {
    Event E{F.below(L.Steps.size()),
            F.enumerator<Verb>(),
            F.enumerator<Detail>(),
            F.below(L.Shapes.size()),
            Where(),
            String()};
    SmallVector<NodeId, 4> From;
    while (F.more())
      From.push_back(Id());
    if (L.Nodes.size() == 1)
      return false;
    L.addEvent(L.Nodes.size() - 1, E, From);
    break;
  }
  case 'd':
    L.Decisions.push_back({Id(), F.enumerator<Reason>(), Id(), Where(),
                           F.number(), F.number(), String()});
    break;
  case 'i':
    L.Listing.push_back({String(), Id(), F.quoted()});
    break;
  default:
    return false;
  }
  return F.whole();
}

} // namespace

void printAscii(StringRef Text, raw_ostream &OS) {
  while (true) {
    size_t Plain =
        Text.find_if([](char C) { return !isPrint(C) || C == '\\'; });
    OS << Text.take_front(Plain);
    if (Plain == StringRef::npos)
      return;
    auto Byte = uint8_t(Text[Plain]);
    OS << '\\' << hexdigit(Byte >> 4) << hexdigit(Byte & 15);
    Text = Text.drop_front(Plain + 1);
  }
}

void writeLedger(const Ledger &L, raw_ostream &OS, StringRef Prefix) {
  OS << Prefix << Heading << LedgerVersion << " nodes " << L.Nodes.size() - 1
     << '\n';
  for (StringId S = 1; S < L.stringCount(); ++S) {
    writeRecord(OS, Prefix, 's');
    writeQuoted(L.string(S), OS);
  }
  auto Line = [&](char Kind, auto... Values) {
    writeRecord(OS, Prefix, Kind, Values...);
    OS << '\n';
  };
  for (const Place &P : drop_begin(L.Places))
    Line('p', P.File, P.Function, P.Line, P.Column, P.InlinedAt);
  for (const Shape &S : drop_begin(L.Shapes))
    Line('h', S.Opcode, S.Type, S.Bytes, S.Align, S.Space, S.Product,
         S.Volatile, S.Approximate, S.ConstantDivisor);
  for (const Step &S : drop_begin(L.Steps))
    Line('t', S.Pass, S.When, S.Run, S.Unwraps);
  for (StringId Pass : L.PassesRun)
    Line('r', Pass);
  for (const RunDigest &D : L.Digests)
    Line('g', D.Kernel, D.Level, D.Pass, D.When, D.Run, D.Position, D.Digest);
  for (NodeId N = 1; N < L.Nodes.size(); ++N) {
    Line('n', L.Nodes[N].Where, L.Nodes[N].Function, L.Nodes[N].Home);
    for (const Event *E : L.events(N)) {
      writeRecord(OS, Prefix, 'e', E->Step, E->What, E->How, E->After, E->Loop,
                  E->Text);
      for (NodeId Source : L.sources(*E))
        OS << ' ' << Source;
      OS << '\n';
    }
  }
  for (const Decision &D : L.Decisions)
    Line('d', D.Subject, D.Why, D.Related, D.Where, D.Value, D.Limit, D.Name);
  for (const IRLine &I : L.Listing) {
    writeRecord(OS, Prefix, 'i', I.Function, I.Node);
    writeQuoted(I.Text, OS);
  }
  OS << Prefix << "end\n";
}

Expected<Ledger> readLedger(StringRef Text, StringRef Prefix) {
  size_t LineNumber = 0;
  auto Damaged = [&] {
    return failure("the Gestell ledger is damaged or cut short at its line "
                   "{0}; compile the file again with the plugin",
                   LineNumber);
  };
  auto Next = [&](StringRef &Line) {
    ++LineNumber;
    std::tie(Line, Text) = Text.split('\n');
    Line.consume_back("\r");
    return Line.consume_front(Prefix) && !Line.empty();
  };

  StringRef Line;
  unsigned Version = 0, Count = 0;
  if (!Next(Line) || !Line.consume_front(Heading) ||
      Line.consumeInteger(10, Version))
    return Damaged();
  if (Version < 1 || Version > LedgerVersion)
    return failure("the Gestell ledger has version {0}, and this Gestell reads "
                   "versions 1 to {1}; use a newer Gestell",
                   Version, LedgerVersion);
  if (!Line.consume_front(" nodes ") || Line.getAsInteger(10, Count))
    return Damaged();

  Ledger L;
  uint64_t NodeCount = uint64_t(Count) + 1;
  while (Next(Line)) {
    if (Line == "end" && L.Nodes.size() == NodeCount) {
      L.sortForQueries();
      return std::move(L);
    }
    if (!readRecord(Line.front(), Fields(Line.drop_front()), Version, NodeCount,
                    L))
      break;
  }
  return Damaged();
}

std::pair<StringRef, StringRef> splitAnnotatedPtx(StringRef Ptx) {
  size_t At = Ptx.find(("\n" + PtxCommentPrefix + Heading).str());
  if (At == StringRef::npos)
    return {Ptx, ""};
  return {Ptx.take_front(At + 1), Ptx.drop_front(At + 1)};
}

std::string withoutComments(StringRef Ptx) {
  std::string Text;
  Text.reserve(Ptx.size());
  for (StringRef Line : split(Ptx, '\n')) {
    if (!Line.ltrim().starts_with(PtxCommentPrefix))
      Text += Line;
    Text += '\n';
  }
  return Text;
}

} // namespace gestell
