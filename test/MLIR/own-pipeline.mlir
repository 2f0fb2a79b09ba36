// Under the user's pipeline, a fault that an optional pass brings in is traced to it.

gpu.module @kernels {
  gpu.func @staged(%in: memref<?x4x512xf32>, %out: memref<?x4x512xf32>, %n: index) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c0 = arith.constant 0 : index
    %pad = arith.constant 0.0 : f32
    %t = gpu.thread_id x
    %b = gpu.block_id x
    %v = vector.transfer_read %in[%b, %c0, %t], %pad {in_bounds = [true, true]} : memref<?x4x512xf32>, vector<4x1xf32>
    vector.transfer_write %v, %out[%b, %c0, %t] {in_bounds = [true, true]} : vector<4x1xf32>, memref<?x4x512xf32>
    gpu.return
  }

  gpu.func @hoisted(%data: memref<?x128xf32>, %a: memref<128xf32>, %b: f32, %n: index) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %t = gpu.thread_id x
    %x = memref.load %a[%t] : memref<128xf32>
    affine.for %k = 0 to %n {
      %v = memref.load %data[%k, %t] : memref<?x128xf32>
      %p = arith.mulf %x, %b fastmath<contract> : f32
      %s = arith.addf %v, %p fastmath<contract> : f32
      memref.store %s, %data[%k, %t] : memref<?x128xf32>
    }
    gpu.return
  }
}
