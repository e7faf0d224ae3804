input:
  sequence:
    inputs:
      - read_until:
          check: this.next == null
          input:
            http_client: {url: '${PEER}/pages/${! this.next | 0 }', timeout: 3m, retries: 0}
      - http_client:
          url: ${PEER}/stream
          stream: {enabled: true, reconnect: false, codec: "delim:;"}
      - read_until:
          check: content() == "welcome"
          input: {websocket: {url: "ws://${SHARED}/post/ws"}}
output:
  websocket:
    url: wss://${SECURE}/ws/queue
    tls: {enabled: true, root_cas_file: "${CA}"}
