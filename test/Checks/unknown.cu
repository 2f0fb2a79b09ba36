// Code that Gestell does not fully know gets one line that says so, and no
// finding: not even the one that the rest of the code would deserve.

// REQUIRES: clang-cuda, ptxas, nvdisasm
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang-cuda --cuda-gpu-arch=sm_90 -O3 -S %s -o k.ptx
// RUN: %ptxas -arch=sm_90 k.ptx -o k.cubin

// RUN: not %gestell-lower k.cubin --fail-on=warning | FileCheck %s --check-prefix=KNOWN
// KNOWN: warning: {{.*}} [fp64]

// RUN: echo '#!/bin/sh' > renamer
// RUN: echo '%nvdisasm "$@" | sed s/S2R/NOVEL/' >> renamer
// RUN: chmod +x renamer
// RUN: %gestell-lower k.cubin --nvdisasm=%t/renamer --fail-on=warning --notes \
// RUN:   | FileCheck %s --check-prefix=OPCODE --implicit-check-not=fp64
// OPCODE: not analysed{{.*}}NOVEL

// nvdisasm prints no line for some opcodes of NVIDIA's own libraries.
// RUN: sed -i s,s/S2R/NOVEL/,/S2R/d, renamer
// RUN: %gestell-lower k.cubin --nvdisasm=%t/renamer --no-cache \
// RUN:   | FileCheck %s --check-prefix=SKIPPED --implicit-check-not=fp64
// SKIPPED: not analysed: nvdisasm cannot decode the instruction at 0x10

// RUN: %python %S/../Binary/Inputs/damage.py k.cubin arch=250 future.cubin
// RUN: %gestell-lower future.cubin --fail-on=warning --notes \
// RUN:   | FileCheck %s --check-prefix=ARCH --implicit-check-not=fp64
// ARCH: not analysed{{.*}}sm_250

__global__ void scale(float *v) { v[threadIdx.x] *= 0.3; }
