# Reads Kafka, inserts the nested documents into MySQL, and sends every message on to the topic that its
# `target_topic` header names. Only the allowed keys leave as headers.
input:
  kafka: {addresses: ["${KAFKA}"], topics: [documents], consumer_group: loader}

pipeline:
  processors:
    - switch:
        - check: '@doc_type == "nested"'
          processors:
            - sql_insert:
                driver: mysql
                dsn: foouser:foopassword@tcp(${MYSQL:localhost:3306})/foodb
                table: footable
                columns: [foo, bar, baz]
                args_mapping: root = [this.document.foo, this.document.bar, @kafka_topic]
    - mapping: |
        let allowed = ["foo", "bar", "baz"]
        meta = @.map_each_key(key -> if !$allowed.contains(key) { "_" + key })

output:
  kafka:
    addresses: ["${KAFKA}"]
    topic: ${! metadata("_target_topic") }
    metadata: {exclude_prefixes: ["_"]}
