http: {address: "127.0.0.1:0"}
input:
  broker:
    inputs:
      - nats: {<<: &nats {urls: ["nats://ann:swordfish@${NATS}"]}, subject: idle}
      - nats_jetstream: {<<: *nats, subject: numbers}
      - redis_streams: {<<: &redis {url: "redis://:swordfish@${REDIS}"}, streams: [idle]}
      - redis_list: {<<: *redis, key: jobs}
      - redis_pubsub: {<<: *redis, channels: [idle]}
      - mqtt: {urls: ["tcp://ann:swordfish@${MQTT}"], topics: [idle]}
output:
  drop: {}
