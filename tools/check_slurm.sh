#!/usr/bin/env bash
# Runs a sweep through a real Slurm and compares its table with that of a local run:
#   tools/check_slurm.sh [SWEEP.yaml]
# The cluster is one node on loopback, with its own key, config and folder. It is stopped at the end.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
install_packages slurm
PATH=$PATH:/usr/sbin
wsesim=${WSESIM:-$root/build/wsesim}
sweep=${1:-$root/configs/sweeps/placement.yaml}
port=${SLURM_TEST_PORT:-16817}

work=$(mktemp -d)
daemons=()
stop() {
  local status=$?
  ((status == 0)) || tail -n 20 "$work"/*.log "$work"/cluster/logs/* >&2 || true
  for pid in "${daemons[@]}"; do kill "$pid" && wait "$pid" || true; done
  rm -rf "$work"
}
trap stop EXIT

# start DAEMON [ARGUMENT...]. The last to start is the first to stop.
start() {
  "$@" >"$work/$1.log" 2>&1 &
  daemons=($! "${daemons[@]}")
}

# within SECONDS COMMAND...: waits for the command to succeed.
within() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@"; do
    ((SECONDS < deadline)) || { echo "Gave up waiting for: $*" >&2 && return 1; }
    sleep 0.5
  done
}
node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

chmod 755 "$work"  # munged asks that its socket can be reached.
mkdir "$work/state" "$work/spool"
export SLURM_CONF=$work/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=wsesim
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=ALL Default=YES State=UP
CONF

mungekey --create --keyfile="$work/munge.key"
start munged -F --socket="$work/munge.socket" --key-file="$work/munge.key" --pid-file="$work/munged.pid" \
  --seed-file="$work/munged.seed"
within 20 test -S "$work/munge.socket"
start slurmctld -D
start slurmd -D
within 60 node_is_idle

"$wsesim" sweep "$sweep" -o "$work/cluster" --scheduler slurm --submit
within 900 queue_is_empty
"$wsesim" collect "$work/cluster"
"$wsesim" sweep "$sweep" -o "$work/local"
"$wsesim" collect "$work/local"
cmp "$work/cluster/results.csv" "$work/local/results.csv"
echo "Slurm ran $(find "$work/cluster/logs" -type f | wc -l) tasks, and the two tables are identical."
