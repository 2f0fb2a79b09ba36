// One kernel for each family of operations that the default pipeline lowers.
#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#mn = affine_map<(m, n, k) -> (m, n)>
!tile = memref<32x32xf32, #gpu.address_space<workgroup>>
!halves = memref<16x16xf16, #gpu.address_space<workgroup>>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    func.func private @square(%x: f32) -> f32 {
      %y = arith.mulf %x, %x : f32
      return %y : f32
    }

    gpu.func @scalars(%data: memref<4096xf32>, %n: index, %power: i32) kernel {
      %i = gpu.global_id x
      %j = arith.ceildivsi %i, %n : index
      %x = affine.load %data[symbol(%j) floordiv 2] : memref<4096xf32>
      %e = math.exp %x : f32
      %s = func.call @square(%e) : (f32) -> f32
      %m = arith.maximumf %s, %x : f32
      %f = arith.sitofp %power : i32 to f32
      %r = arith.addf %m, %f : f32
      memref.store %r, %data[%i] : memref<4096xf32>
      gpu.return
    }

    gpu.func @views(%data: memref<64x64xf32>) workgroup(%tile: !tile) kernel {
      %c0 = arith.constant 0 : index
      %zero = arith.constant 0.0 : f32
      %t = gpu.thread_id x
      %row = memref.subview %data[%t, 0] [1, 8] [1, 1] : memref<64x64xf32> to memref<8xf32, strided<[1], offset: ?>>
      %v = vector.transfer_read %row[%c0], %zero {in_bounds = [true]} : memref<8xf32, strided<[1], offset: ?>>, vector<8xf32>
      vector.transfer_write %v, %tile[%t, %t] : vector<8xf32>, !tile
      gpu.barrier
      %a = vector.transfer_read %tile[%c0, %t], %zero {in_bounds = [true, true]} : !tile, vector<2x4xf32>
      %b = vector.transpose %a, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
      %acc = vector.broadcast %zero : f32 to vector<2x2xf32>
      %c = vector.contract {indexing_maps = [#mk, #kn, #mn], iterator_types = ["parallel", "parallel", "reduction"]}
          %a, %b, %acc : vector<2x4xf32>, vector<4x2xf32> into vector<2x2xf32>
      %sum = vector.multi_reduction <add>, %c, %zero [0, 1] : vector<2x2xf32> to f32
      memref.store %sum, %row[%c0] : memref<8xf32, strided<[1], offset: ?>>
      gpu.return
    }

    gpu.func @warps(%data: memref<4096xf32>) kernel {
      %t = gpu.thread_id x
      %x = memref.load %data[%t] : memref<4096xf32>
      %w = gpu.subgroup_reduce add %x : (f32) -> f32
      %b = gpu.all_reduce add %w uniform {} : (f32) -> f32
      %old = memref.atomic_rmw addf %b, %data[%t] : (f32, memref<4096xf32>) -> f32
      gpu.return
    }

    gpu.func @tensors(%in: memref<16x16xf16>, %out: memref<32x2x2xf16>) workgroup(%tile: !halves) kernel {
      %c0 = arith.constant 0 : index
      %zero = arith.constant dense<0.0> : vector<2x2xf16>
      %t = gpu.thread_id x
      %copy = nvgpu.device_async_copy %in[%t, %c0], %tile[%t, %c0], 8 : memref<16x16xf16> to !halves
      %group = nvgpu.device_async_create_group %copy
      nvgpu.device_async_wait %group
      nvvm.barrier0
      %a = nvgpu.ldmatrix %tile[%t, %c0] {numTiles = 4 : i32, transpose = false} : !halves -> vector<4x2xf16>
      %b = nvgpu.ldmatrix %tile[%t, %c0] {numTiles = 2 : i32, transpose = true} : !halves -> vector<2x2xf16>
      %d = nvgpu.mma.sync(%a, %b, %zero) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf16>) -> vector<2x2xf16>
      vector.transfer_write %d, %out[%t, %c0, %c0] {in_bounds = [true, true]} : vector<2x2xf16>, memref<32x2x2xf16>
      gpu.return
    }
  }
}
