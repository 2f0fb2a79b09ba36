// Carries a translation unit from clang's process to Gestell's. Both ends are
// of one build, so this is no stored format.

#ifndef GESTELL_SOURCE_SYNTAXARCHIVE_H
#define GESTELL_SOURCE_SYNTAXARCHIVE_H

#include "gestell/Source/Syntax.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/LEB128.h"

namespace gestell::syntax {

/// Takes every value apart into numbers, which \p Self writes or reads.
template <typename Self> class Archive {
public:
  explicit Archive(TranslationUnit &Unit) : Unit(Unit) {}

  template <typename... Ts> void operator()(Ts &...Values) {
    (pass(Values), ...);
  }

  void passUnit() {
    // A pointer needs a table of the right size, but not yet its contents.
    std::apply([&](auto &...Table) { (passSize(Table), ...); }, Unit.Tables);
    (*this)(Unit.Files, Unit.HostMayDiffer);
    passSize(Unit.Kernels);
    passItems(Unit.Kernels);
    std::apply([&](auto &...Table) { (passItems(Table), ...); }, Unit.Tables);
  }

private:
  /// Gives back the number, which must be below \p Limit.
  uint64_t number(uint64_t Value, uint64_t Limit = UINT64_MAX) {
    return static_cast<Self *>(this)->passNumber(Value, Limit);
  }
  template <typename List> void passSize(List &Items) {
    Items.resize(number(Items.size(), static_cast<Self *>(this)->mostItems()));
  }
  template <typename List> void passItems(List &Items) {
    for (auto &Item : Items)
      pass(Item);
  }

  template <typename T> void pass(T &Value) {
    if constexpr (std::is_class_v<T>)
      Value.fields(*this);
    else
      Value = T(number(uint64_t(Value)));
  }
  void pass(double &Value) {
    Value = llvm::bit_cast<double>(number(llvm::bit_cast<uint64_t>(Value)));
  }
  void pass(std::string &Text) {
    passSize(Text);
    passItems(Text);
  }
  template <typename T> void pass(std::vector<T> &Items) {
    passSize(Items);
    passItems(Items);
  }
  template <typename T, size_t N> void pass(std::array<T, N> &Items) {
    passItems(Items);
  }
  template <typename T> void pass(std::optional<T> &Value) {
    if (number(Value.has_value()))
      pass(Value ? *Value : Value.emplace());
  }
  template <typename T> void pass(const T *&Pointer) {
    std::deque<T> &Table = Unit.all<T>();
    uint64_t Id = number(Pointer ? Pointer->Index + 1 : 0, Table.size() + 1);
    Pointer = Id ? &Table[Id - 1] : nullptr;
  }

  TranslationUnit &Unit;
};

class ArchiveWriter : public Archive<ArchiveWriter> {
public:
  ArchiveWriter(TranslationUnit &Unit, raw_ostream &OS)
      : Archive(Unit), OS(OS) {}

  static uint64_t mostItems() { return UINT64_MAX; }
  uint64_t passNumber(uint64_t Value, uint64_t) {
    llvm::encodeULEB128(Value, OS);
    return Value;
  }

private:
  raw_ostream &OS;
};

class ArchiveReader : public Archive<ArchiveReader> {
public:
  ArchiveReader(TranslationUnit &Unit, StringRef Bytes)
      : Archive(Unit), Data(Bytes, /*IsLittleEndian=*/true, 0) {}

  uint64_t mostItems() const { return Data.size(); }
  uint64_t passNumber(uint64_t, uint64_t Limit) {
    uint64_t Value = Data.getULEB128(Place);
    IsDamaged |= Limit != UINT64_MAX && Value >= Limit;
    return IsDamaged ? 0 : Value;
  }
  /// Whether the bytes were one whole unit.
  bool finish() {
    return !errorToBool(Place.takeError()) && !IsDamaged && Data.eof(Place);
  }

private:
  llvm::DataExtractor Data;
  llvm::DataExtractor::Cursor Place{0};
  bool IsDamaged = false;
};

} // namespace gestell::syntax

#endif
