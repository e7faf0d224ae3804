# Each line is a request to one of the processors, and gets one line back.
input:
  stdin: {}
pipeline:
  threads: 1
  processors:
    - switch:
        - check: this.exists("sql")
          processors:
            - sql_raw:
                <<: &database {driver: "${DRIVER}", dsn: "${DSN}"}
                init_files: [init/**/*.sql]
                init_statement: INSERT INTO items VALUES (0, 'from init')
                unsafe_dynamic_query: true
                query: ${! this.sql }
                args_mapping: |
                  root = this.args.or([]).map_each(item -> match {
                    item.type() != "object" => item
                    item.exists("hex") => item.hex.decode("hex")
                    item.exists("time") => item.time.ts_parse("2006-01-02T15:04:05.999Z07:00")
                    item.exists("times") => "x".repeat(item.times)
                    _ => item
                  })
        - check: this.exists("insert")
          processors:
            - mapping: |
                root = if this.insert.type() == "array" { this.insert } else {
                  range(this.insert.from, this.insert.to).map_each(id -> [id, "x".repeat(this.insert.width)])
                }
            - unarchive: {format: json_array}
            - sql_insert: {<<: *database, table: items, columns: [id, name], args_mapping: root = this}
            - mapping: root = error().quote().catch("null")
            - catch: []
            - archive: {format: json_array}
            - mapping: 'root = {"flagged": this.filter(it -> it != null).length(), "errors": this.filter(it -> it != null).unique()}'
        - check: this.exists("above")
          processors:
            - sql_select:
                <<: *database
                table: items
                columns: [id, name AS label]
                where: id > ? AND name <> ?
                args_mapping: root = [this.above, "skipped"]
                suffix: ORDER BY id LIMIT 2
        - processors:
            - sql_raw:
                <<: *database
                unsafe_dynamic_query: true
                query: INSERT INTO items VALUES (${! this.first }, 'first')
                queries:
                  - {query: "SELECT ${! this.second } AS id", exec_only: false}
                  - {query: "INSERT INTO items VALUES (${! this.0.id }, 'second')", exec_only: true}
    - catch:
        - mapping: root.error = error()
output:
  stdout: {}
