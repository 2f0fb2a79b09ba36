// The tokens serve clang and nvcc alike, and cost no compile. They can be
// misread, so every layout is held against the size that the cubin gives the
// parameter.

#include "Signature.h"
#include "Constants.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/MathExtras.h"

using namespace gestell;
using namespace gestell::driver;

/// Splits \p Code at each \p Separator that is outside brackets.
static std::vector<ArrayRef<StringRef>> splitTokens(ArrayRef<StringRef> Code,
                                                    StringRef Separator) {
  std::vector<ArrayRef<StringRef>> Parts;
  int Depth = 0;
  size_t Begin = 0;
  for (auto [At, Token] : llvm::enumerate(Code)) {
    Depth += nestingOf(Token) + (Separator == "," ? angleNesting(Token) : 0);
    // A member function ends with its body.
    if (Depth != 0 ||
        (Token != Separator && (Separator != ";" || Token != "}")))
      continue;
    Parts.push_back(Code.slice(Begin, At - Begin));
    Begin = At + 1;
  }
  if (Begin < Code.size())
    Parts.push_back(Code.drop_front(Begin));
  return Parts;
}

static ArrayRef<StringRef> insideBrackets(const SourceTokens &Source,
                                          size_t Open) {
  size_t Close = Source.Partner[Open];
  return Close == NoIndex
             ? ArrayRef<StringRef>()
             : ArrayRef(Source.Code).slice(Open + 1, Close - Open - 1);
}

/// Steps over `__launch_bounds__(...)` and its kin.
static size_t skipAttributes(const SourceTokens &S, size_t At) {
  while ((S.at(At).starts_with("__") || S.at(At) == "alignas") &&
         S.at(At + 1) == "(" && S.Partner[At + 1] != NoIndex)
    At = S.Partner[At + 1] + 1;
  return At;
}

Signatures::Signatures(const SourceTokens &S) : Source(S) {
  constexpr size_t LongestHeading = 32;
  for (auto [At, Token] : llvm::enumerate(S.Code)) {
    if (Token == "__global__") {
      size_t Name = skipAttributes(S, At + 1);
      for (size_t Step = 0; Step != LongestHeading && S.at(Name + 1) != "(";
           ++Step)
        Name = skipAttributes(S, Name + 1);
      if (S.at(Name + 1) == "(")
        Kernels[S.at(Name)].push_back(Name + 1);
    } else if (Token == "struct" || Token == "class") {
      size_t Name = skipAttributes(S, At + 1);
      size_t Brace = S.at(Name) == "{" ? Name : Name + 1;
      if (S.at(Brace) != "{" || S.Partner[Brace] == NoIndex)
        continue;
      Structs[S.at(Name)] = Brace;
      if (S.at(At - 1) == "typedef")
        Structs[S.at(S.Partner[Brace] + 1)] = Brace;
    } else if (Token == "typedef" ||
               (Token == "using" && S.at(At + 2) == "=")) {
      ArrayRef<StringRef> Rest = ArrayRef(S.Code).drop_front(At + 1).take_until(
          [](StringRef Next) { return Next == ";" || Next == "{"; });
      if (Rest.size() > 1 && S.at(At + 1 + Rest.size()) == ";")
        Aliases[Token == "using" ? Rest.front() : Rest.back()] =
            Token == "using" ? Rest.drop_front(2) : Rest.drop_back();
    }
  }
}

static std::optional<ArgumentField> scalarOf(ArrayRef<StringRef> Type) {
  auto Has = [&](StringRef Word) { return llvm::is_contained(Type, Word); };
  if (Has("*") || Has("&"))
    return ArgumentField{"", 0, 8, Scalar::Pointer};
  if (Has("<"))
    return std::nullopt;
  if (Has("float") || Has("double"))
    return ArgumentField{"", 0, Has("float") ? 4U : 8U, Scalar::Real};
  unsigned Size = 0;
  for (StringRef Word : Type)
    Size =
        llvm::StringSwitch<unsigned>(Word)
            .Cases({"bool", "char", "int8_t", "uint8_t"}, 1)
            .Cases({"short", "ushort", "int16_t", "uint16_t"}, 2)
            .Cases({"int", "unsigned", "signed", "uint", "int32_t", "uint32_t"},
                   Size ? Size : 4)
            .Cases({"long", "ulong", "size_t", "ssize_t", "ptrdiff_t",
                    "int64_t", "uint64_t", "uintptr_t"},
                   8)
            .Default(Size);
  return Size ? std::optional(ArgumentField{"", 0, Size, Scalar::Integer})
              : std::nullopt;
}

std::optional<Signatures::Layout> Signatures::layoutOf(ArrayRef<StringRef> Type,
                                                       unsigned Depth) const {
  constexpr unsigned DeepestType = 8;
  if (std::optional<ArgumentField> Plain = scalarOf(Type))
    return Layout{Plain->Size, Plain->Size, {*Plain}};
  for (StringRef Word : Type.take_until([](StringRef T) { return T == "<"; })) {
    if (Depth == DeepestType || !isIdentifier(Word))
      continue;
    if (auto Found = Structs.find(Word); Found != Structs.end())
      return layoutOfStruct(Found->second, Depth + 1);
    if (auto Found = Aliases.find(Word); Found != Aliases.end())
      return layoutOf(Found->second, Depth + 1);
    if (std::optional<Tokens> Body = Source.Macros.lookup(Word);
        Body && Word != "__restrict__")
      if (std::optional<Layout> Expanded = layoutOf(*Body, Depth + 1))
        return Expanded;
    // CUDA's vectors: float4, int2, dim3.
    unsigned Count = Word.back() - '0';
    std::optional<ArgumentField> Part =
        scalarOf(Word == "dim3" ? "int" : Word.drop_back());
    if (!Part || Count < 1 || Count > 4)
      continue;
    Layout Vector{Count * Part->Size,
                  Count == 3 ? Part->Size : std::min(Count * Part->Size, 16U)};
    for (unsigned Index = 0; Index != Count; ++Index)
      Vector.Fields.push_back({text(".{0}", "xyzw"[Index]), Index * Part->Size,
                               Part->Size, Part->Type});
    return Vector;
  }
  return std::nullopt;
}

/// Where the name is in "const float *name[4] = ...", or the end.
static size_t positionOfName(ArrayRef<StringRef> Declaration) {
  size_t End = Declaration
                   .take_until([](StringRef T) {
                     return T == "[" || T == "=" || T == "{";
                   })
                   .size();
  return End > 1 && isIdentifier(Declaration[End - 1]) ? End - 1
                                                       : Declaration.size();
}

/// \p Declarator is a name with any array's length after it.
std::optional<Signatures::Layout>
Signatures::layoutOfDeclared(ArrayRef<StringRef> Type,
                             ArrayRef<StringRef> Declarator,
                             unsigned Depth) const {
  constexpr unsigned LongestArray = 4096;
  std::optional<Layout> One = layoutOf(Type, Depth);
  if (!One || Declarator.empty())
    return std::nullopt;
  bool IsArray = Declarator.size() > 1 && Declarator[1] == "[";
  std::optional<Dim3> Length = Dim3{1, 1, 1};
  if (size_t Open = Declarator.data() + 1 - Source.Code.data(); IsArray)
    Length = Source.Partner[Open] == NoIndex
                 ? std::nullopt
                 : evaluateConstant(Source, Open + 1, Source.Partner[Open]);
  if (!Length || uint64_t(Length->front()) * One->Size > LongestArray)
    return std::nullopt;
  Layout All{One->Size * Length->front(), One->Alignment};
  for (unsigned Index = 0; Index != Length->front(); ++Index)
    for (const ArgumentField &F : One->Fields)
      All.Fields.push_back(
          {Declarator[0].str() + (IsArray ? text("[{0}]", Index) : "") + F.Name,
           Index * One->Size + F.Offset, F.Size, F.Type});
  return All;
}

std::optional<Signatures::Layout>
Signatures::layoutOfStruct(size_t Brace, unsigned Depth) const {
  Layout Whole;
  for (ArrayRef<StringRef> Member :
       splitTokens(insideBrackets(Source, Brace), ";")) {
    if (Member.size() > 1 && Member[1] == ":")
      Member = Member.drop_front(2);
    ArrayRef<StringRef> Head =
        Member.take_until([](StringRef T) { return T == "="; });
    if (Member.empty() || llvm::any_of(Head, [](StringRef T) {
          return llvm::is_contained(
              {"(", "static", "using", "typedef", "enum", "operator"}, T);
        }))
      continue;
    Tokens Type;
    for (ArrayRef<StringRef> Part : splitTokens(Member, ",")) {
      size_t Name = Type.empty()
                        ? positionOfName(Part)
                        : llvm::find_if(Part, isIdentifier) - Part.begin();
      llvm::erase(Type, "*");
      llvm::append_range(Type, Part.take_front(Name));
      std::optional<Layout> Own =
          layoutOfDeclared(Type, Part.drop_front(Name), Depth);
      if (!Own)
        return std::nullopt;
      unsigned Offset = llvm::alignTo(Whole.Size, Own->Alignment);
      for (const ArgumentField &F : Own->Fields)
        Whole.Fields.push_back(
            {"." + F.Name, Offset + F.Offset, F.Size, F.Type});
      Whole.Size = Offset + Own->Size;
      Whole.Alignment = std::max(Whole.Alignment, Own->Alignment);
    }
  }
  Whole.Size = llvm::alignTo(Whole.Size, Whole.Alignment);
  return Whole;
}

/// The types in a mangled name, in which a template's are filled in.
static std::vector<std::optional<ArgumentField>>
mangledScalars(const Kernel &K) {
  std::vector<std::optional<ArgumentField>> Types;
  llvm::ItaniumPartialDemangler Demangler;
  if (!Demangler.partialDemangle(K.Name.c_str())) {
    std::unique_ptr<char, void (*)(void *)> List(
        Demangler.getFunctionParameters(nullptr, nullptr), std::free);
    StringRef Text = List ? StringRef(List.get()).drop_front().drop_back() : "";
    Tokens Code = takeLine(Text);
    for (ArrayRef<StringRef> Type : splitTokens(Code, ","))
      Types.push_back(scalarOf(Type));
  }
  if (Types.size() != K.Parameters.size())
    Types.assign(K.Parameters.size(), std::nullopt);
  return Types;
}

std::vector<std::vector<ArgumentField>>
Signatures::fieldsOf(const Kernel &K, StringRef Name) const {
  std::vector<std::optional<ArgumentField>> Mangled = mangledScalars(K);
  std::vector<std::vector<ArgumentField>> Best(K.Parameters.size());
  for (auto [Fields, Type, P] : llvm::zip_equal(Best, Mangled, K.Parameters))
    if (Type && Type->Size == P.Size)
      Fields = {*Type};
  // Of a prototype, a definition and any overloads, the one that fits best.
  size_t MostNamed = 0;
  const std::vector<std::vector<ArgumentField>> Unnamed = Best;
  for (size_t Open : Kernels.lookup(Name)) {
    std::vector<ArrayRef<StringRef>> Declared =
        splitTokens(insideBrackets(Source, Open), ",");
    if (Declared.size() != K.Parameters.size())
      continue;
    std::vector<std::vector<ArgumentField>> Read = Unnamed;
    size_t Named = 0;
    for (auto [Fields, Text, P] :
         llvm::zip_equal(Read, Declared, K.Parameters)) {
      size_t At = positionOfName(Text);
      if (At == Text.size())
        continue;
      // A parameter that is declared as an array is a pointer.
      bool IsArray = At + 1 < Text.size() && Text[At + 1] == "[";
      std::optional<Layout> Own = layoutOfDeclared(
          IsArray ? ArrayRef<StringRef>("*") : Text.take_front(At),
          Text.slice(At, 1), 0);
      bool Fits = Own && Own->Size == P.Size &&
                  (Fields.empty() || (Own->Fields.size() == 1 &&
                                      Own->Fields[0].Type == Fields[0].Type));
      if (Fits)
        Fields = std::move(Own->Fields);
      else if (!Fields.empty())
        Fields[0].Name = Text[At].str();
      Named += Fits ? 2 : Fields.empty() ? 0 : 1;
    }
    if (Named > MostNamed)
      std::tie(Best, MostNamed) = std::pair(std::move(Read), Named);
  }
  return Best;
}
