apiVersion: 0.6.0
meta: {name: "{{name}}", version: 0.1.0, namespace: example}
config: {converter: json}

types:
  visit:
    type: object
    properties:
      page: {type: string}
  tally:
    type: object
    properties:
      page: {type: string}
      visits: {type: i32}

topics:
  visits:
    schema: {value: {type: visit}}
  tallies:
    schema: {value: {type: tally}}

services:
  count-visits:
    sources:
      - {type: topic, id: visits}
    states:
      visits-per-page:
        type: keyed-state
        properties:
          key: {type: string}
          value: {type: u32}
    transforms:
      - {operator: map, uses: without-query}
    partition:
      assign-key: {uses: page}
      transforms:
        - {operator: map, uses: count}
    sinks:
      - {type: topic, id: tallies}
