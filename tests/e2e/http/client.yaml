pipeline:
  threads: 4
  processors:
    - mapping: |
        meta = this
        root = this.body | ""
    - switch:
        - check: '@via == "oauth2"'
          processors:
            - http:
                url: ${PEER}${! @path }
                timeout: 3m
                retry_period: 1ms
                oauth2: {enabled: true, client_key: app, client_secret: s3cret, token_url: "${PEER}/token", scopes: [a, b]}
        - check: '@via == "proxy"'
          processors:
            - http: {url: "${PEER}/origin", proxy_url: "${PROXY}", timeout: 3m}
        - check: '@via == "tls"'
          processors:
            - http: {url: "${SECURE}", timeout: 3m, tls: {enabled: true, root_cas_file: "${CA}"}}
        - check: '@via == "distrust"'
          processors:
            - http: {url: "${SECURE}", timeout: 3m, retries: 0}
        - check: '@via == "haste"'
          processors:
            - http: {url: "${PEER}/never", timeout: 50ms, retries: 0}
        - check: '@via == "parts"'
          processors:
            - unarchive: {format: lines}
            - http: {url: "${PEER}/echo", timeout: 3m, batch_as_multipart: true}
        - check: '@via == "parallel"'
          processors:
            - unarchive: {format: lines}
            - http: {url: "${PEER}/meet", timeout: 3m, parallel: true}
        - check: '@via == null'
          processors:
            - http:
                url: ${PEER}${! @path }
                timeout: 3m
                retry_period: 1ms
                drop_on: [404]
                successful_on: [409]
                basic_auth: {enabled: true, username: ann, password: sesame}
                metadata: {include_prefixes: [x-]}
                extract_headers: {include_prefixes: [x-]}
    - mapping: root = [content().string(), @http_status_code, metadata("x-seen"), error()]
output:
  switch:
    cases:
      - check: '@via == "output"'
        output:
          http_client:
            url: ${PEER}${! @path }
            timeout: 3m
            retries: 0
            metadata: {include_prefixes: [x-]}
            multipart:
              - {content_disposition: 'form-data; name="first"', body: '${! this.0 }'}
      - check: '@via == "fallback"'
        output:
          fallback: [resource: queued, resource: queued, stdout: {}]
      - check: '@via == "sequence"'
        output:
          broker:
            pattern: fan_out_sequential
            outputs: [resource: queued, resource: queued, stdout: {}]
      - output: {stdout: {}}
output_resources:
  - label: queued
    http_client: {url: "${PEER}${! @path }", timeout: 3m, retries: 0, max_in_flight: 1}
