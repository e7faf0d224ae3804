# Merges two topics into one. They hold different types, so one source converts its records first.
# Remove the `map` and `pipesmith check` shows both types.
apiVersion: 0.6.0
meta: {name: merge, version: 0.1.0, namespace: examples}
config: {converter: json}

types:
  person:
    type: object
    properties:
      name: {type: string}
      age: {type: u8}
  enrolment:
    type: object
    properties:
      given-name: {type: string}
      family-name: {type: string}
      school-year: {type: u8}

topics:
  adult:
    schema: {value: {type: person}}
  child:
    schema: {value: {type: enrolment}}
  people:
    schema: {value: {type: person}}

services:
  everyone:
    sources:
      - type: topic
        id: adult
      - type: topic
        id: child
        transforms:
          - operator: map
            run: |
              fn to_person(child: Enrolment) -> Result<Person> {
                let name = format!("{} {}", child.given_name, child.family_name);
                Ok(Person { name, age: child.school_year + 4 })
              }
    sinks:
      - type: topic
        id: people
