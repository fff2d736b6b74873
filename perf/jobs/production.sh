#!/usr/bin/env bash
# A run that goes back into the queue, and resumes, until it is done. Start it with submit.sh.
#SBATCH --job-name=infall
#SBATCH --output=infall-%j.out
#SBATCH --open-mode=append
#SBATCH --requeue
#SBATCH --time=2:00:00
set -euo pipefail
# shellcheck source=perf/jobs/job.sh
source "$1/perf/jobs/job.sh"
shift 3

stopped_with_checkpoint=75

# Sets `wall_time` to the option that stops the run in time to write a checkpoint.
choose_wall_time() {
  local left seconds
  left=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%L)
  if [[ $left == UNLIMITED ]]; then
    return
  elif [[ ! $left =~ ^(([0-9]+)-)?(([0-9]+):)?([0-9]+):([0-9]+)$ ]]; then
    echo "error: squeue gives '$left' as the time left to this job. Submit it again." >&2
    exit 1
  fi
  local part=("${BASH_REMATCH[@]}")
  seconds=$((((10#0${part[2]} * 24 + 10#0${part[4]}) * 60 + 10#${part[5]}) * 60 + 10#${part[6]}))
  seconds=$((seconds - (checkpoint_seconds < seconds / 2 ? checkpoint_seconds : seconds / 2)))
  wall_time=(--wall-time "$(printf %d:%02d:%02d $((seconds / 3600)) $((seconds / 60 % 60)) $((seconds % 60)))")
}

requeue() {
  # A job that is being cancelled writes a checkpoint too, and must stay out of the queue.
  if [[ $(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%T) != RUNNING ]]; then
    return 1
  elif ((${SLURM_RESTART_COUNT:-0} >= max_requeues)); then
    echo "This job has been requeued $max_requeues times, which is its max_requeues." >&2
    return 1
  fi
  echo "Requeueing job $SLURM_JOB_ID." >&2
  scontrol requeue "$SLURM_JOB_ID"
}

if (($# < 2)) || [[ -z $2 || $2 == -* ]]; then
  refuse "a production job needs a settings file and a folder: production FILE.toml DIR"
elif [[ ! -f $1 ]]; then
  refuse "there is no file '$1'. Give the run's settings file."
fi
settings=$(realpath -ms -- "$1")
for option in "${@:3}"; do
  case ${option%%=*} in
    -o | --output | --resume | --overwrite | --wall-time)
      refuse "the job chooses the folder, --resume and --wall-time itself. Leave out $option."
      ;;
  esac
done
start_job
require_selftest

wall_time=()
if [[ $scheduler == slurm ]]; then
  choose_wall_time
fi
status=0
launch "$all_ranks" run "$settings" -o "$2" --resume "${wall_time[@]}" "${@:3}" || status=$?
if ((status == stopped_with_checkpoint)); then
  if [[ $scheduler == slurm ]] && requeue; then
    exit 0
  fi
  echo "The run has a checkpoint. To continue it, give the same command again." >&2
fi
exit "$status"
