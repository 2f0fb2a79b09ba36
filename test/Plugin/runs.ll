; The runs of a pass are numbered on each function, and one can be left out.

; DEFINE: %{opt} = opt -load-pass-plugin %gestell-plugin -disable-output %s \
; DEFINE:   -passes='function(instcombine<no-verify-fixpoint>,dce,instcombine<no-verify-fixpoint>),print<gestell>'
; RUN: %{opt} -gestell-skip=instcombine@1 2>&1 | FileCheck %s --check-prefix=SECOND
; RUN: %{opt} -gestell-skip=instcombine@1,instcombine@2 2>&1 | FileCheck %s --check-prefix=NEITHER
; SECOND: shl i32 %n, 2 ; create:input create:instcombine
; NEITHER: mul i32 %n, 4 ; create:input{{$}}

; The host still gets the remarks that it asks for, and no others.
; RUN: opt -load-pass-plugin %gestell-plugin -disable-output -passes=inline -pass-remarks=inline %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not=remark
; RUN: opt -load-pass-plugin %gestell-plugin -disable-output -pass-remarks=inline %s 2>&1 \
; RUN:   -passes=forceattrs,always-inline -force-attribute=scale:alwaysinline | FileCheck %s --check-prefix=REMARK
; REMARK: remark: {{.*}} 'scale' inlined into 'k'

target triple = "nvptx64-nvidia-cuda"

define i32 @scale(i32 %n) {
  %value = mul i32 %n, 4
  ret i32 %value
}

define i32 @kept(i32 %n) noinline {
  ret i32 %n
}

define ptx_kernel void @k(ptr %out, i32 %n) {
  %a = call i32 @scale(i32 %n)
  %b = call i32 @kept(i32 %a)
  store i32 %b, ptr %out
  ret void
}
