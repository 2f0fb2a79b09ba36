# A compiler that runs LLVM in its own process, with Gestell watching
# (docs/embedding.md):
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=<Gestell's prefix>
#   cmake --build build
#   build/embed kernel.ll

cmake_minimum_required(VERSION 3.21)
project(Embed LANGUAGES C CXX)

find_package(Gestell REQUIRED COMPONENTS Libraries)

add_executable(embed Embed.cpp)
target_link_libraries(embed PRIVATE
  Gestell::Passes Gestell::Driver Gestell::Views Gestell::LLVM)
target_compile_definitions(embed PRIVATE GESTELL_PREFIX="${Gestell_PREFIX}")
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(embed PRIVATE -fno-rtti)
endif()
