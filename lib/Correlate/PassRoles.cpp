// The role of every pass in LLVM 22's pipelines for NVPTX.
// test/Correlate/pass-roles.test holds the table to those pipelines.

#include "gestell/Correlate/PassRoles.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace gestell {

static llvm::StringMap<PassRole> makeTable() {
  constexpr std::pair<PassRole, const char *> Rows[] = {
      {PassRole::Required,
       "input unwatched mlir-to-llvmir lcssa loop-simplify always-inline "
       "nvvm-reflect lower-constant-intrinsics lower-expect coro-early "
       "coro-split coro-cleanup pre-isel-intrinsic-lowering expand-ir-insts "
       "expand-variadics nvptx-assign-valid-global-names generic-to-nvvm "
       "nvptx-lower-args nvptx-lower-alloca nvptx-atomic-lower atomic-expand "
       "nvptx-lower-ctor-dtor unreachableblockelim scalarize-masked-mem-intrin "
       "expand-reductions nvptx-lower-unreachable lowerinvoke "
       "nvptx-lower-aggr-copies alloca-hoisting nvptx-isel finalize-isel "
       "localstackalloc nvptx-forward-params nvptx-proxyreg-erasure "
       "processimpdefs unreachable-mbb-elimination phi-node-elimination "
       "twoaddressinstruction liveintervals register-coalescer livestacks "
       "nvptx-prolog-epilog postrapseudos nvptx-asm-printer "
       "nvptx-replace-image-handles"},
      {PassRole::Inert,
       "verify alloc-token annotation-remarks annotation2metadata cg-profile "
       "coro-elide coro-annotation-elide ee-instrument forceattrs "
       "post-inline-ee-instrument extra-simple-loop-unswitch-passes "
       "inject-tli-mappings memprof-remove-attributes recompute-globalsaa "
       "rel-lookup-table-converter transform-warning gc-lowering gc-analysis "
       "shadow-stack-gc-lowering replace-with-veclib objc-arc-contract "
       "callbrprepare safe-stack slotindexes livevars machine-scheduler "
       "removeredundantdebugvalues fixup-statepoint-caller-saved fentry-insert "
       "xray-instrumentation livedebugvalues machine-sanmd stack-frame-layout"},
      {PassRole::Promoter, "sroa mem2reg argpromotion"},
      {PassRole::Enabler,
       "loop-rotate loop-simplifycfg loop-instsimplify canon-freeze "
       "infer-address-spaces infer-alignment alignment-from-assumptions "
       "nvvm-intr-range function-attrs rpo-function-attrs inferattrs "
       "deadargelim globalopt globaldce constmerge ipsccp sccp adce bdce dce "
       "instsimplify nvptx-tag-invariant-loads nvptx-ir-peephole "
       "nvptx-peephole nvptx-image-optimizer called-value-propagation "
       "elim-avail-extern "
       "nvptx-copy-byval-args drop-unnecessary-assumes loop-deletion opt-phis "
       "dead-mi-elimination peephole-opt stack-coloring stack-slot-coloring "
       "branch-folder block-placement"},
      {PassRole::Copier, "inline loop-unroll loop-unroll-full"},
      {PassRole::Simplifier,
       "instcombine aggressive-instcombine simplifycfg correlated-propagation "
       "reassociate indvars constraint-elimination div-rem-pairs float2int "
       "vector-combine codegenprepare"},
      {PassRole::Transform,
       "licm gvn newgvn gvn-hoist gvn-sink early-cse dse memcpyopt "
       "mldst-motion "
       "jump-threading dfa-jump-threading callsite-splitting chr tailcallelim "
       "simple-loop-unswitch loop-idiom loop-distribute loop-load-elim "
       "loop-sink loop-vectorize slp-vectorizer speculative-execution sink "
       "separate-const-offset-from-gep slsr nary-reassociate loop-reduce "
       "mergeicmps expand-memcmp consthoist partially-inline-libcalls "
       "libcalls-shrinkwrap move-auto-init load-store-vectorizer "
       "early-tailduplication tailduplication early-machinelicm machinelicm "
       "machine-cse machine-sink openmp-opt openmp-opt-cgscc"},
  };
  llvm::StringMap<PassRole> Roles;
  for (auto [Role, Names] : Rows)
    for (StringRef Name : llvm::split(Names, ' '))
      Roles[Name] = Role;
  return Roles;
}

static const llvm::StringMap<PassRole> &tableOfRoles() {
  static const llvm::StringMap<PassRole> Roles = makeTable();
  return Roles;
}

std::vector<StringRef> passesWithRoles() {
  std::vector<StringRef> Names;
  llvm::append_range(Names, tableOfRoles().keys());
  llvm::sort(Names);
  return Names;
}

PassRole roleOf(StringRef Pass) {
  const llvm::StringMap<PassRole> &Roles = tableOfRoles();
  auto Known = Roles.find(Pass);
  return Known == Roles.end() ? PassRole::Foreign : Known->second;
}

bool isOptionalInMlir(StringRef Pass) {
  return !Pass.starts_with("convert-") && !Pass.contains("lower") &&
         !Pass.contains("-to-") && !Pass.contains("bufferize") &&
         !Pass.contains("expand") && !Pass.starts_with("reconcile-") &&
         Pass != "gpu-kernel-outlining" && Pass != "gpu-map-parallel-loops";
}

bool unrolls(StringRef Pass) { return Pass.contains("unroll"); }

} // namespace gestell
