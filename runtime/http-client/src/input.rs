//! `http_client`: makes one request after another, or scans one endless answer.

use std::time::Duration;

use pipesmith_bloblang::Interpolation;
use pipesmith_connector::Reconnect;
use pipesmith_core::{Message, Result, Site};
use pipesmith_http_common::Stopping;
use pipesmith_io::scanner::{Scanner, scan};
use pipesmith_pipeline::retry::replaying;
use pipesmith_pipeline::{Backoff, Context, Input, Sink, chunk};

use crate::client::Client;
use crate::reply::Reply;
use crate::request::Content;

/// Between answers that hold nothing.
const IDLE: Backoff = Backoff {
    initial_interval: Duration::from_millis(100),
    max_interval: Duration::from_secs(1),
    max_elapsed_time: Duration::ZERO,
};

crate::settings::settings! {
    payload: Option<Interpolation>,
    drop_empty_bodies: bool,
    stream: Stream,
    auto_replay_nacks: bool,
}

pub struct Stream {
    pub enabled: bool,
    pub reconnect: bool,
    pub scanner: Box<dyn Scanner>,
}

pub fn build(mut settings: Settings, site: Site) -> Result<Box<dyn Input>> {
    if settings.stream.enabled {
        settings.timeout = Duration::ZERO;
    }
    let (client, own) = settings.split(site)?;
    let reconnect = Reconnect::new("the HTTP server");
    Ok(Box::new(Reader { client, own, reconnect, previous: vec![Message::default()] }))
}

struct Reader {
    client: Client,
    own: Own,
    reconnect: Reconnect,
    /// The last batch, which the next request's interpolations read.
    previous: Vec<Message>,
}

impl Input for Reader {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let to = replaying(to, self.own.auto_replay_nacks);
        let stopping = Stopping::on(context.stop())?;
        let deliver = |messages: Vec<Message>| context.send(&*to, messages);
        if self.own.stream.enabled {
            return self.stream(context, &stopping, &deliver);
        }
        self.poll(context, &stopping, &deliver);
        Ok(())
    }
}

impl Reader {
    fn poll(&mut self, context: &Context, stopping: &Stopping, deliver: &dyn Fn(Vec<Message>)) {
        let (payload, mut idle) = (Content::Payload(self.own.payload.as_ref()), IDLE.delays());
        while let Some(answer) = stopping.wait_for(self.client.exchange(&self.previous, payload)) {
            let batch = match answer {
                Ok(batch) => batch,
                Err(failure) => {
                    self.reconnect.pause(failure.cause(), context.stop());
                    continue;
                }
            };
            self.reconnect.succeeded();
            if is_dropped(&batch, self.own.drop_empty_bodies) {
                context.stop().sleep(idle.next().unwrap_or(IDLE.max_interval));
            } else {
                idle = IDLE.delays();
                self.previous.clone_from(&batch);
                deliver(batch);
            }
        }
    }

    fn stream(
        &mut self,
        context: &Context,
        stopping: &Stopping,
        deliver: &dyn Fn(Vec<Message>),
    ) -> Result<()> {
        loop {
            let payload = Content::Payload(self.own.payload.as_ref());
            let reply = match stopping.wait_for(self.client.send(&self.previous, payload)) {
                Some(Ok(reply)) => reply,
                Some(Err(failure)) => {
                    self.reconnect.pause(failure.cause(), context.stop());
                    continue;
                }
                None => return Ok(()),
            };
            self.reconnect.succeeded();
            match self.scan(reply, stopping, deliver).map_err(|cause| cause.context("cannot read the stream"))
            {
                _ if context.stop().requested() => return Ok(()),
                outcome if !self.own.stream.reconnect => return outcome,
                Ok(()) => _ = context.stop().sleep(IDLE.initial_interval),
                Err(cause) => self.reconnect.pause(&cause, context.stop()),
            }
        }
    }

    fn scan(&mut self, reply: Reply, stopping: &Stopping, deliver: &dyn Fn(Vec<Message>)) -> Result<()> {
        let Self { own, previous, .. } = self;
        *previous = vec![Message::default()];
        previous[0].metadata = reply.metadata(|_| true);
        scan(&*own.stream.scanner, &mut *reply.into_stream(stopping), "", &mut |scanned| {
            let kept = chunk::batches(&scanned).filter(|batch| !is_dropped(batch, own.drop_empty_bodies));
            let kept = Vec::from_iter(kept.flatten().cloned());
            if let Some(last) = chunk::batches(&kept).last().map(<[Message]>::to_vec) {
                *previous = last;
                deliver(kept);
            }
        })
    }
}

fn is_dropped(batch: &[Message], drop_empty_bodies: bool) -> bool {
    batch.is_empty() || (drop_empty_bodies && matches!(batch, [only] if only.content().is_empty()))
}
