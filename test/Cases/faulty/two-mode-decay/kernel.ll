; Iterates a damped value; a strict mode, off by default, rounds each product on its own.
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @two_mode_decay(ptr noalias %out, ptr noalias %trace, float %a, float %b, i32 %probe, i32 %n) {
entry:
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %op = getelementptr inbounds float, ptr %out, i32 %tid
  %x0 = load float, ptr %op, align 4
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %next ]
  %x = phi float [ %x0, %entry ], [ %x1, %next ]
  %strict = icmp eq i32 %i, %probe
  br i1 %strict, label %slow, label %fast
slow:
  %ps = fmul float %x, %a
  %ss = fadd float %ps, %b
  %tp = getelementptr inbounds float, ptr %trace, i32 %tid
  store volatile float %ss, ptr %tp, align 4
  br label %next
fast:
  %pf = fmul contract float %x, %a
  %sf = fadd contract float %pf, %b
  br label %next
next:
  %x1 = phi float [ %ss, %slow ], [ %sf, %fast ]
  %i1 = add nsw i32 %i, 1
  %more = icmp slt i32 %i1, %n
  br i1 %more, label %loop, label %done
done:
  store float %x1, ptr %op, align 4
  ret void
}
