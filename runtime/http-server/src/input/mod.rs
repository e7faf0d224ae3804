//! Takes messages from requests, and answers each once its messages are written.

mod metadata;
mod post;
mod response;
mod websocket;

use std::sync::Arc;
use std::time::Duration;

use pipesmith_core::{Bytes, Error, Message, Result, Site};
use pipesmith_http_common::Stopping;
use pipesmith_pipeline::ack::number_origins;
use pipesmith_pipeline::reply::Replies;
use pipesmith_pipeline::{Batch, Context, Input, RateLimit, Refusal, Sink, Trail};
use pipesmith_serve::Cors;
use pipesmith_serve::tokio::sync::{mpsc, oneshot};
pub use response::SyncResponse;

use self::response::Responder;
use crate::endpoints::{Endpoints, Sessions};
use crate::verbs::Verbs;

/// Further requests wait on their own connections, where their timeouts can take them back.
const MAX_QUEUED: usize = 4;

pub struct Settings {
    pub address: String,
    pub path: String,
    pub ws_path: String,
    pub ws_welcome_message: String,
    pub ws_rate_limit_message: String,
    pub allowed_verbs: Vec<String>,
    pub timeout: Duration,
    pub rate_limit: Option<Arc<dyn RateLimit>>,
    pub cert_file: String,
    pub key_file: String,
    pub cors: Cors,
    pub sync_response: SyncResponse,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    let verbs = Verbs::new(settings.allowed_verbs)?;
    let mut endpoints =
        Endpoints::open(&settings.address, settings.cert_file, settings.key_file, settings.cors)?;
    let (queue, submissions) = mpsc::channel(MAX_QUEUED);
    let server = Arc::new(Server {
        queue,
        verbs,
        timeout: settings.timeout,
        rate_limit: settings.rate_limit,
        responder: settings.sync_response.try_into()?,
        welcome: settings.ws_welcome_message.into(),
        rate_limit_notice: settings.ws_rate_limit_message.into(),
        sessions: endpoints.sessions(),
    });
    endpoints.serve(&settings.path, &server, post::answer)?;
    let ws_path = endpoints.unless_taken(&settings.ws_path, "/post/ws");
    endpoints.serve(ws_path, &server, websocket::answer)?;
    Ok(Box::new(Reader { submissions, endpoints }))
}

/// What the handlers share.
struct Server {
    queue: mpsc::Sender<Submission>,
    verbs: Verbs,
    timeout: Duration,
    rate_limit: Option<Arc<dyn RateLimit>>,
    responder: Responder,
    welcome: Bytes,
    rate_limit_notice: Bytes,
    sessions: Sessions,
}

struct Submission {
    batch: Batch,
    tell: oneshot::Sender<Outcome>,
}

enum Outcome {
    /// With what `sync_response` stored.
    Written(Vec<Message>),
    Refused(Error),
    Closing,
}

impl Server {
    /// Waits for room in the queue, and gives the wait for the outcome.
    async fn submit(&self, batch: Batch) -> impl Future<Output = Outcome> + use<> {
        let (tell, told) = oneshot::channel();
        _ = self.queue.send(Submission { batch, tell }).await;
        async { told.await.unwrap_or(Outcome::Closing) }
    }
}

struct Reader {
    submissions: mpsc::Receiver<Submission>,
    endpoints: Endpoints,
}

impl Input for Reader {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let stopping = Stopping::on(context.stop())?;
        while let Some(Submission { mut batch, tell }) = stopping.wait_for(self.submissions.recv()).flatten()
        {
            number_origins(&mut batch);
            let replies = Replies::default();
            let trail = Trail { replies: Some(replies.clone()), ..Trail::default() };
            to.write(batch, context.ack(trail, move |refusals| _ = tell.send(outcome(refusals, &replies))));
        }
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        self.submissions.close();
        while self.submissions.try_recv().is_ok() {}
        self.endpoints.close()
    }
}

fn outcome(refusals: &[Refusal], replies: &Replies) -> Outcome {
    match refusals.iter().find_map(|refusal| refusal.cause.error()) {
        Some(error) => Outcome::Refused(error.clone()),
        None if refusals.is_empty() => Outcome::Written(replies.take().into_iter().flatten().collect()),
        None => Outcome::Closing,
    }
}
