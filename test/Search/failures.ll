; A variant that crashes the compiler is listed, and the others still count.
;
; REQUIRES: ptxas-sm_90, nvdisasm
; RUN: %gestell-lower %s --arch=sm_90 --search --experiments=0 --save-temps=%t \
; RUN:   --passes='function(guilty<fp64;scale>,fragile<need-double;scale>)' \
; RUN:   -- --load-pass-plugin=%build-root/lib/PlantedFaults.so | FileCheck %s
; CHECK:      search {{[0-9]+}} variants gave
; CHECK-NEXT: no code without guilty: the compiler was ended by signal
;
; A binary has no variants, and the report says so.
; RUN: %gestell-lower %t/failures.sm_90.cubin --search | FileCheck %s --check-prefix=BINARY
; BINARY: remark: A binary cannot be compiled in other ways

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @scale(ptr %v) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr float, ptr %v, i32 %thread
  %old = load float, ptr %at
  %new = fmul float %old, 0x3FD3333340000000
  store float %new, ptr %at
  ret void
}
