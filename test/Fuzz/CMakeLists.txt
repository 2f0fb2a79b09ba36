# One program for each parser. With GESTELL_LIBFUZZER, which utils/fuzz.sh sets,
# they are fuzzers; without it they replay files, for replay.test.

option(GESTELL_LIBFUZZER "Link the fuzz targets with libFuzzer" OFF)
if(GESTELL_LIBFUZZER)
  add_library(GestellFuzzMain OBJECT LibFuzzer.cpp)
  target_link_options(GestellFuzzMain INTERFACE -fsanitize=fuzzer)
else()
  add_library(GestellFuzzMain OBJECT Replay.cpp)
endif()
gestell_configure(GestellFuzzMain)
target_precompile_headers(GestellFuzzMain REUSE_FROM GestellPrecompiled)

function(gestell_fuzzer name source)
  add_executable(fuzz-${name} Targets/${source})
  gestell_configure(fuzz-${name})
  list(TRANSFORM ARGN PREPEND Gestell)
  target_link_libraries(fuzz-${name} PRIVATE GestellFuzzMain ${ARGN} GestellLLVM)
  target_compile_options(fuzz-${name} PRIVATE -fPIC)
  target_precompile_headers(fuzz-${name} REUSE_FROM GestellPrecompiled)
  set_target_properties(fuzz-${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY $<1:${Gestell_BINARY_DIR}/test/bin>)
endfunction()

gestell_fuzzer(csv Csv.cpp Profile)
gestell_fuzzer(cubin Cubin.cpp Binary)
gestell_fuzzer(expectations Expectations.cpp Compare)
gestell_fuzzer(fat-binary FatBinary.cpp Binary)
gestell_fuzzer(ledger Ledger.cpp Provenance)
gestell_fuzzer(ptx Ptx.cpp Binary)
gestell_fuzzer(report Report.cpp Views)
gestell_fuzzer(sass Sass.cpp Checks)
