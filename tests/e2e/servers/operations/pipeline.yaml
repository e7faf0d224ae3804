# Benthos runs this too, and gives the counts that the tests expect.
http:
  address: 127.0.0.1:${PORT}
  basic_auth:
    enabled: ${GUARDED:false}
    username: ann
    password_hash: Z4OjHqv2jMwGYPk1wIJigr3SJB86gKny0Q1Zrqnrtdg=
metrics:
  type: ${FORMAT:prometheus}
  mapping: root = if this == "hidden" { deleted() } else { this.replace_all("seen", "seen_total") }
logger: {format: json}
input:
  broker:
    inputs:
      - label: numbers
        generate: {count: 6, interval: "", mapping: root.n = counter()}
        processors: [{mapping: root = this}]
      - generate: {interval: 1000h, mapping: 'root = {"n": 100, "note": "<img src=x onerror=alert(1)>"}'}
buffer: {memory: {}}
pipeline:
  processors:
    - label: sift
      mapping: root = if this.n == 2 { throw("<i>two</i>") } else if this.n == 3 { deleted() } else { this }
    - try: [{mutation: root.a = 1}]
    - switch:
        - check: this.n > 4
          processors: [{mutation: root.b = 1}]
        - processors: [{mutation: root.b = 2}]
    - catch: [{mutation: root.problem = error()}]
    - resource: shared
    - cache: {resource: memo, operator: set, key: a, value: b}
    - rate_limit: {resource: pace}
    - branch: {processors: [{mapping: root = 1}]}
    - metric: {type: counter, name: seen, labels: {size: '${! if this.n > 4 { "\"big\"\n" } else { "small" } }'}}
    - metric: {type: counter, name: hidden}
output:
  switch:
    cases:
      - check: this.n == 1
        output: {resource: bin}
      - output: {label: rest, drop: {}, processors: [{mapping: root = this}]}
processor_resources: [{label: shared, mapping: root = this}]
output_resources: [{label: bin, drop: {}}]
cache_resources: [{label: memo, memory: {}}]
rate_limit_resources: [{label: pace, local: {}}]
