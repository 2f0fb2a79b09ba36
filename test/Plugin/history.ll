; Each verb of a history, from the pass that is known to do it.

; RUN: split-file %s %t
; DEFINE: %{opt} = opt -load-pass-plugin %gestell-plugin -mtriple=nvptx64 -disable-output

; Only what leaves the loop has moved. Rotation copies the loop's test, and
; merging two blocks moves nothing.
; RUN: %{opt} -passes='function(loop-mssa(licm)),print<gestell>' %t/loop.ll 2>&1 \
; RUN:   | FileCheck %s --check-prefix=LICM --match-full-lines
; LICM:      Gestell history of function 'scale':
; LICM-NEXT: entry:
; LICM-NEXT:   %factor = fmul float %a, %b ; create:input move:licm(out-of-loop)
; LICM-NEXT:   br label %head ; create:input
; LICM:        %y = fmul float %x, %factor ; create:input

; RUN: %{opt} -passes='function(loop(loop-rotate),simplifycfg),print<gestell>' %t/loop.ll 2>&1 \
; RUN:   | FileCheck %s --check-prefix=ROTATE --implicit-check-not=move:
; ROTATE: = icmp slt i32 0, %n ; create:input clone:loop-rotate
; ROTATE: %x = load float, ptr %at, align 4 ; create:input{{$}}

; Both passes may follow any other with no nesting written out.
; RUN: %{opt} -passes='licm,print<gestell>' %t/loop.ll 2>&1 | FileCheck %s --check-prefix=NESTED
; RUN: %{opt} -passes='sink,print<gestell>' %t/moves.ll 2>&1 | FileCheck %s --check-prefix=SINK
; NESTED: %factor = {{.*}} move:licm(out-of-loop)
; SINK:   function 'sunk'
; SINK:   %square = fmul float %a, %a ; create:input move:sink(later){{$}}

; RUN: %{opt} -passes='function(simplifycfg),print<gestell>' %t/moves.ll 2>&1 \
; RUN:   | FileCheck %s --check-prefix=GUESS
; GUESS: function 'speculated'
; GUESS: %sum = add i32 %a, 7 ; create:input move:simplifycfg(speculated){{$}}
; GUESS: = select {{.*}} create:simplifycfg from=phi

; A copy has the history of its original, up to the copying. The unroller
; deletes the loop that it works on.
; RUN: %{opt} -passes='cgscc(inline),function(loop-mssa(licm),loop(loop-unroll-full)),print<gestell>' \
; RUN:   %t/copies.ll 2>&1 | FileCheck %s --check-prefix=COPY
; COPY:     function 'twice'
; COPY:     = fmul float %a, 2.0{{.*}} ; create:input clone:inline move:licm(out-of-loop){{$}}
; COPY:     store {{.*}} ; create:input{{( edit:[^ ]*)?$}}
; COPY:     store {{.*}} ; create:input clone:loop-unroll-full{{$}}
; COPY:     erased call float ; create:input erase:inline{{$}}

; RUN: %{opt} -passes='function(early-cse,infer-alignment,instcombine<no-verify-fixpoint>,dse,load-store-vectorizer),print<gestell>' \
; RUN:   %t/rewrites.ll 2>&1 | FileCheck %s --check-prefix=REWRITE
; The user of a value that gave way to its equal is not edited.
; REWRITE-LABEL: function 'equal'
; REWRITE:       %first = xor i32 %a, %b ; create:input replace:early-cse(other-block){{$}}
; REWRITE:       store i32 %first, ptr %q, align 4 ; create:input{{$}}
; REWRITE:       erased xor i32 ; create:input erase:early-cse
; REWRITE-LABEL: function 'shifted'
; REWRITE:       = shl i32 %a, 3 ; create:input create:instcombine from=mul{{$}}
; REWRITE-LABEL: function 'merged'
; REWRITE:       load <2 x float>{{.*}} create:load-store-vectorizer from=load,load
; REWRITE:       store <2 x float>{{.*}} create:load-store-vectorizer from=store,store
; REWRITE:       erased load float ; create:input edit:infer-alignment(alignment) erase:load-store-vectorizer

;--- loop.ll
define void @scale(ptr %p, float %a, float %b, i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %factor = fmul float %a, %b
  %at = getelementptr float, ptr %p, i32 %i
  %x = load float, ptr %at
  br label %latch
latch:
  %y = fmul float %x, %factor
  store float %y, ptr %at
  %next = add i32 %i, 1
  br label %head
exit:
  ret void
}

;--- moves.ll
define void @sunk(ptr %p, float %a, i1 %wanted) {
entry:
  %square = fmul float %a, %a
  br i1 %wanted, label %then, label %exit
then:
  store float %square, ptr %p
  br label %exit
exit:
  ret void
}

define i32 @speculated(i32 %a, i1 %wanted) {
entry:
  br i1 %wanted, label %then, label %exit
then:
  %sum = add i32 %a, 7
  br label %exit
exit:
  %result = phi i32 [ %sum, %then ], [ 0, %entry ]
  ret i32 %result
}

;--- copies.ll
define internal float @double(float %v) {
  %doubled = fmul float %v, 2.0
  ret float %doubled
}

define void @twice(ptr %p, float %a) {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %value = call float @double(float %a)
  %at = getelementptr float, ptr %p, i32 %i
  store float %value, ptr %at
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 2
  br i1 %more, label %body, label %exit
exit:
  ret void
}

;--- rewrites.ll
define void @equal(ptr %p, ptr %q, i32 %a, i32 %b, i1 %wanted) {
entry:
  %first = xor i32 %a, %b
  store i32 %first, ptr %p
  br i1 %wanted, label %then, label %exit
then:
  %second = xor i32 %a, %b
  store i32 %second, ptr %q
  br label %exit
exit:
  ret void
}

define i32 @shifted(i32 %a) {
  %product = mul i32 %a, 8
  ret i32 %product
}

define void @merged(ptr noalias align 8 %to, ptr noalias align 8 %from) {
  %from1 = getelementptr i8, ptr %from, i64 4
  %to1 = getelementptr i8, ptr %to, i64 4
  %x = load float, ptr %from, align 4
  %y = load float, ptr %from1, align 4
  store float %y, ptr %to, align 4
  store float %x, ptr %to1, align 4
  ret void
}
