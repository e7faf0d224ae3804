# Copies `numbers` through each kind of input. With HOLD, it never writes those that end in 50.
input:
  broker:
    inputs:
      - kafka:
          addresses: ["${KAFKA}"]
          topics: [numbers]
          consumer_group: kafka
          commit_period: 10ms
          checkpoint_limit: 20
          group: {session_timeout: 4s, heartbeat_interval: 300ms, rebalance_timeout: 20s}
        processors: [mapping: 'meta via = "kafka"']
      - kafka_franz:
          <<: &timing {commit_period: 10ms, session_timeout: 4s, heartbeat_interval: 300ms, rebalance_timeout: 20s}
          seed_brokers: ["${KAFKA}"]
          topics: [numbers]
          consumer_group: kafka_franz
        processors: [mapping: 'meta via = "kafka_franz"']
      - redpanda:
          <<: *timing
          seed_brokers: ["${KAFKA}"]
          topics: [numbers]
          consumer_group: redpanda
          max_yield_batch_bytes: 40B
        processors: [mapping: 'meta via = "redpanda"']
output:
  switch:
    cases:
      - check: ${HOLD:false} && content().string().has_suffix("50")
        output: {reject: held back}
      - check: '@via == "kafka"'
        output:
          kafka: {addresses: ["${KAFKA}"], topic: copies, key: "${! @via }", backoff: {initial_interval: 100ms}}
      - output:
          kafka_franz: {seed_brokers: ["${KAFKA}"], topic: copies, key: "${! @via }"}
shutdown_timeout: 3m
