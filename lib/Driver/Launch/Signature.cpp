// The names and the types of a kernel's parameters.

#include "Signature.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Demangle/Demangle.h"

using namespace gestell;
using namespace gestell::driver;

/// \p Type is as the demangler prints it.
static std::optional<ArgumentField> scalarOf(StringRef Type) {
  if (Type.ends_with("*") || Type.ends_with("&") || Type.contains("(*)"))
    return ArgumentField{"", 0, sizeof(uint64_t), Scalar::Pointer};
  if (Type == "float" || Type == "double")
    return ArgumentField{"", 0, Type == "float" ? 4U : 8U, Scalar::Real};
  Type.consume_front("un");
  Type.consume_front("signed ");
  unsigned Size = llvm::StringSwitch<unsigned>(Type)
                      .Cases({"bool", "char"}, 1)
                      .Case("short", 2)
                      .Case("int", 4)
                      .Cases({"long", "long long"}, 8)
                      .Default(0);
  return Size ? std::optional(ArgumentField{"", 0, Size, Scalar::Integer})
              : std::nullopt;
}

/// The types in a mangled name, in which a template's are filled in.
static std::vector<std::optional<ArgumentField>>
mangledScalars(const Kernel &K) {
  std::vector<std::optional<ArgumentField>> Types;
  llvm::ItaniumPartialDemangler Demangler;
  if (!Demangler.partialDemangle(K.Name.c_str())) {
    std::unique_ptr<char, void (*)(void *)> List(
        Demangler.getFunctionParameters(nullptr, nullptr), std::free);
    StringRef Text = List ? StringRef(List.get()).drop_front() : "";
    ptrdiff_t Depth = 0;
    size_t Begin = 0;
    for (auto [At, C] : llvm::enumerate(Text)) {
      Depth += ptrdiff_t(C == '(' || C == '<') - (C == ')' || C == '>');
      if (Depth < 0 || (Depth == 0 && C == ','))
        Types.push_back(
            scalarOf(Text.slice(std::exchange(Begin, At + 1), At).trim()));
    }
  }
  Types.resize(Types.size() == K.Parameters.size() ? Types.size() : 0);
  Types.resize(K.Parameters.size());
  return Types;
}

static Scalar scalarOf(syntax::Type::Sort What) {
  using Sort = syntax::Type::Sort;
  return What == Sort::Real                               ? Scalar::Real
         : What == Sort::Signed || What == Sort::Unsigned ? Scalar::Integer
                                                          : Scalar::Pointer;
}

std::vector<KernelArgument>
driver::argumentsOf(const Kernel &K, const syntax::Kernel *Declared) {
  std::vector<KernelArgument> All;
  bool Fits = Declared && Declared->Parameters.size() == K.Parameters.size();
  for (auto [Index, P, Mangled] :
       llvm::enumerate(K.Parameters, mangledScalars(K))) {
    KernelArgument &Own = All.emplace_back();
    Own.Bytes.resize(P.Size);
    if (Fits && Declared->Parameters[Index].Bytes == P.Size)
      for (const syntax::Field &F : Declared->Parameters[Index].Fields)
        Own.Fields.push_back({F.Name, F.Offset, F.Bytes, scalarOf(F.What)});
    else if (Mangled && Mangled->Size == P.Size)
      Own.Fields = {*Mangled};
  }
  return All;
}
