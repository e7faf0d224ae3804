//! Go's data source names, as both the compiler and the runtime read them.
//!
//! An error quotes nothing but the name of an option, since any part of a malformed DSN may be a password.

pub mod mysql;
pub mod postgres;
pub mod sqlite;

use std::fmt::{self, Display};

use pipesmith_core::{Result, bail, error};
use pipesmith_dialects::url;

pipesmith_core::choices! {
    pub enum Driver { MySql = "mysql", Postgres = "postgres", Sqlite = "sqlite" }
}

impl Driver {
    pub const ALL: [Self; 3] = [Self::MySql, Self::Postgres, Self::Sqlite];

    /// Finds whatever is wrong with a DSN in any environment.
    pub fn check(self, dsn: &str) -> Result<()> {
        match self {
            Self::MySql => mysql::Dsn::parse(dsn).map(drop),
            Self::Postgres => postgres::Dsn::parse(dsn, |_| None).map(drop),
            Self::Sqlite => sqlite::Dsn::parse(dsn).map(drop),
        }
    }
}

/// Where a server listens. It is fit for a log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Tcp { host: String, port: u16 },
    Unix(String),
}

impl Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Tcp { host, port } if host.contains(':') => write!(f, "[{host}]:{port}"),
            Self::Tcp { host, port } => write!(f, "{host}:{port}"),
            Self::Unix(path) => f.write_str(path),
        }
    }
}

/// Splits `host`, `host:port`, `[::1]:port` or `::1`. A part that is left out is empty.
fn split_host(text: &str) -> (&str, &str) {
    let bracketed = text.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    match (bracketed, text.split_once(':')) {
        (Some((host, rest)), _) => (host, rest.strip_prefix(':').unwrap_or(rest)),
        (None, Some((host, port))) if !port.contains(':') => (host, port),
        _ => (text, ""),
    }
}

fn tcp(host: &str, port: u16) -> Result<Address> {
    if host.contains(',') {
        bail!("it names several hosts, and only one is supported");
    }
    if !host.chars().all(|c| c.is_alphanumeric() || "-._:%".contains(c)) {
        bail!("its host is malformed");
    }
    Ok(Address::Tcp { host: host.to_owned(), port })
}

fn port(text: &str, default: u16) -> Result<u16> {
    if text.is_empty() {
        return Ok(default);
    }
    text.parse().map_err(|_| error!("its port is not a number up to 65535"))
}

fn utf8(bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).map_err(|_| error!("it has an escape that is not UTF-8"))
}

fn unescape(text: &str) -> Result<String> {
    utf8(url::unescape(text.as_bytes())?)
}

/// The names and values of a URL's query.
fn options(query: &str) -> Result<Vec<(String, String)>> {
    let decode = |text: &str| unescape(&text.replace('+', " "));
    let pairs = query.split('&').filter(|pair| !pair.is_empty()).map(|pair| match pair.split_once('=') {
        Some((name, value)) => Ok((option_name(name)?, decode(value)?)),
        None => bail!("an option after `?` is not `name=value`"),
    });
    pairs.collect()
}

fn option_name(name: &str) -> Result<String> {
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte)) {
        bail!("the name of an option is malformed");
    }
    Ok(name.to_owned())
}

#[cfg(test)]
mod tests;
