#!/usr/bin/env bash
# Fuzzes Gestell's parsers with libFuzzer, under ASan and UBSan.
set -euo pipefail

usage() {
  cat <<'END'
usage: utils/fuzz.sh [OPTION...] [PARSER...]

  PARSER            as named in test/Fuzz/CMakeLists.txt (default: all)
  --seconds=N       for each parser (default: 600)
  --build-dir=DIR   the build whose tests made the seeds (default: build)
  -FLAG=VALUE       a flag for libFuzzer

The fuzzers, their corpora, logs and findings go to DIR/fuzz. A later run goes
on from those corpora. It needs the project's clang, its libFuzzer
(libclang-rt-dev) and Ninja.
END
}

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
llvm=$(cut -d. -f1 "$root/llvm-version")
build=$root/build seconds=600 flags=() parsers=()
for argument; do
  case $argument in
  -h | --help) usage && exit ;;
  --seconds=?*) seconds=${argument#*=} ;;
  --build-dir=?*) build=${argument#*=} ;;
  --*) usage >&2 && exit 2 ;;
  -*) flags+=("$argument") ;;
  *) parsers+=("$argument") ;;
  esac
done
((${#parsers[@]})) || mapfile -t parsers < <(
  sed -n 's/^gestell_fuzzer(\([a-z-]*\) .*/\1/p' "$root/test/Fuzz/CMakeLists.txt"
)

seeds=$build/test/Fuzz/Output/replay.test.tmp
for parser in "${parsers[@]}"; do
  if [[ ! -d $seeds/$parser ]]; then
    echo "error: no seeds for '$parser'; run utils/test.sh test/Fuzz" >&2
    exit 2
  fi
done

work=$build/fuzz
cmake -S "$root" -B "$work" -G Ninja --log-level=WARNING \
  "-DCMAKE_C_COMPILER=clang-$llvm" "-DCMAKE_CXX_COMPILER=clang++-$llvm" \
  -DCMAKE_BUILD_TYPE=Fuzz -DGESTELL_LIBFUZZER=ON -DGESTELL_MLIR=OFF \
  -DCMAKE_CXX_FLAGS='-O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
cmake --build "$work" --target "${parsers[@]/#/fuzz-}"

status=0
for parser in "${parsers[@]}"; do
  mkdir -p "$work/corpus/$parser"
  log=$work/$parser.log verdict="no fault"
  TIMEFORMAT="$parser: %0U s of CPU"
  time "$work/test/bin/fuzz-$parser" -max_total_time="$seconds" -timeout=10 \
    -print_final_stats=1 -artifact_prefix="$work/$parser-" "${flags[@]}" \
    "$work/corpus/$parser" "$seeds/$parser" 2>"$log" ||
    verdict="a fault: see $log" status=1
  echo "$parser: $(sed -n 's/^stat::number_of_executed_units: *//p' "$log") inputs, $verdict"
done
exit $status
