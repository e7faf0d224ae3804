# Indented documents, each over many lines. Input: pretty, through the json_documents scanner.
pipeline:
  processors:
    - mapping: |
        root.id = this.id
        root.name = this.user.name
        root.skus = this.items.map_each(item -> item.sku)
