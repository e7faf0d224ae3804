#!/usr/bin/env bash
# What the Kafka benchmarks share: a scratch folder, and a broker of their own on loopback.
# They need java, kcat and Kafka's jars in $KAFKA_JARS (tests/servers installs all three).
jars=${KAFKA_JARS:-${XDG_CACHE_HOME:-$HOME/.cache}/pipesmith-peers/kafka}
port=${KAFKA_PORT:-9392}
export KAFKA=127.0.0.1:$port
work=$(mktemp -d)
trap 'jobs -p | xargs -r kill -KILL; wait 2>/dev/null; rm -rf "$work"' EXIT

await() {
  local deadline=$((SECONDS + 600))
  until "$@"; do
    ((SECONDS < deadline)) || { echo "gave up waiting for: $*" >&2 && exit 1; }
    sleep 0.5
  done
}

answers() { kcat -b "$KAFKA" -L 2>/dev/null | grep 'broker 1 at' >/dev/null; }

# consume TOPIC [KCAT FLAGS]
consume() { kcat -b "$KAFKA" -C -o beginning -e -q -t "$@"; }

# start_broker PARTITIONS. Records of any age are kept, since a window's result bears the window's time.
start_broker() {
  cat >"$work/server.properties" <<EOF
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:$((port + 1))
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://$KAFKA,CONTROLLER://127.0.0.1:$((port + 1))
log.dirs=$work/log
log.retention.ms=-1
num.partitions=$1
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
group.initial.rebalance.delay.ms=0
EOF
  java -cp "$jars/*" kafka.tools.StorageTool format -t cGlwZXNtaXRoLWJlbmNoIQ -c "$work/server.properties" &>"$work/broker.log"
  java -Xmx1g -cp "$jars/*" kafka.Kafka "$work/server.properties" &>>"$work/broker.log" &
  await answers
}
