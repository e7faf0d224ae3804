//! Connecting, as a DSN says.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use mysql::prelude::Queryable;
use mysql::{Compression, Conn, DriverError, Error, OptsBuilder, SslOpts};
use pipesmith_connector::loopback_for_localhost;
use pipesmith_core::Result;
use pipesmith_dsn::Address;
use pipesmith_dsn::mysql::{Dsn, Options, Tls};
use pipesmith_sql::{Connection, Database, Failure};

use crate::MySqlConnection;
use crate::errors::described;
use crate::values::Conversions;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const KEEPALIVE_MS: u32 = 15_000;
/// The server limits prepared statements across all its connections, and each size of batch is one.
const CACHED_STATEMENTS: usize = 8;

/// Where the usual systems keep their authorities.
const BUNDLES: [&str; 3] =
    ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];

pub struct Server {
    dsn: Dsn,
    conversions: Arc<Conversions>,
}

impl Server {
    pub fn new(dsn: &str) -> Result<Self> {
        let dsn = Dsn::parse(dsn)?;
        // The client takes the process's provider. Another connector may have installed it already.
        let _ = Arc::unwrap_or_clone(pipesmith_tls::provider()).install_default();
        Ok(Self { conversions: Arc::new(Conversions::new(&dsn.options)?), dsn })
    }

    fn client_options(&self) -> OptsBuilder {
        let Dsn { user, password, address, database, options } = &self.dsn;
        let builder = match address {
            Address::Tcp { host, port } => {
                OptsBuilder::new().ip_or_hostname(Some(loopback_for_localhost(host))).tcp_port(*port)
            }
            Address::Unix(path) => OptsBuilder::new().socket(Some(path)),
        };
        builder
            .user(Some(user))
            .pass(Some(password).filter(|password| !password.is_empty()))
            .db_name(Some(database).filter(|database| !database.is_empty()))
            // It would otherwise leave TCP, and TLS with it, for whatever socket a local server names.
            .prefer_socket(false)
            .tcp_connect_timeout(options.connect_timeout.or(Some(CONNECT_TIMEOUT)))
            .tcp_keepalive_time_ms(Some(KEEPALIVE_MS))
            .read_timeout(options.read_timeout)
            .write_timeout(options.write_timeout)
            .stmt_cache_size(CACHED_STATEMENTS)
            .compress(options.compress.then(Compression::default))
            .secure_auth(!options.allows_old_passwords)
            .enable_cleartext_plugin(options.allows_cleartext_passwords)
            .connect_attrs(Some(HashMap::<_, _>::from_iter(options.attributes.clone())))
    }

    fn open(&self) -> mysql::Result<MySqlConnection> {
        let options = &self.dsn.options;
        let mut connection = match Conn::new(self.client_options().ssl_opts(tls(options.tls))) {
            Err(Error::DriverError(DriverError::TlsNotSupported)) if options.allows_plaintext => {
                Conn::new(self.client_options())?
            }
            connected => connected?,
        };
        set_names(&mut connection, options)?;
        // Whatever the server's default is, a statement that returns is committed.
        let variables = options.variables.iter().map(|(name, value)| format!(", {name} = {value}"));
        connection.query_drop(format!("SET autocommit = 1{}", String::from_iter(variables)))?;
        let servers_limit: Option<usize> = connection.query_first("SELECT @@max_allowed_packet")?;
        Ok(MySqlConnection {
            connection,
            conversions: Arc::clone(&self.conversions),
            multi_statements: options.multi_statements,
            max_packet: servers_limit
                .into_iter()
                .chain(options.max_allowed_packet)
                .min()
                .unwrap_or(usize::MAX),
            is_abandoned: false,
            may_be_in_transaction: false,
        })
    }
}

impl Database for Server {
    fn name(&self) -> String {
        format!("MySQL at {}", self.dsn.address)
    }

    fn connect(&self) -> Result<Box<dyn Connection>, Failure> {
        Ok(Box::new(self.open().map_err(|cause| Failure::Outage(described(cause)))?))
    }
}

fn set_names(connection: &mut Conn, Options { charsets, collation, .. }: &Options) -> mysql::Result<()> {
    let collate = if collation.is_empty() { String::new() } else { format!(" COLLATE {collation}") };
    let implied =
        [collation.split('_').next().filter(|name| !name.is_empty()).unwrap_or("utf8mb4").to_owned()];
    let mut outcome = Ok(());
    for charset in if charsets.is_empty() { &implied[..] } else { charsets } {
        outcome = connection.query_drop(format!("SET NAMES {charset}{collate}"));
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

/// The client trusts its bundled authorities, and those of one file.
fn tls(mode: Tls) -> Option<SslOpts> {
    let named = pipesmith_host::env::var("SSL_CERT_FILE").filter(|path| !path.is_empty()).map(PathBuf::from);
    let bundle = || named.or_else(|| BUNDLES.iter().map(PathBuf::from).find(|path| path.exists()));
    match mode {
        Tls::Off => None,
        Tls::Unverified => Some(SslOpts::default().with_danger_accept_invalid_certs(true)),
        Tls::Verified => Some(SslOpts::default().with_root_cert_path(bundle())),
    }
}
