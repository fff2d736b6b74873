#!/usr/bin/env bash
# Checks a job's arguments, and submits it with the machine's options.
set -euo pipefail
source_dir=$(realpath -- "$(dirname -- "$(realpath -- "$0")")/../..")
# shellcheck source=perf/jobs/machine.sh
source "$source_dir/perf/jobs/machine.sh"

usage() {
  cat <<'END'
Usage: submit.sh MACHINE selftest                                   [-- SBATCH_OPTION...]
       submit.sh MACHINE production FILE.toml DIR [RUN_OPTION...]   [-- SBATCH_OPTION...]
       submit.sh MACHINE strong COUNT DIR [SCALING_OPTION...]       [-- SBATCH_OPTION...]
       submit.sh MACHINE weak COUNT_A_RANK DIR [SCALING_OPTION...]  [-- SBATCH_OPTION...]

MACHINE is a name in cmake/machines, or a file like those. The scaling options are --ranks LIST,
--model NAME and those of `infall forces`. docs/clusters.md has examples.
END
}

if [[ ${1:-} == -h || ${1:-} == --help ]]; then
  usage
  exit
elif (($# < 2)); then
  usage >&2
  exit 2
fi

read_machine "$1"
case $2 in
  selftest | production) script=$2.sh ;;
  strong | weak) script=$2_scaling.sh ;;
  *) refuse "there is no job '$2'. Choose selftest, production, strong or weak." ;;
esac
shift 2

program=$(realpath -ms -- "${INFALL_PROGRAM:-$build_dir/infall}")
if [[ ! -f $program || ! -x $program ]]; then
  refuse "there is no program at $program. Run perf/jobs/build.sh, or set INFALL_PROGRAM."
fi

# Slurm runs a copy of the script, which must be told where the rest is.
job=("$source_dir/perf/jobs/$script" "$source_dir" "$machine_file" "$program")
while (($# > 0)) && [[ $1 != -- ]]; do
  job+=("$1")
  shift
done
user_options=("${@:2}")

# A mistake shows now, and not after hours in the queue.
INFALL_ONLY_CHECK=1 "${job[@]}"

if [[ $scheduler == none ]]; then
  if ((${#user_options[@]} > 0)); then
    refuse "$machine_file has no scheduler. Leave out the options after --."
  fi
  exec "${job[@]}"
fi

options=(--ntasks-per-node="$ranks_per_node")
# Slurm reads the log's whole path as a pattern, and drops a job whose log it cannot open.
# Backslashes make it text, at the price of the job's number.
here=$(pwd -P)
if [[ $here == *[%\\]* ]]; then
  here=${here//\\/\\\\}
  options+=(--output="${here//%/\\%}/infall.out" --open-mode=append)
fi
exec sbatch "${options[@]}" "${sbatch_options[@]}" "${user_options[@]}" "${job[@]}"
