// Reads a cubin's symbol table, and demangles its names.

#include "Symbols.h"
#include <cstdlib>
#include <cstring>
#include <cxxabi.h>
#include <elf.h>

namespace gestell::run {

template <class T>
static bool readAt(std::string_view File, uint64_t Offset, T &Out) {
  if (Offset > File.size() || File.size() - Offset < sizeof(T))
    return false;
  std::memcpy(&Out, File.data() + Offset, sizeof(T));
  return true;
}

std::optional<CubinSymbols> readSymbols(std::string_view Cubin) {
  Elf64_Ehdr Header;
  if (!readAt(Cubin, 0, Header) || Cubin.substr(0, SELFMAG) != ELFMAG)
    return std::nullopt;
  auto ReadSection = [&](uint64_t Index, Elf64_Shdr &Out) {
    return readAt(Cubin, Header.e_shoff + Index * sizeof(Out), Out);
  };
  auto NameAt = [&](const Elf64_Shdr &Strings, uint64_t Offset) {
    std::string_view Rest =
        Cubin.substr(std::min(Strings.sh_offset + Offset, Cubin.size()));
    return std::string(Rest.substr(0, Rest.find('\0')));
  };
  Elf64_Shdr SectionNames;
  if (!ReadSection(Header.e_shstrndx, SectionNames))
    return std::nullopt;

  CubinSymbols Found;
  for (unsigned Index = 0; Index < Header.e_shnum; ++Index) {
    Elf64_Shdr Table, Names, Home;
    if (!ReadSection(Index, Table))
      return std::nullopt;
    if (Table.sh_type != SHT_SYMTAB)
      continue;
    if (!ReadSection(Table.sh_link, Names))
      return std::nullopt;
    for (uint64_t At = 0; At < Table.sh_size; At += sizeof(Elf64_Sym)) {
      Elf64_Sym Symbol;
      if (!readAt(Cubin, Table.sh_offset + At, Symbol))
        return std::nullopt;
      std::string Name = NameAt(Names, Symbol.st_name);
      unsigned Type = ELF64_ST_TYPE(Symbol.st_info);
      if (Type == STT_FUNC) {
        (Symbol.st_shndx == SHN_UNDEF ? Found.Imports : Found.Functions)
            .insert(Name);
      } else if (Type != STT_SECTION && Symbol.st_size &&
                 ReadSection(Symbol.st_shndx, Home)) {
        // Constant bank 3 has the user's variables; 0 has the parameters.
        std::string Section = NameAt(SectionNames, Home.sh_name);
        if (Section.rfind(".nv.global", 0) == 0 || Section == ".nv.constant3")
          Found.Variables.insert(Name);
      }
    }
  }
  return Found;
}

std::string sourceName(const std::string &Symbol) {
  // Without the prefix, "f" would demangle as the type float.
  if (Symbol.rfind("_Z", 0) != 0)
    return Symbol;
  char *Demangled =
      abi::__cxa_demangle(Symbol.c_str(), nullptr, nullptr, nullptr);
  std::string Name = Demangled ? Demangled : Symbol;
  std::free(Demangled);
  // nvcc puts what is static into a namespace that is named after the file.
  for (size_t Start, End; (Start = Name.find("_INTERNAL_")) != Name.npos &&
                          (End = Name.find("::", Start)) != Name.npos;)
    Name.erase(Start, End + 2 - Start);
  return Name;
}

bool isCompilerMade(const std::string &Variable) {
  bool IsVirtualTable = Variable.rfind("_ZTV", 0) == 0;
  return IsVirtualTable || Variable.find('$') != Variable.npos ||
         Variable.rfind("__unnamed", 0) == 0;
}

KernelFilter::KernelFilter(const std::string &Pattern)
    : IsValid(regcomp(&Compiled, Pattern.c_str(), REG_EXTENDED | REG_NOSUB) ==
              0) {}

KernelFilter::~KernelFilter() {
  if (IsValid)
    regfree(&Compiled);
}

bool KernelFilter::matches(const std::string &Symbol) const {
  auto Matches = [&](const std::string &Name) {
    return regexec(&Compiled, Name.c_str(), 0, nullptr, 0) == 0;
  };
  return IsValid && (Matches(Symbol) || Matches(sourceName(Symbol)));
}

} // namespace gestell::run
