# Picks the failed requests out of a web server's access log.
input:
  stdin: {}

pipeline:
  processors:
    - try:
        - grok:
            expressions: ['^%{COMMONAPACHELOG}']
        - mapping: |
            let status = this.response.int64()
            root = if $status < 400 { deleted() } else {
              {
                "at": this.timestamp.ts_parse("02/Jan/2006:15:04:05 -0700").ts_tz("UTC"),
                "client": this.clientip,
                "request": this.verb + " " + this.request,
                "status": $status
              }
            }
    - catch:
        - mapping: root.unparsed = content().string()

output:
  stdout: {}
