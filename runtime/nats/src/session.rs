//! One unbroken connection, used from threads that block.

use std::fmt::Display;
use std::pin::pin;
use std::sync::atomic::Ordering;
use std::sync::{LazyLock, mpsc};

use async_nats::connection::State;
use async_nats::{Client, Message, Subject, Subscriber};
use futures_util::{FutureExt, Stream, StreamExt};
use pipesmith_connector::MAX_CHUNK_BYTES;
use pipesmith_connector::subscriber::PATIENCE;
use pipesmith_core::{Bytes, Error, Result, bail, error};
use pipesmith_host::log_warn;
use pipesmith_pipeline::chunk::MAX_MESSAGES;
use tokio::runtime::{Builder, Runtime};
use tokio::time::timeout;

/// One thread serves the sockets of all clients, so pings are answered while a pipeline is stalled.
pub fn runtime() -> Result<&'static Runtime> {
    static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
        Builder::new_multi_thread().worker_threads(1).thread_name("nats").enable_all().build()
    });
    RUNTIME.as_ref().map_err(|cause| error!("cannot start a thread: {cause}"))
}

pub fn described(cause: impl Display) -> Error {
    error!("{cause}")
}

/// A client reconnects silently and forgets what it had not sent, so a session ends at the first break.
#[derive(Clone)]
pub struct Session {
    pub client: Client,
    /// How many times the client had connected when the session began.
    connects: u64,
}

impl Session {
    pub fn new(client: Client) -> Self {
        Self { connects: connects(&client), client }
    }

    pub fn check(&self) -> Result<()> {
        if self.client.connection_state() != State::Connected || connects(&self.client) != self.connects {
            bail!("the connection was lost");
        }
        Ok(())
    }

    /// Blocks until `work` is done, or the connection is lost.
    pub fn run<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        runtime()?.block_on(self.while_connected(work))
    }

    async fn while_connected<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut work = pin!(work);
        loop {
            self.check()?;
            if let Ok(outcome) = timeout(PATIENCE, &mut work).await {
                return outcome;
            }
        }
    }

    /// Waits until all that was published has left the process.
    pub fn flush(&self) -> Result<()> {
        self.run(async { self.client.flush().await.map_err(described) })?;
        self.check()
    }

    pub fn subscribe(&self, subject: &str, queue: &str) -> Result<Subscriber> {
        self.run(async {
            let subscribed = match queue {
                "" => self.client.subscribe(subject.to_owned()).await,
                _ => self.client.queue_subscribe(subject.to_owned(), queue.to_owned()).await,
            };
            subscribed.map_err(described)
        })
    }

    /// What has arrived, or else what arrives in a moment.
    pub fn receive(&self, subscriber: &mut (impl Stream<Item = Message> + Unpin)) -> Result<Vec<Message>> {
        let mut messages = arrived(subscriber);
        if messages.is_empty() {
            self.check()?;
            if let Ok(first) = runtime()?.block_on(async { timeout(PATIENCE, subscriber.next()).await }) {
                messages.push(first.ok_or_else(|| error!("the connection was closed"))?);
            }
        }
        Ok(messages)
    }

    /// Ends a subscription, and gives some of what it still holds.
    pub fn receive_rest(&self, subscriber: &mut Subscriber) -> Vec<Message> {
        // Without a connection nothing more arrives anyway.
        _ = self.run(async { subscriber.unsubscribe().await.map_err(described) });
        arrived(subscriber)
    }

    /// Sends acknowledgements and the like. A server sends a message again if its own is lost.
    ///
    /// An output may settle messages on a thread of another runtime, where [`Self::run`] would panic.
    pub fn reply(&self, replies: impl IntoIterator<Item = (Subject, Bytes)>) {
        let replies = Vec::from_iter(replies);
        let Some(runtime) = runtime().ok().filter(|_| !replies.is_empty()) else { return };
        let session = self.clone();
        let (finish, finished) = mpsc::channel();
        runtime.spawn(async move {
            let sending = async {
                for (subject, payload) in replies {
                    session.client.publish(subject, payload).await.map_err(described)?;
                }
                Ok(())
            };
            _ = finish.send(session.while_connected(sending).await.is_ok());
        });
        _ = finished.recv();
    }

    pub fn flush_replies(&self) {
        if let Err(cause) = self.flush() {
            log_warn!("the last acknowledgements may not have reached NATS: {cause}");
        }
    }
}

fn connects(client: &Client) -> u64 {
    client.statistics().connects.load(Ordering::Relaxed)
}

/// Up to a chunk, without waiting.
pub fn arrived(subscriber: &mut (impl Stream<Item = Message> + Unpin)) -> Vec<Message> {
    let (mut messages, mut bytes) = (Vec::new(), 0);
    while messages.len() < MAX_MESSAGES
        && bytes < MAX_CHUNK_BYTES
        && let Some(Some(message)) = subscriber.next().now_or_never()
    {
        bytes += message.length;
        messages.push(message);
    }
    messages
}
