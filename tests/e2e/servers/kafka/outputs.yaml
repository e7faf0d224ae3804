# Each line of stdin goes to the output that its `to` names.
pipeline:
  processors:
    - mapping: |
        meta = {"to": this.to, "_key": this.key | "", "trace": "t1"}
        root = this.value.repeat(this.times | 1)
output:
  switch:
    cases:
      - check: '@to == "kafka"'
        output:
          kafka:
            addresses: ["${KAFKA}"]
            topic: ${! @to }
            key: ${! @_key }
            compression: gzip
            timestamp_ms: "1700000000123"
            metadata: {exclude_prefixes: [_]}
            static_headers: {origin: test}
      - check: '@to == "kafka_franz"'
        output:
          kafka_franz:
            seed_brokers: ["${KAFKA}"]
            topic: ${! @to }
            key: ${! @_key }
            compression: zstd
            metadata: {include_patterns: [^tr]}
      - check: '@to == "manual"'
        output:
          redpanda: {seed_brokers: ["${KAFKA}"], topic: manual, partitioner: manual, partition: "${! @_key }"}
      - check: '@to == "created"'
        output:
          kafka:
            addresses: ["${KAFKA}"]
            topic: created
            partitioner: round_robin
            compression: lz4
            custom_topic_creation: {enabled: true, partitions: 5}
            batching: {count: 2, processors: [archive: {format: concatenate}]}
      - output:
          fallback:
            - kafka_franz:
                seed_brokers: ["${KAFKA}"]
                topic: ${! @to }
                partitioner: least_backup
                compression: none
            - stdout: {}
              processors:
                - mapping: root = "%s %d".format(@to, content().length())
