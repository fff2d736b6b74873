#!/usr/bin/env bash
# check.sh TEST BACKEND TOOL OBJECT...: reads what the compiler recorded of each kernel in the objects,
# and runs the test on that. TOOL is cuobjdump or hipcc.
#
# A line of the report has a kernel's registers, its bytes of shared memory and of stack, the scalar
# registers that it parks in vector ones, the threads and blocks of its bounds (0 for none), and its name.
set -euo pipefail
test=$1 backend=$2 tool=$3
shift 3
if [[ ! -x $tool ]]; then
  echo "Skipped: there is no cuobjdump; name that of a CUDA toolkit in INFALL_CUOBJDUMP"
  exit 77
fi
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

report_cuda() {
  { "$tool" --dump-ptx "$1" && "$tool" --dump-resource-usage "$1"; } | awk '
    /\.entry / { name = $NF; sub(/\(.*/, "", name); is_kernel[name] = 1 }
    /^\.maxntid / { gsub(/,/, ""); threads[name] = $2 * $3 * $4 }
    /^\.minnctapersm / { blocks[name] = $2 }
    /^ Function / { name = $2; sub(/:$/, "", name) }
    /^  REG:/ && is_kernel[name] {
      for (i = 1; i <= NF; ++i) { split($i, pair, ":"); used[pair[1]] = pair[2] }
      print used["REG"], used["SHARED"], used["STACK"], 0, threads[name] + 0, blocks[name] + 0, name
    }'
}

report_hip() {
  local target
  "$llvm/llvm-objcopy" -O binary --only-section=.hip_fatbin "$1" "$folder/bundle"
  [[ -s $folder/bundle ]] || return 0
  target=$("$llvm/clang-offload-bundler" --list --type=o --input="$folder/bundle" | grep amdgcn)
  "$llvm/clang-offload-bundler" --unbundle --type=o --input="$folder/bundle" --targets="$target" \
    --output="$folder/code"
  # A kernel's keys are in alphabetical order, and deeper ones are its arguments'.
  "$llvm/llvm-readelf" --notes "$folder/code" | awk '
    /^  [ -] \./ { used[$(NF - 1)] = $NF }
    /^    \.wavefront_size:/ {
      print used[".vgpr_count:"], used[".group_segment_fixed_size:"],
        used[".private_segment_fixed_size:"] + 4 * used[".vgpr_spill_count:"],
        used[".sgpr_spill_count:"], used[".max_flat_workgroup_size:"], 1, used[".name:"]
    }'
}

if [[ $backend == hip ]]; then
  # Beside the clang that hipcc calls. It complains where it finds no GPU.
  llvm=$("$tool" -print-resource-dir 2>/dev/null)/../../../bin
fi
for object in "$@"; do
  "report_$backend" "$object"
done | c++filt >"$folder/report"
INFALL_KERNEL_REPORT=$folder/report "$test"
