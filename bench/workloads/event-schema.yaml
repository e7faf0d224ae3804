# Put before a workload on events, this makes it typed. Every field of an event is declared.
types:
  user:
    type: object
    properties:
      id: {type: i64}
      name: {type: string}
      email: {type: string}
      country: {type: string}
      premium: {type: bool}
  page:
    type: object
    properties:
      url: {type: string}
      referrer: {type: string}
      agent: {type: string}
  item:
    type: object
    properties:
      sku: {type: string}
      qty: {type: i64}
      cents: {type: i64}
  event:
    type: object
    properties:
      id: {type: string}
      type: {type: string}
      ts: {type: i64}
      user: {type: user}
      page: {type: page}
      items: {type: list, items: {type: item}}
      tags: {type: list, items: {type: string}}
      latency: {type: f64}

input: {stdin: {}, schema: event}
