//! A subscription's unread messages. Plain NATS can't be asked to wait, and the client bounds only their number.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll};

use async_nats::{Message, Subscriber};
use futures_util::{Stream, StreamExt};
use pipesmith_core::Result;
use tokio::sync::mpsc::{self, Receiver};
use tokio::task::JoinHandle;

use crate::servers::Servers;
use crate::session::runtime;

const MAX_BYTES: usize = 64 << 20;

pub struct Backlog {
    messages: Receiver<Message>,
    bytes: Arc<AtomicUsize>,
    filling: JoinHandle<()>,
}

impl Backlog {
    pub fn of(mut subscriber: Subscriber, servers: &Servers) -> Result<Self> {
        let (sender, messages) = mpsc::channel(servers.backlog);
        let bytes = Arc::new(AtomicUsize::new(0));
        let (held, log) = (Arc::clone(&bytes), Arc::clone(&servers.log));
        let filling = runtime()?.spawn(async move {
            while let Some(message) = subscriber.next().await {
                match sender.try_reserve() {
                    Ok(place) if held.load(Relaxed) < MAX_BYTES => {
                        held.fetch_add(message.length, Relaxed);
                        place.send(message);
                    }
                    _ => log.note_dropped(),
                }
            }
        });
        Ok(Self { messages, bytes, filling })
    }

    /// What it holds can still be read.
    pub fn unsubscribe(&self) {
        self.filling.abort();
    }
}

impl Stream for Backlog {
    type Item = Message;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Message>> {
        let next = self.messages.poll_recv(context);
        if let Poll::Ready(Some(message)) = &next {
            self.bytes.fetch_sub(message.length, Relaxed);
        }
        next
    }
}

impl Drop for Backlog {
    fn drop(&mut self) {
        self.unsubscribe();
    }
}
