# Rows with a header, some quoted. Input: sales, through the csv scanner.
pipeline:
  processors:
    - mapping: |
        root.order = this.order.number()
        root.customer = this.customer
        root.country = this.country.lowercase()
        root.total = this.qty.number() * this.cents.number()
