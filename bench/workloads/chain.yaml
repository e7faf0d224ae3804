# Ten mappings, each of which reads what the one before wrote. Input: events.
pipeline:
  processors:
    - mapping: root = this.without("page")
    - mapping: root = if this.latency > 880 { deleted() } else { this }
    - mutation: root.user.name = this.user.name.uppercase()
    - mutation: root.user.domain = this.user.email.split("@").index(1)
    - mutation: root.user.email = deleted()
    - mapping: 'root = this.merge({"count": this.items.length()})'
    - mutation: root.items = this.items.map_each(item -> item.qty * item.cents)
    - mutation: root.total = this.items.sum()
    - mapping: |
        root = this
        root.size = if this.total > 40000 { "large" } else { "small" }
    - mapping: 'root = {"key": this.user.country + "-" + this.size, "event": this}'
