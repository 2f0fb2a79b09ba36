; In another version of LLVM, a plugin says what is wrong instead of crashing.

; REQUIRES: older-opt
; RUN: not %older-opt -load-pass-plugin %gestell-plugin -passes=gestell-annotate -S %s 2>&1 | FileCheck %s
; RUN: %if mlir %{ not %older-opt -load %gestell-mlir-plugin -S %s 2>&1 | FileCheck %s %}

; CHECK: gestell: error: this plugin was built for LLVM 22.1, and this program runs LLVM {{1[0-9]|2[01]}}
; CHECK-SAME: -DLLVM_DIR
