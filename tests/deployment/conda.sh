#!/usr/bin/env bash
# The example in envs/environment.yaml, started by a Snakemake that lacks our package and its libraries.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT

micromamba create --quiet --yes --prefix "$state/conda" --override-channels --channel conda-forge conda
printf 'channels: [conda-forge]\nchannel_priority: strict\n' > "$state/conda/.condarc"
"$root/.venv/bin/python" -m venv "$state/host"
"$state/host/bin/pip" install --quiet --constraint "$root/envs/requirements.txt" snakemake

example=(example --cores 2 --snakefile "$root/Snakefile")
PATH="$state/host/bin:$state/conda/condabin:/usr/bin:/bin" snakemake "${example[@]}" \
  --directory "$state/deployed" --software-deployment-method conda
# Another Python has other pinned versions, whose last bits differ. So this is the deployed one.
deployed=("$state"/deployed/.snakemake/conda/*/bin)
PATH="${deployed[0]}:$PATH" snakemake "${example[@]}" --directory "$state/plain" --quiet all
"$root/.venv/bin/python" "$root/tests/deployment/same_tables.py" "$state/plain/results" "$state/deployed/results"
