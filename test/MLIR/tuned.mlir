// Well-tuned kernels in each dialect get no warning.

// REQUIRES: mlir, ptxas-sm_90, nvdisasm
// RUN: gestell-lower %s --arch=sm_80,sm_90 --experiments=0 --verify
// gestell-expect: no warnings

// A known_block_size is the launch, and not only a bound on it.
// RUN: gestell-lower %s --kernel=transpose --experiments=0 --summary \
// RUN:   | FileCheck %s --implicit-check-not='assuming blocks'
// CHECK: transpose sm_90
// CHECK: in blocks of 32×8 (as the kernel declares)

gpu.module @kernels {
  gpu.func @dynamic_axpy(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %n = memref.dim %x, %c0 : memref<?xf32>
    %i = gpu.global_id x
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %u = memref.load %x[%i] : memref<?xf32>
      %v = memref.load %y[%i] : memref<?xf32>
      %r = math.fma %a, %u, %v : f32
      memref.store %r, %y[%i] : memref<?xf32>
    }
    gpu.return
  }

  gpu.func @softmax(%data: memref<?x32xf32>) kernel attributes {known_block_size = array<i32: 32, 4, 1>} {
    %t = gpu.thread_id x
    %row = gpu.global_id y
    %v = memref.load %data[%row, %t] : memref<?x32xf32>
    %top = gpu.subgroup_reduce maxnumf %v : (f32) -> f32
    %d = arith.subf %v, %top : f32
    %e = math.exp %d : f32
    %sum = gpu.subgroup_reduce add %e : (f32) -> f32
    %r = arith.divf %e, %sum : f32
    memref.store %r, %data[%row, %t] : memref<?x32xf32>
    gpu.return
  }

  gpu.func @activations(%data: memref<?xf32>) kernel {
    %i = gpu.global_id x
    %v = memref.load %data[%i] : memref<?xf32>
    %a = math.tanh %v : f32
    %b = math.sin %a : f32
    %c = math.rsqrt %b : f32
    %d = math.erf %c : f32
    memref.store %d, %data[%i] : memref<?xf32>
    gpu.return
  }

  gpu.func @transpose(%in: memref<1024x1024xf32>, %out: memref<1024x1024xf32>)
      workgroup(%tile: memref<32x33xf32, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: 32, 8, 1>} {
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %bx = gpu.block_id x
    %by = gpu.block_id y
    affine.for %k = 0 to 32 step 8 {
      %v = affine.load %in[symbol(%by) * 32 + symbol(%y) + %k, symbol(%bx) * 32 + symbol(%x)] : memref<1024x1024xf32>
      affine.store %v, %tile[symbol(%y) + %k, symbol(%x)] : memref<32x33xf32, #gpu.address_space<workgroup>>
    }
    gpu.barrier
    affine.for %k = 0 to 32 step 8 {
      %v = affine.load %tile[symbol(%x), symbol(%y) + %k] : memref<32x33xf32, #gpu.address_space<workgroup>>
      affine.store %v, %out[symbol(%bx) * 32 + symbol(%y) + %k, symbol(%by) * 32 + symbol(%x)] : memref<1024x1024xf32>
    }
    gpu.return
  }

  gpu.func @daxpy(%a: f64, %x: memref<?xf64>, %y: memref<?xf64>) kernel {
    %i = gpu.global_id x
    %u = memref.load %x[%i] : memref<?xf64>
    %v = memref.load %y[%i] : memref<?xf64>
    %r = math.fma %a, %u, %v : f64
    memref.store %r, %y[%i] : memref<?xf64>
    gpu.return
  }

  gpu.func @matrix_vector(%m: memref<?x4096xf32>, %x: memref<?xf32>, %y: memref<4096xf32>, %n: index) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c4 = arith.constant 4 : index
    %zero = arith.constant dense<0.0> : vector<4xf32>
    %t = gpu.global_id x
    %i = arith.muli %t, %c4 : index
    %sum = affine.for %k = 0 to %n iter_args(%s = %zero) -> vector<4xf32> {
      %row = vector.load %m[%k, %i] {alignment = 16} : memref<?x4096xf32>, vector<4xf32>
      %w = memref.load %x[%k] : memref<?xf32>
      %all = vector.broadcast %w : f32 to vector<4xf32>
      %next = vector.fma %row, %all, %s : vector<4xf32>
      affine.yield %next : vector<4xf32>
    }
    vector.store %sum, %y[%i] {alignment = 16} : memref<4096xf32>, vector<4xf32>
    gpu.return
  }

  // Rows of 144 bytes spread the eight rows of each matrix over all banks.
  gpu.func @padded(%in: memref<?x32x8xf16>, %out: memref<32x4xf32>, %n: index)
      workgroup(%a: memref<32x72xf16, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %zero = arith.constant dense<0.0> : vector<2x2xf32>
    %t = gpu.thread_id x
    %acc = affine.for %k = 0 to %n iter_args(%c = %zero) -> vector<2x2xf32> {
      %copy = nvgpu.device_async_copy %in[%k, %t, %c0], %a[%t, %c0], 8 {bypassL1} : memref<?x32x8xf16> to memref<32x72xf16, #gpu.address_space<workgroup>>
      %group = nvgpu.device_async_create_group %copy
      nvgpu.device_async_wait %group
      gpu.barrier
      %x = nvgpu.ldmatrix %a[%t, %c0] {numTiles = 4 : i32, transpose = false} : memref<32x72xf16, #gpu.address_space<workgroup>> -> vector<4x2xf16>
      %y = arith.constant dense<1.0> : vector<2x2xf16>
      %d = nvgpu.mma.sync(%x, %y, %c) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
      gpu.barrier
      affine.yield %d : vector<2x2xf32>
    }
    %flat = vector.shape_cast %acc : vector<2x2xf32> to vector<4xf32>
    vector.store %flat, %out[%t, %c0] {alignment = 16} : memref<32x4xf32>, vector<4xf32>
    gpu.return
  }
}
