# Each line of stdin goes to the output that its `to` names. Those that none takes go to stdout.
cache_resources:
  - label: shared
    redis:
      <<: &redis
        url: redis://default:${WORD:swordfish}@${REDIS}
      prefix: "cached:"
      default_ttl: 1000h
      retries: {max_elapsed_time: 0s}
pipeline:
  processors:
    - mapping: |
        meta = {"to": this.to, "_place": this.place, "trace": this.trace | "t1"}
        root = this.value.repeat(this.times | 1)
    - switch:
        - check: '@to == "set"'
          processors: [cache: {resource: shared, operator: set, key: "${! @_place }", value: "${! content() }", ttl: 1h}]
        - check: '@to == "add"'
          processors: [cache: {resource: shared, operator: add, key: "${! @_place }", value: "${! content() }"}]
        - check: '@to == "get"'
          processors: [cache: {resource: shared, operator: get, key: "${! @_place }"}]
        - check: '@to == "delete"'
          processors: [cache: {resource: shared, operator: delete, key: "${! @_place }"}]
output:
  fallback:
    - switch:
        strict_mode: true
        cases:
          - check: '@to == "nats"'
            output:
              nats: &nats
                urls: ["nats://ann:${WORD:swordfish}@${NATS}"]
                auth: {nkey: "${SEED:}"}
                subject: ${! @_place }
                headers: {origin: test}
                metadata: {include_prefixes: [tr]}
          - check: '@to == "nats_jetstream"'
            output: {nats_jetstream: *nats}
          - check: '@to == "redis_streams"'
            output:
              redis_streams: {<<: *redis, stream: "${! @_place }", metadata: {exclude_prefixes: [_]}}
          - check: '@to == "redis_list"'
            output:
              redis_list: {<<: *redis, key: "${! @_place }"}
          - check: '@to == "redis_pubsub"'
            output:
              redis_pubsub: {<<: *redis, channel: "${! @_place }"}
          - check: '@to == "mqtt"'
            output:
              mqtt:
                urls: ["tcp://${MQTT}"]
                user: ann
                password: ${WORD:swordfish}
                qos: ${QOS:1}
                write_timeout: 3m
                topic: ${! @_place }
                retained_interpolated: ${! @_place == "copies/kept" }
    - stdout: {}
      processors:
        - mapping: |
            let outcome = if errored() { "failed" } else { "%.10s".format(content()) }
            root = "%s %s %s".format(@to, @_place, $outcome)
