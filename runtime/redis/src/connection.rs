//! Commands on one connection, and what their errors mean.

use pipesmith_connector::Fault;
use pipesmith_core::{Error, Result, error};
use redis::cluster::{ClusterConnection, cluster_pipe};
use redis::{Cmd, FromRedisValue, RedisError, RedisResult, Value};

pub enum Connection {
    Node(Box<redis::Connection>),
    Cluster(Box<ClusterConnection>),
}

impl Connection {
    pub fn query<T: FromRedisValue>(&mut self, command: &Cmd) -> RedisResult<T> {
        match self {
            Self::Node(node) => command.query(&mut **node),
            Self::Cluster(cluster) => command.query(&mut **cluster),
        }
    }

    /// As [`Self::query`], but a cluster's client neither follows a moved slot nor quietly repeats a
    /// command whose reply is lost.
    pub fn query_once<T: FromRedisValue>(&mut self, command: &Cmd) -> RedisResult<T> {
        match self {
            Self::Node(_) => self.query(command),
            Self::Cluster(cluster) => {
                cluster_pipe().add_command(command.clone()).query(cluster).map(|(reply,)| reply)
            }
        }
    }

    /// Runs each command and fills in its answer. An error is an outage, and leaves some unanswered.
    pub fn pipeline<'a>(
        &mut self,
        commands: impl Iterator<Item = (&'a Cmd, &'a mut Option<Result<(), Fault>>)>,
    ) -> Result<()> {
        let commands = Vec::from_iter(commands);
        if let Self::Node(node) = self {
            let mut packed = Vec::new();
            commands.iter().for_each(|(command, _)| command.write_packed_command(&mut packed));
            node.send_packed_command(&packed).map_err(described)?;
        }
        for (command, answer) in commands {
            let reply = match self {
                Self::Node(node) => node.recv_response().and_then(Value::extract_error),
                // The client's pipelines for clusters don't follow a slot that has moved.
                Self::Cluster(_) => self.query(command),
            };
            *answer = Some(match reply {
                Ok(_) => Ok(()),
                Err(cause) if is_outage(&cause) => return Err(described(cause)),
                Err(cause) => Err(fault(cause)),
            });
        }
        Ok(())
    }
}

/// Whether another connection, or this server a little later, may do better with any command.
fn is_outage(cause: &RedisError) -> bool {
    const CODES: &[&str] =
        &["ASK", "BUSY", "CLUSTERDOWN", "LOADING", "MASTERDOWN", "MOVED", "NOAUTH", "READONLY", "TRYAGAIN"];
    cause.code().is_none_or(|code| CODES.contains(&code))
}

/// Keys of another type, or of several slots, are a mistake in the config.
pub fn fault(cause: RedisError) -> Fault {
    let is_final = matches!(cause.code(), Some("WRONGTYPE" | "CROSSSLOT"));
    (if is_final { Fault::Fatal } else { Fault::Down })(described(cause))
}

pub fn described(cause: RedisError) -> Error {
    match cause.code().zip(cause.detail()) {
        // Redis repeats the arguments of a command that it doesn't know, which may be a password.
        Some((code, detail)) => error!("{code} {}", detail.split(", with args").next().unwrap_or_default()),
        None => error!("{cause}"),
    }
}
