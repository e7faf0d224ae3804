# Messages of 30 bytes, where the engine costs more than the mapping. Input: people.
pipeline:
  processors:
    - mapping: |
        root.name = this.name
        root.adult = this.age >= 18
