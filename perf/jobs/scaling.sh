# What the scaling jobs share. Each defines `particles_on RANKS`, in terms of `count`.
# shellcheck shell=bash disable=SC2034

# shellcheck source=perf/jobs/job.sh
source "$1/perf/jobs/job.sh"

# Sets `count`, `folder`, `rank_counts`, `model` and `forces_options`.
read_scaling_arguments() {
  if (($# < 2)) || [[ -z $2 || $2 == -* ]]; then
    refuse "a scaling job needs a number of particles and a folder, as in: strong 2^26 results"
  fi
  # With six digits of ranks, these limits keep a weak series within 63 bits.
  if [[ $1 =~ ^[1-9][0-9]{0,11}$ ]]; then
    count=$1
  elif [[ $1 =~ ^2\^([1-3]?[0-9])$ ]]; then
    count=$((1 << BASH_REMATCH[1]))
  else
    refuse "'$1' is not a number of particles. Give one such as 1000000 or 2^26, below 10^12."
  fi
  folder=$(realpath -ms -- "$2")
  shift 2

  rank_counts=() model=plummer forces_options=()
  local repeat=(--repeat 10)
  while (($# > 0)); do
    case $1 in
      --ranks=* | --model=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
      --ranks)
        if [[ ! ${2:-}, =~ ^([1-9][0-9]{0,5},)+$ ]]; then
          refuse "--ranks is '${2:-}'. Give a list such as 4,8,16."
        fi
        IFS=, read -r -a rank_counts <<<"$2"
        shift 2
        ;;
      --model)
        model=${2:-}
        if [[ -z $model || $model == -* ]]; then
          refuse "--model needs a model of \`infall ic\`, such as hernquist."
        fi
        shift 2
        ;;
      *)
        if [[ ${1%%=*} == --repeat ]]; then
          repeat=()
        fi
        forces_options+=("$1")
        shift
        ;;
    esac
  done
  forces_options+=("${repeat[@]}")

  local results=("$folder"/ranks-*.json)
  if [[ -e ${results[0]} ]]; then
    refuse "$folder holds the results of another scaling job. Give a new folder."
  elif [[ -e $folder && ! -d $folder ]]; then
    refuse "$folder is a file. Give a folder."
  fi
}

# Unless the user has listed them: the powers of 2, and all that the job has.
choose_rank_counts() {
  local ranks
  if ((${#rank_counts[@]} == 0)); then
    for ((ranks = 1; ranks < all_ranks; ranks *= 2)); do
      rank_counts+=("$ranks")
    done
    rank_counts+=("$all_ranks")
  fi
  for ranks in "${rank_counts[@]}"; do
    if ((ranks > all_ranks)); then
      refuse "--ranks has $ranks, but the job has only $all_ranks. Ask for more nodes."
    fi
  done
}

# measure_point RANKS. The particles are made on all ranks, and kept while their number stays.
measure_point() {
  local particles
  particles=$(particles_on "$1")
  echo "Ranks: $1, particles: $particles" >&2
  if [[ $particles != "$particles_made" ]]; then
    particles_made=''
    rm -f -- "$scratch"/particles*
    launch "$all_ranks" ic "$model" -n "$particles" -o "$scratch/particles.hdf5" >&2 || return
    particles_made=$particles
  fi
  launch "$1" forces "$scratch/particles.hdf5" --json "${forces_options[@]}" >"$scratch/result" &&
    mv -- "$scratch/result" "$folder/ranks-$(printf %06d "$1").json"
}

measure_scaling() {
  read_scaling_arguments "$@"
  start_job
  choose_rank_counts
  require_selftest
  mkdir -p -- "$folder"
  scratch=$(mktemp -d -- "$folder/scratch.XXXXXX")
  trap 'rm -rf -- "$scratch"' EXIT

  # Too few ranks may lack the memory, which is no reason to give up the rest of the job.
  local ranks failed=()
  particles_made=''
  for ranks in "${rank_counts[@]}"; do
    measure_point "$ranks" || failed+=("$ranks")
  done
  if ((${#failed[@]} > 0)); then
    echo "error: there is no result for these numbers of ranks: ${failed[*]}. The causes are above." >&2
    exit 1
  fi
  echo "For a table, give $folder to perf/scaling.py." >&2
}
