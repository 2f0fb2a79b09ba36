; The plugin works under the flags that LLVM's own tests give llc, and changes no PTX.

; RUN: %llc -march=nvptx64 -mcpu=sm_80 -mattr=+ptx78 -verify-machineinstrs %s -o %t.plain
; RUN: %llc -march=nvptx64 -mcpu=sm_80 -mattr=+ptx78 -verify-machineinstrs %s -o %t.ptx \
; RUN:   --load-pass-plugin %build-root/lib/GestellPlugin.so
; RUN: FileCheck %s < %t.ptx
; RUN: grep -v '// gestell' %t.ptx | diff - %t.plain

; CHECK: // gestell {{[0-9]+}} {{.*}}nvptx-isel
; CHECK: // gestell ledger version

; The poison becomes an IMPLICIT_DEF, which may carry no debug number.
define ptx_kernel void @k(ptr %p, i1 %c) {
entry:
  br i1 %c, label %load, label %join
load:
  %x = load volatile i32, ptr %p
  br label %join
join:
  %v = phi i32 [ poison, %entry ], [ %x, %load ]
  store i32 %v, ptr %p
  ret void
}

; With no triple in the module, LLVM leaves this as it is.
define ptr @variadic(i32 %count, ...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %first = load ptr, ptr %list
  ret ptr %first
}
