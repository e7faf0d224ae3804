# Documents of 20 KB, which are edited and written whole. Input: orders.
pipeline:
  processors:
    - mapping: |
        root = this.without("audit")
        root.lines = this.lines.filter(line -> line.stock.count > 0)
        root.total = this.lines.map_each(line -> line.qty * line.price).sum().round()
