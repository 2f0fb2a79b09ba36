; ModuleID = 'kernels.cu'
source_filename = "kernels.cu"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@_ZZ6columnE4tile = internal unnamed_addr addrspace(3) global [32 x [32 x float]] undef, align 4

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind memory(argmem: readwrite)
define dso_local ptx_kernel void @mix(ptr noundef captures(none) %0, ptr noundef readonly captures(none) %1, float noundef %2, i32 noundef %3) local_unnamed_addr #0 !dbg !15 {
  %5 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !18, !gestell.id !22
  %6 = zext nneg i32 %5 to i64, !dbg !23, !gestell.id !24
  %7 = getelementptr inbounds nuw float, ptr %0, i64 %6, !dbg !23, !gestell.id !25
  %8 = load float, ptr %7, align 4, !dbg !23, !tbaa !26, !gestell.id !28
  %9 = icmp sgt i32 %3, 0, !dbg !29, !gestell.id !30
  br i1 %9, label %12, label %10, !dbg !31, !gestell.id !32

10:                                               ; preds = %26, %4
  %11 = phi float [ %8, %4 ], [ %28, %26 ], !dbg !33, !gestell.id !34
  store float %11, ptr %7, align 4, !dbg !35, !tbaa !26, !gestell.id !36
  ret void, !dbg !37, !gestell.id !38

12:                                               ; preds = %4, %26
  %13 = phi i32 [ %29, %26 ], [ 0, %4 ], !gestell.id !39
  %14 = phi float [ %28, %26 ], [ %8, %4 ], !gestell.id !40
  %15 = fcmp contract ogt float %14, 0.000000e+00, !dbg !41, !gestell.id !42
  br i1 %15, label %16, label %21, !dbg !41, !gestell.id !43

16:                                               ; preds = %12
  %17 = zext nneg i32 %13 to i64, !dbg !44, !gestell.id !45
  %18 = getelementptr inbounds nuw float, ptr %1, i64 %17, !dbg !44, !gestell.id !46
  %19 = load float, ptr %18, align 4, !dbg !44, !tbaa !26, !gestell.id !47
  %20 = fmul contract float %2, %19, !dbg !48, !gestell.id !49
  br label %26, !dbg !50, !gestell.id !51

21:                                               ; preds = %12
  %22 = add nuw nsw i32 %13, %3, !dbg !52, !gestell.id !53
  %23 = zext nneg i32 %22 to i64, !dbg !54, !gestell.id !55
  %24 = getelementptr inbounds nuw float, ptr %1, i64 %23, !dbg !54, !gestell.id !56
  %25 = load float, ptr %24, align 4, !dbg !54, !tbaa !26, !gestell.id !57
  br label %26, !gestell.id !58

26:                                               ; preds = %16, %21
  %27 = phi float [ %20, %16 ], [ %25, %21 ], !gestell.id !59
  %28 = fadd contract float %14, %27, !dbg !33, !gestell.id !60
  %29 = add nuw nsw i32 %13, 1, !dbg !61, !gestell.id !62
  %30 = icmp eq i32 %29, %3, !dbg !29, !gestell.id !63
  br i1 %30, label %10, label %12, !dbg !31, !llvm.loop !64, !gestell.id !68
}

; Function Attrs: convergent mustprogress noinline norecurse nounwind
define dso_local ptx_kernel void @column(ptr noundef captures(none) %0) local_unnamed_addr #1 !dbg !69 {
  %2 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !70, !gestell.id !72
  %3 = zext nneg i32 %2 to i64, !dbg !73, !gestell.id !74
  %4 = getelementptr inbounds nuw float, ptr %0, i64 %3, !dbg !73, !gestell.id !75
  %5 = load float, ptr %4, align 4, !dbg !73, !tbaa !26, !gestell.id !76
  %6 = getelementptr inbounds nuw [32 x float], ptr addrspacecast (ptr addrspace(3) @_ZZ6columnE4tile to ptr), i64 %3, !dbg !77, !gestell.id !78
  store float %5, ptr %6, align 4, !dbg !79, !tbaa !26, !gestell.id !80
  tail call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0), !dbg !81, !gestell.id !82
  %7 = getelementptr inbounds nuw float, ptr addrspacecast (ptr addrspace(3) @_ZZ6columnE4tile to ptr), i64 %3, !dbg !83, !gestell.id !84
  %8 = load float, ptr %7, align 4, !dbg !83, !tbaa !26, !gestell.id !85
  %9 = fpext contract float %8 to double, !dbg !83, !gestell.id !86
  %10 = fmul contract double %9, 3.000000e-01, !dbg !87, !gestell.id !88
  %11 = fptrunc contract double %10 to float, !dbg !83, !gestell.id !89
  store float %11, ptr %4, align 4, !dbg !90, !tbaa !26, !gestell.id !91
  ret void, !dbg !92, !gestell.id !93
}

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() #3

attributes #0 = { mustprogress nofree noinline norecurse nosync nounwind memory(argmem: readwrite) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_90" "target-features"="+ptx88,+sm_90" "uniform-work-group-size"="true" }
attributes #1 = { convergent mustprogress noinline norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "nvvm.maxntid"="32" "stack-protector-buffer-size"="8" "target-cpu"="sm_90" "target-features"="+ptx88,+sm_90" "uniform-work-group-size"="true" }
attributes #2 = { convergent nocallback nounwind }
attributes #3 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2, !3, !4}
!llvm.dbg.cu = !{!5}
!llvm.ident = !{!7, !8}
!llvm.errno.tbaa = !{!9}
!nvvmir.version = !{!13}
!gestell.ledger = !{!14}

!0 = !{i32 2, !"SDK Version", [2 x i32] [i32 12, i32 9]}
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !{i32 1, !"wchar_size", i32 4}
!3 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!4 = !{i32 7, !"frame-pointer", i32 2}
!5 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !6, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: NoDebug, splitDebugInlining: false, nameTableKind: None)
!6 = !DIFile(filename: "kernels.cu", directory: "/src")
!7 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!8 = !{!"clang version 3.8.0 (tags/RELEASE_380/final)"}
!9 = !{!10, !10, i64 0}
!10 = !{!"int", !11, i64 0}
!11 = !{!"omnipotent char", !12, i64 0}
!12 = !{!"Simple C++ TBAA"}
!13 = !{i32 2, i32 0}
!14 = !{!"ledger version 1 nodes 67\0As \22input\22\0As \22sroa\22\0As \22early-cse\22\0As \22instcombine\22\0As \22always-inline\22\0As \22correlated-propagation\22\0As \22lcssa\22\0As \22loop-rotate\22\0As \22simplifycfg\22\0As \22indvars\22\0As \22loop-unroll\22\0As \22/src/kernels.cu\22\0As \22mix\22\0As \22alloca\22\0As \22float\22\0As \22zext\22\0As \22i64\22\0As \22getelementptr\22\0As \22ptr\22\0As \22load\22\0As \22icmp\22\0As \22i1\22\0As \22br\22\0As \22void\22\0As \22fcmp\22\0As \22sext\22\0As \22fmul\22\0As \22fadd\22\0As \22add\22\0As \22i32\22\0As \22store\22\0As \22ret\22\0As \22/usr/lib/llvm-22/lib/clang/22/include/__clang_cuda_builtin_vars.h\22\0As \22__fetch_builtin_x\22\0As \22_ZN26__cuda_builtin_threadIdx_t17__fetch_builtin_xEv\22\0As \22llvm.nvvm.read.ptx.sreg.tid.x\22\0As \22column\22\0As \22llvm.nvvm.barrier.cta.sync.aligned.all\22\0As \22fpext\22\0As \22double\22\0As \22fptrunc\22\0As \22phi\22\0Ap 12 13 4 3 0\0Ap 12 13 4 13 0\0Ap 12 13 6 21 0\0Ap 12 13 6 3 0\0Ap 12 13 7 9 0\0Ap 12 13 7 11 0\0Ap 12 13 8 12 0\0Ap 12 13 8 17 0\0Ap 12 13 8 9 0\0Ap 12 13 8 7 0\0Ap 12 13 10 16 0\0Ap 12 13 10 12 0\0Ap 12 13 10 9 0\0Ap 12 13 6 26 0\0Ap 12 13 12 20 0\0Ap 12 13 12 3 0\0Ap 12 13 12 18 0\0Ap 12 13 13 1 0\0Ap 33 34 53 27 0\0Ap 12 37 18 26 0\0Ap 12 37 18 3 0\0Ap 12 37 18 24 0\0Ap 12 37 19 3 0\0Ap 12 37 20 20 0\0Ap 12 37 20 41 0\0Ap 12 37 20 3 0\0Ap 12 37 20 18 0\0Ap 12 37 21 1 0\0Ap 12 13 4 15 0\0Ap 33 34 53 27 29\0Ap 12 13 12 5 0\0Ap 33 34 53 27 31\0Ap 12 37 18 28 0\0Ap 33 34 53 27 33\0Ap 12 37 18 8 0\0Ap 33 34 53 27 35\0Ap 12 37 20 28 0\0Ap 33 34 53 27 37\0Ap 12 37 20 5 0\0Ap 33 34 53 27 39\0Ah 14 15 4 4 0 0 0\0Ah 16 17 0 0 0 0 0\0Ah 18 19 0 0 0 0 0\0Ah 20 15 4 4 0 0 0\0Ah 21 22 0 0 0 0 0\0Ah 23 24 0 0 0 0 0\0Ah 25 22 0 0 0 0 0\0Ah 26 17 0 0 0 0 0\0Ah 27 15 0 0 0 0 0\0Ah 28 15 0 0 0 1 0\0Ah 29 30 0 0 0 0 0\0Ah 28 15 0 0 0 0 0\0Ah 31 15 4 4 0 0 0\0Ah 32 24 0 0 0 0 0\0Ah 36 30 0 0 0 0 0\0Ah 38 24 0 0 0 0 0\0Ah 39 40 0 0 0 0 0\0Ah 27 40 0 0 0 0 0\0Ah 41 15 0 0 0 0 0\0Ah 42 15 0 0 0 0 0\0Ah 28 15 0 0 0 4 0\0Ah 42 30 0 0 0 0 0\0At 1 0\0At 2 2\0At 3 2\0At 4 2\0At 4 2\0At 5 2\0At 3 2\0At 6 2\0At 7 2\0At 8 2\0At 9 2\0At 4 2\0At 10 2\0At 4 2\0At 9 2\0At 3 2\0At 6 2\0At 11 2\0An 1 13 13\0Ae 1 0 0 1 0 0\0Ae 2 5 0 1 0 0\0An 2 13 13\0Ae 1 0 0 2 0 0\0Ae 7 4 12 2 0 0 26\0Ae 8 2 7 2 0 0\0An 2 13 13\0Ae 1 0 0 3 0 0\0Ae 7 4 12 3 0 0 27\0An 2 13 13\0Ae 1 0 0 4 0 0\0An 3 13 13\0Ae 1 0 0 5 0 0\0Ae 13 5 0 5 0 0\0An 4 13 13\0Ae 1 0 0 6 0 0\0Ae 13 2 6 6 4 0\0An 5 13 13\0Ae 1 0 0 4 0 0\0Ae 2 5 0 4 0 0\0An 6 13 13\0Ae 1 0 0 7 0 0\0Ae 10 2 6 7 4 0\0An 6 13 13\0Ae 1 0 0 6 0 0\0An 7 13 13\0Ae 1 0 0 8 0 0\0Ae 4 5 0 8 0 0\0An 7 13 13\0Ae 1 0 0 3 0 0\0Ae 4 2 7 3 0 0\0An 7 13 13\0Ae 1 0 0 4 0 0\0An 8 13 13\0Ae 1 0 0 9 0 0\0An 9 13 13\0Ae 1 0 0 4 0 0\0Ae 2 5 0 4 0 0\0An 9 13 13\0Ae 1 0 0 10 0 0\0Ae 4 5 0 10 0 0\0An 10 13 13\0Ae 1 0 0 6 0 0\0An 11 13 13\0Ae 1 0 0 11 0 0\0Ae 10 2 6 11 4 0\0Ae 12 2 7 11 0 0\0An 12 13 13\0Ae 1 0 0 8 0 0\0Ae 12 5 0 8 0 0\0An 12 13 13\0Ae 1 0 0 3 0 0\0Ae 12 2 7 3 0 0\0An 12 13 13\0Ae 1 0 0 4 0 0\0An 13 13 13\0Ae 1 0 0 4 0 0\0Ae 2 5 0 4 0 0\0An 13 13 13\0Ae 1 0 0 12 0 0\0Ae 4 5 0 12 0 0\0An 0 13 13\0Ae 1 0 0 6 0 0\0An 14 13 13\0Ae 1 0 0 11 0 0\0Ae 4 2 7 11 0 0\0Ae 10 2 6 11 4 0\0An 15 13 13\0Ae 1 0 0 4 0 0\0Ae 2 5 0 4 0 0\0An 16 13 13\0Ae 1 0 0 2 0 0\0Ae 7 5 0 2 0 0\0An 16 13 13\0Ae 1 0 0 3 0 0\0Ae 7 5 0 3 0 0\0An 17 13 13\0Ae 1 0 0 13 0 0\0An 18 13 13\0Ae 1 0 0 14 0 0\0An 19 35 35\0Ae 1 0 0 15 0 0\0Ae 6 5 0 15 0 0\0An 20 37 37\0Ae 1 0 0 2 0 0\0Ae 16 4 0 2 0 0 34 39 45\0Ae 17 2 7 2 0 0\0An 20 37 37\0Ae 1 0 0 3 0 0\0Ae 16 4 0 3 0 0 46\0An 20 37 37\0Ae 1 0 0 4 0 0\0An 21 37 37\0Ae 1 0 0 2 0 0\0Ae 16 5 0 2 0 0\0An 21 37 37\0Ae 1 0 0 3 0 0\0Ae 3 4 0 3 0 0 36\0Ae 5 5 0 3 0 0\0An 21 37 37\0Ae 1 0 0 3 0 0\0Ae 3 5 0 3 0 0\0An 22 37 37\0Ae 1 0 0 13 0 0\0An 23 37 37\0Ae 1 0 0 16 0 0\0An 24 37 37\0Ae 1 0 0 2 0 0\0Ae 16 5 0 2 0 0\0An 24 37 37\0Ae 1 0 0 3 0 0\0Ae 5 5 0 3 0 0\0An 24 37 37\0Ae 1 0 0 4 0 0\0An 24 37 37\0Ae 1 0 0 17 0 0\0An 25 37 37\0Ae 1 0 0 18 0 0\0An 24 37 37\0Ae 1 0 0 19 0 0\0An 26 37 37\0Ae 1 0 0 2 0 0\0Ae 16 5 0 2 0 0\0An 26 37 37\0Ae 1 0 0 3 0 0\0Ae 16 5 0 3 0 0\0An 27 37 37\0Ae 1 0 0 13 0 0\0An 28 37 37\0Ae 1 0 0 14 0 0\0An 5 13 13\0Ae 2 0 0 20 0 0 7 1 14 21 25\0Ae 4 5 0 20 0 0\0An 7 13 13\0Ae 4 0 0 2 0 0 10\0Ae 10 2 6 2 4 0\0An 5 13 13\0Ae 4 0 0 20 0 0 49 15 22\0An 9 13 13\0Ae 4 0 0 21 0 0 15 22 49\0Ae 10 2 6 21 4 0\0An 21 37 37\0Ae 5 0 0 3 0 0 35\0An 24 37 37\0Ae 5 0 0 3 0 0 40\0An 30 13 35\0Ae 6 1 0 15 0 0 30\0Ae 7 4 12 15 0 0 56\0An 32 13 35\0Ae 6 1 0 15 0 0 30\0Ae 7 5 0 15 0 0\0An 34 37 35\0Ae 6 1 0 15 0 0 30\0Ae 16 4 0 15 0 0 58 59 60\0An 36 37 35\0Ae 6 1 0 15 0 0 30\0Ae 16 5 0 15 0 0\0An 38 37 35\0Ae 6 1 0 15 0 0 30\0Ae 16 5 0 15 0 0\0An 40 37 35\0Ae 6 1 0 15 0 0 30\0Ae 16 5 0 15 0 0\0An 17 13 13\0Ae 9 0 0 20 0 0\0Ae 10 2 6 20 4 0\0Ae 11 2 6 20 0 0\0Ae 15 2 6 20 0 0\0Ae 18 2 6 20 0 0\0An 11 13 13\0Ae 10 0 0 22 4 0\0An 6 13 13\0Ae 10 0 0 20 4 0\0An 3 13 13\0Ae 10 1 0 5 4 0 5\0Ae 12 2 7 5 0 0\0An 4 13 13\0Ae 10 1 0 6 4 0 6\0An 12 13 13\0Ae 12 0 0 2 0 0 18\0An 3 13 13\0Ae 13 0 0 5 4 0 5\0Ae 14 2 7 5 0 0\0Aend\0A"}
!15 = distinct !DISubprogram(name: "mix", scope: !6, file: !6, line: 3, type: !16, scopeLine: 3, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !5)
!16 = !DISubroutineType(types: !17)
!17 = !{}
!18 = !DILocation(line: 53, column: 27, scope: !19, inlinedAt: !21)
!19 = distinct !DISubprogram(name: "__fetch_builtin_x", scope: !20, file: !20, line: 53, type: !16, scopeLine: 53, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !5)
!20 = !DIFile(filename: "/usr/lib/llvm-22/lib/clang/22/include/__clang_cuda_builtin_vars.h", directory: "")
!21 = distinct !DILocation(line: 4, column: 15, scope: !15)
!22 = !{i32 55}
!23 = !DILocation(line: 4, column: 13, scope: !15)
!24 = !{i32 2}
!25 = !{i32 3}
!26 = !{!27, !27, i64 0}
!27 = !{!"float", !11, i64 0}
!28 = !{i32 4}
!29 = !DILocation(line: 6, column: 21, scope: !15)
!30 = !{i32 64}
!31 = !DILocation(line: 6, column: 3, scope: !15)
!32 = !{i32 65}
!33 = !DILocation(line: 0, scope: !15)
!34 = !{i32 61}
!35 = !DILocation(line: 12, column: 18, scope: !15)
!36 = !{i32 28}
!37 = !DILocation(line: 13, column: 1, scope: !15)
!38 = !{i32 29}
!39 = !{i32 62}
!40 = !{i32 63}
!41 = !DILocation(line: 7, column: 11, scope: !15)
!42 = !{i32 8}
!43 = !{i32 9}
!44 = !DILocation(line: 8, column: 12, scope: !15)
!45 = !{i32 50}
!46 = !{i32 11}
!47 = !{i32 12}
!48 = !DILocation(line: 8, column: 17, scope: !15)
!49 = !{i32 13}
!50 = !DILocation(line: 8, column: 7, scope: !15)
!51 = !{i32 16}
!52 = !DILocation(line: 10, column: 16, scope: !15)
!53 = !{i32 17}
!54 = !DILocation(line: 10, column: 12, scope: !15)
!55 = !{i32 66}
!56 = !{i32 19}
!57 = !{i32 20}
!58 = !{i32 23}
!59 = !{i32 51}
!60 = !{i32 52}
!61 = !DILocation(line: 6, column: 26, scope: !15)
!62 = !{i32 24}
!63 = !{i32 67}
!64 = distinct !{!64, !31, !65, !66, !67}
!65 = !DILocation(line: 11, column: 3, scope: !15)
!66 = !{!"llvm.loop.mustprogress"}
!67 = !{!"llvm.loop.unroll.disable"}
!68 = !{i32 6}
!69 = distinct !DISubprogram(name: "column", scope: !6, file: !6, line: 16, type: !16, scopeLine: 16, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !5)
!70 = !DILocation(line: 53, column: 27, scope: !19, inlinedAt: !71)
!71 = distinct !DILocation(line: 18, column: 28, scope: !69)
!72 = !{i32 57}
!73 = !DILocation(line: 18, column: 26, scope: !69)
!74 = !{i32 31}
!75 = !{i32 32}
!76 = !{i32 33}
!77 = !DILocation(line: 18, column: 3, scope: !69)
!78 = !{i32 53}
!79 = !DILocation(line: 18, column: 24, scope: !69)
!80 = !{i32 37}
!81 = !DILocation(line: 19, column: 3, scope: !69)
!82 = !{i32 38}
!83 = !DILocation(line: 20, column: 20, scope: !69)
!84 = !{i32 54}
!85 = !{i32 41}
!86 = !{i32 42}
!87 = !DILocation(line: 20, column: 41, scope: !69)
!88 = !{i32 43}
!89 = !{i32 44}
!90 = !DILocation(line: 20, column: 18, scope: !69)
!91 = !{i32 47}
!92 = !DILocation(line: 21, column: 1, scope: !69)
!93 = !{i32 48}
