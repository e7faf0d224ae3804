input:
  generate: {interval: 1000h, mapping: root = deleted()}
output:
  redis_list: {url: "redis://127.0.0.1:${REDIS_PORT}", key: idle}
