#!/usr/bin/env bash
# Stands in for Slurm, the module system, CMake and the program, by the name it is called with.
# Each call adds a line to $MOCK_LOG: its name and arguments, and for the program its environment.
set -eu

name=${0##*/}
fields=("$name" "$@")
if [[ $name == infall ]]; then
  for variable in OMP_NUM_THREADS MPICH_GPU_SUPPORT_ENABLED {CUDA,ROCR}_VISIBLE_DEVICES; do
    fields+=("$variable=${!variable:-}")
  done
fi
printf '%s\0' "${fields[@]}" '' >>"$MOCK_LOG"

case $name in
  sbatch)
    export SLURM_JOB_ID=42 SLURM_JOB_NUM_NODES=1
    while [[ $1 == -* ]]; do
      case $1 in
        --nodes=*) SLURM_JOB_NUM_NODES=${1#*=} ;;
        --ntasks=*) export SLURM_NTASKS=${1#*=} ;;
        --ntasks-per-node=*) export SLURM_NTASKS_PER_NODE=${1#*=} ;;
        --cpus-per-task=*) export SLURM_CPUS_PER_TASK=${1#*=} ;;
      esac
      shift
    done
    # Like Slurm, it runs a copy.
    cp "$1" "$MOCK_LOG.script"
    exec "$MOCK_LOG.script" "${@:2}"
    ;;
  srun)
    while [[ $1 == -* ]]; do
      if [[ $1 == --ntasks=* ]]; then
        export MOCK_RANKS=${1#*=}
      fi
      shift
    done
    SLURM_LOCALID=${MOCK_LOCAL_RANK:-0} exec "$@"
    ;;
  squeue)
    if [[ $* == *%L* ]]; then
      echo "${MOCK_TIME_LEFT:-2:00:00}"
    else
      echo "${MOCK_JOB_STATE:-RUNNING}"
    fi
    ;;
  scontrol) exit "${MOCK_SCONTROL_STATUS:-0}" ;;
  module) [[ $2 != "${MOCK_MISSING_MODULE:-}" ]] ;;
  infall)
    case $1 in
      selftest) exit "${MOCK_SELFTEST_STATUS:-0}" ;;
      run) exit "${MOCK_RUN_STATUS:-0}" ;;
      forces)
        echo "{\"ranks\": $MOCK_RANKS}"
        [[ $MOCK_RANKS != "${MOCK_FAILING_RANKS:-}" ]]
        ;;
    esac
    ;;
esac
