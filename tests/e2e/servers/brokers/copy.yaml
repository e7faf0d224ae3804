# Copies `numbers` within each broker. With HOLD, it never writes 50.
input:
  broker:
    inputs:
      - nats_jetstream:
          <<: &nats
            urls: ["nats://ann:swordfish@${NATS}"]
            tls: &tls
              enabled: ${TLS:false}
              root_cas_file: ${AUTHORITY:ca.pem}
              client_certs: [{cert_file: cert.pem, key_file: key.pem}]
          subject: numbers
          durable: durable
          ack_wait: 2s
        processors: [mapping: 'meta via = "durable"']
      - nats_jetstream: {<<: *nats, subject: numbers, queue: queue, ack_wait: 2s}
        processors: [mapping: 'meta via = "queue"']
      - nats_jetstream: {<<: *nats, subject: numbers}
        processors: [mapping: 'meta via = "ephemeral"']
      - redis_streams:
          <<: &redis {url: "redis://:swordfish@${REDIS}", kind: "${KIND:simple}", master: main, tls: *tls}
          streams: [numbers]
          consumer_group: copiers
          client_id: one
          commit_period: 10ms
          timeout: 100ms
        processors: [mapping: 'meta = {"via": "redis"}']
      - mqtt:
          <<: &mqtt {urls: ["tcp://ann:swordfish@${MQTT}"], tls: *tls}
          topics: [numbers]
          client_id: copier
          clean_session: false
        processors: [mapping: 'meta = {"via": "mqtt", "topic": "copies/mqtt"}']
      # Its elements are topics, so one with a wildcard can never be written.
      - redis_list: {<<: *redis, key: jobs}
        processors: [mapping: 'meta = {"via": "mqtt", "topic": content().string()}']
output:
  switch:
    cases:
      - check: ${HOLD:false} && content() == "50"
        output: {reject: held back}
      - check: '@via == "redis"'
        output:
          redis_streams: {<<: *redis, stream: copies, metadata: {exclude_prefixes: [via]}}
      - check: '@via == "mqtt"'
        output:
          mqtt: {<<: *mqtt, topic: "${! @topic }"}
      - output:
          nats_jetstream: {<<: *nats, subject: "copies.${! @via }"}
shutdown_timeout: 3m
