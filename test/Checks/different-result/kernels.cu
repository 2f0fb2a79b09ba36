// The results here are made up: each variant whose change matches a pattern is
// said to differ.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %gestell-lower %s --arch=sm_90 --search=24 --format=json -o report.json
// DEFINE: %{differ} = %python %source-root/test/Run/Inputs/time_variants.py report.json run.json
// DEFINE: %{show} = %gestell-lower report.json --launch=run.json --notes

// RUN: %{differ} 'kept rolled$' '{"us": 50, "same_result": false}'
// RUN: %check-kernels --arch=sm_90 --search=24 --launch=run.json
// RUN: %{show} --kernel=integers | FileCheck %s --check-prefix=PASS
// PASS: warning: the results change with the loop at line {{[0-9]+}} kept rolled: a miscompile, or undefined behaviour
// PASS: cause {{.*}} [llvm, confirmed]
// RUN: %{show} --format=facts | grep 'integers sm_90: different-result warning from loop-unroll'

// A note is hidden by default, but this one is mentioned.
// RUN: %gestell-lower report.json --launch=run.json --kernel=floats | grep 'gave different results with the loop.*kept rolled'

// RUN: %{differ} '^with ptxas.*opt-level=1$' '{"us": null, "failure": {"code": "fault", "reason": "it faulted"}}'
// RUN: %{show} --format=facts | grep 'floats sm_90: different-result warning from ptxas'

// RUN: %{differ} 'unrolled|ptxas' '{"us": 50, "same_result": false}'
// RUN: %{show} --kernel=integers | grep 'undefined behaviour or a race is the likelier cause.*inferred'

// Rounding and another compiler are no evidence, and an earlier verdict goes.
// RUN: %{show} --format=json -o accused.json
// RUN: %{differ} . '{"us": 100, "same_result": false, "max_error": 1e-7}'
// RUN: %gestell-lower accused.json --launch=run.json --notes | not grep different-result
// RUN: %if nvcc %{ %{differ} '^with nvcc$' '{"us": 50, "same_result": false}' && %{show} | not grep different-result %}

extern "C" __global__ void integers(unsigned *out, const unsigned *in, int n) {
  unsigned sum = 0;
  // warning: different-result
  for (int i = 0; i < n; ++i)
    sum = sum * 31 + in[i * 32 + threadIdx.x];
  out[threadIdx.x] = sum;
}

extern "C" __global__ void floats(float *out, const float *in, int n) {
  float sum = 0;
  // note: different-result
  for (int i = 0; i < n; ++i)
    sum = sum * 0.5f + in[i * 32 + threadIdx.x];
  out[threadIdx.x] = sum;
}
