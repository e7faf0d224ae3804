apiVersion: 0.6.0
meta: {name: operator, version: 0.1.0, namespace: tests}
config: {converter: json}
types:
  cat: {type: object, properties: {name: {type: string}}}
  dog: {type: object, properties: {name: {type: string}}}
topics:
  cats: {schema: {value: {type: cat}}}
  dogs: {schema: {value: {type: dog}}}
  kennel: {schema: {value: {type: dog}}}
services:
  board:
    sources:
      - {type: topic, id: dogs}
    transforms:
      - {operator: filter, uses: is-good}
    sinks:
      - {type: topic, id: kennel}
