#!/usr/bin/env bash
# arm.sh [CMAKE_OPTION...]: builds the OpenMP back end for 64-bit Arm in build/arm, and runs the
# self-test and the solver's tests under qemu. It needs Debian's g++-aarch64-linux-gnu and qemu-user.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tests/support/debian.sh
source tests/support/debian.sh
build=$PWD/build/arm
root=$build/packages/unpacked

# Arm's HDF5 and libpng, with all that they need. The other libraries are headers.
fetch_packages() {
  open_debian "$build/packages" "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" arm64
  apt-get "${apt[@]}" -qq install --download-only --no-install-recommends libhdf5-dev libpng-dev
  unpack_debian cache/archives/*.deb
}

[[ -d $root ]] || (fetch_packages)
libraries=$root/usr/lib/aarch64-linux-gnu
search=$libraries:$root/lib/aarch64-linux-gnu
# For the build of Kokkos, which is not told that it is for another processor.
export CMAKE_LIBRARY_PATH=/usr/aarch64-linux-gnu/lib
cmake --preset openmp -B "$build" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
  -DCMAKE_Fortran_COMPILER= -DCMAKE_DISABLE_FIND_PACKAGE_Python=ON -DINFALL_MPI=OFF \
  -DINFALL_CPU_FLAGS=-mcpu=neoverse-n1 -DCMAKE_EXE_LINKER_FLAGS="-Wl,-rpath-link,$search" \
  -DHDF5_C_COMPILER_EXECUTABLE= -DHDF5_C_INCLUDE_DIR="$root/usr/include/hdf5/serial" \
  -DHDF5_hdf5_LIBRARY_RELEASE="$libraries/libhdf5_serial.so" -DPNG_LIBRARY="$libraries/libpng16.so" \
  -DZLIB_LIBRARY="$root/lib/aarch64-linux-gnu/libz.so.1" \
  -Dfmt_DIR="/usr/lib/$(gcc -print-multiarch)/cmake/fmt" "$@"
cmake --build "$build" --target infall_program solver_test structure_test \
  --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"

# The loader must be that of the C library which it finds.
emulate() {
  qemu-aarch64 -cpu neoverse-n1 "$root/lib/aarch64-linux-gnu/ld-linux-aarch64.so.1" \
    --library-path "$search:/usr/aarch64-linux-gnu/lib" "$@"
}
export INFALL_TEST_EMULATED=1
emulate "$build/infall" selftest
for program in structure solver; do emulate "$build/tests/${program}_test" '~[data]'; done
