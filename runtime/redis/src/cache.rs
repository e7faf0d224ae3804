//! The `redis` cache.

use std::sync::Mutex;
use std::time::Duration;

use pipesmith_connector::Fault;
use pipesmith_core::{Bytes, Result, Site};
use pipesmith_host::{lock, log_warn};
use pipesmith_pipeline::{Backoff, Cache};
use redis::{Cmd, FromRedisValue};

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
        Ok(self.query::<Option<()>>(self.set_command(key, &value, ttl).arg("NX"))?.is_some())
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
            let (cause, delay) = match self.attempt(command) {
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

    fn attempt<T: FromRedisValue>(&self, command: &Cmd) -> Result<T, Fault> {
        let idle = lock(&self.idle).pop();
        let mut connection = idle.map_or_else(|| self.server.connect(), Ok).map_err(Fault::Down)?;
        let reply = connection.query(command).map_err(fault)?;
        lock(&self.idle).push(connection);
        Ok(reply)
    }
}
