// Reads three channels of a pixel with one vector load, which LLVM splits.
gpu.module @kernels {
  gpu.func @pixels(%out: memref<256xf32>, %in: memref<1024xf32>) kernel {
    %t = gpu.thread_id x
    %four = arith.constant 4 : index
    %at = arith.muli %t, %four : index
    %pixel = vector.load %in[%at] {alignment = 16} : memref<1024xf32>, vector<4xf32>
    %g = vector.extract %pixel[1] : f32 from vector<4xf32>
    %b = vector.extract %pixel[2] : f32 from vector<4xf32>
    %a = vector.extract %pixel[3] : f32 from vector<4xf32>
    %sum = arith.addf %g, %b : f32
    %grey = arith.maxnumf %sum, %a : f32
    memref.store %grey, %out[%t] : memref<256xf32>
    gpu.return
  }
}
