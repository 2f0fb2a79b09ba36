// SASS prints only the first register of a wide operand. For every family of
// instructions, Gestell's defs and uses must be the registers that nvdisasm's
// own life ranges mark.

// DEFINE: %{arch} =
// DEFINE: %{build} = %clang-cuda --cuda-gpu-arch=%{arch} -O3 -S %s -o %t.ptx && \
// DEFINE:   %ptxas -arch=%{arch} %t.ptx -o %t.%{arch}.cubin
// REQUIRES: ptxas-sm_120, nvdisasm, cuobjdump, clang-cuda
// REDEFINE: %{arch} = sm_75
// RUN: %{build}
// REDEFINE: %{arch} = sm_90a
// RUN: %{build}
// REDEFINE: %{arch} = sm_120
// RUN: %{build}
// RUN: %python %S/Inputs/compare_registers.py %nvdisasm %t.sm_75.cubin \
// RUN:   %t.sm_90a.cubin %t.sm_120.cubin | FileCheck %s

// Each distinct instruction is disassembled once, and that must not show.
// RUN: %python %S/Inputs/compare_text.py %cuobjdump %nvdisasm %t.sm_75.cubin \
// RUN:   %t.sm_90a.cubin %t.sm_120.cubin | FileCheck %s
// CHECK: {{[0-9][0-9][0-9][0-9]+}} compared, 0 differ

using u32 = unsigned;
using u64 = unsigned long long;

__global__ void integers(u64 *W, long *S, u32 *N, int *I, long Bound) {
  int T = threadIdx.x;
  W[T] = W[T] * W[T + 1] + __umul64hi(W[T + 2], W[T + 3]) + (W[T + 4] << N[T]);
  S[T] = min(S[T], Bound) + (S[T + 1] > Bound ? S[T + 2] : 7) + S[T + 3] / Bound;
  N[T] = __popc(N[T]) + __clz(N[T + 1]) + __brev(N[T + 2]) + N[T + 3] % N[T + 4] +
         __byte_perm(N[T + 5], N[T + 6], 0x4321) + __sad(I[T], I[T + 1], 2);
  I[T] = abs(I[T + 2]) + max(I[T + 3], I[T + 4]) + clock() + clock64();
}

__global__ void reals(double *D, float *F, long *S, int *I, double Scale) {
  int T = threadIdx.x;
  D[T] = fmax(D[T] / D[T + 1], sqrt(D[T + 2])) * Scale + floor(D[T + 3]) + F[T] +
         S[T] + I[T];
  F[T] = D[T + 4] + sinf(F[T + 1]) / F[T + 2] + float(S[T + 1]);
  S[T] = long(D[T + 5]) + long(F[T + 3]);
  I[T] = int(D[T + 6]) + int(F[T + 4]);
}

__global__ void memory(float4 *Q, double *D, char *B, u64 *W, float *F, int I,
                       float **Anywhere) {
  __shared__ float4 Tile[64];
  __shared__ u64 Count[32];
  int T = threadIdx.x;
  double Own[8] = {};
  Own[T & 7] = D[T];
  Tile[T] = Q[blockIdx.x];
  Count[T] = 0;
  int Votes = __syncthreads_count(B[T]) + __syncthreads_or(B[T + 1]);
  Q[T] = Tile[T ^ I];
  D[T] = Own[I] + atomicAdd(&D[I], 1.0) + Votes;
  W[T] = atomicCAS(&W[I], W[T], 3) + atomicAdd(&Count[I], 2) + atomicMax(W, 9);
  atomicAdd(F, 1.0f);
  __threadfence();
  atomicExch(Anywhere[T], *Anywhere[I] + __isShared(Anywhere[T]));
}

__global__ void warps(u32 *N, u64 *W) {
  int T = threadIdx.x;
  u32 Mask = __ballot_sync(~0U, N[T] > 3);
  N[T] = __shfl_xor_sync(Mask, N[T], 1) + __any_sync(~0U, N[T + 1]) +
         __match_any_sync(~0U, W[T]) + __activemask();
}

__global__ void matrices(uint4 *In, float4 *Out, double2 *D) {
  __shared__ uint4 Tile[32];
  int T = threadIdx.x;
  Tile[T] = In[T];
  u32 Address = __cvta_generic_to_shared(&Tile[T]);
  uint4 A, C = In[T + 32];
  float4 S = Out[T];
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(A.x), "=r"(A.y), "=r"(A.z), "=r"(A.w) : "r"(Address) : "memory");
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, "
      "{%6}, {%0,%1,%2,%3};"
      : "+f"(S.x), "+f"(S.y), "+f"(S.z), "+f"(S.w) : "r"(A.x), "r"(A.y), "r"(A.z));
  asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%4}, "
      "{%0,%1};" : "+r"(C.x), "+r"(C.y) : "r"(A.x), "r"(A.y), "r"(A.w));
  asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"
      : "+r"(C.z), "+r"(C.w) : "r"(A.x), "r"(A.y));
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, "
      "{%4,%5,%6,%7}, {%4,%5}, {%0,%1,%2,%3};"
      : "+f"(S.x), "+f"(S.y), "+f"(S.z), "+f"(S.w)
      : "r"(A.x), "r"(A.y), "r"(A.z), "r"(A.w));
  asm("mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 {%0,%1,%2,%3}, "
      "{%4,%5,%6,%7}, {%4,%5}, {%0,%1,%2,%3};"
      : "+f"(S.x), "+f"(S.y), "+f"(S.z), "+f"(S.w)
      : "r"(A.x), "r"(A.y), "r"(A.z), "r"(A.w));
  asm("mma.sp::ordered_metadata.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5}, {%6,%7}, {%0,%1,%2,%3}, %4, 0;"
      : "+f"(S.x), "+f"(S.y), "+f"(S.z), "+f"(S.w)
      : "r"(A.x), "r"(A.y), "r"(A.z), "r"(A.w));
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%2}, {%0,%1};"
      : "+d"(D[T].x), "+d"(D[T].y) : "d"(D[T + 32].x));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;"
               :: "r"(Address), "l"(In + T) : "memory");
  asm volatile("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%0], {%1,%2};"
               :: "r"(Address), "r"(A.x), "r"(A.y) : "memory");
  C.x += __reduce_add_sync(~0U, A.x);
#endif
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  u64 Descriptor = u64(In) + blockIdx.x;
  asm volatile("wgmma.fence.sync.aligned;"
               "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, "
               "%4, %4, 1, 1, 1, 0, 0;"
               "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, "
               "{%5,%6,%7,%8}, %4, 1, 1, 1, 0;"
               "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
               : "+f"(S.x), "+f"(S.y), "+f"(S.z), "+f"(S.w)
               : "l"(Descriptor), "r"(A.x), "r"(A.y), "r"(A.z), "r"(A.w));
#endif
  In[T] = C;
  Out[T] = S;
}
