# Text that is mostly not ASCII, some of it written as escapes. Input: posts.
pipeline:
  processors:
    - mapping: |
        root.author = this.author.uppercase()
        root.title = this.title.lowercase().replace_all(" ", "-")
        root.words = this.body.split(" ").length()
        root.body = this.body.trim()
