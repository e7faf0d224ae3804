types:
  order:
    type: object
    properties:
      quantity: {type: u32}
input: {stdin: {}, schema: order}
pipeline:
  processors:
    - mapping: root = this.quantiy * 2
