# What all jobs share. A job's arguments are SOURCE_DIR MACHINE_FILE PROGRAM, and then its own.
# shellcheck shell=bash

source_dir=$1
program=$3
# shellcheck source=perf/jobs/machine.sh
source "$source_dir/perf/jobs/machine.sh"
read_machine "$2"

# Ends the checking of arguments. Loads the modules, and sets `all_ranks` and the threads.
start_job() {
  if [[ -n ${INFALL_ONLY_CHECK:-} ]]; then
    exit 0
  fi
  load_environment
  local cores
  if [[ $scheduler == slurm ]]; then
    # The user's options to sbatch may have overridden the machine's.
    all_ranks=${SLURM_NTASKS:-$((SLURM_JOB_NUM_NODES * ${SLURM_NTASKS_PER_NODE:-$ranks_per_node}))}
    ranks_per_node=$(divide_up "$all_ranks" "$SLURM_JOB_NUM_NODES")
    cores=${SLURM_CPUS_PER_TASK:-${threads_per_rank:-1}}
  else
    all_ranks=$ranks_per_node
    cores=$(($(env -u OMP_NUM_THREADS nproc) / all_ranks))
  fi
  if [[ -n $threads_per_rank ]] && ((threads_per_rank < cores)); then
    cores=$threads_per_rank
  fi
  export OMP_NUM_THREADS=$((cores > 1 ? cores : 1))
  echo "$(date '+%F %T'): $machine_file, ranks: $all_ranks, threads a rank: $OMP_NUM_THREADS" >&2
}

divide_up() {
  echo $((($1 + $2 - 1) / $2))
}

# Ends the job unless every rank's kernels, and the exchange between them, give the right answers.
require_selftest() {
  if ! launch "$all_ranks" selftest >&2; then
    echo "error: the self-test failed on these nodes. The causes are above." >&2
    exit 1
  fi
}

# launch RANKS ARGUMENT...: runs the program on as few of the job's nodes as hold that many ranks.
launch() {
  if [[ $scheduler == none ]]; then
    "${INFALL_MPIEXEC:-mpiexec}" -n "$1" --bind-to none "$program" "${@:2}"
    return
  fi
  local nodes options wrapper=()
  nodes=$(divide_up "$1" "$ranks_per_node")
  options=(--nodes="$nodes" --ntasks="$1" --ntasks-per-node="$(divide_up "$1" "$nodes")" --export=ALL)
  # If the first rank to exit with status 75 had the others killed, srun would report the kill.
  options+=(--kill-on-bad-exit=0 --wait=120)
  # In some releases of Slurm, srun does not inherit this.
  if [[ -n ${SLURM_CPUS_PER_TASK:-} ]]; then
    options+=(--cpus-per-task="$SLURM_CPUS_PER_TASK")
  fi
  if [[ -n $gpu_variable ]]; then
    wrapper=("$source_dir/perf/jobs/select_gpu.sh" "$gpu_variable" "${gpu_order[*]}")
  fi
  srun "${options[@]}" "${srun_options[@]}" "${wrapper[@]}" "$program" "${@:2}"
}
