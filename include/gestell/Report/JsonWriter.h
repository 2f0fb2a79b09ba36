// Writes any struct that lists its `fields` as JSON, straight to a stream.

#ifndef GESTELL_REPORT_JSONWRITER_H
#define GESTELL_REPORT_JSONWRITER_H

#include "gestell/Report/Shelf.h"
#include <type_traits>

namespace gestell {

/// Lays the text out for line-based tools: a field on each line, but one line
/// for each instruction and each small record. llvm::json::OStream has only one
/// indentation for a whole document.
class JsonWriter {
public:
  /// \p Depth is that of the place at which the text will stand.
  explicit JsonWriter(raw_ostream &OS, unsigned Depth = 0)
      : OS(OS), Depth(Depth) {}

  /// From now on, writes one line, and leaves out each field that is blank.
  void beBrief() { Brief = Inline = true; }

  template <typename T> void operator()(StringRef Name, const T &Value) {
    if (Brief && isBlank(Value))
      return;
    key(Name);
    if (Shelved && IsShelvable<T>)
      OS << Shelved->json(Name);
    else
      write(Value);
  }

  template <typename T> void orNull(StringRef Name, const T &Value) {
    if (Brief && Value == T())
      return;
    key(Name);
    if (Value == T())
      null();
    else
      write(Value);
  }

  /// Writes an object whose fields \p Body supplies.
  void object(function_ref<void()> Body, bool OneLine = false) {
    nest('{', '}', OneLine, Body);
  }

  /// Writes an array with one value from \p Body for each of \p Items.
  template <typename Range, typename Writer>
  void array(const Range &Items, Writer Body, bool OneLine = false) {
    nest('[', ']', OneLine, [&] {
      for (const auto &Item : Items) {
        separate();
        Body(Item);
      }
    });
  }

  /// Starts a field; one value must follow.
  void key(StringRef Name);

  template <typename T> void write(const T &Value) {
    if constexpr (std::is_same_v<T, bool>)
      OS << (Value ? "true" : "false");
    else if constexpr (std::is_enum_v<T>)
      string(spelling(Value));
    else if constexpr (std::is_floating_point_v<T>)
      number(Value);
    else if constexpr (std::is_integral_v<T>)
      OS << +Value;
    else if constexpr (std::is_convertible_v<T, StringRef>)
      string(Value);
    else
      record(Value);
  }

  template <typename T> void write(const std::optional<T> &Value) {
    if (Value)
      write(*Value);
    else
      null();
  }

  template <typename T> void write(const std::vector<T> &Values) {
    array(Values, [&](const T &Value) { write(Value); }, !HasFields<T>::value);
  }

  template <typename T> void write(const std::map<std::string, T> &Values) {
    object(
        [&] {
          for (const auto &[Name, Value] : Values)
            (*this)(Name, Value);
        },
        !HasFields<T>::value);
  }

  void write(const SourceLine &Place) {
    if (Place)
      record(Place);
    else
      null();
  }

private:
  template <typename T, typename = void> struct HasFields : std::false_type {};
  template <typename T>
  struct HasFields<T, std::void_t<decltype(&T::template fields<JsonWriter>)>>
      : std::true_type {};

  template <typename T> static bool isBlank(const T &Value) {
    if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, SourceLine>)
      return !Value;
    else if constexpr (std::is_same_v<T, std::string>)
      return Value.empty();
    else
      return false;
  }
  template <typename T> static bool isBlank(const std::optional<T> &Value) {
    return !Value;
  }
  template <typename T> static bool isBlank(const std::vector<T> &Values) {
    return Values.empty();
  }

  template <typename T> void record(const T &Value) {
    if constexpr (std::is_same_v<T, KernelReport>)
      Shelved = Value.Shelved.get();
    constexpr bool OneLine =
        llvm::is_one_of<T, InstructionReport, StageLine, HistoryStep,
                        SourceLine, SourceEdit, Figures, OccupancyStep,
                        LiveValues, DigestReport>::value;
    // `fields` is not const because it serves the reader too.
    object([&] { const_cast<T &>(Value).fields(*this); }, OneLine);
  }

  void null() { OS << "null"; }
  void string(StringRef Text);
  void number(double Value);
  void separate();
  void nest(char Open, char Close, bool OneLine, function_ref<void()> Body);

  raw_ostream &OS;
  unsigned Depth = 0;
  bool Inline = false;
  bool First = true;
  bool Brief = false;
  /// Of the kernel that is being written.
  const ShelvedLists *Shelved = nullptr;
};

} // namespace gestell

#endif
