//! The `mqtt` input.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use pipesmith_connector::Fault;
use pipesmith_connector::subscriber::{self, Delivery, Fate, PATIENCE, Subscriber};
use pipesmith_core::{Entry, Message, Metadata, Result, Site, Value, bail, error};
use pipesmith_host::{lock, log_info};
use pipesmith_pipeline::Input;
use rumqttc::{Event, Packet, Publish, QoS, SubAck, SubscribeFilter, SubscribeReasonCode};

use crate::brokers::{Brokers, qos};
use crate::session::Session;
use crate::topic::check_filter;

settings! {
    topics: Vec<String>,
    qos: usize,
    clean_session: bool,
    auto_replay_nacks: bool,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    if settings.topics.is_empty() {
        bail!("`topics` needs at least one topic");
    }
    settings.topics.iter().try_for_each(|topic| check_filter(topic))?;
    let brokers = settings.brokers(settings.clean_session)?;
    let reader = Reader { brokers, topics: settings.topics, qos: qos("qos", settings.qos)? };
    Ok(subscriber::input(reader.brokers.name.clone(), reader, settings.auto_replay_nacks))
}

struct Reader {
    brokers: Brokers,
    topics: Vec<String>,
    qos: QoS,
}

struct Feed {
    session: Session,
    /// A resumed session's messages may come before the answer to the subscription.
    received: Vec<Publish>,
    unacknowledged: Arc<Mutex<Unacknowledged>>,
}

impl Subscriber for Reader {
    type Connection = Feed;

    fn connect(&mut self) -> Result<Feed, Fault> {
        let session = self.brokers.connect()?;
        let filters = self.topics.iter().map(|topic| SubscribeFilter::new(topic.clone(), self.qos));
        session.client.subscribe_many(filters).map_err(|_| Fault::Down(error!("the connection was lost")))?;
        let mut feed = Feed { session, received: Vec::new(), unacknowledged: Arc::default() };
        let started = Instant::now();
        while started.elapsed() < self.brokers.connect_timeout {
            if let Some(answer) = feed.listen()? {
                return self.subscribed(&answer).map(|()| feed).map_err(Fault::Fatal);
            }
        }
        Err(Fault::Down(error!("the subscription was not answered within connect_timeout")))
    }

    fn read(&mut self, feed: &mut Feed) -> Result<Option<Delivery>, Fault> {
        if feed.received.is_empty() {
            feed.listen()?;
        }
        Ok(feed.delivery())
    }

    fn read_rest(&mut self, feed: &mut Feed) -> Option<Delivery> {
        feed.session.events.close();
        self.read(feed).ok().flatten()
    }

    fn close(&mut self, feed: Option<Feed>) -> Result<()> {
        feed.into_iter().for_each(|feed| feed.session.close());
        Ok(())
    }
}

impl Reader {
    fn subscribed(&self, answer: &SubAck) -> Result<()> {
        let mut answers = self.topics.iter().zip(&answer.return_codes);
        if let Some((topic, _)) = answers.find(|(_, code)| **code == SubscribeReasonCode::Failure) {
            bail!("the subscription to {topic} was refused");
        }
        log_info!("reading {} from {}", self.topics.join(", "), self.brokers.name);
        Ok(())
    }
}

impl Feed {
    /// Waits a moment for messages, and gives the answer to the subscription if that has come.
    fn listen(&mut self) -> Result<Option<SubAck>, Fault> {
        let mut answer = None;
        for event in self.session.events.take(PATIENCE).map_err(Fault::Down)? {
            match event {
                Event::Incoming(Packet::Publish(publish)) => self.received.push(publish),
                Event::Incoming(Packet::SubAck(given)) => answer = Some(given),
                _ => {}
            }
        }
        Ok(answer)
    }

    fn delivery(&mut self) -> Option<Delivery> {
        let received = std::mem::take(&mut self.received);
        let client = self.session.client.clone();
        let unacknowledged = Arc::clone(&self.unacknowledged);
        let with_turn = |publish: Publish| (message(&publish), lock(&self.unacknowledged).push(&publish));
        Delivery::new(received.into_iter().map(with_turn), move |fates| {
            let mut unacknowledged = lock(&unacknowledged);
            for turn in fates.into_iter().filter_map(|(turn, fate)| turn.filter(|_| fate != Fate::Left)) {
                // If the connection is gone, the broker sends the message again.
                unacknowledged.settle(turn, |publish| _ = client.try_ack(publish));
            }
        })
    }
}

fn message(publish: &Publish) -> Message {
    let mut message = Message::new(publish.payload.clone());
    message.metadata = Metadata::from_entries(&[
        Entry::new(b"mqtt_duplicate", Value::Bool(publish.dup)),
        Entry::new(b"mqtt_message_id", Value::Int(publish.pkid.into())),
        Entry::new(b"mqtt_qos", Value::Int(publish.qos as i64)),
        Entry::new(b"mqtt_retained", Value::Bool(publish.retain)),
        Entry::new(b"mqtt_topic", Value::str(&publish.topic)),
    ]);
    message
}

/// MQTT wants acknowledgements in the order that the messages came.
#[derive(Default)]
struct Unacknowledged {
    first_turn: usize,
    /// Each with whether it is settled.
    waiting: VecDeque<(Publish, bool)>,
}

impl Unacknowledged {
    /// Gives the message's turn, if it needs an acknowledgement.
    fn push(&mut self, publish: &Publish) -> Option<usize> {
        (publish.qos != QoS::AtMostOnce).then(|| {
            self.waiting
                .push_back((Publish { pkid: publish.pkid, ..Publish::new("", publish.qos, []) }, false));
            self.first_turn + self.waiting.len() - 1
        })
    }

    fn settle(&mut self, turn: usize, mut acknowledge: impl FnMut(&Publish)) {
        self.waiting[turn - self.first_turn].1 = true;
        while let Some((publish, _)) = self.waiting.pop_front_if(|(_, is_settled)| *is_settled) {
            self.first_turn += 1;
            acknowledge(&publish);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn acknowledgements_keep_their_order() {
        let mut unacknowledged = Unacknowledged::default();
        let turns =
            [(7, QoS::AtLeastOnce), (0, QoS::AtMostOnce), (3, QoS::ExactlyOnce), (4, QoS::AtLeastOnce)]
                .map(|(pkid, qos)| unacknowledged.push(&Publish { pkid, ..Publish::new("t", qos, "x") }));
        assert_eq!(turns, [Some(0), None, Some(1), Some(2)]);
        let acknowledged = [1, 0, 2].map(|turn| {
            let mut numbers = Vec::new();
            unacknowledged.settle(turn, |publish| numbers.push(publish.pkid));
            numbers
        });
        assert_eq!(acknowledged, [vec![], vec![7, 3], vec![4]]);
    }
}
