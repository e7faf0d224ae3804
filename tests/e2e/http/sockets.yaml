input:
  broker:
    inputs:
      - socket_server: {network: tcp, address: "127.0.0.1:0", max_buffer: 100, codec: lines}
      - socket_server: {network: udp, address: "127.0.0.1:0"}
      - socket_server: {network: unix, address: in.sock, scanner: {to_the_end: {}}}
      - socket_server:
          network: tls
          address: 127.0.0.1:0
          tls: {self_signed: true, client_auth: require_any}
      - socket: {network: tcp, address: "${SOURCE}", open_message_mapping: 'root = "hello\n"'}
output:
  switch:
    cases:
      - check: content().has_prefix("tcp")
        output: {socket: {network: tcp, address: "${SINK}"}}
      - check: content().has_prefix("udp")
        output: {socket: {network: udp, address: "${DATAGRAMS}"}}
      - check: content().has_prefix("unix ")
        output:
          socket: {network: unix, address: in.sock, codec: all-bytes}
          processors: [{mapping: 'root = content().slice(5)'}]
      - check: content().has_prefix("tls ")
        output:
          socket:
            network: tcp
            address: "${TLS_PEER}"
            tls: {enabled: true, skip_cert_verify: true, client_certs: [{cert_file: cert.pem, key_file: key.pem}]}
          processors: [{mapping: 'root = content().slice(4)'}]
      - output: {file: {path: rest.txt}}
