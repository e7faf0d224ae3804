//! The `format` keyword.

use std::net::{Ipv4Addr, Ipv6Addr};

use pipesmith_core::Timestamp;
use pipesmith_dialects::regex;
use pipesmith_dialects::url::Url;

/// Any text fits a format that isn't known.
pub fn fits(format: &[u8], text: &str) -> bool {
    let url = || Url::parse(text.as_bytes()).ok().filter(|_| !text.contains('\\'));
    match format {
        b"date" => is_date(text),
        b"time" => is_time(text),
        // As in Benthos, either half will do.
        b"date-time" => is_instant(text) || is_date(text) || is_time(text),
        b"email" | b"idn-email" => is_email(text),
        b"hostname" => text.len() < 256 && text.split('.').all(is_host_label),
        b"ipv4" => text.parse::<Ipv4Addr>().is_ok(),
        b"ipv6" => text.parse::<Ipv6Addr>().is_ok(),
        b"uri" | b"iri" => url().is_some_and(|url| !url.scheme.is_empty()),
        b"uri-reference" | b"iri-reference" | b"uri-template" => url().is_some(),
        b"uuid" => {
            text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
                && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'-'))
        }
        b"regex" => regex::parse(text.as_bytes()).is_ok(),
        b"json-pointer" => is_pointer(text),
        b"relative-json-pointer" => {
            let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
            rest.len() < text.len() && (rest == "#" || is_pointer(rest))
        }
        _ => true,
    }
}

fn is_instant(text: &str) -> bool {
    Timestamp::parse_rfc3339(text.as_bytes()).is_some()
}

fn is_date(text: &str) -> bool {
    is_instant(&format!("{text}T00:00:00Z"))
}

fn is_time(text: &str) -> bool {
    ["", "Z"].iter().any(|zone| is_instant(&format!("2000-01-01T{text}{zone}")))
}

/// An address, alone or in angle brackets after a name.
fn is_email(text: &str) -> bool {
    let bracketed = text.trim().strip_suffix('>').and_then(|text| text.rsplit_once('<'));
    let Some((user, domain)) = bracketed.map_or(text.trim(), |(_, address)| address).rsplit_once('@') else {
        return false;
    };
    let special = |c: char| c.is_ascii_control() || " ()<>[]:;@\\,\"".contains(c);
    let dotted = |part: &str| part.split('.').all(|atom| !atom.is_empty() && !atom.contains(special));
    (dotted(user) || (user.len() > 2 && user.starts_with('"') && user.ends_with('"'))) && dotted(domain)
}

fn is_host_label(label: &str) -> bool {
    let characters_fit = label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    (1..=63).contains(&label.len()) && characters_fit && label.trim_matches('-') == label
}

fn is_pointer(text: &str) -> bool {
    (text.is_empty() || text.starts_with('/'))
        && text.split('~').skip(1).all(|rest| rest.starts_with(['0', '1']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_fit_from_unfit() {
        for (format, fit, unfit) in [
            ("date", "2028-02-29", "2029-02-29"),
            ("time", "23:59:01+02:00", "24:00:00"),
            ("email", "Pilot <pilot@tide.example>", "pilot@tide..example"),
            ("hostname", "a-1.example", "-a.example"),
            ("ipv4", "192.0.2.1", "192.0.2"),
            ("uri", "mailto:pilot", "/relative"),
            ("json-pointer", "/a~1b", "/a~2"),
        ] {
            assert!(fits(format.as_bytes(), fit) && !fits(format.as_bytes(), unfit), "{format}");
        }
    }
}
