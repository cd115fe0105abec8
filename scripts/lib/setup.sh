# shellcheck shell=bash
# Installing and building, for the scripts beside this folder. Source it. Each step does nothing
# when there is nothing to do.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build_dir=$root/build
venv=$root/.venv
cd "$root"

build_packages=(
  ca-certificates ccache cmake g++ grpc-proto libabsl-dev libavcodec-dev libavformat-dev
  libcivetweb-dev libcli11-dev libcsv-dev libexif-dev libgif-dev libgrpc++-dev libjpeg-dev
  libpng-dev libpq-dev libprotobuf-dev libpugixml-dev libspdlog-dev libsqlite3-dev libssl-dev
  libswscale-dev libtiff-dev libutfcpp-dev libwebp-dev libzip-dev make ninja-build
  nlohmann-json3-dev ocl-icd-opencl-dev opencl-clhpp-headers openssl pkg-config pocl-opencl-icd
  prometheus-cpp-dev protobuf-compiler python3-venv zlib1g-dev
)

# shellcheck disable=SC2034
sanitizer_packages=(clang-19 libclang-rt-19-dev llvm-19 libgmock-dev libgtest-dev)

say() { printf '==> %s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# install_packages [MORE...]: what the build needs, and more.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian or Ubuntu, so these are assumed to be there: ${build_packages[*]} $*"
    return
  fi
  local package missing=() as_root=()
  for package in "${build_packages[@]}" "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
}

# Makes .venv, with this checkout's Python client in it, and puts it on the PATH.
install_python() {
  local stamp=$venv/.installed wanted
  wanted=$(echo "$root" && cat requirements-dev.txt client/python/pyproject.toml)
  if [[ ! -f $stamp || $(<"$stamp") != "$wanted" ]]; then
    say "Installing Python packages into .venv"
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --no-compile --requirement requirements-dev.txt \
      --editable client/python
    # OpenCV 5 has no cascades, so those are compared with OpenCV 4, in a child process.
    "$venv/bin/pip" install --quiet --no-deps --target "$venv/opencv4" 'opencv-python-headless==4.14.*'
    echo "$wanted" >"$stamp"
  fi
  PATH=$venv/bin:$PATH
}

# configure [CMAKE_ARGUMENTS...]
configure() {
  local first_time=()
  if [[ ! -f $build_dir/CMakeCache.txt ]]; then
    first_time=(-G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  fi
  cmake -S . -B "$build_dir" --log-level=WARNING "${first_time[@]}" "$@" >/dev/null
}

configure_with_tests() {
  install_packages libgmock-dev libgtest-dev oclgrind opencv-data
  configure -DOCULA_BUILD_TESTS=ON
}

# build TARGET...
build() {
  say "Building $*"
  CCACHE_BASEDIR=$root CCACHE_SLOPPINESS=pch_defines,time_macros \
    cmake --build "$build_dir" --parallel "$(nproc)" --target "$@"
}
