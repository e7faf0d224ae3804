//! The `nats` input.

use std::time::Duration;

use pipesmith_connector::Fault;
use pipesmith_connector::subscriber::{self, Delivery, Fate, Subscriber};
use pipesmith_core::{Result, Site, bail};
use pipesmith_pipeline::Input;

use crate::backlog::Backlog;
use crate::message::{ACK, check_subject, incoming, nak};
use crate::servers::{MAX_BACKLOG, Servers};
use crate::session::{Session, arrived};

settings! {
    subject: String,
    queue: String,
    auto_replay_nacks: bool,
    send_ack: bool,
    nak_delay: Option<Duration>,
    prefetch_count: usize,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Input>> {
    check_subject(&settings.subject)?;
    if settings.queue.contains(char::is_whitespace) {
        bail!("`queue` can't hold a space");
    }
    let mut servers = settings.servers(site)?;
    let replays = settings.auto_replay_nacks;
    servers.backlog = settings.prefetch_count.clamp(1, MAX_BACKLOG);
    Ok(subscriber::input(servers.name(), Reader { servers, settings }, replays))
}

struct Reader {
    servers: Servers,
    settings: Settings,
}

impl Subscriber for Reader {
    type Connection = (Session, Backlog);

    fn connect(&mut self) -> Result<Self::Connection, Fault> {
        let session = self.servers.connect()?;
        let Settings { subject, queue, .. } = &self.settings;
        let subscription = session.subscribe(subject, queue).map_err(Fault::Down)?;
        session.flush().map_err(Fault::Down)?;
        Ok((session, Backlog::of(subscription, &self.servers).map_err(Fault::Fatal)?))
    }

    fn read(&mut self, (session, backlog): &mut Self::Connection) -> Result<Option<Delivery>, Fault> {
        Ok(self.delivery(session, session.receive(backlog).map_err(Fault::Down)?))
    }

    fn read_rest(&mut self, (session, backlog): &mut Self::Connection) -> Option<Delivery> {
        backlog.unsubscribe();
        self.delivery(session, arrived(backlog))
    }

    fn close(&mut self, connection: Option<Self::Connection>) -> Result<()> {
        connection.inspect(|(session, _)| session.flush_replies());
        Ok(())
    }
}

impl Reader {
    fn delivery(&self, session: &Session, received: Vec<async_nats::Message>) -> Option<Delivery> {
        let (session, Settings { send_ack, nak_delay, .. }) = (session.clone(), &self.settings);
        let (ack, nak) = (send_ack.then_some(ACK), nak(nak_delay.unwrap_or_default()));
        let messages = received.into_iter().map(|received| {
            let reply = received.reply.as_deref().unwrap_or_default();
            (incoming(&received, &[("nats_reply_subject", reply)]), received.reply)
        });
        Delivery::new(messages, move |fates| {
            let answer = |fate| if fate == Fate::Written { ack.clone() } else { Some(nak.clone()) };
            session.reply(fates.into_iter().filter_map(|(reply, fate)| reply.zip(answer(fate))));
        })
    }
}
