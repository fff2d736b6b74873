#!/usr/bin/env bash
# The self-test alone, as the first job on a new machine. Start it with submit.sh.
#SBATCH --job-name=infall-selftest
#SBATCH --output=infall-selftest-%j.out
#SBATCH --time=0:10:00
set -euo pipefail
# shellcheck source=perf/jobs/job.sh
source "$1/perf/jobs/job.sh"

if (($# > 3)); then
  refuse "the selftest job takes no arguments. Options for sbatch go after --."
fi
start_job
require_selftest
