// Stock mlir-opt, with the plugin, tells what each pass did to each operation.

// REQUIRES: mlir
// DEFINE: %{opt} = mlir-opt --load-pass-plugin=%gestell-mlir-plugin --mlir-print-debuginfo
// DEFINE: %{passes} = gpu.module(inline,cse,loop-invariant-code-motion,control-flow-sink,gpu.func(affine-loop-unroll{unroll-factor=-1}),lower-affine,convert-scf-to-cf,convert-gpu-to-nvvm,canonicalize,cse),ensure-debug-info-scope-on-llvm-func

// RUN: %{opt} %s --pass-pipeline='builtin.module(gestell-watch,%{passes})' -o %t.watched 2>&1 | FileCheck %s

// Watching changes nothing, not even a location.
// RUN: %{opt} %s --pass-pipeline='builtin.module(%{passes})' -o %t.plain
// RUN: diff %t.plain %t.watched

// A skipped pass leaves what a pipeline without it leaves.
// RUN: %{opt} %s --pass-pipeline='builtin.module(gestell-watch{skip=loop-invariant-code-motion,sccp},gpu.module(cse,loop-invariant-code-motion))' -o %t.skipped 2>&1 | FileCheck %s --check-prefix=SKIP
// RUN: %{opt} %s --pass-pipeline='builtin.module(gpu.module(cse))' | diff - %t.skipped
// SKIP-NOT: pass loop-invariant-code-motion never ran
// SKIP: warning: pass sccp never ran
// SKIP-NOT: move:
// SKIP: replace:cse

// Annotated MLIR carries its history into the next run.
// RUN: %{opt} %s --pass-pipeline='builtin.module(gestell-watch,gpu.module(loop-invariant-code-motion),gestell-annotate)' -o %t.mlir 2>&1 | count 0
// RUN: %{opt} %t.mlir --pass-pipeline='builtin.module(gestell-watch,gpu.module(convert-arith-to-llvm))' -o /dev/null 2>&1 | FileCheck %s --check-prefix=RESUMED
// RESUMED: llvm.fdiv ; history.mlir:{{[0-9]+}} input:arith.divf move:loop-invariant-code-motion(out-of-loop){{.*}} create:convert-arith-to-llvm

// RUN: not %{opt} %s --pass-pipeline='builtin.module(gestell-annotate)' 2>&1 | FileCheck %s --check-prefix=ALONE
// ALONE: gestell-annotate needs gestell-watch earlier
// RUN: not %{opt} %s --pass-pipeline='builtin.module(gpu.module(gestell-watch))' 2>&1 | FileCheck %s --check-prefix=NESTED
// NESTED: gestell-watch belongs in the outermost pipeline

gpu.module @kernels {
  // CHECK-LABEL: gestell: @hoist
  gpu.func @hoist(%data: memref<64xf32>, %a: f32, %b: f32, %n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %i = %c0 to %n step %c1 {
      // CHECK: llvm.fdiv ; history.mlir:[[@LINE+1]] input:arith.divf move:loop-invariant-code-motion(out-of-loop)@loop:[[@LINE-1]] create:convert-gpu-to-nvvm{{$}}
      %ratio = arith.divf %a, %b : f32
      // CHECK: llvm.store ; history.mlir:[[@LINE+1]] input:memref.store create:convert-gpu-to-nvvm{{$}}
      memref.store %ratio, %data[%i] : memref<64xf32>
    }
    gpu.return
  }

  // CHECK-LABEL: gestell: @unroll
  gpu.func @unroll(%data: memref<64xf32>, %a: f32) kernel {
    affine.for %i = 0 to 3 {
      // CHECK: llvm.store ; history.mlir:[[@LINE+2]] input:affine.store create:lower-affine
      // CHECK-COUNT-2: llvm.store ; history.mlir:[[@LINE+1]] input:affine.store clone:affine-loop-unroll@loop:[[@LINE-2]] create:lower-affine
      affine.store %a, %data[%i] : memref<64xf32>
    }
    gpu.return
  }

  // CHECK-LABEL: gestell: @merge_and_sink
  gpu.func @merge_and_sink(%data: memref<64xf32>, %a: f32, %i: index, %rare: i1) kernel {
    // CHECK: llvm.fmul ; history.mlir:[[@LINE+1]] input:arith.mulf replace:cse move:control-flow-sink(later) create:
    %x = arith.mulf %a, %a : f32
    %y = arith.mulf %a, %a : f32
    scf.if %rare {
      %sum = arith.addf %x, %y : f32
      memref.store %sum, %data[%i] : memref<64xf32>
    }
    gpu.return
  }

  // CHECK-LABEL: gestell: @calls
  // CHECK: llvm.fneg ; history.mlir:[[@LINE+2]]<-history.mlir:[[@LINE+6]] input:arith.negf clone:inline create:
  func.func private @negate(%x: f32) -> f32 {
    %y = arith.negf %x : f32
    return %y : f32
  }
  func.func @calls(%data: memref<64xf32>, %a: f32, %i: index) {
    %y = func.call @negate(%a) : (f32) -> f32
    %v = vector.broadcast %y : f32 to vector<4xf32>
    // CHECK: llvm.store align 4 ; history.mlir:[[@LINE+1]] input:vector.store create:convert-gpu-to-nvvm{{$}}
    vector.store %v, %data[%i] : memref<64xf32>, vector<4xf32>
    return
  }
}
