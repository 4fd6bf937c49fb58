#!/bin/bash
# One shard of an experiment for each task of a Slurm array, which must count from 1:
#   sbatch --array=1-8 experiments/slurm.sh experiments/search.toml results/search
#   transom report results/search
# A task that is requeued resumes where it stopped.
#SBATCH --job-name=transom
#SBATCH --cpus-per-task=4
#SBATCH --mem=8G
#SBATCH --time=01:00:00
#SBATCH --requeue
set -euo pipefail

experiment=$1 out=$2
# To repeat some tasks alone, keep the number of shards: SHARDS=8 sbatch --array=3,5 ...
shards=${SHARDS:-$SLURM_ARRAY_TASK_COUNT}
exec transom run "$experiment" --out "$out" --shard "$SLURM_ARRAY_TASK_ID/$shards" --threads "$SLURM_CPUS_PER_TASK"
