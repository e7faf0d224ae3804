# Joins readings with what the stream last said about their sensor, and drops repeated readings.
input:
  stdin: {}

pipeline:
  processors:
    - switch:
        - check: this.kind == "installed"
          processors:
            - cache:
                resource: rooms
                operator: set
                key: ${! this.sensor }
                value: ${! this.room }
            - mapping: root = deleted()
        - processors:
            - dedupe:
                cache: seen
                key: ${! this.sensor }/${! this.sequence }
            # The branch keeps the reading while the lookup replaces a copy of it.
            - branch:
                processors:
                  - cache:
                      resource: rooms
                      operator: get
                      key: ${! this.sensor }
                  - catch:
                      - mapping: root = "unknown"
                result_map: root.room = content().string()
            - mutation: root.kind = deleted()

cache_resources:
  - label: rooms
    memory:
      compaction_interval: '' # Nothing expires.
  - label: seen
    lru:
      cap: 10000

output:
  stdout: {}
