#!/usr/bin/env bash
# compute_sanitizer.sh BUILD_FOLDER TOOL: runs every kernel of a CUDA build under compute-sanitizer's
# memcheck, racecheck or initcheck. The tool `coverage` fails if this leaves out one of Infall's.
set -euo pipefail
if (($# != 2)); then
  echo "Usage: $0 BUILD_FOLDER memcheck|racecheck|initcheck|coverage" >&2
  exit 2
fi
build=$(realpath "$1") tool=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export OMP_NUM_THREADS=1

if [[ $tool == coverage ]]; then
  # Only the first launch of each kernel.
  watch=(ncu --clock-control none --kernel-name-base mangled --kernel-id :::1
    --metrics launch__grid_size --print-kernel-base mangled)
else
  watch=(compute-sanitizer --tool "$tool" --error-exitcode 1 --print-limit 10000)
fi

status=0
launcher=()
# tour PROGRAM [ARGUMENT...]
tour() {
  local start=$SECONDS
  "${launcher[@]}" "${watch[@]}" "$build/$1" "${@:2}" >log 2>&1 || { status=1 && echo FAILED && cat log; }
  grep -oE '_Z\w+' log >>launched || true
  echo "$((SECONDS - start)) s: $* $(grep -E '^=+ .*SUMMARY' log | tr -d '=\n')"
}

"$build/infall" ic plummer -n 400 -o sphere.hdf5 >log 2>&1
tour tests/tour_test
tour infall groups sphere.hdf5 -o groups.csv --linking-length 0.2
"$build/infall" ic plummer -n 1200 -o halo.hdf5 >log 2>&1
tour infall groups halo.hdf5 -o groups.csv --bound --membership bound.csv
box=(run --ic box -n 8^3 --box 4 --z-start 4 --z-end 3.9 --overwrite -o box --mesh 8
  --analyse "spectrum,groups" --linking-fraction 0.5 --min-members 4)
tour infall "${box[@]}"
"$build/infall" ic plummer -n 400 --mass-function kroupa -o stars.hdf5 >log 2>&1
tour infall spectrum stars.hdf5 -o spectrum.csv --box 4 --mesh 8
tour infall density sphere.hdf5 -o densities.csv --radius 0.5
tour infall plot sphere.hdf5 -o sphere.png --pixels 256
run=(run sphere.hdf5 --overwrite -o out --accuracy 1e-2 --method fmm --softening 0.1 --dt 0.125)
tour infall "${run[@]}" --comoving --omega-matter 1 --hubble 0.128 --box 8 --physical-softening 0.05 \
  --t-start 0.498 --t-end 0.502
tour infall run -o out --resume --t-end 0.504
launcher=(mpiexec -n 2)
tour tests/tour_test '[ranks]'
tour infall "${box[@]}"
tour infall density sphere.hdf5 -o densities.csv
tour infall groups sphere.hdf5 -o groups.csv --bound --membership bound.csv
for precision in mixed double; do
  tour infall "${run[@]}" --precision "$precision" --t-end 0.125 --escape-radius 10 --check
done

if [[ $tool == coverage ]]; then
  cuobjdump --dump-resource-usage "$build/libinfall.so" | grep -oE '_Z\w+' >compiled
  # Kokkos, Kokkos Kernels and CUB also compile variants of their own that nothing calls.
  names() { c++filt <"$1" | grep infall:: | sort -u; }
  comm -23 <(names compiled) <(names launched) | tee missed
  echo "Of Infall's $(names compiled | wc -l) kernels, $(wc -l <missed) were not launched."
  [[ ! -s missed ]] || status=1
fi
exit "$status"
