http:
  address: 127.0.0.1:0
rate_limit_resources:
  - label: once
    local: {count: 1, interval: 24h}
input:
  broker:
    inputs:
      - http_server:
          path: /echo/{name}
          ws_welcome_message: welcome
          allowed_verbs: [GET, POST]
          timeout: 3m
          sync_response:
            status: ${! @status.or(200) }
            metadata_headers: {include_prefixes: [x-]}
      - http_server: {path: /limited, rate_limit: once, timeout: 3m}
      - http_server: {path: /hurried/queue, ws_path: /queue/ws, timeout: 200ms}
      - http_server: {path: /queue, timeout: 3m}
      - http_server:
          address: localhost:0
          path: /
          ws_path: /ws/queue
          timeout: 3m
          cert_file: cert.pem
          key_file: key.pem
pipeline:
  processors:
    - mapping: root = if content() == "metadata" { @ }
output:
  switch:
    cases:
      - check: content() == "refuse"
        output: {reject: not today}
      - check: '@http_server_request_path.contains("queue")'
        output: {http_server: {timeout: 3m}}
      - check: '@name == "forward"'
        output:
          http_client:
            url: ${PEER}/behind
            timeout: 3m
            metadata: {include_patterns: [.*]}
            propagate_response: true
      - output: {sync_response: {}}
