//! The `mqtt` output.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use pipesmith_bloblang::Interpolation;
use pipesmith_connector::Fault;
use pipesmith_connector::publisher::{self, Pending, Publisher};
use pipesmith_connector::subscriber::PATIENCE;
use pipesmith_core::{Message, Result, Site, bail};
use pipesmith_pipeline::Output;
use rumqttc::{Event, Outgoing, Packet, PubAck, PubComp, Publish, QoS};

use crate::brokers::{Brokers, MAX_PACKET_BYTES, qos};
use crate::session::Session;
use crate::topic::check_topic;

settings! {
    topic: Interpolation,
    qos: usize,
    write_timeout: Duration,
    retained: bool,
    retained_interpolated: Option<Interpolation>,
    max_in_flight: usize,
}

/// Mosquitto takes no more QoS 2 messages at once by default, and MQTT 3.1.1 has no way to say so.
const MAX_EXCHANGES: usize = 20;

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Output>> {
    let clean_session = true;
    let brokers = settings.brokers(clean_session)?;
    let qos = qos("qos", settings.qos)?;
    let limit = if qos == QoS::ExactlyOnce { MAX_EXCHANGES } else { Session::MAX_IN_FLIGHT.into() };
    let window = settings.max_in_flight.min(limit);
    Ok(publisher::output(brokers.name.clone(), Writer { brokers, qos, settings }, window))
}

struct Writer {
    brokers: Brokers,
    qos: QoS,
    settings: Settings,
}

impl Publisher for Writer {
    type Connection = Session;
    type Item = Publish;

    fn prepare(&self, batch: &[Message], index: usize) -> Result<Publish> {
        let topic = self.settings.topic.string(batch, index).map_err(|cause| cause.context("topic"))?;
        check_topic(&topic)?;
        let payload = batch[index].content().clone();
        // Two bytes give the topic's length, and two the packet's number.
        if topic.len() + payload.len() + 4 > MAX_PACKET_BYTES {
            bail!("the message is larger than MQTT's limit of 256 MiB");
        }
        Ok(Publish {
            retain: self.is_retained(batch, index)?,
            ..Publish::from_bytes(topic, self.qos, payload)
        })
    }

    fn connect(&mut self) -> Result<Session, Fault> {
        self.brokers.connect()
    }

    fn publish(&self, session: &mut Session, window: &mut [Pending<Publish>]) -> Result<()> {
        for Pending { item, .. } in &*window {
            // If the connection is gone, its events say why.
            _ = session.client.publish(&item.topic, item.qos, item.retain, &item.payload[..]);
        }
        // The client numbers messages as it sends them, and reports each number in that order.
        let (mut unanswered, mut last_heard) = (window.len(), Instant::now());
        let (mut unsent, mut by_number) = (window.iter_mut(), HashMap::new());
        while unanswered > 0 {
            let events = session.events.take(PATIENCE)?;
            let patience = self.settings.write_timeout;
            if !events.is_empty() {
                last_heard = Instant::now();
            } else if !patience.is_zero() && last_heard.elapsed() > patience {
                bail!("no answer came within write_timeout ({patience:?})");
            }
            for event in events {
                let written = match event {
                    Event::Outgoing(Outgoing::Publish(_)) if self.qos == QoS::AtMostOnce => unsent.next(),
                    Event::Outgoing(Outgoing::Publish(number)) => {
                        by_number.extend(unsent.next().map(|pending| (number, pending)));
                        None
                    }
                    Event::Incoming(Packet::PubAck(PubAck { pkid }) | Packet::PubComp(PubComp { pkid })) => {
                        by_number.remove(&pkid)
                    }
                    _ => None,
                };
                if let Some(pending) = written {
                    pending.answer = Some(Ok(()));
                    unanswered -= 1;
                }
            }
        }
        Ok(())
    }

    fn close(&self, session: Session) {
        session.close();
    }
}

impl Writer {
    fn is_retained(&self, batch: &[Message], index: usize) -> Result<bool> {
        let given =
            self.settings.retained_interpolated.as_ref().filter(|text| text.as_constant() != Some(b""));
        let Some(text) = given else { return Ok(self.settings.retained) };
        match &*text.string(batch, index).map_err(|cause| cause.context("retained_interpolated"))? {
            "1" | "t" | "T" | "true" | "True" | "TRUE" => Ok(true),
            "0" | "f" | "F" | "false" | "False" | "FALSE" => Ok(false),
            other => bail!("`retained_interpolated` must give true or false, and gave `{other:.40}`"),
        }
    }
}
