#!/usr/bin/env bash
# A study of many files and the reproduction through a one-node Slurm of its own, against the same
# runs made locally. `study` or `papers` as an argument runs only that.
# It needs Debian's slurm-wlm and munge, or conda-forge's builds. It touches no system service.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
export PATH="$root/.venv/bin:$PATH:/usr/sbin"
for program in munged mungekey slurmctld slurmd; do
  command -v "$program" >/dev/null || { echo "$program is absent: install slurm-wlm and munge." >&2; exit 1; }
done

# Slurm's daemons and srun cannot be bound to one address, so give them a network with loopback alone.
# They find a job's processes by searching /proc, so let them see only their own.
if [ -z "${INSIDE_OWN_NETWORK:-}" ]; then
  [ "$(id -u)" = 0 ] || { echo "Run this as root: slurmd needs it." >&2; exit 1; }
  INSIDE_OWN_NETWORK=1 exec unshare --net --pid --fork --kill-child --mount-proc "$0" "$@"
fi
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, getaddrinfo takes IPv4 to be off

state=$(mktemp -d)
daemons=()
stop() {
  status=$?
  # The plugin keeps the logs of failed jobs alone.
  [ "$status" = 0 ] || find "$state" -name 'slurm*.log' -o -path '*/slurm_logs/*.log' | xargs tail -n 15
  scancel --me 2>/dev/null || true
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$state"
}
trap stop EXIT

export SLURM_CONF="$state/slurm.conf"
mkdir "$state/controller" "$state/spool" "$state/bin"
# The plugin removes SLURM_CONF before it calls srun within a job.
printf '#!/bin/sh\nSLURM_CONF=%q exec %q "$@"\n' "$SLURM_CONF" "$(command -v srun)" > "$state/bin/srun"
chmod +x "$state/bin/srun"
PATH="$state/bin:$PATH"
cat > "$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
MinJobAge=86400
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=4 RealMemory=8000
PartitionName=all Nodes=node Default=YES State=UP
CONF
mungekey --create --keyfile "$state/munge.key"
munged --foreground --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
  --pid-file "$state/munge.pid" --seed-file "$state/munge.seed" > "$state/munge.log" 2>&1 &
daemons+=($!)
sleep 1
slurmctld -D > "$state/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D -N node > "$state/slurmd.log" 2>&1 &
daemons+=($!)
timeout 60 srun true

cd "$root"
cp -r profiles/slurm "$state/profile"
printf '%s\n' 'slurm-status-command: squeue' 'slurm-no-account: true' \
  'slurm-init-seconds-before-status-checks: 2' >> "$state/profile/config.yaml"
sed -i 's/^retries: 2/retries: 0/' "$state/profile/config.yaml" # or a retry could hide a fault

# The fits of one job run in series, on one core.
check_requests() {
  squeue --noheader --states all --format '%k %C %l %m' | awk '
    /rule_(fit|runs|front|read_files|prepare_shards|shard_pass)/ { seen++; if ($2 != 1 || $3 == "UNLIMITED") { print "Wrong request:", $0; wrong++ } }
    END { print seen, "jobs asked for one core and a limited time."; exit wrong || !seen }'
}

if [ "${1:-}" != papers ]; then
  python -m benchmarks.study "$state/study" 6000 4 3000
  study=(run "$state/study/donor*" --preset single-cell --ranks 7:9 --set 'adjust=[file]')
  study+=(--set shards_from=1000 --set survey_samples=1000)
  sparsenmf "${study[@]}" --out "$state/local"
  sparsenmf "${study[@]}" --out "$state/spread" --profile "$state/profile"
  python tests/deployment/same_tables.py "$state/local/results" "$state/spread/results"
fi
if [ "${1:-}" != study ]; then
  snakemake papers --cores 2 --quiet all
  sparsenmf reproduce --profile "$state/profile" --out "$state/out"
  python tests/deployment/same_tables.py results "$state/out/results"
fi
check_requests
