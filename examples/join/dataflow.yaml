# One service keeps the latest fare of each route. Another looks tickets up in it.
apiVersion: 0.6.0
meta: {name: join, version: 0.1.0, namespace: examples}
config: {converter: json}

types:
  fare:
    type: object
    properties:
      route: {type: u32}
      destination: {type: string}
      cents: {type: u32}
  ticket:
    type: object
    properties:
      route: {type: u32}
      seats: {type: u32}
  receipt:
    type: object
    properties:
      destination: {type: string}
      cents: {type: u32}

topics:
  fares:
    schema: {value: {type: fare}}
  tickets:
    schema: {value: {type: ticket}}
  receipts:
    schema: {value: {type: receipt}}

services:
  keep-fares:
    sources:
      - {type: topic, id: fares}
    states:
      current-fare:
        type: keyed-state
        properties:
          key: {type: u32}
          value:
            type: arrow-row
            properties:
              destination: {type: string}
              cents: {type: u32}
    partition:
      assign-key:
        run: |
          fn by_route(fare: Fare) -> Result<u32> {
            Ok(fare.route)
          }
      update-state:
        run: |
          fn store_fare(fare: Fare) -> Result<()> {
            let mut row = current_fare();
            row.destination = fare.destination;
            row.cents = fare.cents;
            row.update()
          }

  price-tickets:
    sources:
      - {type: topic, id: tickets}
    dead-letter: unpriced
    states:
      current-fare:
        from: keep-fares.current-fare
    transforms:
      - operator: map
        run: |
          fn price(ticket: Ticket) -> Result<Receipt> {
            let found = sql(&format!("SELECT * FROM current_fare WHERE _key = '{}'", ticket.route))?;
            let rows = found.rows()?;
            sdfg::anyhow::ensure!(rows.next(), "route {} has no fare", ticket.route);
            Ok(Receipt {
              destination: rows.str(&found.col("destination")?)?,
              cents: rows.u32(&found.col("cents")?)? * ticket.seats,
            })
          }
    sinks:
      - {type: topic, id: receipts}
