apiVersion: 0.6.0
meta: {name: numbers, version: 0.1.0, namespace: tests}
config: {converter: json}

types:
  counted:
    type: object
    properties:
      number: {type: i64}
      count: {type: i32}

topics:
  numbers: {schema: {value: {type: i64}}}
  counted: {schema: {value: {type: counted}}}
  times: {schema: {value: {type: i64}}}
  per-second: {schema: {value: {type: u32}}}
  sizes: {schema: {value: {type: u32}}}
  padded: {schema: {value: {type: string, converter: raw}}}

services:
  by-key:
    sources: [{type: topic, id: numbers}]
    states:
      seen: {type: keyed-state, properties: {key: {type: i64}, value: {type: u32}}}
    partition:
      assign-key: {mapping: root = this % 7}
      transforms:
        - operator: map
          run: |
            fn count(number: i64) -> Result<Counted> {
              let count = seen().increment(1);
              anyhow::ensure!(number >= 0, "it is negative");
              Ok(Counted { number, count })
            }
    sinks: [{type: topic, id: counted}]
    dead-letter: refused

  in-windows:
    sources: [{type: topic, id: times}]
    states:
      ticks: {type: keyed-state, properties: {key: {type: bool}, value: {type: u32}}}
    window:
      tumbling: {duration: 1s}
      assign-timestamp:
        run: 'fn written(_: i64, at: i64) -> Result<i64> { Ok(at) }'
      partition:
        assign-key: {mapping: root = true}
        update-state:
          run: 'fn tick(_: i64) -> Result<()> { ticks().increment(1); Ok(()) }'
      flush:
        run: 'fn total() -> Result<u32> { Ok(ticks()[0].1) }'
    sinks: [{type: topic, id: per-second}]

  stateless:
    sources: [{type: topic, id: sizes}]
    transforms:
      - {operator: map, mapping: root = "x".repeat(this)}
    sinks: [{type: topic, id: padded}]
    dead-letter: refused
