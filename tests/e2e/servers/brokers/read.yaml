# Each input describes what it reads, on a line of stdout.
input:
  broker:
    inputs:
      - nats:
          <<: &nats {urls: ["nats://ann:swordfish@${NATS}"]}
          subject: news.>
          queue: readers
        processors:
          - mapping: root = "nats %s %s colour=%s asks=%v".format(content(), @nats_subject, @colour, @nats_reply_subject != "")
      - nats_jetstream: {<<: *nats, subject: numbers}
        processors:
          - mapping: |
              root = "all %s %s colour=%s sequence=%s time=%v".format(
                content(), @nats_subject, @colour, @nats_sequence_stream, @nats_timestamp_unix_nano.number() > 0)
      - nats_jetstream: {<<: *nats, subject: numbers, deliver: new}
        processors: [mapping: 'root = "new %s".format(content())']
      - nats_jetstream: {<<: *nats, stream: numbers, durable: pushing, bind: true}
        processors: [mapping: 'root = "bound %s".format(content())']
      - redis_streams:
          <<: &redis {url: "redis://:swordfish@${REDIS}"}
          streams: [first, second]
          body_key: text
        processors:
          - mapping: root = "stream %s %s colour=%s".format(content(), @redis_stream, @colour)
      - redis_list: {<<: *redis, key: jobs, command: brpop}
        processors: [mapping: 'root = "list %s".format(content())']
      - redis_pubsub: {<<: *redis, channels: [news.*, other], use_patterns: true}
        processors: [mapping: 'root = "channel %s".format(content())']
      - mqtt: {urls: ["tcp://ann:swordfish@${MQTT}"], topics: [sensors/+], qos: 2}
        processors:
          - mapping: |
              root = "mqtt %.5s %d %s qos=%d retained=%v".format(
                content(), content().length(), @mqtt_topic, @mqtt_qos, @mqtt_retained)
