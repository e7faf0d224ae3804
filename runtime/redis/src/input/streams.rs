//! The `redis_streams` input.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use pipesmith_connector::subscriber::{self, Delivery, Fate, Subscriber};
use pipesmith_connector::{Fault, headers};
use pipesmith_core::{Arena, Entry, Message, Result, Site, Value, bail};
use pipesmith_host::{lock, log_warn};
use pipesmith_pipeline::Input;
use pipesmith_pipeline::chunk::MAX_MESSAGES;
use redis::RedisResult;

use super::blocking_time;
use crate::connection::{Connection, described, fault};
use crate::server::Server;

/// In place of an ID, it asks for entries that the group has not seen.
const NEW: &str = ">";
/// The ID before a stream's first entry.
const START: &str = "0";
/// Stands for the ID of a stream's last entry.
const END: &str = "$";

settings! {
    body_key: String,
    streams: Vec<String>,
    auto_replay_nacks: bool,
    limit: usize,
    client_id: String,
    consumer_group: String,
    create_streams: bool,
    start_from_oldest: bool,
    commit_period: Duration,
    timeout: Duration,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    let replays = settings.auto_replay_nacks;
    let reader = Reader::new(settings)?;
    Ok(subscriber::input(reader.server.name.clone(), reader, replays))
}

struct Reader {
    server: Server,
    settings: Settings,
    /// For each stream, the IDs that are yet to be acknowledged.
    settled: Arc<Mutex<Vec<Vec<String>>>>,
    last_commit: Instant,
}

struct Feed {
    connection: Connection,
    /// For each stream, the ID after which this consumer's pending entries are read, and then [`NEW`].
    cursors: Vec<String>,
}

/// An entry's keys and values, in turn. One that was deleted while it was pending has none.
type Fields = Option<Vec<Vec<u8>>>;

impl Subscriber for Reader {
    type Connection = Feed;

    /// Every connection starts with the pending entries, since a reply may have been lost with the last.
    fn connect(&mut self) -> Result<Feed, Fault> {
        let mut connection = self.server.connect().map_err(Fault::Down)?;
        let Settings { streams, consumer_group, create_streams, start_from_oldest, .. } = &self.settings;
        let start = if *start_from_oldest { START } else { END };
        for stream in streams {
            let mut create = redis::cmd("XGROUP");
            create.arg("CREATE").arg(stream).arg(consumer_group).arg(start);
            match connection.query::<()>(create.arg(create_streams.then_some("MKSTREAM"))) {
                Err(cause) if cause.code() != Some("BUSYGROUP") => return Err(fault(cause)),
                _ => {}
            }
        }
        let cursors = vec![START.to_owned(); streams.len()];
        self.commit(&mut connection).map_err(fault)?;
        Ok(Feed { connection, cursors })
    }

    fn read(&mut self, Feed { connection, cursors }: &mut Feed) -> Result<Option<Delivery>, Fault> {
        if self.last_commit.elapsed() >= self.settings.commit_period {
            self.commit(connection).map_err(fault)?;
        }
        let Settings { streams, consumer_group, client_id, limit, timeout, .. } = &self.settings;
        let mut read = redis::cmd("XREADGROUP");
        read.arg("GROUP").arg(consumer_group).arg(client_id);
        read.arg("COUNT").arg(if *limit == 0 { MAX_MESSAGES } else { *limit });
        read.arg("BLOCK").arg(blocking_time(*timeout).as_millis().to_string());
        read.arg("STREAMS").arg(streams).arg(&*cursors);
        let mut messages = Vec::new();
        for (name, entries) in connection.query(&read).and_then(entries).map_err(fault)? {
            let Some(stream) = streams.iter().position(|stream| *stream == name) else { continue };
            if cursors[stream] != NEW {
                entries.last().map_or(NEW, |(id, _)| id).clone_into(&mut cursors[stream]);
            }
            for (id, fields) in entries {
                match fields.map(|fields| self.message(&id, &fields)) {
                    Some(Some(message)) => messages.push((message, (stream, id))),
                    Some(None) => log_warn!("entry {id} of {name} lacks the `body_key`, and is left pending"),
                    None => lock(&self.settled)[stream].push(id),
                }
            }
        }
        let settled = Arc::clone(&self.settled);
        Ok(Delivery::new(messages, move |fates| {
            let mut settled = lock(&settled);
            let finished = fates.into_iter().filter(|(_, fate)| *fate != Fate::Left);
            finished.for_each(|((stream, id), _)| settled[stream].push(id));
        }))
    }

    fn close(&mut self, feed: Option<Feed>) -> Result<()> {
        if lock(&self.settled).iter().all(Vec::is_empty) {
            return Ok(());
        }
        let connection = feed.map_or_else(|| self.server.connect(), |feed| Ok(feed.connection));
        if let Err(cause) =
            connection.and_then(|mut connection| self.commit(&mut connection).map_err(described))
        {
            log_warn!(
                "{} missed the last acknowledgements, and will send those entries again: {cause}",
                self.server.name
            );
        }
        Ok(())
    }
}

impl Reader {
    fn new(mut settings: Settings) -> Result<Self> {
        if settings.streams.is_empty() {
            bail!("`streams` needs at least one stream");
        }
        // A reply is matched to its cursor by name, so a second cursor would never leave the pending entries.
        let mut seen = HashSet::new();
        settings.streams.retain(|stream| seen.insert(stream.clone()));
        let settled = Arc::new(Mutex::new(vec![Vec::new(); settings.streams.len()]));
        Ok(Self { server: settings.server()?, settings, settled, last_commit: Instant::now() })
    }

    fn message(&self, id: &str, fields: &[Vec<u8>]) -> Option<Message> {
        let (pairs, _) = fields.as_chunks::<2>();
        let is_body = |[key, _]: &&[Vec<u8>; 2]| key == self.settings.body_key.as_bytes();
        let mut message = Message::new(pairs.iter().rfind(is_body)?[1].clone());
        message.metadata = Arena::with(|arena| {
            let others = pairs.iter().filter(|pair| !is_body(pair));
            let others = others.map(|[key, value]| Entry::new(key, Value::String(value)));
            headers::metadata([Entry::new(b"redis_stream", Value::str(id))].into_iter().chain(others), arena)
        });
        Some(message)
    }

    /// IDs are kept until Redis has taken them, so an outage loses none.
    fn commit(&mut self, connection: &mut Connection) -> RedisResult<()> {
        self.last_commit = Instant::now();
        for (place, stream) in self.settings.streams.iter().enumerate() {
            let ids = lock(&self.settled)[place].clone();
            for some in ids.chunks(MAX_MESSAGES) {
                connection.query::<()>(
                    redis::cmd("XACK").arg(stream).arg(&self.settings.consumer_group).arg(some),
                )?;
            }
            lock(&self.settled)[place].drain(..ids.len());
        }
        Ok(())
    }
}

type Entries = Vec<(String, Fields)>;

/// Takes apart a reply, which is nil if nothing came in time.
fn entries(streams: Vec<redis::Value>) -> RedisResult<Vec<(String, Entries)>> {
    let stream = |stream| {
        let (name, entries): (String, Vec<redis::Value>) = redis::from_redis_value(stream)?;
        Ok((name, entries.into_iter().map(redis::from_redis_value).collect::<Result<_, _>>()?))
    };
    streams.into_iter().map(stream).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_that_is_named_twice_is_read_once() {
        let settings = Settings {
            url: "redis://127.0.0.1".into(),
            kind: crate::Kind::Simple,
            master: String::new(),
            tls: Default::default(),
            body_key: "body".into(),
            streams: ["b", "a", "b"].map(String::from).into(),
            auto_replay_nacks: true,
            limit: 10,
            client_id: String::new(),
            consumer_group: String::new(),
            create_streams: true,
            start_from_oldest: true,
            commit_period: Duration::ZERO,
            timeout: Duration::ZERO,
        };
        assert_eq!(Reader::new(settings).unwrap().settings.streams, ["b", "a"]);
    }
}
