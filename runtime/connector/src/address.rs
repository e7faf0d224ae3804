//! A message broker's URL, in the forms that Go's clients take.

use std::fmt::{self, Display};

use percent_encoding::percent_decode_str;
use pipesmith_core::{Result, bail, error};

use crate::{loopback_for_localhost, split_commas};

/// The URLs that a protocol has. One without a scheme is plain.
pub struct Schemes {
    pub plain: &'static [&'static str],
    pub plain_port: u16,
    pub secure: &'static [&'static str],
    pub secure_port: u16,
}

/// It is shown as `host:port`, without its login.
pub struct Address {
    pub is_secure: bool,
    pub user: String,
    pub password: String,
    pub host: String,
    pub port: u16,
    /// What follows the first `/`.
    pub path: String,
}

impl Address {
    /// Parses the items of `field`, each of which may hold several between commas. An error quotes
    /// nothing, since any part of a malformed URL may be a password.
    pub fn parse_all(field: &str, urls: &[String], schemes: &Schemes) -> Result<Vec<Self>> {
        let urls = split_commas(urls);
        if urls.is_empty() {
            bail!("`{field}` holds no URL");
        }
        let parse = |(place, url): (usize, &String)| {
            Self::parse(url, schemes).map_err(|cause| error!("URL {place} of `{field}` {cause}"))
        };
        (1..).zip(&urls).map(parse).collect()
    }

    /// The name of a service in logs.
    pub fn describe(service: &str, addresses: &[Self]) -> String {
        format!("{service} at {}", Vec::from_iter(addresses.iter().map(Self::to_string)).join(","))
    }

    fn parse(url: &str, schemes: &Schemes) -> Result<Self> {
        let (scheme, rest) = url.split_once("://").unwrap_or((schemes.plain[0], url));
        let is_among = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(scheme));
        let is_secure = is_among(schemes.secure);
        if !is_secure && !is_among(schemes.plain) {
            bail!("must start with {}:// or {}://", schemes.plain[0], schemes.secure[0]);
        }
        let (login, place) = rest.rsplit_once('@').unwrap_or(("", rest));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        if place.contains(['?', '#']) || ends_in_options(login) {
            bail!("has options after `?` or `#`, which are not supported");
        }
        let (place, path) = place.split_once('/').unwrap_or((place, ""));
        let (host, port) = match place.rsplit_once(':').filter(|_| !place.ends_with(']')) {
            Some((host, port)) => (host, port.parse().map_err(|_| error!("has a malformed port"))?),
            None => (place, if is_secure { schemes.secure_port } else { schemes.plain_port }),
        };
        let host = if host.is_empty() { "localhost" } else { host.trim_matches(['[', ']']) };
        let host = loopback_for_localhost(host).to_owned();
        Ok(Self {
            is_secure,
            user: decode(user)?,
            password: decode(password)?,
            host,
            port,
            path: path.into(),
        })
    }
}

/// Whether what precedes the last `@` reads as `host:port/path?name=`, so that the `@` is in an option's value.
/// Taken for a login, it would make a host of the rest of that value, for logs to show.
fn ends_in_options(login: &str) -> bool {
    login.match_indices(['?', '#']).any(|(at, _)| {
        let (before, options) = login.split_at(at);
        let place = before.rsplit('@').next().and_then(|place| place.split('/').next()).unwrap_or_default();
        let port = place.rsplit_once(':').filter(|_| !place.ends_with(']'));
        options.contains('=') && port.is_none_or(|(_, port)| port.parse::<u16>().is_ok())
    })
}

fn decode(text: &str) -> Result<String> {
    Ok(percent_decode_str(text).decode_utf8().map_err(|_| error!("has a login that is not UTF-8"))?.into())
}

impl Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { host, port, .. } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(urls: &str) -> Result<Vec<Address>> {
        let schemes = Schemes { plain: &["tcp"], plain_port: 1, secure: &["ssl"], secure_port: 2 };
        Address::parse_all("urls", &[urls.to_owned()], &schemes)
    }

    #[test]
    fn takes_defaults_and_decodes_the_login() {
        let all = parse("SSL://ann:p%2C/s@s@a.test/3, b.test, tcp://[::1], [::1]:7").unwrap();
        assert_eq!(Address::describe("it", &all), "it at a.test:2,b.test:1,[::1]:1,[::1]:7");
        let Address { is_secure, user, password, path, .. } = &all[0];
        assert_eq!((*is_secure, &**user, &**password, &**path), (true, "ann", "p,/s@s", "3"));
        assert_eq!(parse("tcp://:9").unwrap()[0].host, loopback_for_localhost("localhost"));
    }

    #[test]
    fn an_at_sign_in_an_option_does_not_end_a_login() {
        for url in ["a.test?token=x@secret", "tcp://ann:p?w@a.test:1/0?token=x@secret", "[::1]#to=x@secret"] {
            assert!(parse(url).err().unwrap().as_str().contains("has options"), "{url}");
        }
        assert_eq!(parse("ann:p?w=#d@a.test").unwrap()[0].password, "p?w=#d");
    }

    #[test]
    fn an_error_quotes_nothing() {
        let refusal = |urls| parse(urls).err().unwrap().to_string();
        assert_eq!(refusal("tcp://ann:top,secret@a.test"), "URL 1 of `urls` has a malformed port");
        assert_eq!(refusal("a.test,ws://b.test"), "URL 2 of `urls` must start with tcp:// or ssl://");
        assert_eq!(refusal(" "), "`urls` holds no URL");
    }
}
