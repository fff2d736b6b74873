#!/usr/bin/env bash
# Tries Infall on the Kokkos 5 of Debian unstable, in build/kokkos5. It runs on Debian, needs no root
# and installs nothing.
#   kokkos5.sh [CMAKE_OPTION...]        builds and tests the OpenMP back end
#   kokkos5.sh cuda [CMAKE_OPTION...]   compiles all device code with nvcc, and checks the kernels
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tests/support/debian.sh
source tests/support/debian.sh
build=$PWD/build/kokkos5
packages=$build/packages
root=$packages/unpacked
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# Kokkos, and the runtimes that it was built against.
fetch_packages() {
  local library
  open_debian "$packages" unstable
  library=$(apt-cache "${apt[@]}" depends libkokkos-dev | grep -om1 'libkokkos[0-9].*')
  apt-get "${apt[@]}" -qq download libkokkos-dev "$library" libc6 libstdc++6 libgomp1 libgcc-s1
  unpack_debian ./*.deb
}

# The package has CUDA's headers but not its library, so a copy that is configured for CUDA serves to
# compile with, and not to link.
configure_for_cuda() {
  local headers=$1/usr/include/kokkos cmake=("$1"/usr/lib/*/cmake/Kokkos)
  sed -i 's/^#define KOKKOS_ENABLE_OPENMP$/&\n#define KOKKOS_ENABLE_CUDA\n#define KOKKOS_ENABLE_CUDA_CONSTEXPR\n#define KOKKOS_ARCH_HOPPER\n#define KOKKOS_ARCH_HOPPER90\n#define KOKKOS_IMPL_ARCH_NVIDIA_GPU 90/' \
    "$headers/KokkosCore_config.h"
  sed -i '/_OPENMP.hpp>/{p;s/OPENMP/CUDA/}' "$headers"/KokkosCore_Config_{Declare,Fwd}Backend.hpp
  sed -i '/^#endif/i #include <setup/Kokkos_Setup_Cuda.hpp>' "$headers/KokkosCore_Config_SetupBackend.hpp"
  sed -i '/^#endif/i #define DESUL_ATOMICS_ENABLE_CUDA' "$headers/desul/atomics/Config.hpp"
  sed -i 's/^set(Kokkos_DEVICES OPENMP/&;CUDA/; s/set(Kokkos_CUDA_ARCHITECTURES /&90/' \
    "${cmake[0]}/KokkosConfigCommon.cmake"
}

check_cuda() {
  local copy=$packages/for-cuda
  if [[ ! -d $copy ]]; then
    rm -rf "$copy.partial"
    cp -a "$root" "$copy.partial"
    configure_for_cuda "$copy.partial"
    mv "$copy.partial" "$copy"
  fi
  cmake --preset cuda -B "$build/cuda" -DCMAKE_PREFIX_PATH="$copy/usr" -DINFALL_KOKKOS_KERNELS=OFF "$@"
  grep -F "Kokkos_DIR:PATH=$copy" "$build/cuda/CMakeCache.txt"
  cmake --build "$build/cuda" --target kernel_fit_test --parallel "$jobs"
  ctest --test-dir "$build/cuda" --verbose --tests-regex kernel_fit
}

[[ -d $root ]] || (fetch_packages)
libraries=$root/usr/lib/$(gcc -print-multiarch)
# The package's CMake files expect it in /usr, and name two archives, without code, that it lacks.
# shellcheck disable=SC2016 # This is CMake's variable.
sed -i 's|"/usr/include|"${_IMPORT_PREFIX}/include|' "$libraries/cmake/Kokkos/KokkosTargets.cmake"
for name in algorithms simd; do
  [[ -e $libraries/libkokkos$name.a ]] || ar rc "$libraries/libkokkos$name.a"
done
if [[ ${1:-} == cuda ]]; then
  check_cuda "${@:2}"
  exit
fi

loader=$(find "$libraries" -name 'ld-linux*')
# Shared libraries need the path too: one with a RUNPATH of its own ignores the program's.
link="-Wl,--allow-shlib-undefined,--disable-new-dtags,-rpath,$libraries"

# That suite has no Kokkos Kernels to match, and this system's Python cannot load its C library.
cmake --preset openmp -B "$build" -DCMAKE_PREFIX_PATH="$root/usr" \
  -DCMAKE_EXE_LINKER_FLAGS="$link,--dynamic-linker,$loader" -DCMAKE_SHARED_LINKER_FLAGS="$link" \
  -DINFALL_KOKKOS_KERNELS=OFF -DCMAKE_DISABLE_FIND_PACKAGE_Python=ON "$@"
grep -F "Kokkos_DIR:PATH=$root" "$build/CMakeCache.txt"
cmake --build "$build" --parallel "$jobs"
for program in primitives tour; do "$build/tests/${program}_test" '~[kernels]'; done
ctest --test-dir "$build" --output-on-failure --exclude-regex '^(analysis|install|primitives|tour)_'
