input:
  kafka: {addresses: ["${KAFKA}"], topics: ["numbers:0"], consumer_group: "${DRIVER}", commit_period: 50ms}
output:
  sql_insert:
    driver: ${DRIVER}
    dsn: ${DSN}
    init_statement: CREATE TABLE IF NOT EXISTS numbers (n BIGINT)
    table: numbers
    columns: [n]
    args_mapping: root = [this]
    max_in_flight: 4
    batching: {count: 50, period: 20ms}
