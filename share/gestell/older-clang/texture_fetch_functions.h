// clang 21 and earlier include this header, which CUDA 13 dropped. They need
// nothing from it.
