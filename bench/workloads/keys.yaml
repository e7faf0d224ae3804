# A counter for each name. Input: people, with as many names as there are to be keys.
apiVersion: 0.6.0
meta: {name: keys, version: 0.1.0, namespace: bench}
config: {converter: json}

types:
  person:
    type: object
    properties:
      name: {type: string}

topics:
  people:
    schema: {value: {type: person}}

services:
  count-by-name:
    sources:
      - {type: topic, id: people}
    states:
      seen:
        type: keyed-state
        properties:
          key: {type: string}
          value: {type: u32}
    partition:
      assign-key:
        run: |
          fn name(person: Person) -> Result<String> {
            Ok(person.name)
          }
      update-state:
        run: |
          fn count(_person: Person) -> Result<()> {
            seen().increment(1);
            Ok(())
          }
