input:
  kafka:
    addresses: ["${KAFKA}"]
    topics: ["secrets:0"]
    tls: &tls
      enabled: true
      root_cas_file: ${AUTHORITY:ca.pem}
      client_certs: [{cert_file: cert.pem, key_file: key.pem}]
    sasl: {mechanism: "${MECHANISM}", user: ann, password: "${PASSWORD}"}
output:
  kafka_franz:
    seed_brokers: ["${KAFKA}"]
    topic: copies
    key: ${MECHANISM}
    tls: *tls
    sasl: [{mechanism: "${MECHANISM}", username: ann, password: "${PASSWORD}"}]
