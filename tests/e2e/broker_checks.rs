//! What `check` says of the settings of Kafka, NATS, Redis and MQTT.

use crate::support::check;

#[test]
fn settings_that_cannot_work_are_refused_by_name() {
    for (input, complaint) in [
        ("kafka: {addresses: [a], topics: [t]}", "needs a `consumer_group`"),
        ("kafka_franz: {seed_brokers: [a], topics: ['t:0'], consumer_group: g}", "partitions can't be given"),
        ("nats: {urls: ['ws://a'], subject: s}", "the scheme `ws` is not supported"),
        ("nats: {urls: [a], subject: s, extract_tracing_map: root = @}", "tracing is not supported"),
        ("nats_jetstream: {urls: [a], durable: d}", "needs a `subject` or a `stream`"),
        ("nats_jetstream: {urls: [a], subject: s, durable: d, queue: q}", "`queue` can't be given with"),
        ("redis_list: {url: a, key: k, kind: failover}", "`failover` needs `master`"),
        ("redis_streams: {url: a, streams: []}", "needs at least one stream"),
        ("mqtt: {urls: [a], topics: [t], qos: 3}", "`qos` must be 0, 1 or 2"),
        ("mqtt: {urls: [a], topics: [t], clean_session: false}", "needs a `client_id`"),
        ("mqtt: {urls: [a], topics: [t], will: {enabled: true}}", "a `will` needs a `topic`"),
    ] {
        let said = check(&format!("input:\n  {input}\n")).failed();
        assert!(said.contains(complaint), "{said}");
    }
}
