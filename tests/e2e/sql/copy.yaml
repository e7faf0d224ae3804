# Copies `items` to `copies`, the even rows with `sql_raw`. What the database refuses goes to stdout.
input:
  sequence:
    inputs:
      - sql_select:
          <<: &database {driver: "${DRIVER}", dsn: "${DSN}"}
          table: items
          columns: ['*']
          where: id % 2 = ?
          args_mapping: root = [1]
      - sql_raw: {<<: *database, query: "SELECT * FROM ${SOURCE:items} WHERE id % 2 = 0"}
output:
  fallback:
    - switch:
        cases:
          - check: this.id % 2 == 1
            output:
              sql_insert:
                <<: *database
                table: copies
                columns: [id, name]
                args_mapping: root = [this.id, this.name]
                conn_max_open: 3
                conn_max_life_time: 50ms
                batching: {count: 500, period: 10ms}
          - output:
              sql_raw:
                <<: *database
                queries:
                  - query: INSERT INTO copies VALUES (${FIRST:?}, 'unnamed')
                    args_mapping: root = [this.id]
                  - query: UPDATE copies SET name = ${FIRST:?} WHERE id = ${SECOND:?}
                    args_mapping: root = [this.name, this.id]
                max_in_flight: 8
    - stdout: {}
