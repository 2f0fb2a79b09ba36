// What clang's AST says of the user's own code, without clang: the kernels and
// their launches, and a tree of each function that runs on the device. Each
// instance of a template is a function of its own, so all types are known.

#ifndef GESTELL_SOURCE_SYNTAX_H
#define GESTELL_SOURCE_SYNTAX_H

#include "gestell/LLVM.h"
#include <array>
#include <deque>

namespace gestell::syntax {

struct Function;
struct Node;

/// Some text of one of the user's files. Lines count from 1, and so do the
/// bytes of a line.
struct Range {
  using Position = std::array<unsigned, 2>;
  unsigned File = NoIndex;
  Position Begin = {};
  /// Just after its last byte.
  Position End = {};

  /// False for what the toolchain's headers or a macro's body holds.
  explicit operator bool() const { return File != NoIndex; }
  bool holds(const Range &Other) const {
    return *this && File == Other.File && Begin <= Other.Begin &&
           Other.End <= End;
  }
  bool operator==(const Range &Other) const {
    return std::tie(File, Begin, End) ==
           std::tie(Other.File, Other.Begin, Other.End);
  }

  template <typename Archive> void fields(Archive &A) { A(File, Begin, End); }
};

struct Type {
  enum class Sort : uint8_t {
    Other,
    Signed,
    Unsigned,
    Real,
    Pointer,
    Reference,
    Array,
    Record
  };
  unsigned Index = 0;
  Sort What = Sort::Other;
  /// Of a record.
  std::string Name;
  uint64_t Bytes = 0;
  unsigned Alignment = 0;
  /// What a pointer, a reference or an array leads to.
  const Type *Element = nullptr;
  bool IsConst = false;
  bool IsVolatile = false;
  bool IsRestrict = false;
  /// Of a record that the user defines: all of it, the word `struct`, and the
  /// number in the alignment that it states.
  Range Extent, Keyword, StatedAlignment;
  /// Of one of CUDA's vectors, such as float4.
  unsigned Lanes = 0;

  bool is(Sort Other) const { return What == Other; }
  bool isInteger() const { return is(Sort::Signed) || is(Sort::Unsigned); }
  bool isReal(unsigned Size) const { return is(Sort::Real) && Bytes == Size; }

  template <typename Archive> void fields(Archive &A) {
    A(What, Name, Bytes, Alignment, Element, IsConst, IsVolatile, IsRestrict,
      Extent, Keyword, StatedAlignment, Lanes);
  }
};

struct Variable {
  unsigned Index = 0;
  std::string Name;
  const Type *Of = nullptr;
  /// Its name, and the first word of its declaration.
  Range NameText, Start;
  /// Null outside all functions.
  const Function *In = nullptr;
  const Node *Initializer = nullptr;
  /// For an array, the expression in each pair of brackets, if all are there.
  std::vector<const Node *> Lengths;
  Range StatedAlignment;
  bool IsParameter = false;
  bool IsShared = false;
  /// Of a shared array: code that is not among Uses may name it too, such as a
  /// branch of an #if that was not taken.
  bool HasUnseenUses = false;
  /// Filled in when the syntax is read.
  std::vector<const Node *> Uses;

  template <typename Archive> void fields(Archive &A) {
    A(Name, Of, NameText, Start, In, Initializer, Lengths, StatedAlignment,
      IsParameter, IsShared, HasUnseenUses);
  }
};

/// A statement or an expression. Implicit conversions are no nodes.
struct Node {
  /// With the parts that each has. A part that is left out is null.
  enum class Form : uint8_t {
    Other,
    Block,
    /// Of one variable; the initialiser.
    Declaration,
    /// The condition, and the two branches.
    If,
    /// The start, the condition, the step and the body.
    Loop,
    /// A pragma, whose Value is its count or 0; the loop.
    Unroll,
    Break,
    Name,
    /// Such as threadIdx.x.
    Builtin,
    Literal,
    /// The object.
    Member,
    /// The base and the index.
    Subscript,
    /// The callee and the arguments.
    Call,
    Lambda,
    Unary,
    Binary,
    /// The target and the value.
    Assignment,
    Conditional,
    Cast,
    Parentheses,
  };
  unsigned Index = 0;
  Form What = Form::Other;
  /// An operator, a keyword, or the name of a member or of a callee.
  std::string Word;
  std::vector<const Node *> Parts;
  /// What it covers, with the whole of any macro that it comes from.
  Range Extent;
  /// The text that can be edited in its place, if there is any.
  Range Text;
  /// Where clang's line tables put it.
  Range::Position At = {};
  /// Its own type, and the one that it is converted to. Never null.
  const Type *Is = nullptr;
  const Type *Becomes = nullptr;
  /// If it is or becomes a float, a name for that type which holds in every
  /// instance of its function: a template's parameter, a typedef, or "float".
  /// Empty if there is none.
  std::string TypeName;
  std::optional<double> Value;
  const Variable *Names = nullptr;
  /// Null for one of the toolchain's.
  const Function *Callee = nullptr;
  /// It stands for an object, and is only there for that object's value.
  bool IsRead = false;
  /// Filled in when the syntax is read.
  const Node *Parent = nullptr;
  const Function *In = nullptr;

  bool is(Form Other) const { return What == Other; }
  bool is(Form Other, StringRef Spelled) const {
    return What == Other && Word == Spelled;
  }
  const Node &part(size_t Number) const { return *Parts[Number]; }

  template <typename Archive> void fields(Archive &A) {
    A(What, Word, Parts, Extent, Text, At, Is, Becomes, TypeName, Value, Names,
      Callee, IsRead);
  }
};

/// One declaration of a function, or its definition.
struct Head {
  Range Extent;
  /// Its first word after any `template <>`, its name with any scope, and the
  /// bracket that closes its parameters.
  Range Start, Name, Close;
  /// The first word of each parameter.
  std::vector<Range> Parameters;
  /// The word that forbids inlining, and the word `inline`.
  Range NoInline, Inline;
  /// The arguments of its __launch_bounds__, and that of its __maxnreg__.
  std::vector<Range> Bounds;
  Range RegisterCap;
  bool Defines = false;

  template <typename Archive> void fields(Archive &A) {
    A(Extent, Start, Name, Close, Parameters, NoInline, Inline, Bounds,
      RegisterCap, Defines);
  }
};

struct Function {
  unsigned Index = 0;
  std::string Name;
  std::string Symbol;
  std::vector<const Variable *> Parameters;
  const Node *Body = nullptr;
  /// Its definition comes first.
  std::vector<Head> Heads;
  /// The declaration at the top of its file that holds it.
  Range Outermost;
  bool IsKernel = false;
  bool IsLambda = false;
  /// Its text is a template's.
  bool IsInstance = false;
  /// Something in this file refers to it.
  bool IsUsed = false;
  /// A compiler that knows no CUDA may have to read it.
  bool RunsOnHost = false;
  /// Each file that calls it has its definition.
  bool IsInline = false;
  bool IsAlwaysInline = false;
  bool IsNeverInline = false;

  template <typename Archive> void fields(Archive &A) {
    A(Name, Symbol, Parameters, Body, Heads, Outermost, IsKernel, IsLambda,
      IsInstance, IsUsed, RunsOnHost, IsInline, IsAlwaysInline, IsNeverInline);
  }
};

/// A parameter of a plain type, or such a member of one that is a struct.
struct Field {
  std::string Name;
  unsigned Offset = 0;
  unsigned Bytes = 0;
  Type::Sort What = Type::Sort::Other;

  template <typename Archive> void fields(Archive &A) {
    A(Name, Offset, Bytes, What);
  }
};

struct Parameter {
  unsigned Bytes = 0;
  std::vector<Field> Fields;

  template <typename Archive> void fields(Archive &A) { A(Bytes, Fields); }
};

struct Argument {
  /// As --param would take it; empty if it is no constant.
  std::string Value;
  /// For a pointer, how far it was moved from the start of its buffer, as far
  /// as constants say.
  int64_t Offset = 0;
  /// The arguments before it that may point into the same buffer.
  std::vector<unsigned> Overlaps;

  template <typename Archive> void fields(Archive &A) {
    A(Value, Offset, Overlaps);
  }
};

/// What is constant in one launch. Any other use of a kernel's address is a
/// launch of which nothing is known.
struct Launch {
  std::optional<std::array<unsigned, 3>> Grid, Block;
  std::optional<unsigned> DynamicShared;
  std::vector<Argument> Arguments;

  template <typename Archive> void fields(Archive &A) {
    A(Grid, Block, DynamicShared, Arguments);
  }
};

struct Kernel {
  std::string Symbol;
  /// Null if another file defines it.
  const Function *Definition = nullptr;
  bool IsInternal = false;
  std::vector<Parameter> Parameters;
  std::vector<Launch> Launches;

  template <typename Archive> void fields(Archive &A) {
    A(Symbol, Definition, IsInternal, Parameters, Launches);
  }
};

struct TranslationUnit {
  TranslationUnit() = default;
  // Its parts point at one another.
  TranslationUnit(TranslationUnit &&) = default;
  TranslationUnit &operator=(TranslationUnit &&) = default;

  std::vector<std::string> Files;
  std::deque<Kernel> Kernels;
  /// The code around its launches tests __CUDA_ARCH__, so the host's compile
  /// may see others.
  bool HostMayDiffer = false;
  std::tuple<std::deque<Type>, std::deque<Variable>, std::deque<Node>,
             std::deque<Function>>
      Tables;

  template <typename T> std::deque<T> &all() {
    return std::get<std::deque<T>>(Tables);
  }
  template <typename T> const std::deque<T> &all() const {
    return std::get<std::deque<T>>(Tables);
  }
  template <typename T> T &add() {
    T &New = all<T>().emplace_back();
    New.Index = all<T>().size() - 1;
    return New;
  }
};

} // namespace gestell::syntax

#endif
