#!/usr/bin/env bash
# routes.sh ROUTE BUILD_FOLDER BACKEND: builds a user's program outside the checkout, and runs it.
# Exits with 77 if all was built, but there is no GPU to run it on.
set -euo pipefail

route=$1 build=$(realpath "$2") backend=$3
cmake=${CMAKE:-cmake}
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$here/user" "$work"
cd "$work"
status=0

# Moves the installation afterwards, as unpacking a tarball does.
install_infall() {
  "$cmake" --install "$build" --prefix "$work/first" --component Unspecified >/dev/null
  mv first infall
}

# The potentials of unit masses at x = 0, 1 and 10 are -11/10, -10/9 and -19/90.
expect_potentials() {
  local output
  output=$("$1" 2>&1) || true
  echo "$1: $output"
  if [[ $backend != openmp && $output == *"--preset openmp"* ]]; then
    echo "Skipped: it was built, but there is no GPU to run it on"
    status=77
  else
    [[ $output == "-1.10000 -1.11111 -0.21111" ]]
  fi
}

case $route in
  pkg_config)
    install_infall
    infall/bin/infall --version
    PKG_CONFIG_PATH=$(dirname "$(find "$work/infall" -name infall.pc)")
    export PKG_CONFIG_PATH
    read -ra flags < <(pkg-config --cflags --libs infall)
    "${CC:-gcc}" -std=c99 -Wall -Wpedantic -Werror user/main.c "${flags[@]}" -o from_c
    expect_potentials ./from_c
    read -ra flags < <(pkg-config --cflags --libs --static infall)
    "${CC:-gcc}" user/main.c "${flags[@]/#-linfall/-l:libinfall.a}" -o from_c_static
    expect_potentials ./from_c_static
    ;;
  find_package)
    install_infall
    "$cmake" -S user -B out -DCMAKE_PREFIX_PATH="$work/infall"
    "$cmake" --build out
    expect_potentials out/from_c
    expect_potentials out/from_cpp
    ;;
  fetch_content)
    # Only configures, since the rest would be a second build of the library.
    settings='^(INFALL_(BACKEND|GPU_ARCH|MPI|CACHE_DIR|USE_INSTALLED_KOKKOS)|CMAKE_PREFIX_PATH):'
    mapfile -t options < <(grep -E "$settings" "$build/CMakeCache.txt" | sed 's/^/-D/')
    "$cmake" -S user -B out "${options[@]}" -DINFALL_URL=unused \
      -DFETCHCONTENT_SOURCE_DIR_INFALL="$here/../.."
    # Infall's own files are no part of the user's installation.
    "$cmake" --install out --prefix "$work/theirs"
    [[ ! -e theirs ]]
    ;;
  *)
    echo "There is no route '$route'. Choose pkg_config, find_package or fetch_content." >&2
    exit 2
    ;;
esac
exit "$status"
