types:
  order:
    type: object
    properties:
      id: {type: string}
      quantity: {type: u32}
      cents: {type: u32}
  bill:
    type: object
    properties:
      id: {type: string}
      total: {type: u64}

input:
  stdin: {}
  schema: order

pipeline:
  processors:
    - mapping: |
        root.id = this.id
        root.total = this.quantity * this.cents
      schema: bill
    # A line that is no order comes here, flagged.
    - catch:
        - mapping: root.refused = error()

output:
  stdout: {}
