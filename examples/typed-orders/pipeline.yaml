# Prices orders. Misspell a field or drop the `| 0`, and `pipesmith check` says so.
types:
  line:
    type: object
    properties:
      sku: {type: string}
      count: {type: u16}
      cents: {type: u32}
  shipping:
    type: enum
    oneOf:
      post: {type: null}
      courier: {type: null}
  order:
    type: object
    properties:
      id: {type: u64}
      email: {type: string}
      shipping: {type: shipping}
      lines: {type: list, items: {type: line}}
      voucher_cents: {type: u32, optional: true}
  bill:
    type: object
    properties:
      order: {type: u64}
      to: {type: string}
      cents: {type: i64}

input:
  stdin: {}
  schema: order

pipeline:
  processors:
    - mapping: |
        let goods = this.lines.fold(0, step -> step.tally + step.value.count * step.value.cents)
        let postage = match this.shipping {
          "post" => 350,
          "courier" => 900,
        }
        root.order = this.id
        root.to = this.email.lowercase()
        root.cents = $goods + $postage - (this.voucher_cents | 0)
      schema: bill
    - catch:
        - mapping: root.refused = error()
