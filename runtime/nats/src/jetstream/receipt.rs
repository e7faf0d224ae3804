//! What the reply subject of a delivered message says of it.

pub struct Receipt<'a> {
    pub domain: &'a str,
    pub num_delivered: &'a str,
    pub stream_sequence: &'a str,
    pub consumer_sequence: &'a str,
    pub timestamp: &'a str,
    pub num_pending: &'a str,
}

impl<'a> Receipt<'a> {
    /// The newer form starts with a domain and an account, and may grow at its end.
    pub fn parse(reply: &'a str) -> Option<Self> {
        let tokens = Vec::from_iter(reply.strip_prefix("$JS.ACK.")?.split('.'));
        let (domain, numbers) = match &tokens[..] {
            [_stream, _consumer, numbers @ ..] if numbers.len() == 5 => ("", numbers),
            ["_", _account, _stream, _consumer, numbers @ ..] => ("", numbers),
            [domain, _account, _stream, _consumer, numbers @ ..] => (*domain, numbers),
            _ => return None,
        };
        let &[num_delivered, stream_sequence, consumer_sequence, timestamp, num_pending] =
            numbers.first_chunk()?;
        Some(Self { domain, num_delivered, stream_sequence, consumer_sequence, timestamp, num_pending })
    }

    pub fn metadata(&self) -> [(&'static str, &'a str); 6] {
        [
            ("nats_domain", self.domain),
            ("nats_num_delivered", self.num_delivered),
            ("nats_num_pending", self.num_pending),
            ("nats_sequence_consumer", self.consumer_sequence),
            ("nats_sequence_stream", self.stream_sequence),
            ("nats_timestamp_unix_nano", self.timestamp),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_both_forms() {
        let values = |reply| Receipt::parse(reply).map(|receipt| receipt.metadata().map(|(_, value)| value));
        assert_eq!(values("$JS.ACK.s.c.1.2.3.4.5"), Some(["", "1", "5", "3", "2", "4"]));
        assert_eq!(values("$JS.ACK._.acc.s.c.1.2.3.4.5"), Some(["", "1", "5", "3", "2", "4"]));
        assert_eq!(values("$JS.ACK.hub.acc.s.c.1.2.3.4.5.more"), Some(["hub", "1", "5", "3", "2", "4"]));
        assert_eq!((values("$JS.ACK.s.c.1.2"), values("$JS.FC.s.c.x")), (None, None));
    }
}
