//! Finding a cluster, its topics, and the server that leads each partition.

use std::collections::HashMap;
use std::fmt::Display;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fluvio::dataplane::link::ErrorCode;
use fluvio::dataplane::record::ReplicaKey;
use fluvio::metadata::objects::ListRequest;
use fluvio::metadata::partition::PartitionSpec;
use fluvio::metadata::spu::SpuSpec;
use fluvio::metadata::topic::TopicSpec;
use fluvio::{Fluvio, FluvioAdmin, FluvioClusterConfig};
use fluvio_future::net::DomainConnector;
use fluvio_future::task::run_block_on;
use fluvio_sc_schema::ApiError;
use fluvio_socket::{ClientConfig, MultiplexerSocket, VersionedSerialSocket};
use futures_util::future::{Either, select};
use pipesmith_connector::{Fault, Reconnect};
use pipesmith_core::{Result, error};
use pipesmith_tls::rustls;

use crate::partition::Partition;
use crate::{Attempt, tls};

/// How long a request may take before the cluster counts as down.
pub const TIMEOUT: Duration = Duration::from_secs(15);
/// A new topic takes a moment to reach its servers.
const PROVISIONING_POLL: Duration = Duration::from_millis(50);

/// Where a cluster is, and how to talk to it.
#[derive(Clone)]
pub struct Address {
    config: FluvioClusterConfig,
    connector: DomainConnector,
}

impl Address {
    /// Takes `HOST:PORT`, with or without `fluvio://`. No address means the current profile's cluster,
    /// and so does that cluster's own address, which keeps its certificates.
    pub fn parse(address: &str) -> Result<Self> {
        let endpoint = address.strip_prefix("fluvio://").unwrap_or(address).trim_end_matches('/');
        let config = match (endpoint, FluvioClusterConfig::load()) {
            ("" | "fluvio", profile) => profile.map_err(|cause| {
                error!(
                    "no Fluvio address is given, and the Fluvio profile has none: {:#}",
                    anyhow::anyhow!(cause)
                )
            })?,
            (_, Ok(profile)) if profile.endpoint == endpoint => profile,
            _ => FluvioClusterConfig::new(with_port(endpoint)?),
        };
        Ok(Self { connector: tls::connector(&config.tls)?, config })
    }

    pub fn reconnect(&self) -> Reconnect {
        Reconnect::new(format!("Fluvio at {}", self.config.endpoint))
    }

    pub fn connect(&self) -> Attempt<Client> {
        let fluvio = wait("connect", Fluvio::connect_with_connector(self.connector.clone(), &self.config))?;
        let admin = run_block_on(fluvio.admin());
        Ok(Client { address: self.clone(), admin, _fluvio: fluvio })
    }
}

fn with_port(endpoint: &str) -> Result<String> {
    let parts =
        endpoint.rsplit_once(':').filter(|(host, port)| !host.contains('@') && port.parse::<u16>().is_ok());
    let (host, port) =
        parts.ok_or_else(|| error!("a Fluvio address is HOST:PORT, such as localhost:9003"))?;
    Ok(format!("{}:{port}", pipesmith_connector::loopback_for_localhost(host)))
}

pub struct Client {
    address: Address,
    admin: FluvioAdmin,
    /// Dropping it would end the connection that `admin` shares.
    _fluvio: Fluvio,
}

pub struct Topic {
    pub spec: TopicSpec,
    pub partitions: Vec<Partition>,
}

impl Client {
    /// The names of the users' topics.
    pub fn topics(&self) -> Attempt<Vec<String>> {
        let topics = wait("list the topics", self.admin.all::<TopicSpec>())?;
        Ok(topics.into_iter().map(|topic| topic.name).collect())
    }

    /// Opens a topic, which is made with this many partitions if it is missing.
    pub fn ensure(&self, name: &str, partitions: u32) -> Attempt<Topic> {
        if let Some(topic) = self.open(name)? {
            return Ok(topic);
        }
        let creation =
            self.admin.create(name.to_owned(), false, TopicSpec::new_computed(partitions, 1, None));
        wait(format_args!("create the topic {name}"), async {
            match creation.await {
                Err(cause) if code_of(&cause) == Some(&ErrorCode::TopicAlreadyExists) => Ok(()),
                outcome => outcome,
            }
        })?;
        let deadline = Instant::now() + TIMEOUT;
        loop {
            let topic = self.open(name).and_then(|topic| {
                let topic = topic.ok_or_else(|| Fault::Down(error!("the topic {name} has not appeared")))?;
                topic.partitions.iter().try_for_each(|partition| partition.offsets().map(drop))?;
                Ok(topic)
            });
            match topic {
                Err(Fault::Down(_)) if Instant::now() < deadline => std::thread::sleep(PROVISIONING_POLL),
                outcome => return outcome,
            }
        }
    }

    pub fn delete(&self, name: &str) -> Attempt<()> {
        wait(format_args!("delete the topic {name}"), self.admin.delete::<TopicSpec>(name))
    }

    pub fn open(&self, name: &str) -> Attempt<Option<Topic>> {
        let topics = wait("list the topics", self.admin.list::<TopicSpec, _>(vec![name.to_owned()]))?;
        let Some(topic) = topics.into_iter().find(|topic| topic.name == name) else { return Ok(None) };
        Ok(Some(Topic { partitions: self.partitions(name, topic.spec.partitions())?, spec: topic.spec }))
    }

    /// Connects to the leaders of a topic's first partitions.
    pub fn partitions(&self, topic: &str, count: u32) -> Attempt<Vec<Partition>> {
        let mut known = wait("list the partitions", self.admin.all::<PartitionSpec>())?;
        let system = ListRequest::<PartitionSpec>::default().system(true);
        known.extend(wait(
            "list the partitions",
            self.admin.list_with_config::<PartitionSpec, String>(system),
        )?);
        let mut sockets = HashMap::new();
        let partitions = (0..count).map(|index| {
            let replica = ReplicaKey::new(topic, index);
            let found = known.iter().find(|partition| partition.name == replica.to_string());
            let leader =
                found.ok_or_else(|| Fault::Down(error!("{topic} has no partition {index} yet")))?.spec.leader;
            let socket = match sockets.get(&leader) {
                Some(socket) => socket,
                None => &*sockets.entry(leader).or_insert(Arc::new(self.connect_to(leader)?)),
            };
            Ok(Partition { replica, socket: socket.clone() })
        });
        partitions.collect()
    }

    fn connect_to(&self, leader: i32) -> Attempt<VersionedSerialSocket> {
        let Address { config, connector } = &self.address;
        let servers = wait("list the SPUs", self.admin.all::<SpuSpec>())?;
        let server = servers.into_iter().find(|server| server.spec.id == leader);
        let server = server.ok_or_else(|| Fault::Down(error!("the cluster has no SPU {leader}")))?;
        let address = match server.spec.public_endpoint_local.filter(|_| config.use_spu_local_address) {
            Some(local) => format!("{}:{}", local.host, local.port),
            None => server.spec.public_endpoint.addr(),
        };
        let client =
            ClientConfig::new(&address, connector.clone(), false).with_prefix_sni_domain(&server.name);
        wait(format_args!("connect to the SPU at {address}"), async {
            let (socket, client, versions) = client.connect().await?.split();
            anyhow::Ok(VersionedSerialSocket::new(MultiplexerSocket::shared(socket), client, versions))
        })
    }
}

/// Waits for a request, and tells an outage from a refusal.
pub fn wait<T>(
    doing: impl Display,
    request: impl Future<Output = Result<T, impl Into<anyhow::Error>>>,
) -> Attempt<T> {
    let deadline = pin!(fluvio_future::timer::sleep(TIMEOUT));
    let Either::Left((outcome, _)) = run_block_on(select(pin!(request), deadline)) else {
        return Err(Fault::Down(error!("cannot {doing}: no answer in {TIMEOUT:?}")));
    };
    outcome.map_err(|cause| {
        let cause = cause.into();
        let error = error!("cannot {doing}: {cause:#}");
        if is_refusal(&cause) { Fault::Fatal(error) } else { Fault::Down(error) }
    })
}

fn code_of(cause: &anyhow::Error) -> Option<&ErrorCode> {
    match cause.downcast_ref() {
        Some(ApiError::Code(code, _)) => Some(code),
        _ => cause.downcast_ref(),
    }
}

fn is_refusal(cause: &anyhow::Error) -> bool {
    let inner = cause.chain().filter_map(|link| link.downcast_ref::<std::io::Error>()?.get_ref());
    inner.into_iter().any(|inner| inner.is::<rustls::Error>())
        || matches!(
            code_of(cause),
            Some(
                ErrorCode::PermissionDenied
                    | ErrorCode::MessageTooLarge
                    | ErrorCode::CompressionError
                    | ErrorCode::InvalidCreateRequest
                    | ErrorCode::TopicInvalidName
                    | ErrorCode::TopicInvalidConfiguration
                    | ErrorCode::MirrorProduceFromHome
                    | ErrorCode::MirrorProduceFromRemoteNotAllowed
            )
        )
}

/// A reply's error code, as a result.
pub fn checked(code: &ErrorCode) -> anyhow::Result<()> {
    if code.is_ok() { Ok(()) } else { Err(code.clone().into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_needs_a_port_and_takes_no_login() {
        assert_eq!(with_port("db.test:9003").unwrap(), "db.test:9003");
        for wrong in ["db.test", "db.test:x", "user:secret@db.test:1"] {
            assert!(!with_port(wrong).unwrap_err().to_string().contains("secret"));
        }
    }

    #[test]
    fn only_a_refusal_ends_the_run() {
        let fault = |code| wait("write", async { checked(&code) }).unwrap_err();
        assert!(matches!(fault(ErrorCode::PermissionDenied), Fault::Fatal(_)));
        assert!(matches!(fault(ErrorCode::NotLeaderForPartition), Fault::Down(_)));
    }
}
