//! The `redis_pubsub` input.

use std::sync::Arc;
use std::time::Duration;

use pipesmith_connector::subscriber::{self, Delivery, PATIENCE, Subscriber};
use pipesmith_connector::{Fault, Inbox};
use pipesmith_core::{Bytes, Message, Result, Site, bail};
use pipesmith_host::log_info;
use pipesmith_pipeline::Input;
use redis::RedisResult;

use crate::connection::{described, fault};
use crate::server::Server;

/// After this long without a message, a ping finds out whether the server is still there.
const LONGEST_SILENCE: Duration = Duration::from_secs(10);

settings! {
    channels: Vec<String>,
    use_patterns: bool,
    auto_replay_nacks: bool,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    if settings.channels.is_empty() {
        bail!("`channels` needs at least one channel");
    }
    let server = settings.server()?;
    let replays = settings.auto_replay_nacks;
    Ok(subscriber::input(server.name.clone(), Reader { server, settings }, replays))
}

struct Reader {
    server: Server,
    settings: Settings,
}

/// What a connection's thread receives. The thread ends soon after this is dropped.
struct Feed(Arc<Inbox<Bytes>>);

impl Drop for Feed {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl Subscriber for Reader {
    type Connection = Feed;

    fn connect(&mut self) -> Result<Feed, Fault> {
        let Settings { channels, use_patterns, .. } = &self.settings;
        let mut node = self.server.connect_node().map_err(Fault::Down)?;
        // The client's own `subscribe` takes a refusal for success.
        let mut subscribe = redis::cmd(if *use_patterns { "psubscribe" } else { "subscribe" });
        subscribe.arg(channels).exec(&mut node).map_err(fault)?;
        log_info!("reading {} from {}", channels.join(", "), self.server.name);
        let inbox = Arc::new(Inbox::default());
        let feed = Feed(Arc::clone(&inbox));
        let work = move || listen(node, &inbox).map_err(|cause| inbox.end(described(cause)));
        pipesmith_host::spawn("redis", work).map_err(Fault::Fatal)?;
        Ok(feed)
    }

    fn read(&mut self, Feed(inbox): &mut Feed) -> Result<Option<Delivery>, Fault> {
        let payloads = inbox.take(PATIENCE).map_err(Fault::Down)?;
        Ok(Delivery::new(payloads.into_iter().map(|payload| (Message::new(payload), ())), drop))
    }

    fn read_rest(&mut self, feed: &mut Feed) -> Option<Delivery> {
        feed.0.close();
        self.read(feed).ok().flatten()
    }

    fn close(&mut self, _: Option<Feed>) -> Result<()> {
        Ok(())
    }
}

fn listen(mut node: redis::Connection, inbox: &Inbox<Bytes>) -> RedisResult<()> {
    let mut subscription = node.as_pubsub();
    subscription.set_read_timeout(Some(LONGEST_SILENCE))?;
    while !inbox.has_ended() {
        match subscription.get_message() {
            Ok(message) => {
                let payload = message.get_payload_bytes();
                inbox.push(Bytes::copy_from_slice(payload), payload.len());
            }
            Err(cause) if cause.is_timeout() => subscription.ping()?,
            Err(cause) => return Err(cause),
        }
    }
    Ok(())
}
