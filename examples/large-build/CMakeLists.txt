# One report for each CUDA file, as ordinary build steps (docs/large-builds.md):
#   cmake -S . -B build -G Ninja -DCMAKE_PREFIX_PATH=<Gestell's prefix>
#   cmake --build build --target report
#   gestell-lower build/report.json

cmake_minimum_required(VERSION 3.21)
set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "")
project(Kernels LANGUAGES CUDA)

add_library(kernels STATIC blend.cu saxpy.cu launch.cu)

find_package(Gestell REQUIRED)
gestell_add_report(report TARGETS kernels)
gestell_add_report(gate TARGETS kernels FAIL_ON fp64 OPTIONS --experiments=0)
