; What a front end might make of kernel.src:
;   1  def scale(data, factor):
;   2      i = thread_index()
;   3      data[4*i : 4*i+4] *= factor
; It knows the vector's width, but states the alignment of one float.

define ptx_kernel void @scale(ptr %data, float %factor) !dbg !3 {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !5
  %at = getelementptr inbounds <4 x float>, ptr %data, i32 %i, !dbg !6
  %old = load <4 x float>, ptr %at, align 4, !dbg !6
  %one = insertelement <4 x float> poison, float %factor, i32 0, !dbg !6
  %all = shufflevector <4 x float> %one, <4 x float> poison, <4 x i32> zeroinitializer, !dbg !6
  %new = fmul <4 x float> %old, %all, !dbg !6
  store <4 x float> %new, ptr %at, align 4, !dbg !6
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

; NoDebug: LLVM tracks the lines, and prints none that could change the SASS.
!0 = distinct !DICompileUnit(language: DW_LANG_Python, file: !1, emissionKind: NoDebug)
!1 = !DIFile(filename: "kernel.src", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "scale", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 2, scope: !3)
!6 = !DILocation(line: 3, scope: !3)
