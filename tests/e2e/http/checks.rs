//! What `check` catches before any connection is made.

use crate::support::check;

#[test]
fn mistakes_are_named() {
    for (config, complaint) in [
        ("output: {http_client: {url: 'localhost/${! this.id }'}}", "must start with http:// or https://"),
        ("output: {http_client: {url: 'http://a.test', proxy_url: 'https://b.test'}}", "or socks5://"),
        ("output: {http_client: {url: 'http://a.test', oauth2: {enabled: true}}}", "must start with http://"),
        ("output: {websocket: {url: 'http://a.test'}}", "must start with ws:// or wss://"),
        ("output: {websocket: {url: 'ws://a.test', jwt: {enabled: true, signing_method: HS256}}}", "RS256"),
        ("output: {socket: {network: tcp, address: 'a.test:1', codec: line}}", "`codec` can't be `line`"),
        ("input: {http_server: {path: post}}", "`path` must start with `/`"),
        ("input: {http_server: {allowed_verbs: []}}", "at least one of `allowed_verbs`"),
        ("input: {http_server: {cert_file: a.pem, key_file: b.pem}}", "`cert_file` needs an `address`"),
        ("input: {socket_server: {network: tls, address: ':1'}}", "or tls.self_signed"),
    ] {
        let errors = check(config).failed();
        assert!(errors.contains(complaint), "{config}: {errors}");
    }
}
