# A shop, with every kind of node that the page draws.
apiVersion: 0.6.0
meta: {name: orders, version: 0.1.0, namespace: shop}
config: {converter: json}

types:
  order:
    type: object
    properties: {second: {type: i64}, customer: {type: string}, sku: {type: string}, count: {type: u32}}
  price:
    type: object
    properties: {sku: {type: string}, cents: {type: u32}}
  sale:
    type: object
    properties: {second: {type: i64}, customer: {type: string}, sku: {type: string}, cents: {type: u32}}
  ranking:
    type: object
    properties: {sku: {type: string}, sales: {type: u32}}

topics:
  web-orders: {schema: {value: {type: order}}}
  till-orders: {schema: {value: {type: order}}}
  orders: {schema: {value: {type: order}}}
  prices: {schema: {value: {type: price}}}
  sales: {schema: {value: {type: sale}}}
  rankings: {schema: {value: {type: ranking}}}
  reviews: {schema: {value: {type: sale}}}
  receipts: {schema: {value: {type: string, converter: raw}}}

services:
  gather:
    sources:
      - {type: topic, id: web-orders}
      - {type: topic, id: till-orders}
    transforms:
      - operator: filter
        run: |
          fn has_items(order: Order) -> Result<bool> {
            Ok(order.count > 0)
          }
      - operator: map
        run: |
          fn tidy_sku(order: Order) -> Result<Order> {
            Ok(Order { sku: order.sku.trim().to_lowercase(), ..order })
          }
    sinks: [{type: topic, id: orders}]

  keep-prices:
    sources: [{type: topic, id: prices}]
    states:
      price-list:
        type: keyed-state
        properties:
          key: {type: string}
          value: {type: arrow-row, properties: {cents: {type: u32}}}
    partition:
      assign-key:
        run: |
          fn by_sku(price: Price) -> Result<String> {
            Ok(price.sku)
          }
      update-state:
        run: |
          fn store_price(price: Price) -> Result<()> {
            let mut row = price_list();
            row.cents = price.cents;
            row.update()
          }

  charge:
    sources: [{type: topic, id: orders}]
    dead-letter: unpriced
    states:
      price-list: {from: keep-prices.price-list}
    transforms:
      - operator: map
        run: |
          fn price_order(order: Order) -> Result<Sale> {
            let Order { second, customer, sku, count } = order;
            let found = sql(&format!(
              "SELECT * FROM price_list WHERE _key = '{}'",
              sku.replace('\'', "''"),
            ))?;
            let rows = found.rows()?;
            sdfg::anyhow::ensure!(rows.next(), "{sku} has no price");
            let cents = rows.u32(&found.col("cents")?)? * count;
            Ok(Sale { second, customer, sku, cents })
          }
    sinks: [{type: topic, id: sales}]

  rank:
    sources: [{type: topic, id: sales}]
    states:
      sold:
        type: keyed-state
        properties: {key: {type: string}, value: {type: u32}}
    window:
      tumbling: {duration: 1m}
      assign-timestamp:
        run: |
          fn when_sold(sale: Sale, _written: i64) -> Result<i64> {
            Ok(sale.second * 1000)
          }
      partition:
        assign-key:
          run: |
            fn by_product(sale: Sale) -> Result<String> {
              Ok(sale.sku)
            }
        update-state:
          run: |
            fn count_sale(_sale: Sale) -> Result<()> {
              sold().increment(1);
              Ok(())
            }
      flush:
        run: |
          fn best_seller() -> Result<Ranking> {
            let (sku, sales) = sold().into_iter().max_by_key(|(_, sales)| *sales).unwrap_or_default();
            Ok(Ranking { sku, sales })
          }
    sinks: [{type: topic, id: rankings}]

  notify:
    sources: [{type: topic, id: sales}]
    sinks:
      - type: topic
        id: reviews
        transforms:
          - operator: filter
            mapping: root = this.cents > 5000
      - type: topic
        id: receipts
        transforms:
          - operator: map
            run: |
              fn write_receipt(sale: Sale) -> Result<String> {
                Ok(format!("Thank you, {}", sale.customer))
              }
