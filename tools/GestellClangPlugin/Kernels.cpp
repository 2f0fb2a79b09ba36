// Host code seldom says `constexpr` where it could. So whatever is constant in
// fact is marked so here, and clang's own evaluator does the rest.

#include "Kernels.h"
#include "clang/AST/Attr.h"
#include "clang/AST/RecordLayout.h"
#include "llvm/ADT/StringExtras.h"

using namespace gestell;
using namespace gestell::syntax;
using namespace clang;

namespace {

/// A pointer, as the expression that it starts from and a constant distance.
struct Origin {
  const Expr *Start = nullptr;
  int64_t Offset = 0;
};

class LaunchReader {
public:
  LaunchReader(ASTContext &Context, const Census &Seen)
      : Context(Context), Seen(Seen) {}

  /// Nothing for a call that only asks about the kernel.
  std::optional<Launch> read(const CallExpr *Call) const;

private:
  APValue valueOf(const Expr *E) const;
  void readShape(const CallExpr &Call, unsigned Grid, unsigned Shared,
                 Launch &Into) const;
  void readArguments(ArrayRef<const Expr *> All, Launch &Into) const;
  Origin originOf(const Expr *Pointer) const;
  Origin moved(const Expr *Pointer, const Expr *By, int Sign) const;
  bool mayOverlap(const Expr *A, const Expr *B, unsigned Depth = 0) const;

  ASTContext &Context;
  const Census &Seen;
};

} // namespace

static void markConstants(const Census &Seen) {
  for (VarDecl *Unchanged : Seen.unchangedVariables())
    if (!Unchanged->getInit()->isValueDependent())
      Unchanged->setConstexpr(true);
  // Such as one that divides and rounds up.
  for (FunctionDecl *F : Seen.Functions)
    if (const auto *Body = dyn_cast<CompoundStmt>(F->getBody());
        Body && Body->size() <= 2 && !isa<CXXMethodDecl>(F) &&
        isa_and_present<ReturnStmt>(Body->body_back()))
      F->setConstexprKind(ConstexprSpecKind::Constexpr);
}

APValue LaunchReader::valueOf(const Expr *E) const {
  Expr::EvalResult Result;
  return !E->isValueDependent() && E->EvaluateAsRValue(Result, Context) &&
                 !Result.HasSideEffects && !Result.HasUndefinedBehavior
             ? Result.Val
             : APValue();
}

static std::optional<std::array<unsigned, 3>> extentsOf(const APValue &Dim) {
  std::array<unsigned, 3> Extents = {};
  if (!Dim.isStruct() || Dim.getStructNumFields() != Extents.size())
    return std::nullopt;
  for (auto [Axis, Extent] : llvm::enumerate(Extents))
    if (const APValue &Own = Dim.getStructField(Axis); Own.isInt())
      Extent = Own.getInt().getLimitedValue(UINT_MAX);
  return Extents;
}

/// The block is the argument after the grid.
void LaunchReader::readShape(const CallExpr &Call, unsigned Grid,
                             unsigned Shared, Launch &Into) const {
  if (Call.getNumArgs() <= Shared)
    return;
  Into.Grid = extentsOf(valueOf(Call.getArg(Grid)));
  Into.Block = extentsOf(valueOf(Call.getArg(Grid + 1)));
  if (APValue Bytes = valueOf(Call.getArg(Shared)); Bytes.isInt())
    Into.DynamicShared = Bytes.getInt().getLimitedValue(UINT_MAX);
}

Origin LaunchReader::moved(const Expr *Pointer, const Expr *By,
                           int Sign) const {
  Origin From = originOf(Pointer);
  QualType Element = Pointer->getType()->getPointeeType();
  if (APValue Count = valueOf(By); Count.isInt() && !Element.isNull())
    if (auto Size = Context.getTypeSizeInCharsIfKnown(Element))
      From.Offset += Sign * Count.getInt().trySExtValue().value_or(0) *
                     Size->getQuantity();
  return From;
}

Origin LaunchReader::originOf(const Expr *Pointer) const {
  const Expr *E = Pointer->IgnoreParenCasts();
  if (const auto *Sum = dyn_cast<BinaryOperator>(E);
      Sum && Sum->isAdditiveOp() && Sum->getType()->isPointerType())
    return Sum->getLHS()->getType()->isPointerType()
               ? moved(Sum->getLHS(), Sum->getRHS(),
                       Sum->getOpcode() == BO_Add ? 1 : -1)
               : moved(Sum->getRHS(), Sum->getLHS(), 1);
  if (const auto *Address = dyn_cast<UnaryOperator>(E);
      Address && Address->getOpcode() == UO_AddrOf)
    if (const auto *Element =
            dyn_cast<ArraySubscriptExpr>(Address->getSubExpr()->IgnoreParens()))
      return moved(Element->getBase(), Element->getIdx(), 1);
  if (const auto *Use = dyn_cast<DeclRefExpr>(E))
    if (const auto *Named = dyn_cast<VarDecl>(Use->getDecl());
        Named && Named->isConstexpr() && Named->hasInit() &&
        // It could name itself only from within its initialiser.
        Context.getSourceManager().isBeforeInTranslationUnit(
            Named->getEndLoc(), Use->getLocation()))
      if (Origin From = originOf(Named->getInit());
          !isa<CallExpr, CXXNewExpr>(From.Start))
        return From;
  return {E};
}

static const ParmVarDecl *parameterIn(const Expr *E) {
  const auto *Use = dyn_cast<DeclRefExpr>(E);
  return Use ? dyn_cast<ParmVarDecl>(Use->getDecl()) : nullptr;
}

bool LaunchReader::mayOverlap(const Expr *A, const Expr *B,
                              unsigned Depth) const {
  if (!A->getType()->isPointerType() || !B->getType()->isPointerType() ||
      A->isNullPointerConstant(Context, Expr::NPC_NeverValueDependent))
    return false;
  std::array Starts = {originOf(A).Start, originOf(B).Start};
  std::array<llvm::FoldingSetNodeID, 2> Shapes;
  for (auto [Start, Shape] : llvm::zip_equal(Starts, Shapes))
    Start->Profile(Shape, Context, /*Canonical=*/true);
  const ParmVarDecl *First = parameterIn(Starts[0]),
                    *Second = parameterIn(Starts[1]);
  if (!First || !Second || First == Second)
    return Shapes[0] == Shapes[1];
  // A function that launches the kernel may itself get one buffer twice.
  constexpr unsigned MostWrappers = 3;
  const auto *Wrapper = dyn_cast<FunctionDecl>(First->getDeclContext());
  const auto *Calls =
      Wrapper ? Seen.Calls.find(Wrapper->getCanonicalDecl()) : Seen.Calls.end();
  if (Calls == Seen.Calls.end() || Depth == MostWrappers ||
      First->getDeclContext() != Second->getDeclContext())
    return false;
  return llvm::any_of(Calls->second, [&](const CallExpr *Call) {
    // An operator's first argument is its object.
    unsigned Skip = Call->getNumArgs() - Wrapper->getNumParams();
    return Skip <= 1 &&
           mayOverlap(Call->getArg(First->getFunctionScopeIndex() + Skip),
                      Call->getArg(Second->getFunctionScopeIndex() + Skip),
                      Depth + 1);
  });
}

static std::string spellNumber(const APValue &Value) {
  SmallString<32> Digits;
  if (Value.isInt())
    Value.getInt().toString(Digits);
  else if (Value.isFloat() && Value.getFloat().isFinite())
    Value.getFloat().toString(Digits);
  return Digits.str().str();
}

void LaunchReader::readArguments(ArrayRef<const Expr *> All,
                                 Launch &Into) const {
  for (auto [Index, Given] : llvm::enumerate(All)) {
    Argument &Own = Into.Arguments.emplace_back();
    Own.Value = spellNumber(valueOf(Given));
    if (Given->getType()->isPointerType())
      Own.Offset = originOf(Given).Offset;
    for (unsigned Earlier = 0; Earlier != Index; ++Earlier)
      if (mayOverlap(All[Earlier], Given))
        Own.Overlaps.push_back(Earlier);
  }
}

/// The objects of `void *arguments[] = {&a, &b}`, if \p Array names such a
/// list.
static SmallVector<const Expr *> objectsListedIn(const Expr *Array) {
  const auto *Use = dyn_cast<DeclRefExpr>(Array->IgnoreParenCasts());
  const auto *Named = Use ? dyn_cast<VarDecl>(Use->getDecl()) : nullptr;
  const auto *List =
      Named ? dyn_cast_if_present<InitListExpr>(Named->getInit()) : nullptr;
  SmallVector<const Expr *> Objects;
  for (const Expr *Entry : List ? List->inits() : ArrayRef<Expr *>()) {
    const auto *Address = dyn_cast<UnaryOperator>(Entry->IgnoreParenCasts());
    if (!Address || Address->getOpcode() != UO_AddrOf)
      return {};
    Objects.push_back(Address->getSubExpr());
  }
  return Objects;
}

std::optional<Launch> LaunchReader::read(const CallExpr *Call) const {
  Launch Found;
  if (!Call)
    return Found;
  ArrayRef<const Expr *> Given(Call->getArgs(), Call->getNumArgs());
  if (const auto *Chevrons = dyn_cast<CUDAKernelCallExpr>(Call)) {
    readShape(*Chevrons->getConfig(), 0, 2, Found);
    readArguments(Given, Found);
    return Found;
  }
  const FunctionDecl *Callee = Call->getDirectCallee();
  StringRef Name = Callee && Callee->getIdentifier() ? Callee->getName() : "";
  if (Name.starts_with("cudaFunc") || Name.starts_with("cudaOccupancy"))
    return std::nullopt;
  if ((Name == "cudaLaunchKernel" || Name == "cudaLaunchCooperativeKernel") &&
      Given.size() > 3) {
    readShape(*Call, 1, 4, Found);
    readArguments(objectsListedIn(Given[3]), Found);
  } else if (Name == "cudaLaunchKernelEx" && Given.size() > 2) {
    readArguments(Given.drop_front(2), Found);
  }
  return Found;
}

static void addFields(const ASTContext &Context, QualType Of,
                      const std::string &Name, unsigned Offset,
                      std::vector<Field> &Into) {
  if (const ConstantArrayType *Array = Context.getAsConstantArrayType(Of)) {
    auto Size = Context.getTypeSizeInChars(Array->getElementType());
    for (unsigned Index = 0; Index != Array->getZExtSize(); ++Index)
      addFields(Context, Array->getElementType(), text("{0}[{1}]", Name, Index),
                Offset + Index * Size.getQuantity(), Into);
  } else if (const CXXRecordDecl *Record = Of->getAsCXXRecordDecl()) {
    if (Record->isUnion())
      return;
    const ASTRecordLayout &Layout = Context.getASTRecordLayout(Record);
    for (const CXXBaseSpecifier &Base : Record->bases())
      if (!Base.isVirtual())
        addFields(
            Context, Base.getType(), Name,
            Offset +
                Layout.getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())
                    .getQuantity(),
            Into);
    for (const FieldDecl *Member : Record->fields())
      if (!Member->isBitField())
        addFields(Context, Member->getType(),
                  Member->getIdentifier() ? Name + "." + Member->getName().str()
                                          : Name,
                  Offset + Layout.getFieldOffset(Member->getFieldIndex()) / 8,
                  Into);
  } else if (syntax::Type::Sort What = sortOf(Of);
             What != syntax::Type::Sort::Other &&
             What != syntax::Type::Sort::Array) {
    if (unsigned Bytes = Context.getTypeSize(Of) / 8; Bytes <= sizeof(double))
      Into.push_back({Name, Offset, Bytes, What});
  }
}

void syntax::describeKernels(ASTContext &Context, const Census &Seen,
                             TreeBuilder &Trees, TranslationUnit &Into) {
  DenseMap<const FunctionDecl *, Kernel *> Known;
  auto Describe = [&](const FunctionDecl *F) -> Kernel & {
    Kernel *&Entry = Known[F->getCanonicalDecl()];
    if (Entry)
      return *Entry;
    F = F->getDefinition() ? F->getDefinition() : F;
    Entry = &Into.Kernels.emplace_back(Kernel{
        Trees.symbolOf(*F), Trees.function(F), !F->isExternallyVisible()});
    for (const ParmVarDecl *Given : F->parameters()) {
      Parameter &Own = Entry->Parameters.emplace_back();
      if (auto Size = Context.getTypeSizeInCharsIfKnown(Given->getType())) {
        Own.Bytes = Size->getQuantity();
        addFields(Context, Given->getType(), Given->getName().str(), 0,
                  Own.Fields);
      }
    }
    return *Entry;
  };
  for (const FunctionDecl *F : Seen.Functions)
    if (F->hasAttr<CUDAGlobalAttr>())
      Describe(F);
  markConstants(Seen);
  LaunchReader Launches(Context, Seen);
  for (auto [Use, Call] : Seen.Kernels)
    if (const auto *F = dyn_cast<FunctionDecl>(Use->getDecl());
        F && !F->isDependentContext())
      if (std::optional<Launch> Found = Launches.read(Call))
        Describe(F).Launches.push_back(std::move(*Found));
}
