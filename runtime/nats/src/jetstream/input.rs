//! The `nats_jetstream` input.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_nats::{Message, StatusCode, Subject};
use pipesmith_connector::Fault;
use pipesmith_connector::subscriber::{self, Delivery, Fate, Subscriber};
use pipesmith_core::{Bytes, Error, Result, Site, bail, error};
use pipesmith_host::lock;
use pipesmith_pipeline::Input;
use pipesmith_pipeline::chunk::MAX_MESSAGES;
use serde_json::json;

use super::consumer::{Consumer, nanos};
use super::ephemeral::Ephemeral;
use super::receipt::Receipt;
use crate::message::{ACK, check_subject, incoming, nak};
use crate::servers::Servers;
use crate::session::{Session, described};

const PULL_BYTES: usize = 8 << 20;
const PULL_EXPIRY: Duration = Duration::from_secs(5);
/// A consumer that is deleted may just fall silent, so after this long it is looked up.
const LONGEST_SILENCE: Duration = Duration::from_secs(7);

settings! {
    queue: String,
    subject: String,
    durable: String,
    stream: String,
    bind: bool,
    deliver: Deliver,
    ack_wait: Duration,
    max_ack_pending: i64,
}

pipesmith_core::choices! {
    pub enum Deliver { All = "all", Last = "last", LastPerSubject = "last_per_subject", New = "new" }
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Input>> {
    let Settings { queue, subject, durable, stream, .. } = &settings;
    if !queue.is_empty() && !durable.is_empty() {
        bail!("give either `queue` or `durable`, not both");
    }
    if !subject.is_empty() {
        check_subject(subject)?;
    } else if stream.is_empty() {
        bail!("`subject` or `stream` is needed");
    }
    for (field, name) in [("queue", queue), ("durable", durable), ("stream", stream)] {
        if name.contains(|c: char| c.is_whitespace() || c.is_control() || r".*>/\".contains(c)) {
            bail!(r"`{field}` can't hold a space or any of . * > / \");
        }
    }
    let reader = Reader { servers: settings.servers(site)?, settings, ephemeral: Ephemeral::default() };
    // The server sends a refused message again.
    let auto_replay_nacks = false;
    Ok(subscriber::input(reader.servers.name(), reader, auto_replay_nacks))
}

struct Reader {
    servers: Servers,
    settings: Settings,
    ephemeral: Ephemeral,
}

struct Feed {
    session: Session,
    consumer: Consumer,
    subscription: async_nats::Subscriber,
    /// Where pulled messages come. A push consumer has none.
    inbox: Option<String>,
    /// How many messages the last pull may still bring.
    awaited: u64,
    last_heard: Instant,
    /// It is reported after the messages that came before it.
    trouble: Option<Error>,
}

impl Subscriber for Reader {
    type Connection = Feed;

    fn connect(&mut self) -> Result<Feed, Fault> {
        let session = self.servers.connect()?;
        let settings = &self.settings;
        let consumer = match [&settings.durable, &settings.queue].into_iter().find(|name| !name.is_empty()) {
            Some(name) => Consumer::durable(&session, settings, name)?,
            None => self.ephemeral.renew(&session, settings)?,
        };
        let pushed_to = consumer.text("deliver_subject");
        let inbox = pushed_to.is_empty().then(|| session.client.new_inbox());
        let subscription =
            session.subscribe(inbox.as_deref().unwrap_or(pushed_to), consumer.text("deliver_group"));
        let subscription = subscription.map_err(Fault::Down)?;
        Ok(Feed {
            session,
            consumer,
            subscription,
            inbox,
            awaited: 0,
            last_heard: Instant::now(),
            trouble: None,
        })
    }

    fn read(&mut self, feed: &mut Feed) -> Result<Option<Delivery>, Fault> {
        if let Some(trouble) = feed.trouble.take() {
            return Err(Fault::Down(trouble));
        }
        feed.pull().map_err(Fault::Down)?;
        let received = feed.session.receive(&mut feed.subscription).map_err(Fault::Down)?;
        if !received.is_empty() {
            feed.last_heard = Instant::now();
        } else if feed.last_heard.elapsed() > LONGEST_SILENCE {
            feed.consumer.ask(&feed.session, "INFO")?;
            (feed.awaited, feed.last_heard) = (0, Instant::now());
        }
        Ok(self.delivery(feed, received))
    }

    fn read_rest(&mut self, feed: &mut Feed) -> Option<Delivery> {
        let received = feed.session.receive_rest(&mut feed.subscription);
        self.delivery(feed, received)
    }

    fn close(&mut self, feed: Option<Feed>) -> Result<()> {
        if let Some(Feed { session, consumer, .. }) = feed {
            // Its answer shows that the server has read the acknowledgements before it.
            _ = consumer.ask(&session, "INFO");
            self.ephemeral.delete(&session);
            session.flush_replies();
        }
        Ok(())
    }
}

impl Reader {
    fn delivery(&self, feed: &mut Feed, received: Vec<Message>) -> Option<Delivery> {
        let is_ephemeral = feed.consumer.text("durable_name").is_empty();
        let progress = is_ephemeral.then(|| Arc::clone(&self.ephemeral.progress));
        let mut messages = Vec::with_capacity(received.len());
        for received in received {
            let receipt = received.reply.as_ref().and_then(|reply| Some((reply, Receipt::parse(reply)?)));
            let Some((reply, receipt)) = receipt else {
                feed.heed(received);
                continue;
            };
            feed.awaited = feed.awaited.saturating_sub(1);
            let [sequence, attempts] =
                [receipt.stream_sequence, receipt.num_delivered].map(|n| n.parse().unwrap_or(0));
            if let Some(progress) = &progress {
                lock(progress).received(sequence);
            }
            messages.push((incoming(&received, &receipt.metadata()), (reply.clone(), sequence, attempts)));
        }
        let session = feed.session.clone();
        Delivery::new(messages, move |fates| {
            session.reply(fates.into_iter().map(|((reply, sequence, attempts), fate)| {
                match fate {
                    Fate::Written => {
                        if let Some(progress) = &progress {
                            lock(progress).written(sequence);
                        }
                        (reply, ACK)
                    }
                    // Without a pause, a message that keeps failing would spin between here and the server.
                    Fate::Refused => (reply, nak(Duration::from_millis(1 << attempts.min(10)))),
                    Fate::Left => (reply, nak(Duration::ZERO)),
                }
            }));
        })
    }
}

impl Feed {
    /// Asks a pull consumer for more, once the last request is over.
    fn pull(&mut self) -> Result<()> {
        let Self { session, consumer, inbox: Some(inbox), awaited: awaited @ 0, .. } = self else {
            return Ok(());
        };
        *awaited = consumer.within("max_batch", MAX_MESSAGES as u64);
        // A message that is larger than `max_bytes` would never come.
        let max_bytes = PULL_BYTES.max(2 * session.client.max_payload());
        let request = json!({
            "batch": *awaited,
            "expires": consumer.within("max_expires", nanos(PULL_EXPIRY)),
            "max_bytes": consumer.within("max_bytes", max_bytes as u64),
        });
        let subject = format!("$JS.API.CONSUMER.MSG.NEXT.{}.{}", consumer.stream, consumer.name);
        let asking = session.client.publish_with_reply(subject, inbox.clone(), request.to_string().into());
        session.run(async { asking.await.map_err(described) })
    }

    /// Takes a message that the server sent of its own.
    fn heed(&mut self, notice: Message) {
        match (notice.status, notice.description.as_deref().unwrap_or("no responders")) {
            (None, _) => {}
            // A push consumer's flow control, which waits for an empty reply.
            (Some(StatusCode::IDLE_HEARTBEAT), _) => {
                let stalled =
                    notice.headers.as_ref().and_then(|headers| headers.get("Nats-Consumer-Stalled"));
                let subject = stalled.map(|subject| Subject::from(subject.as_str())).or(notice.reply);
                self.session.reply(subject.map(|subject| (subject, Bytes::new())));
            }
            (Some(StatusCode::NOT_FOUND | StatusCode::TIMEOUT), _)
            | (_, "Message Size Exceeds MaxBytes" | "Batch Completed") => self.awaited = 0,
            (_, description) => self.trouble = Some(error!("consumer {}: {description}", self.consumer.name)),
        }
    }
}
