types:
  order:
    type: object
    properties:
      id: {type: string}
      quantity: {type: u32}
      cents: {type: u32}

input:
  kafka:
    addresses: ["${KAFKA:localhost:9092}"]
    topics: [orders]
    consumer_group: order-loader
  schema: order

output:
  fallback:
    - sql_insert:
        driver: mysql
        dsn: ${DATABASE}
        init_statement: |
          CREATE TABLE IF NOT EXISTS orders (
            id VARCHAR(64) PRIMARY KEY,
            total BIGINT UNSIGNED NOT NULL
          )
        table: orders
        columns: [id, total]
        args_mapping: root = [this.id, this.quantity * this.cents]
        # After a crash some orders come again.
        suffix: ON DUPLICATE KEY UPDATE total = VALUES(total)
        max_in_flight: 1
        batching: {count: 500, period: 100ms}
      schema: order
    # What is no order comes here, and so does a batch that the table refuses.
    - kafka:
        addresses: ["${KAFKA:localhost:9092}"]
        topic: refused-orders
        metadata: {exclude_prefixes: [kafka_]}
