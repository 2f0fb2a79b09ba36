# shellcheck shell=bash
# Installs what is missing, and says so first. The other scripts source this.

# Debian names LLVM's packages and programs by its major version.
llvm=$(cut -d. -f1 "$(dirname "${BASH_SOURCE[0]}")/../llvm-version")
data_folder=${XDG_DATA_HOME:-$HOME/.local/share}/gestell
cuda_folder=$data_folder/cuda
# With 0, a missing package is an error and nothing is installed.
may_install=${GESTELL_INSTALL:-1}

say() { printf '%s\n' "$*" >&2; }

die() {
  say "error: $*"
  exit 2
}

# quietly COMMAND... shows the end of the command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return
  tail -n 20 <<<"$output" >&2
  return 1
}

# need_debian PACKAGE...
need_debian() {
  if ! command -v dpkg-query >/dev/null; then
    say "This is not Debian, so these packages were not checked: $*"
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local cure="apt-get install ${missing[*]}"
  ((may_install)) || die "packages are missing; run as root: $cure"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "packages are missing; run as root: $cure"
    as_root=(sudo)
  fi
  say "Installing with apt-get: ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
    apt-get -qq -o DPkg::Lock::Timeout=300 -o Acquire::Retries=3)
  # One stale source fails the update, though the others may have everything.
  "${apt[@]}" update || say "apt-get update failed; trying the lists at hand."
  quietly "${apt[@]}" install -y --no-install-recommends "${missing[@]}" ||
    die "could not run: $cure (Debian 12 has LLVM $llvm in bookworm-security)"
}

# need_conda FOLDER PACKAGE... adds conda-forge's packages to the environment.
need_conda() {
  local folder=$1 client action=create
  shift
  [[ -d $folder/conda-meta ]] && action=install
  local arguments=("$action" -y -p "$folder" --override-channels -c conda-forge "$@")
  for client in micromamba mamba conda; do
    if ((may_install)) && command -v "$client" >/dev/null; then
      say "Installing with $client into $folder: $*"
      quietly "$client" "${arguments[@]}" || die "could not run: $client ${arguments[*]}"
      return
    fi
  done
  say "Some tools are missing. With micromamba, mamba or conda, this installs them:"
  say "  micromamba ${arguments[*]}"
  return 1
}

# have_cuda PATH: whether a toolkit that gestell-lower searches has this file.
have_cuda() {
  local root program roots=("${CUDA_PATH:-}" "${CUDA_HOME:-}" /usr/local/cuda
    "${CONDA_PREFIX:-}" "$cuda_folder" /usr/lib/cuda)
  [[ $1 == bin/* ]] && command -v "${1#bin/}" >/dev/null && return
  for program in ptxas nvcc; do
    program=$(command -v "$program") && roots+=("$(dirname "$(realpath "$program")")/..")
  done
  for root in "${roots[@]}"; do
    [[ -n $root ]] || continue
    [[ -e $root/$1 || -e $root/targets/x86_64-linux/$1 || -e $root/targets/sbsa-linux/$1 ]] &&
      return
  done
  return 1
}

# NVIDIA's tools and headers, but no driver: nothing here needs a GPU.
need_cuda() {
  local missing=() platform=linux-64
  [[ $(uname -m) == aarch64 ]] && platform=linux-aarch64
  have_cuda bin/nvdisasm || missing+=(cuda-nvdisasm)
  have_cuda bin/cuobjdump || missing+=(cuda-cuobjdump)
  # clang wants these in one folder, so they come together.
  if ! have_cuda bin/ptxas || ! have_cuda nvvm/libdevice/libdevice.10.bc ||
    ! have_cuda include/cuda_runtime.h; then
    missing+=(cuda-nvcc-tools cuda-nvvm-tools cuda-cudart-dev "cuda-crt-dev_$platform"
      cuda-cccl libcurand-dev)
  fi
  ((${#missing[@]})) || return 0
  need_conda "$cuda_folder" cuda-version=13.0 "${missing[@]}" ||
    die "install that, or the CUDA toolkit (12 or 13) with nvdisasm, and run this again"
}

# The headers that gestell-run is built against. CUPTI's go with the driver's of
# the same release, so they get a folder of their own.
need_cupti() {
  local folder=$data_folder/cupti platform=linux-64
  [[ $(uname -m) == aarch64 ]] && platform=linux-aarch64
  have_cuda include/cupti.h || have_cuda extras/CUPTI/include/cupti.h ||
    compgen -G "$folder/targets/*/include/cupti.h" >/dev/null ||
    need_conda "$folder" cuda-version=13.1 cuda-cupti-dev "cuda-cudart-dev_$platform" \
      "cuda-crt-dev_$platform" ||
    say "Until then, gestell-run is left out of the build."
}
