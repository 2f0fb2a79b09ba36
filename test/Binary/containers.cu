// Every way that nvcc and clang pack device code gives up the same images.

// REQUIRES: nvcc, nvdisasm, clang-cuda, ptxas-13.0-or-later
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %nvcc -arch=sm_80 -ptx %s -o k.ptx
// DEFINE: %{pack} = %nvcc k.ptx -fatbin -gencode=arch=compute_80,code=[sm_80,compute_80] \
// DEFINE:   -gencode=arch=compute_90a,code=sm_90a -gencode=arch=compute_100f,code=sm_100f
// RUN: %{pack} --no-compress -o plain.fatbin
// RUN: %{pack} -Xfatbin=-compress-all --compress-mode=speed -o lz4.fatbin
// RUN: %{pack} -Xfatbin=-compress-all --compress-mode=size -o zstd.fatbin
// DEFINE: %{images} = print-model --images
// RUN: %{images} plain.fatbin | FileCheck %s --check-prefix=PACKED -DAS=plain
// RUN: %{images} lz4.fatbin | FileCheck %s --check-prefix=PACKED -DAS=lz4
// RUN: %{images} zstd.fatbin | FileCheck %s --check-prefix=PACKED -DAS=zstd

// PACKED-DAG: cubin sm_80 [[AS]] unit=0 member= sound=true
// PACKED-DAG: ptx sm_80 [[AS]] unit=0 member= sound=true
// PACKED-DAG: cubin sm_90a [[AS]] unit=0 member= sound=true
// PACKED-DAG: cubin sm_100f [[AS]] unit=0 member= sound=true

// RUN: print-model --kernels --nvdisasm %nvdisasm zstd.fatbin | FileCheck %s
// CHECK: kernel {{.*}}clear{{.*}} sm_80 registers={{[0-9]+}}
// CHECK-NEXT: kernel {{.*}}clear{{.*}} sm_90a
// CHECK-NEXT: kernel {{.*}}clear{{.*}} sm_100f
// CHECK-NOT: not analysed

// RUN: %nvcc -arch=sm_90 -Xcompiler=-fPIC -c %s -o nvcc.o
// RUN: %clang-cuda --cuda-compile-host-device --cuda-gpu-arch=sm_80 -fPIC -O3 -c %s -o "clang é.o"
// RUN: %nvcc -arch=sm_89 -rdc=true -c %s -o relocatable.o
// RUN: %clang-cuda --cuda-compile-host-device --cuda-gpu-arch=sm_86 -fgpu-rdc -O3 -c %s -o offload.o
// RUN: echo > empty.c && clang -c empty.c -o empty.o
// RUN: llvm-ar rc all.a empty.c empty.o nvcc.o "clang é.o" relocatable.o offload.o
// RUN: %cxx -shared nvcc.o "clang é.o" -o both.so
// RUN: %{images} all.a both.so empty.o | grep ^cubin | FileCheck %s --check-prefix=HOST

// HOST: cubin sm_90 {{.*}} unit=0 member=nvcc.o sound=true
// HOST-NEXT: cubin sm_80 {{.*}} unit=1 member=clang é.o sound=true
// HOST-NEXT: cubin sm_89 {{.*}} unit=2 member=relocatable.o sound=true
// HOST-NEXT: cubin sm_86 {{.*}} unit=3 member=offload.o sound=true
// HOST-NEXT: cubin sm_90 {{.*}} unit=0 member= sound=true
// HOST-NEXT: cubin sm_80 {{.*}} unit=1 member= sound=true
// HOST-NOT: cubin

// Bad input gets one message, which names the cause.
// DEFINE: %{file} =
// DEFINE: %{cut} = %python %S/Inputs/damage.py %{file} cut bad && not %{images} bad 2>&1
// REDEFINE: %{file} = zstd.fatbin
// RUN: %{cut} | FileCheck %s --check-prefix=CUT -DWHAT="fat binary"
// REDEFINE: %{file} = both.so
// RUN: %{cut} | FileCheck %s --check-prefix=CUT -DWHAT="ELF file"
// REDEFINE: %{file} = all.a
// RUN: %{cut} | FileCheck %s --check-prefix=CUT -DWHAT=archive
// RUN: %ptxas -arch=sm_90 k.ptx -o k.cubin
// REDEFINE: %{file} = k.cubin
// RUN: %{cut} | FileCheck %s --check-prefix=CUT -DWHAT=cubin
// CUT: error: the [[WHAT]] is truncated or damaged ({{.+}}); build it again

// RUN: %python %S/Inputs/damage.py zstd.fatbin inflate=5000000000 bad
// RUN: not %{images} bad 2>&1 | FileCheck %s --check-prefix=HUGE
// HUGE: error: a sm_{{.*}} image holds 5000000000 bytes, and the limit is 1073741824
// RUN: %python %S/Inputs/damage.py zstd.fatbin inflate=1000000000 bad
// RUN: not %{images} bad 2>&1 | FileCheck %s --check-prefix=BOMB
// BOMB: (an image has an impossible size)
// RUN: %python %S/Inputs/damage.py zstd.fatbin inflate=100000 bad
// RUN: not %{images} bad 2>&1 | FileCheck %s --check-prefix=SHORT
// RUN: %python %S/Inputs/damage.py lz4.fatbin inflate=100000 bad
// RUN: not %{images} bad 2>&1 | FileCheck %s --check-prefix=SHORT
// SHORT: (an image does not decompress to its size)
// RUN: %python %S/Inputs/damage.py k.cubin overlap bad
// RUN: not %{images} bad 2>&1 | FileCheck %s --check-prefix=OVERLAP
// OVERLAP: (its sections overlap)
// RUN: llvm-ar rcT thin.a nvcc.o && not %{images} thin.a 2>&1 | FileCheck %s --check-prefix=THIN
// THIN: error: a thin archive holds no code; give its objects instead

static __global__ void clear(float *x) { x[threadIdx.x] = 0; }
__attribute__((used)) static const void *keep = (const void *)clear;
