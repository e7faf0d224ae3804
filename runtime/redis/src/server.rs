//! Reaching a server: directly, in a cluster, or through sentinels.

use std::time::Duration;

use pipesmith_connector::{Address, Schemes};
use pipesmith_core::{Error, Result, bail, error};
use pipesmith_tls::rustls::crypto::CryptoProvider;
use redis::cluster::ClusterClient;
use redis::io::tcp::TcpSettings;
use redis::{
    Client, ClientTlsConfig, ConnectionAddr, ConnectionInfo, IntoConnectionInfo, RedisConnectionInfo,
    RedisResult, TlsCertificates, TlsMode,
};

use crate::connection::{Connection, described};

const SCHEMES: Schemes =
    Schemes { plain: &["redis", "tcp"], plain_port: 6379, secure: &["rediss"], secure_port: 6379 };

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Without it the client would wait for ever on a server that has vanished.
const REPLY_TIMEOUT: Duration = Duration::from_secs(30);

pipesmith_core::choices! {
    pub enum Kind { Simple = "simple", Cluster = "cluster", Failover = "failover" }
}

pub struct Server {
    pub name: String,
    addresses: Vec<Address>,
    kind: Kind,
    master: String,
    login: RedisConnectionInfo,
    tls: Option<(TlsMode, TlsCertificates)>,
}

impl Server {
    pub fn new(url: &str, kind: Kind, master: &str, tls: &pipesmith_tls::Settings) -> Result<Self> {
        let mut addresses = Address::parse_all("url", &[url.to_owned()], &SCHEMES)?;
        if kind == Kind::Failover && master.is_empty() {
            bail!("`kind: failover` needs `master`, the name that the sentinels know it by");
        }
        // Of several URLs, the last gives the login and the database for all.
        let login = login(&addresses[addresses.len() - 1])?;
        let is_secure = tls.enabled || addresses.iter().any(|address| address.is_secure);
        if kind == Kind::Simple {
            addresses.truncate(1);
        }
        let name = Address::describe("Redis", &addresses);
        let tls = is_secure.then(|| security(tls)).transpose()?;
        Ok(Self { name, addresses, kind, master: master.to_owned(), login, tls })
    }

    pub fn connect(&self) -> Result<Connection> {
        match self.kind {
            Kind::Cluster => {
                self.connect_cluster().map(|cluster| Connection::Cluster(cluster.into())).map_err(described)
            }
            _ => self.connect_node().map(|node| Connection::Node(node.into())),
        }
    }

    /// The server, the present master, or any node of a cluster.
    pub fn connect_node(&self) -> Result<redis::Connection> {
        let mut last = Error::new("there is no server");
        for Address { host, port, .. } in &self.addresses {
            let opened = match self.kind {
                Kind::Failover => self.connect_master(host, *port),
                _ => self.open(host, *port, &self.login).map_err(described),
            };
            match opened {
                Ok(node) => return Ok(node),
                Err(cause) => last = cause,
            }
        }
        Err(last)
    }

    /// As in Wombat, the URL's login is the master's, and the sentinels have none.
    fn connect_master(&self, sentinel: &str, port: u16) -> Result<redis::Connection> {
        let mut sentinel = self.open(sentinel, port, &RedisConnectionInfo::default()).map_err(described)?;
        let mut question = redis::cmd("SENTINEL");
        let answer: Option<(String, u16)> = question
            .arg("get-master-addr-by-name")
            .arg(&self.master)
            .query(&mut sentinel)
            .map_err(described)?;
        let (host, port) =
            answer.ok_or_else(|| error!("the sentinel knows no master called {}", self.master))?;
        self.open(&host, port, &self.login)
            .map_err(|cause| described(cause).context(format_args!("{host}:{port}")))
    }

    fn connect_cluster(&self) -> RedisResult<redis::cluster::ClusterConnection> {
        let nodes =
            self.addresses.iter().map(|Address { host, port, .. }| self.info(host, *port, &self.login));
        let mut builder = ClusterClient::builder(nodes.collect::<RedisResult<Vec<_>>>()?)
            .connection_timeout(CONNECT_TIMEOUT)
            .response_timeout(REPLY_TIMEOUT)
            // Enough to follow a slot that moves. An outage is logged, and waited for, by the caller.
            .retries(3);
        if let Some((mode, certificates)) = &self.tls {
            builder = builder.tls(*mode).certs(certificates.clone());
        }
        builder.build()?.get_connection()
    }

    fn open(&self, host: &str, port: u16, login: &RedisConnectionInfo) -> RedisResult<redis::Connection> {
        let info = self.info(host, port, login)?;
        let client = match &self.tls {
            Some((_, certificates)) => Client::build_with_tls(info, certificates.clone()),
            None => Client::open(info),
        };
        let node = client?.get_connection_with_timeout(CONNECT_TIMEOUT)?;
        node.set_read_timeout(Some(REPLY_TIMEOUT))?;
        node.set_write_timeout(Some(REPLY_TIMEOUT))?;
        Ok(node)
    }

    fn info(&self, host: &str, port: u16, login: &RedisConnectionInfo) -> RedisResult<ConnectionInfo> {
        let host = host.to_owned();
        let address = match self.tls {
            Some((mode, _)) => {
                ConnectionAddr::TcpTls { host, port, insecure: mode == TlsMode::Insecure, tls_params: None }
            }
            None => ConnectionAddr::Tcp(host, port),
        };
        let info = address.into_connection_info()?.set_redis_settings(login.clone());
        Ok(info.set_tcp_settings(TcpSettings::default().set_nodelay(true)))
    }
}

fn login(Address { user, password, path, .. }: &Address) -> Result<RedisConnectionInfo> {
    let database = if path.is_empty() { Ok(0) } else { path.parse::<u32>() };
    let database = database.map_err(|_| error!("the path of `url` must be the number of a database"))?;
    let mut login = RedisConnectionInfo::default().set_db(database.into());
    if !user.is_empty() {
        login = login.set_username(user);
    }
    Ok(if password.is_empty() { login } else { login.set_password(password) })
}

/// The client takes PEM and the process's provider, and no finished config.
fn security(tls: &pipesmith_tls::Settings) -> Result<(TlsMode, TlsCertificates)> {
    // It fails if one is installed already.
    _ = CryptoProvider::clone(tls.client()?.crypto_provider()).install_default();
    let identity = tls.identity()?.map(|identity| identity.pem()).transpose()?;
    let client_tls = identity.map(|(client_cert, client_key)| ClientTlsConfig { client_cert, client_key });
    let mode = if tls.skip_cert_verify { TlsMode::Insecure } else { TlsMode::Secure };
    Ok((mode, TlsCertificates { client_tls, root_cert: tls.root_pem()? }))
}
