//! `postgres://user:password@host/database?option=value` or `name=value` pairs, as lib/pq reads them.

use std::collections::BTreeMap;
use std::time::Duration;

use pipesmith_core::{Result, bail, error};
use pipesmith_dialects::url::Url;

use crate::{Address, option_name, options, port, split_host, tcp, utf8};

const FORM: &str = "`postgres://user:password@host:5432/database`";

/// The variables that stand in for options that a DSN leaves out.
const VARIABLES: [(&str, &str); 13] = [
    ("PGAPPNAME", "application_name"),
    ("PGCONNECT_TIMEOUT", "connect_timeout"),
    ("PGDATABASE", "dbname"),
    ("PGHOST", "host"),
    ("PGOPTIONS", "options"),
    ("PGPASSWORD", "password"),
    ("PGPORT", "port"),
    ("PGSSLCERT", "sslcert"),
    ("PGSSLKEY", "sslkey"),
    ("PGSSLMODE", "sslmode"),
    ("PGSSLROOTCERT", "sslrootcert"),
    ("PGTZ", "timezone"),
    ("PGUSER", "user"),
];

const UNSUPPORTED: [&str; 11] = [
    "channel_binding",
    "gssencmode",
    "hostaddr",
    "krbspn",
    "krbsrvname",
    "passfile",
    "require_auth",
    "service",
    "sslcrl",
    "sslpassword",
    "target_session_attrs",
];

pub struct Dsn {
    pub user: String,
    pub password: String,
    pub address: Address,
    pub connect_timeout: Option<Duration>,
    pub tls: Tls,
    /// What the server is told at the start, `database` included.
    pub parameters: BTreeMap<String, String>,
}

/// Certificates and the key are paths, unless `is_inline`. Each may be empty.
pub struct Tls {
    pub mode: Mode,
    pub root_cert: String,
    pub cert: String,
    pub key: String,
    pub is_inline: bool,
    pub sends_name: bool,
}

pipesmith_core::choices! {
    pub enum Mode {
        Disable = "disable",
        Prefer = "prefer",
        Require = "require",
        VerifyCa = "verify-ca",
        VerifyFull = "verify-full",
    }
}

impl Dsn {
    pub fn parse(text: &str, environment: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let is_url = text.starts_with("postgres://") || text.starts_with("postgresql://");
        let inherited =
            VARIABLES.iter().filter_map(|&(from, name)| Some((name.to_owned(), environment(from)?)));
        let mut rest = BTreeMap::from_iter(inherited);
        rest.extend(if is_url { from_url(text)? } else { from_pairs(text)? });
        if let Some(name) = UNSUPPORTED.iter().find(|name| rest.contains_key(**name)) {
            bail!("the option `{name}` is not supported");
        }
        if rest.values().any(|value| value.contains('\0')) {
            bail!("it holds a NUL character");
        }
        let mut take = |name: &str| rest.remove(name).filter(|value| !value.is_empty());

        let host = take("host");
        let port = port(&take("port").unwrap_or_default(), 5432)?;
        let address = match host.as_deref().unwrap_or("localhost") {
            folder if folder.starts_with('/') => Address::Unix(format!("{folder}/.s.PGSQL.{port}")),
            host => tcp(host, port)?,
        };
        let tls = Tls::from_options(&mut take)?;
        let seconds = take("connect_timeout").map_or(Ok(0), |seconds| seconds.parse::<u32>());
        let seconds = seconds.map_err(|_| error!("`connect_timeout` must be a number of seconds"))?;
        let connect_timeout = (seconds > 0).then(|| Duration::from_secs(seconds.into()));

        // Rows are read as text, in these forms.
        let is_utf8 =
            |name: String| ["utf8", "utf-8", "unicode"].contains(&name.to_ascii_lowercase().as_str());
        if !take("client_encoding").is_none_or(is_utf8) {
            bail!("`client_encoding` must be UTF8");
        }
        let style = take("datestyle").unwrap_or_else(|| "ISO, MDY".to_owned());
        if !style.starts_with("ISO") {
            bail!("`datestyle` must start with ISO");
        }
        // These choose between encodings on the wire, which give the same values.
        let _ = (take("binary_parameters"), take("disable_prepared_binary_result"));

        let user = take("user").or_else(|| environment("USER")).unwrap_or_else(|| "postgres".to_owned());
        let password = take("password").unwrap_or_default();
        let fallback_name = take("fallback_application_name");
        let settled = [
            ("application_name", take("application_name").or(fallback_name)),
            ("client_encoding", Some("UTF8".to_owned())),
            ("database", take("dbname")),
            ("datestyle", Some(style)),
            ("extra_float_digits", take("extra_float_digits").or(Some("2".to_owned()))),
        ];
        rest.extend(settled.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))));
        Ok(Self { user, password, address, connect_timeout, tls, parameters: rest })
    }
}

impl Tls {
    fn from_options(take: &mut impl FnMut(&str) -> Option<String>) -> Result<Self> {
        let mode = take("sslmode").map_or(Ok(Mode::Require), |mode| mode.parse());
        let mut mode = mode.map_err(|cause| cause.context("`sslmode`"))?;
        let mut root_cert = take("sslrootcert").unwrap_or_default();
        if root_cert == "system" {
            root_cert.clear();
            // Anybody can get a certificate from a public authority, so its name must be checked too.
            if mode == Mode::Require {
                mode = Mode::VerifyFull;
            }
        }
        Ok(Self {
            mode,
            root_cert,
            cert: take("sslcert").unwrap_or_default(),
            key: take("sslkey").unwrap_or_default(),
            is_inline: take("sslinline").is_some_and(|value| value == "true"),
            sends_name: take("sslsni").is_none_or(|value| value.starts_with('1')),
        })
    }
}

fn from_url(text: &str) -> Result<Vec<(String, String)>> {
    let malformed = || error!("it is not a URL such as {FORM}; in a password, write `/` as `%2F` and so on");
    let url = Url::parse(text.as_bytes()).map_err(|_| malformed())?;
    // A `/`, `?` or `#` in a password would put its start in the place of the port, which is logged.
    let after_host =
        [&url.path.decoded[..], url.raw_query.split(|&byte| byte == b'=').next().unwrap_or_default()];
    if text.contains('#') || after_host.iter().any(|part| url.user.is_none() && part.contains(&b'@')) {
        return Err(malformed());
    }
    let (user, password) = url.user.unwrap_or_default();
    let place = utf8(url.host)?;
    let path = utf8(url.path.decoded)?;
    let (host, port) = if place.contains(',') { (&*place, "") } else { split_host(&place) };
    let parts = [
        ("user", utf8(user)?),
        ("password", utf8(password.unwrap_or_default())?),
        ("host", host.to_owned()),
        ("port", port.to_owned()),
        ("dbname", path.strip_prefix('/').unwrap_or(&path).to_owned()),
    ];
    let given = parts.into_iter().filter(|(_, value)| !value.is_empty());
    let given = given.map(|(name, value)| (name.to_owned(), value));
    Ok(given.chain(options(&utf8(url.raw_query.to_vec())?)?).collect())
}

fn from_pairs(text: &str) -> Result<Vec<(String, String)>> {
    let (mut rest, mut pairs) = (text.trim_start(), Vec::new());
    while !rest.is_empty() {
        let named =
            rest.split_once('=').and_then(|(name, rest)| Some((option_name(name.trim_end()).ok()?, rest)));
        let Some((name, after)) = named else {
            bail!("it is neither a URL such as {FORM} nor pairs such as `host=db user=ann`");
        };
        let (value, after) = value(after.trim_start())?;
        pairs.push((name, value));
        rest = after.trim_start();
    }
    Ok(pairs)
}

/// The value that `text` starts with, in single quotes or up to a space, and what follows it.
fn value(text: &str) -> Result<(String, &str)> {
    let quoted = text.strip_prefix('\'');
    let (mut characters, mut value) = (quoted.unwrap_or(text).chars(), String::new());
    loop {
        match characters.next() {
            Some('\\') => value.push(characters.next().ok_or_else(|| error!("it ends with a backslash"))?),
            Some('\'') if quoted.is_some() => break,
            Some(space) if space.is_whitespace() && quoted.is_none() => break,
            Some(other) => value.push(other),
            None if quoted.is_some() => bail!("it has a `'` that is never closed"),
            None => break,
        }
    }
    Ok((value, characters.as_str()))
}
