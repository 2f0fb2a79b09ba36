; A replay that goes wrong is reported as such, proves nothing, and stops nothing.
;
; REQUIRES: ptxas, nvdisasm
; DEFINE: %{origins} = %python %S/../Correlate/Inputs/origins.py
; DEFINE: %{plugin} = -- --load-pass-plugin=%build-root/lib/PlantedFaults.so
;
; The second pass crashes if the first is skipped.
; RUN: %gestell-lower %s --no-cache --format=json -o %t.json \
; RUN:   --passes='function(guilty<fp64;scale>,fragile<need-double;scale>)' %{plugin}
; RUN: %{origins} %t.json fp64 | FileCheck %s --check-prefix=CRASH
; CRASH: scale: llvm guilty traced
; CRASH-NEXT: without guilty (failed): the replay does not count: the compiler was ended by signal
;
; Or it hangs.
; RUN: %gestell-lower %s --no-cache --format=json -o %t.json --timeout=15 \
; RUN:   --passes='function(guilty<fp64;scale>,patient<await-double;scale>)' %{plugin}
; RUN: %{origins} %t.json fp64 | FileCheck %s --check-prefix=HANG
; HANG: scale: llvm guilty traced
; HANG-NEXT: without guilty (timed-out): the replay does not count
;
; The compile gives other code the second time.
; RUN: rm -rf %t.mark
; RUN: env PLANTED_MARK=%t.mark %gestell-lower %s --no-cache --format=json -o %t.json \
; RUN:   --passes='function(guilty<fp64;scale>,fickle<vary-once;scale>)' %{plugin}
; RUN: %{origins} %t.json fp64 | FileCheck %s --check-prefix=FICKLE
; FICKLE: scale: llvm guilty traced
; FICKLE-NEXT: without guilty (failed): the replay does not count: a replay with no change gave other SASS
;
; With neither, the same replay is a proof.
; RUN: %gestell-lower %s --no-cache --format=json -o %t.json \
; RUN:   --passes='function(guilty<fp64;scale>)' %{plugin}
; RUN: %{origins} %t.json fp64 | FileCheck %s --check-prefix=SOUND
; SOUND: scale: llvm guilty confirmed

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @scale(ptr %v) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr float, ptr %v, i32 %thread
  %old = load float, ptr %at
  %new = fmul float %old, 0x3FD3333340000000
  store float %new, ptr %at
  ret void
}
