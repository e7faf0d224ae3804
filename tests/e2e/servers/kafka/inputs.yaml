# Each input describes what it reads, on a line of stdout.
input:
  broker:
    inputs:
      - kafka: {addresses: ["${KAFKA}"], topics: [people], consumer_group: readers}
        processors:
          - mapping: |
              root = "kafka %s %s:%d:%d lag=%d key=%s colour=%v tombstone=%v time=%v".format(
                content(), @kafka_topic, @kafka_partition, @kafka_offset, @kafka_lag, @kafka_key, @colour,
                @kafka_tombstone_message, (@kafka_timestamp_ms / 1000).floor() == @kafka_timestamp_unix)
      - kafka_franz: {seed_brokers: ["${KAFKA}"], topics: ['^p\w+le$'], regexp_topics: true, multi_header: true}
        processors:
          - mapping: root = if @colour != null { "headers %s".format(@colour.join("+")) } else { deleted() }
      - redpanda: {seed_brokers: ["${KAFKA}"], topics: ["letters:0:3,letters:2"]}
        processors:
          - mapping: root = "explicit %s".format(content())
      - kafka_franz:
          seed_brokers: ["${KAFKA}"]
          topics: ["letters:0-1"]
          checkpoint_limit: 1
          batching: {count: 2, processors: [archive: {format: concatenate}]}
        processors:
          - mapping: root = "batch %s".format(content())
      - redpanda: {seed_brokers: ["${KAFKA}"], topics: [late], consumer_group: patient}
        processors:
          - mapping: root = "late %s".format(content())
      # It falls far enough behind to be paused.
      - kafka: {addresses: ["${KAFKA}"], topics: ["bulk:0"], checkpoint_limit: 100}
        processors:
          - switch:
              - check: '@kafka_offset == 0'
                processors: [sleep: {duration: 2s}]
          - mapping: root = "bulk %d".format(@kafka_offset)
