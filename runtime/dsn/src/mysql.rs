//! `user:password@tcp(host:port)/database?option=value`, as go-sql-driver/mysql reads it.

use std::time::Duration;

use pipesmith_core::{Result, bail, duration, error};

use crate::{Address, options, port, split_host, tcp, unescape};

const FORM: &str = "`user:password@tcp(host:3306)/database`";

pub struct Dsn {
    pub user: String,
    pub password: String,
    pub address: Address,
    pub database: String,
    pub options: Options,
}

#[derive(Default)]
pub struct Options {
    pub tls: Tls,
    /// Whether a server without TLS will do.
    pub allows_plaintext: bool,
    pub allows_cleartext_passwords: bool,
    pub allows_old_passwords: bool,
    pub multi_statements: bool,
    pub parse_time: bool,
    pub columns_with_alias: bool,
    pub compress: bool,
    /// The time zone of the server's dates.
    pub location: String,
    /// The first that the server knows is used.
    pub charsets: Vec<String>,
    pub collation: String,
    pub max_allowed_packet: Option<usize>,
    pub connect_timeout: Option<Duration>,
    pub read_timeout: Option<Duration>,
    pub write_timeout: Option<Duration>,
    pub attributes: Vec<(String, String)>,
    /// Session variables, each with its value as SQL.
    pub variables: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tls {
    #[default]
    Off,
    Unverified,
    Verified,
}

impl Dsn {
    pub fn parse(text: &str) -> Result<Self> {
        if ["mysql://", "mariadb://", "jdbc:"].iter().any(|scheme| text.starts_with(scheme)) {
            bail!("it is a URL; write it as {FORM}");
        }
        // A password is never escaped, so the separators are found from the end.
        let Some((server, rest)) = text.rsplit_once('/') else {
            bail!("it has no `/` before the database; write it as {FORM}");
        };
        let (login, network) = server.rsplit_once('@').unwrap_or(("", server));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let (database, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut dsn = Self {
            user: user.to_owned(),
            password: password.to_owned(),
            address: address(network)?,
            database: unescape(database)?,
            options: Options::default(),
        };
        options(query)?.into_iter().try_for_each(|(name, value)| dsn.options.set(&name, value))?;
        Ok(dsn)
    }
}

fn address(text: &str) -> Result<Address> {
    let (network, place) = match text.split_once('(') {
        Some((network, rest)) => match rest.strip_suffix(')') {
            Some(place) => (network, place),
            None if rest.contains(")/") => bail!("a `/` in an option must be written `%2F`"),
            None => bail!("its address doesn't end with `)/`; write it as {FORM}"),
        },
        None => (text, ""),
    };
    match network {
        "" | "tcp" | "tcp4" | "tcp6" => {
            let (host, given) = split_host(place);
            tcp(if host.is_empty() { "127.0.0.1" } else { host }, port(given, 3306)?)
        }
        "unix" => Ok(Address::Unix(if place.is_empty() { "/tmp/mysql.sock" } else { place }.to_owned())),
        _ => bail!("its address is not inside `tcp(..)` or `unix(..)`; write it as {FORM}"),
    }
}

impl Options {
    fn set(&mut self, name: &str, value: String) -> Result<()> {
        let flag = || flag(&value).ok_or_else(|| error!("`{name}` must be true or false"));
        let timeout = || match duration::parse(&value).map(u64::try_from) {
            Ok(Ok(nanos)) => Ok((nanos > 0).then(|| Duration::from_nanos(nanos))),
            _ => Err(error!("`{name}` must be a duration, such as 30s")),
        };
        match name {
            "allowCleartextPasswords" => self.allows_cleartext_passwords = flag()?,
            "allowFallbackToPlaintext" => self.allows_plaintext = flag()?,
            "allowOldPasswords" => self.allows_old_passwords = flag()?,
            "charset" => self.charsets = value.split(',').map(str::to_owned).collect(),
            "collation" => self.collation = value,
            "columnsWithAlias" => self.columns_with_alias = flag()?,
            "compress" => self.compress = flag()?,
            "connectionAttributes" => {
                let pairs = value.split(',').filter_map(|pair| pair.split_once(':'));
                self.attributes = pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
            }
            "loc" => self.location = value,
            "maxAllowedPacket" => {
                let bytes = value.parse().map_err(|_| error!("`{name}` must be a number of bytes"))?;
                self.max_allowed_packet = (bytes > 0).then_some(bytes);
            }
            "multiStatements" => self.multi_statements = flag()?,
            "parseTime" => self.parse_time = flag()?,
            "readTimeout" => self.read_timeout = timeout()?,
            "timeout" => self.connect_timeout = timeout()?,
            "tls" => self.set_tls(&value)?,
            "writeTimeout" => self.write_timeout = timeout()?,
            // Either way, values are bound, a dead or read-only connection is replaced, and no count of rows is read.
            "checkConnLiveness" | "clientFoundRows" | "interpolateParams" | "rejectReadOnly" => _ = flag()?,
            "allowAllFiles" if !flag()? => {}
            "allowNativePasswords" if flag()? => {}
            "autocommit" if flag().unwrap_or(value.eq_ignore_ascii_case("on")) => {}
            "autocommit" => bail!("`autocommit` must stay on, or what is acknowledged could be lost"),
            "allowAllFiles" | "allowNativePasswords" | "serverPubKey" | "strict" | "timeTruncate" => {
                bail!("the option `{name}` is not supported");
            }
            "sslmode" | "ssl" | "useSSL" => bail!("`{name}` is another driver's option; this one has `tls`"),
            _ => self.variables.push((name.to_owned(), value)),
        }
        Ok(())
    }

    fn set_tls(&mut self, value: &str) -> Result<()> {
        self.tls = match (flag(value), value.to_ascii_lowercase().as_str()) {
            (Some(true), _) => Tls::Verified,
            (Some(false), _) | (_, "") => Tls::Off,
            (_, "skip-verify") => Tls::Unverified,
            (_, "preferred") => {
                self.allows_plaintext = true;
                Tls::Unverified
            }
            _ => bail!("`tls` must be true, false, skip-verify or preferred"),
        };
        Ok(())
    }
}

fn flag(text: &str) -> Option<bool> {
    match text {
        "1" | "true" | "TRUE" | "True" => Some(true),
        "0" | "false" | "FALSE" | "False" => Some(false),
        _ => None,
    }
}
