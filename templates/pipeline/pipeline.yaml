types:
  order:
    type: object
    properties:
      id: {type: string}
      quantity: {type: u32}
      cents: {type: u32}

input:
  stdin: {}
  schema: order

pipeline:
  processors:
    - mapping: |
        root.id = this.id
        root.total = this.quantity * this.cents

output:
  stdout: {}
