# RUN keeps apart the topics of tests that share a cluster.
apiVersion: 0.6.0
meta: {name: numbers, version: 0.1.0, namespace: tests}
config:
  converter: json
  consumer: {max_bytes: 20000}
  producer: {batch_size: 10000, linger_ms: 20, timeout_ms: 60000, compression: gzip}

types:
  counted:
    type: object
    properties:
      number: {type: i64}
      count: {type: i32}

topics:
  numbers: {name: "${RUN}numbers", schema: {value: {type: i64}}}
  counted: {name: "${RUN}counted", schema: {value: {type: counted}}}
  times: {name: "${RUN}times", schema: {value: {type: i64}}}
  per-second: {name: "${RUN}per-second", schema: {value: {type: u32}}}
  sizes: {name: "${RUN}sizes", schema: {value: {type: u32}}}
  padded: {name: "${RUN}padded", schema: {value: {type: string, converter: raw}}}
  backlog: {name: "${RUN}backlog", schema: {value: {type: i64}}}
  relayed: {name: "${RUN}relayed", schema: {value: {type: i64}}}
  on-time: {name: "${RUN}on-time", schema: {value: {type: i64}}}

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
              if number % 100 == 0 {
                println!("counting {number}");
              }
              Ok(Counted { number, count })
            }
    sinks: [{type: topic, id: counted}]
    dead-letter: ${RUN}refused

  in-windows:
    sources: [{type: topic, id: times}]
    states:
      ticks: {type: keyed-state, properties: {key: {type: bool}, value: {type: u32}}}
    window:
      tumbling: {duration: 1s}
      assign-timestamp: {mapping: root = this}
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
    dead-letter: ${RUN}refused

  relay:
    sources: [{type: topic, id: backlog}]
    sinks: [{type: topic, id: relayed}]

  # Any record that is read out of time order is late.
  strict:
    sources: [{type: topic, id: relayed}]
    window:
      tumbling: {duration: 1ms}
      assign-timestamp:
        run: 'fn written(_: i64, time: i64) -> Result<i64> { Ok(time) }'
    sinks: [{type: topic, id: on-time}]
