#!/usr/bin/env bash
# Builds Gestell and runs its tests.
set -euo pipefail

usage() {
  cat <<'END'
usage: utils/test.sh [OPTION...] [PATH...]

  PATH             a test or a folder, as in test/Checks (default: all tests)
  --results=FILE   also write lit's results there, as JSON

The other options are those of utils/build.sh.
END
}

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build for_build=() for_lit=() paths=()
for argument; do
  case $argument in
  -h | --help) usage && exit ;;
  --results=?*) for_lit+=(--output "${argument#*=}") ;;
  --build-dir=?*) build=${argument#*=} for_build+=("$argument") ;;
  -*) for_build+=("$argument") ;;
  *) paths+=("$(realpath -e --relative-to="$root" "$argument")") ;;
  esac
done
((${#paths[@]})) || paths=(test)

"$root/utils/build.sh" --tests "${for_build[@]}"

lit=$(sed -n 's/^GESTELL_LIT:[A-Z]*=//p' "$build/CMakeCache.txt")
if [[ ! -x $lit ]]; then
  echo "error: no lit; utils/build.sh installs it, or pass -DGESTELL_LIT=PATH" >&2
  exit 2
fi
# The cache of an earlier build would hide a fault in filling it.
rm -rf "$build/test/cache"
exec "$lit" -sv --show-unsupported "${for_lit[@]}" "${paths[@]/#/$build/}"
