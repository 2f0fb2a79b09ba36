; A history goes from one tool to the next inside the file, as text or bitcode,
; and ends in the comments of the PTX.

; DEFINE: %{opt} = opt -load-pass-plugin %gestell-plugin
; DEFINE: %{llc} = llc --load-pass-plugin %gestell-plugin -mcpu=sm_90

; RUN: %{opt} -passes='licm,gestell-annotate' %s -S -o %t.1.ll
; RUN: %{opt} -passes='instcombine<no-verify-fixpoint>' %t.1.ll -o %t.2.bc
; RUN: %{opt} -passes='print<gestell>' %t.2.bc -disable-output 2>&1 | FileCheck %s --check-prefix=IR
; IR: = shl i32 %n, 2 ; create:input move:licm(out-of-loop) create:instcombine from=mul{{$}}

; RUN: %{llc} %t.2.bc -o %t.ptx
; RUN: FileCheck %s --check-prefix=PTX < %t.ptx
; PTX:      cvta.to.global
; PTX:      // gestell {{[0-9]+}} licm instcombine nvptx-isel{{$}}
; PTX-NEXT: shl.b32
; PTX:      Inner Loop Header
; PTX:      // gestell {{[0-9]+}} {{.*}}infer-address-spaces {{.*}}nvptx-isel
; PTX-NEXT: st.global.b32
; PTX:      // gestell ledger version 2 nodes
; RUN: %python %S/Inputs/ledger.py %t.1.ll %t.ptx

; What a tool without the plugin makes is put down to no pass.
; RUN: opt -passes='instcombine<no-verify-fixpoint>' %t.1.ll | %{opt} -passes='print<gestell>' -disable-output 2>&1 \
; RUN:   | FileCheck %s --check-prefix=GAP
; GAP: = shl i32 %n, 2 ; {{.*}}create:unwatched
; GAP: store i32 {{.*}} ; create:input

; A damaged ledger, or one from a later version, costs the history and no more.
; RUN: sed 's/nodes [0-9]*/nodes 3/' %t.1.ll | %{llc} -o - 2>&1 | FileCheck %s --check-prefixes=DAMAGED,ANEW
; RUN: sed 's/ledger version 2/ledger version 9/' %t.1.ll | %{llc} -o - 2>&1 | FileCheck %s --check-prefixes=LATER,ANEW
; DAMAGED:  warning: the Gestell ledger is damaged {{.*}}; its history starts again here
; LATER:    warning: the Gestell ledger has version 9, {{.*}}; its history starts again here
; ANEW-NOT: licm
; ANEW:     st.global.b32

; Nothing is added to IR unless it is asked for, nor to another target's.
; RUN: opt -O3 -S %s -o %t.plain.ll
; RUN: %{opt} -O3 -S %s | diff %t.plain.ll -
; RUN: sed -e '/^target/d' -e 's/ptx_kernel//' %s > %t.host.ll
; RUN: opt -mtriple=x86_64 -O3 -S %t.host.ll -o %t.plain.ll
; RUN: %{opt} -mtriple=x86_64 -passes='default<O3>,gestell-annotate,print<gestell>' -S %t.host.ll 2>&1 | diff %t.plain.ll -
; RUN: llc -mtriple=x86_64 %t.host.ll -o %t.plain.s
; RUN: llc --load-pass-plugin %gestell-plugin -mtriple=x86_64 %t.host.ll -o - | diff %t.plain.s -

; Machine IR is left to llc.
; RUN: llc -mcpu=sm_90 -stop-after=finalize-isel %s -o %t.plain.mir
; RUN: %{llc} -stop-after=finalize-isel %s -o - | diff %t.plain.mir -

; The plugin skips a pass on request, and says so; or that there was none.
; RUN: %{llc} -gestell-skip=loop-reduce,no-such-pass %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=SKIP
; SKIP: remark: skipped loop-reduce
; SKIP: warning: no optional pass named 'no-such-pass' ran
; RUN: %{opt} -gestell-skip=licm -passes='licm,print<gestell>' %s -disable-output 2>&1 \
; RUN:   | FileCheck %s --check-prefix=KEPT
; KEPT: body:
; KEPT: %value = mul i32 %n, 4 ; create:input{{$}}

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @fill(ptr %p, i32 %n) {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %value = mul i32 %n, 4
  %at = getelementptr i32, ptr %p, i32 %i
  store i32 %value, ptr %at
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %body, label %exit
exit:
  ret void
}
