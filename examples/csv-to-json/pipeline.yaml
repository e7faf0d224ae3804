# Turns the rows of a CSV file into JSON documents with real types.
input:
  file:
    paths: [input.csv]
    scanner:
      csv: {}

pipeline:
  processors:
    # Every cell arrives as a string.
    - mapping: |
        root.sku = this.sku
        root.name = this.name.trim()
        root.price = this.price.number()
        root.in_stock = this.stock.number() > 0
        root.tags = this.tags.split("|").filter(tag -> tag != "")

output:
  stdout: {}
