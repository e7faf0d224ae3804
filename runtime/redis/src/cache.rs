//! The `redis` cache.

use std::sync::Mutex;
use std::time::Duration;

use pipesmith_connector::Fault;
use pipesmith_core::{Bytes, Result, Site};
use pipesmith_host::{lock, log_warn};
use pipesmith_pipeline::{Backoff, Cache};
use redis::{Cmd, FromRedisValue, RedisResult};

use crate::connection::{Connection, fault};
use crate::server::Server;

settings! {
    prefix: String,
    default_ttl: Option<Duration>,
    retries: Backoff,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Cache>> {
    Ok(Box::new(Redis { server: settings.server()?, idle: Mutex::default(), settings }))
}

struct Redis {
    server: Server,
    idle: Mutex<Vec<Connection>>,
    settings: Settings,
}

impl Cache for Redis {
    fn get(&self, key: &[u8]) -> Result<Option<Bytes>> {
        Ok(self.query::<Option<Vec<u8>>>(&self.command("GET", key))?.map(Bytes::from))
    }

    fn set(&self, key: &[u8], value: Bytes, ttl: Option<Duration>) -> Result<()> {
        self.query(&self.set_command(key, &value, ttl))
    }

    fn add(&self, key: &[u8], value: Bytes, ttl: Option<Duration>) -> Result<bool> {
        let mut command = self.set_command(key, &value, ttl);
        command.arg("NX");
        if let Ok(reply) = self.attempt(|connection| connection.query_once::<Option<()>>(&command)) {
            return Ok(reply.is_some());
        }
        // Perhaps only the reply was lost, so a key with this value may be our own. It counts as added,
        // since `dedupe` had better pass a duplicate than drop the only copy.
        Ok(self.query::<Option<()>>(&command)?.is_some() || self.get(key)?.is_none_or(|held| held == value))
    }

    fn delete(&self, key: &[u8]) -> Result<()> {
        self.query(&self.command("DEL", key))
    }
}

impl Redis {
    fn command(&self, name: &str, key: &[u8]) -> Cmd {
        let mut command = redis::cmd(name);
        command.arg([self.settings.prefix.as_bytes(), key].concat());
        command
    }

    fn set_command(&self, key: &[u8], value: &[u8], ttl: Option<Duration>) -> Cmd {
        let mut command = self.command("SET", key);
        command.arg(value);
        // Zero means no expiry, and Redis refuses `PX 0`.
        if let Some(ttl) = ttl.or(self.settings.default_ttl).filter(|ttl| !ttl.is_zero()) {
            command.arg("PX").arg(ttl.as_millis().max(1).to_string());
        }
        command
    }

    fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<T> {
        let (mut delays, name) = (self.settings.retries.delays(), &self.server.name);
        loop {
            let (cause, delay) = match self.attempt(|connection| connection.query(command)) {
                Ok(reply) => return Ok(reply),
                Err(Fault::Down(cause)) => (cause, delays.next()),
                Err(Fault::Fatal(cause)) => (cause, None),
            };
            let Some(delay) = delay else { return Err(cause.context(name)) };
            log_warn!("{name} is unavailable, and is tried again in {} ms: {cause}", delay.as_millis());
            // Its other connections have most likely broken too.
            lock(&self.idle).clear();
            std::thread::sleep(delay);
        }
    }

    fn attempt<T>(&self, ask: impl FnOnce(&mut Connection) -> RedisResult<T>) -> Result<T, Fault> {
        let idle = lock(&self.idle).pop();
        let mut connection = idle.map_or_else(|| self.server.connect(), Ok).map_err(Fault::Down)?;
        let reply = ask(&mut connection).map_err(fault)?;
        lock(&self.idle).push(connection);
        Ok(reply)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;
    use std::io::Write;
    use std::net::{TcpListener, TcpStream};
    use std::sync::Arc;

    use super::*;
    use crate::Kind;

    /// A server, or a cluster of one node, that hangs up in place of answering the first `SET` of each key.
    struct Lossy {
        port: u16,
        /// Each key's value, and whether a reply about it has been lost.
        entries: Mutex<HashMap<String, (String, bool)>>,
    }

    impl Lossy {
        fn start(key: &str, value: &str) -> u16 {
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            let port = listener.local_addr().unwrap().port();
            let entries = Mutex::new([(key.to_owned(), (value.to_owned(), false))].into());
            let server = Arc::new(Self { port, entries });
            std::thread::spawn(move || {
                for client in listener.incoming().flatten() {
                    let server = Arc::clone(&server);
                    std::thread::spawn(move || server.serve(&client));
                }
            });
            port
        }

        fn serve(&self, mut client: &TcpStream) -> Option<()> {
            let mut parser = redis::Parser::new();
            loop {
                let words: Vec<String> = redis::from_redis_value(parser.parse_value(client).ok()?).ok()?;
                let reply = self.answer(&Vec::from_iter(words.iter().map(String::as_str)))?;
                write!(client, "{reply}\r\n").ok()?;
            }
        }

        fn answer(&self, words: &[&str]) -> Option<String> {
            let mut entries = lock(&self.entries);
            Some(match *words {
                ["SET", key, value, "NX"] => {
                    let (_, has_lost) = entries.entry(key.to_owned()).or_insert((value.to_owned(), false));
                    std::mem::replace(has_lost, true).then(|| "$-1".to_owned())?
                }
                ["GET", key] => format!("${}\r\n{}", entries[key].0.len(), entries[key].0),
                ["CLUSTER", "SLOTS"] => {
                    format!("*1\r\n*3\r\n:0\r\n:16383\r\n*2\r\n$9\r\n127.0.0.1\r\n:{}", self.port)
                }
                ["PING"] => "+PONG".to_owned(),
                _ => "+OK".to_owned(),
            })
        }
    }

    #[test]
    fn an_add_whose_reply_is_lost_does_not_take_its_own_key_for_anothers() {
        for kind in [Kind::Simple, Kind::Cluster] {
            let pause = Duration::from_millis(10);
            let settings = Settings {
                url: format!("redis://127.0.0.1:{}", Lossy::start("taken", "theirs")),
                kind,
                master: String::new(),
                tls: Default::default(),
                prefix: String::new(),
                default_ttl: None,
                retries: Backoff {
                    initial_interval: pause,
                    max_interval: pause,
                    max_elapsed_time: Duration::from_secs(180),
                },
            };
            let cache = build(settings, Site::default()).unwrap();
            let added =
                ["new", "new", "taken"].map(|key| cache.add(key.as_bytes(), "ours".into(), None).unwrap());
            assert_eq!(added, [true, false, false]);
        }
    }
}
