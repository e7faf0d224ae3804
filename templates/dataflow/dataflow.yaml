apiVersion: 0.6.0
meta: {name: "{{name}}", version: 0.1.0, namespace: example}
config: {converter: json}

types:
  reading:
    type: object
    properties:
      sensor: {type: string}
      celsius: {type: f64}

topics:
  indoor:
    schema: {value: {type: reading}}
  outdoor:
    schema: {value: {type: reading}}
  frost:
    schema: {value: {type: reading}}

services:
  watch-for-frost:
    sources:
      - {type: topic, id: indoor}
      - {type: topic, id: outdoor}
    transforms:
      - operator: filter
        run: |
          fn is_freezing(reading: Reading) -> Result<bool> {
            Ok(reading.celsius <= 0.0)
          }
    sinks:
      - {type: topic, id: frost}
