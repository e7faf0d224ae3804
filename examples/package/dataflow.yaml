# Takes a type and two functions from the package in `units/`.
apiVersion: 0.6.0
meta: {name: package, version: 0.1.0, namespace: examples}

imports:
  - pkg: examples/units@0.1.0
    path: units
    types:
      - name: length
    functions:
      - name: parse-length
      - name: is-record
        alias: longest-so-far

topics:
  jumps:
    schema: {value: {type: string, converter: raw}}
  records:
    schema: {value: {type: length, converter: json}}

services:
  judge:
    sources:
      - {type: topic, id: jumps}
    transforms:
      - {operator: map, uses: parse-length}
    partition:
      assign-key:
        mapping: root = this.event
      transforms:
        - {operator: filter, uses: longest-so-far}
    sinks:
      - {type: topic, id: records}
