//! URLs, as leniently as Go reads them. An error quotes nothing, since any part may be a secret.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use pipesmith_core::{Result, bail, error};
use pipesmith_serve::header::HeaderValue;
use pipesmith_serve::hyper::Uri;

use crate::auth::basic;

/// What a request line can't hold.
const UNSAFE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');

#[derive(Clone)]
pub struct Url {
    /// With a host, and `http` or `https` as its scheme.
    pub uri: Uri,
    /// The `Authorization` that its `user:password@` stands for.
    pub login: Option<HeaderValue>,
}

impl Url {
    pub fn parse(text: &str) -> Result<Self> {
        Self::with_schemes(text, "http", "https")
    }

    pub fn of_websocket(text: &str) -> Result<Self> {
        Self::with_schemes(text, "ws", "wss")
    }

    fn with_schemes(text: &str, plain: &str, secure: &str) -> Result<Self> {
        if text.contains(|c: char| c.is_ascii_control()) {
            bail!("the URL holds a line break or another control character");
        }
        let (scheme, rest) = match text.split_once("://") {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case(plain) => ("http", rest),
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case(secure) => ("https", rest),
            _ => bail!("the URL must start with {plain}:// or {secure}://"),
        };
        let rest = rest.split('#').next().unwrap_or_default();
        let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let (login, host) =
            authority.rsplit_once('@').map_or((None, authority), |(login, host)| (Some(login), host));
        let root = if path.starts_with('/') { "" } else { "/" };
        let path = utf8_percent_encode(path, UNSAFE);
        let uri = format!("{scheme}://{host}{root}{path}").parse::<Uri>();
        let uri = uri.map_err(|cause| error!("the URL is malformed: {cause}"))?;
        let name = uri.host().unwrap_or_default();
        // `Uri` takes a port that is no number for none, and would connect to the default one.
        if name.is_empty() || (uri.port().is_none() && host.trim_end_matches(':') != name) {
            bail!("the URL has a malformed host or port");
        }
        let login = login.map(|login| {
            let (user, password) = login.split_once(':').unwrap_or((login, ""));
            basic(&Vec::from_iter(percent_decode_str(user)), &Vec::from_iter(percent_decode_str(password)))
        });
        Ok(Self { uri, login })
    }

    pub fn is_secure(&self) -> bool {
        self.uri.scheme_str() == Some("https")
    }

    /// `scheme://host:port`: all that is logged of it, since a webhook's path is its password.
    pub fn origin(&self) -> String {
        let authority = self.uri.authority().map_or("", |authority| authority.as_str());
        format!("{}://{authority}", self.uri.scheme_str().unwrap_or_default())
    }

    /// Where a `Location` leads from here.
    pub fn join(&self, location: &str) -> Result<Self> {
        let location = location.split('#').next().unwrap_or_default();
        let (path, query) = location.split_at(location.find('?').unwrap_or(location.len()));
        if path.starts_with("//") {
            return Self::parse(&format!("{}:{location}", self.uri.scheme_str().unwrap_or_default()));
        }
        if path.split('/').next().is_some_and(|first| first.contains(':')) {
            return Self::parse(location);
        }
        let own = self.uri.path();
        let path = match path {
            "" => own.to_owned(),
            _ if path.starts_with('/') => without_dots(path),
            _ => without_dots(&format!("{}/{path}", own.rsplit_once('/').unwrap_or_default().0)),
        };
        Self::parse(&format!("{}{path}{query}", self.origin()))
    }
}

fn without_dots(path: &str) -> String {
    let mut kept = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => _ = kept.pop(),
            _ => kept.push(segment),
        }
    }
    kept.extend((path.ends_with("/.") || path.ends_with("/..")).then_some(""));
    format!("/{}", kept.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_what_a_request_line_cannot_hold_and_takes_out_the_login() {
        let url = Url::parse("HTTP://ann:p%40ss@[::1]:81?q=é \"a\"#top").unwrap();
        assert_eq!(url.uri, "http://[::1]:81/?q=%C3%A9%20%22a%22");
        assert_eq!(url.login.unwrap(), "Basic YW5uOnBAc3M=");
        for malformed in ["a.test", "ws://a.test", "http:///a", "http://a.test:x/", "http://a.test/\r\nb: c"]
        {
            assert!(Url::parse(malformed).is_err(), "{malformed}");
        }
    }

    #[test]
    fn joins_every_form_of_location() {
        let base = Url::parse("https://a.test/b/c?d").unwrap();
        for (location, joined) in [
            ("http://z.test/y", "http://z.test/y"),
            ("//z.test", "https://z.test/"),
            ("/x?to=http://y", "https://a.test/x?to=http://y"),
            ("x", "https://a.test/b/x"),
            ("../../x/.", "https://a.test/x/"),
            ("?x", "https://a.test/b/c?x"),
        ] {
            assert_eq!(base.join(location).unwrap().uri, joined);
        }
    }
}
