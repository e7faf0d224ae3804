//! URLs, split as Go splits them: nothing is normalised, and relative ones are allowed.

use pipesmith_core::{Result, bail};

#[derive(Default)]
pub struct Url<'t> {
    pub scheme: Vec<u8>,
    /// What follows the scheme, if that isn't a path.
    pub opaque: &'t [u8],
    /// A name and perhaps a password.
    pub user: Option<(Vec<u8>, Option<Vec<u8>>)>,
    pub host: Vec<u8>,
    pub path: Escaped<'t>,
    pub raw_query: &'t [u8],
    pub fragment: Escaped<'t>,
}

#[derive(Default)]
pub struct Escaped<'t> {
    pub decoded: Vec<u8>,
    /// The text as written, unless escaping `decoded` would give it back.
    pub raw: &'t [u8],
}

impl<'t> Url<'t> {
    pub fn parse(text: &'t [u8]) -> Result<Self> {
        let (text, fragment) = cut(text, b'#');
        if text.iter().any(u8::is_ascii_control) {
            bail!("a URL can't hold a control character");
        }
        let (scheme, rest) = split_scheme(text);
        let (mut path, query) = cut(rest, b'?');
        let mut url = Self {
            scheme: scheme.to_ascii_lowercase(),
            raw_query: query.unwrap_or_default(),
            fragment: Escaped::new(fragment.unwrap_or_default(), b"$&+,/:;=@?!()*")?,
            ..Self::default()
        };
        if text == b"*" {
            return Ok(Self { path: Escaped::new(text, b"*")?, ..url });
        } else if !scheme.is_empty() && !path.starts_with(b"/") {
            return Ok(Self { opaque: path, ..url });
        } else if cut(path, b'/').0.contains(&b':') {
            bail!("the URL has a `:` with no valid scheme before it");
        }
        if let Some(rest) =
            path.strip_prefix(b"//").filter(|rest| !scheme.is_empty() || !rest.starts_with(b"/"))
        {
            let authority = cut(rest, b'/').0;
            path = &rest[authority.len()..];
            let at = authority.iter().rposition(|&byte| byte == b'@');
            url.user = at.map(|at| user(&authority[..at])).transpose()?;
            url.host = host(&authority[at.map_or(0, |at| at + 1)..])?;
        }
        Ok(Self { path: Escaped::new(path, b"$&+,/:;=@")?, ..url })
    }
}

impl<'t> Escaped<'t> {
    fn new(text: &'t [u8], also_plain: &[u8]) -> Result<Self> {
        let decoded = unescape(text)?;
        let mut escaped = Vec::with_capacity(text.len());
        for &byte in &decoded {
            if is_unreserved(byte) || also_plain.contains(&byte) {
                escaped.push(byte);
            } else {
                escaped.extend(format!("%{byte:02X}").bytes());
            }
        }
        Ok(Self { decoded, raw: if escaped == text { b"" } else { text } })
    }
}

/// What comes before the first `separator`, and after it if there is one.
pub fn cut(text: &[u8], separator: u8) -> (&[u8], Option<&[u8]>) {
    let mut parts = text.splitn(2, |&byte| byte == separator);
    (parts.next().unwrap_or_default(), parts.next())
}

fn is_unreserved(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte)
}

fn split_scheme(text: &[u8]) -> (&[u8], &[u8]) {
    let fits = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    match cut(text, b':') {
        (scheme @ [first, ..], Some(rest)) if first.is_ascii_alphabetic() && scheme.iter().all(fits) => {
            (scheme, rest)
        }
        _ => (b"", text),
    }
}

fn user(text: &[u8]) -> Result<(Vec<u8>, Option<Vec<u8>>)> {
    if !text.iter().all(|&byte| is_unreserved(byte) || b":!$&'()*+,;=%@".contains(&byte)) {
        bail!("the URL's user or password has a character that must be escaped");
    }
    let (name, password) = cut(text, b':');
    Ok((unescape(name)?, password.map(unescape).transpose()?))
}

fn host(text: &[u8]) -> Result<Vec<u8>> {
    let port = match text {
        [b'[', ..] => cut(text, b']').1.unwrap_or(text),
        _ => text.iter().rposition(|&byte| byte == b':').map_or(&[][..], |colon| &text[colon..]),
    };
    if !port.is_empty()
        && !port.strip_prefix(b":").is_some_and(|digits| digits.iter().all(u8::is_ascii_digit))
    {
        // Not quoted: where a password has a `/`, `?` or `#`, this is the start of it.
        bail!("the URL's port is not a number");
    }
    let host = unescape(text)?;
    let fits = |byte: u8| !byte.is_ascii() || is_unreserved(byte) || b"!$&'()*+,;=:[]<>\"%".contains(&byte);
    if let Some(byte) = host.iter().find(|&&byte| !fits(byte)) {
        bail!("a host can't hold `{}`", byte.escape_ascii());
    }
    Ok(host)
}

/// Decodes escapes such as `%20`.
pub fn unescape(mut text: &[u8]) -> Result<Vec<u8>> {
    let mut decoded = Vec::with_capacity(text.len());
    while let Some(at) = text.iter().position(|&byte| byte == b'%') {
        let digit = |offset| text.get(at + offset).and_then(|&byte| char::from(byte).to_digit(16));
        let (Some(high), Some(low)) = (digit(1), digit(2)) else {
            bail!("a `%` must be followed by two hexadecimal digits");
        };
        decoded.extend_from_slice(&text[..at]);
        decoded.push((high * 16 + low) as u8);
        text = &text[at + 3..];
    }
    decoded.extend_from_slice(text);
    Ok(decoded)
}
