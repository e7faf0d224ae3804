# Totals each order. One that can't be totalled is set aside with its original bytes and the reason.
input:
  stdin: {}

pipeline:
  processors:
    - mapping: |
        root.id = this.id | throw("no id")
        root.total = this.lines.map_each(line -> line.price * line.count).sum() | throw("no priced lines")

output:
  switch:
    cases:
      - check: errored()
        output:
          # Run with DEAD_LETTERS set to keep them somewhere else.
          file:
            path: ${DEAD_LETTERS:dead-letters.jsonl}
          processors:
            - mapping: |
                root.original = content().string()
                root.reason = error()
      - output:
          stdout: {}
