// Under the default pipeline, each fault is found on its line, with its author.

// REQUIRES: mlir, ptxas-sm_90, nvdisasm
// RUN: gestell-lower %s --experiments=0 --verify --notes | FileCheck %s

gpu.module @kernels {
  // The pass that lowers the load has only the element's alignment to go by.
  gpu.func @dynamic_rows(%in: memref<?x?xf32>, %out: memref<?x?xf32>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c4 = arith.constant 4 : index
    %t = gpu.thread_id x
    %row = gpu.block_id x
    %column = arith.muli %t, %c4 : index
    %v = vector.load %in[%row, %column] : memref<?x?xf32>, vector<4xf32>
    vector.store %v, %out[%row, %column] {alignment = 16} : memref<?x?xf32>, vector<4xf32>
    gpu.return
  }

  gpu.func @column_walk(%in: memref<1024x1024xf32>, %out: memref<1024x1024xf32>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %t = gpu.thread_id x
    %b = gpu.block_id x
    affine.for %k = 0 to 1024 step 128 {
      %i = arith.addi %k, %t : index
      %v = memref.load %in[%i, %b] : memref<1024x1024xf32>
      memref.store %v, %out[%b, %i] : memref<1024x1024xf32>
    }
    gpu.return
  }

  gpu.func @histogram(%in: memref<256x128xi32>, %out: memref<16x128xi32>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %mask = arith.constant 15 : i32
    %t = gpu.thread_id x
    %bins = memref.alloca() : memref<16xi32>
    affine.for %k = 0 to 16 {
      affine.store %zero, %bins[%k] : memref<16xi32>
    }
    affine.for %k = 0 to 256 {
      %v = memref.load %in[%k, %t] : memref<256x128xi32>
      %low = arith.andi %v, %mask : i32
      %bin = arith.index_cast %low : i32 to index
      %old = memref.load %bins[%bin] : memref<16xi32>
      %new = arith.addi %old, %one : i32
      memref.store %new, %bins[%bin] : memref<16xi32>
    }
    affine.for %k = 0 to 16 {
      %n = affine.load %bins[%k] : memref<16xi32>
      memref.store %n, %out[%k, %t] : memref<16x128xi32>
    }
    gpu.return
  }

  gpu.func @pick_lane(%table: memref<128x8xf32>, %keys: memref<256x128xi32>, %out: memref<256x128xf32>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %row = vector.load %table[%t, %c0] {alignment = 32} : memref<128x8xf32>, vector<8xf32>
    affine.for %k = 0 to 256 {
      %key = memref.load %keys[%k, %t] : memref<256x128xi32>
      %lane = arith.index_cast %key : i32 to index
      %v = vector.extract %row[%lane] : f32 from vector<8xf32>
      memref.store %v, %out[%k, %t] : memref<256x128xf32>
    }
    gpu.return
  }

  gpu.func @widened(%data: memref<?xf32>) kernel {
    %factor = arith.constant 0.3 : f64
    %i = gpu.global_id x
    %v = memref.load %data[%i] : memref<?xf32>
    %wide = arith.extf %v : f32 to f64
    %scaled = arith.mulf %wide, %factor : f64
    %r = arith.truncf %scaled : f64 to f32
    memref.store %r, %data[%i] : memref<?xf32>
    gpu.return
  }

  gpu.func @delinearize(%in: memref<?xf32>, %out: memref<?x?xf32>, %n: index) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c1 = arith.constant 1 : index
    %c128 = arith.constant 128 : index
    %width = memref.dim %out, %c1 : memref<?x?xf32>
    %t = gpu.thread_id x
    scf.for %i = %t to %n step %c128 {
      %row, %column = affine.delinearize_index %i into (%width) : index, index
      %v = memref.load %in[%i] : memref<?xf32>
      memref.store %v, %out[%row, %column] : memref<?x?xf32>
    }
    gpu.return
  }

  gpu.func @copy_row(%in: memref<1024x64xf32>, %out: memref<1024x64xf32>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %i = gpu.global_id x
    %from = memref.subview %in[%i, 0] [1, 64] [1, 1] : memref<1024x64xf32> to memref<64xf32, strided<[1], offset: ?>>
    %to = memref.subview %out[%i, 0] [1, 64] [1, 1] : memref<1024x64xf32> to memref<64xf32, strided<[1], offset: ?>>
    memref.copy %from, %to : memref<64xf32, strided<[1], offset: ?>> to memref<64xf32, strided<[1], offset: ?>>
    gpu.return
  }

  gpu.func @either_space(%far: memref<4096xf32>, %out: memref<128xf32>, %near: i1)
      workgroup(%tile: memref<4096xf32, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %zero = arith.constant 0.0 : f32
    %t = gpu.thread_id x
    memref.store %zero, %tile[%t] : memref<4096xf32, #gpu.address_space<workgroup>>
    gpu.barrier
    %generic = memref.memory_space_cast %tile : memref<4096xf32, #gpu.address_space<workgroup>> to memref<4096xf32>
    %chosen = arith.select %near, %generic, %far : memref<4096xf32>
    %sum = affine.for %k = 0 to 4096 step 128 iter_args(%s = %zero) -> f32 {
      %i = arith.addi %k, %t : index
      %v = memref.load %chosen[%i] : memref<4096xf32>
      %next = arith.addf %s, %v : f32
      affine.yield %next : f32
    }
    memref.store %sum, %out[%t] : memref<128xf32>
    gpu.return
  }

  gpu.func @masked(%in: memref<?xf32>, %out: memref<?xf32>) kernel {
    %c4 = arith.constant 4 : index
    %pad = arith.constant 0.0 : f32
    %t = gpu.global_id x
    %i = arith.muli %t, %c4 : index
    %v = vector.transfer_read %in[%i], %pad : memref<?xf32>, vector<4xf32>
    vector.transfer_write %v, %out[%i] : vector<4xf32>, memref<?xf32>
    gpu.return
  }

  gpu.func @atomic_max(%in: memref<?x128xf32>, %top: memref<128xf32>, %n: index) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %t = gpu.thread_id x
    affine.for %k = 0 to %n {
      %v = memref.load %in[%k, %t] : memref<?x128xf32>
      %old = memref.atomic_rmw maximumf %v, %top[%t] : (f32, memref<128xf32>) -> f32
    }
    gpu.return
  }

  gpu.func @power(%data: memref<?x128xf32>, %n: index) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %three = arith.constant 3.0 : f32
    %t = gpu.thread_id x
    affine.for %k = 0 to %n {
      %v = memref.load %data[%k, %t] : memref<?x128xf32>
      %r = math.powf %v, %three : f32
      memref.store %r, %data[%k, %t] : memref<?x128xf32>
    }
    gpu.return
  }

  // Rows of 128 bytes put the eight rows of each matrix in the same banks.
  gpu.func @unswizzled(%out: memref<32x4xf32>, %n: index)
      workgroup(%a: memref<64x64xf16, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1.0 : f16
    %zero = arith.constant dense<0.0> : vector<2x2xf32>
    %t = gpu.thread_id x
    memref.store %one, %a[%c0, %t] : memref<64x64xf16, #gpu.address_space<workgroup>>
    %acc = affine.for %k = 0 to %n iter_args(%c = %zero) -> vector<2x2xf32> {
      gpu.barrier
      %x = nvgpu.ldmatrix %a[%t, %c0] {numTiles = 4 : i32, transpose = false} : memref<64x64xf16, #gpu.address_space<workgroup>> -> vector<4x2xf16>
      %y = arith.constant dense<1.0> : vector<2x2xf16>
      %d = nvgpu.mma.sync(%x, %y, %c) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
      affine.yield %d : vector<2x2xf32>
    }
    %flat = vector.shape_cast %acc : vector<2x2xf32> to vector<4xf32>
    vector.store %flat, %out[%t, %c0] {alignment = 16} : memref<32x4xf32>, vector<4xf32>
    gpu.return
  }
}

// gestell-expect(dynamic_rows): narrow-access from convert-gpu-to-nvvm at line 14
// gestell-expect(column_walk): uncoalesced from source at line 25
// gestell-expect(histogram): local-memory from source at line 45
// gestell-expect(pick_lane): generic-access from nvptx-isel at line 64
// gestell-expect(widened): fp64 from source at line 75
// gestell-expect(delinearize): slow-div from source at line 88
// gestell-expect(copy_row): byte-copy from convert-gpu-to-nvvm at line 100
// gestell-expect(either_space): generic-access from source at line 115
// gestell-expect(atomic_max): atomic-loop from atomic-expand at line 138
// gestell-expect(power): expansion from source at line 149
// gestell-expect(unswizzled): bank-conflict from source at line 166
// gestell-expect(masked): narrow-access from scalarize-masked-mem-intrin at line 128

// The remedies are in MLIR's terms.
// CHECK-DAG: move the data with vector.load and vector.store
// CHECK-DAG: compute in f32, with no arith.extf
// CHECK-DAG: use memref.atomic_rmw maxs
