apiVersion: 0.6.0
meta: {name: units, version: 0.1.0, namespace: examples}

types:
  length:
    type: object
    properties:
      event: {type: string}
      millimetres: {type: u32}

states:
  longest:
    type: keyed-state
    properties:
      key: {type: string}
      value:
        type: arrow-row
        properties:
          millimetres: {type: u32}

functions:
  parse-length:
    operator: map
    inputs:
      - {name: line, type: string}
    output: {type: length}
  is-record:
    operator: filter
    states:
      - name: longest
    inputs:
      - {name: length, type: length}
    output: {type: bool}
