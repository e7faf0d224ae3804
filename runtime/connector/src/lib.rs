//! What network connectors share: headers, reconnection and writes in flight.
//!
//! | A client that | Implements | And becomes a component with |
//! |---|---|---|
//! | receives from a broker, and acknowledges | [`subscriber::Subscriber`] | [`subscriber::input`] |
//! | sends in order on one connection | [`publisher::Publisher`] | [`publisher::output`] |
//! | blocks in each write, so that several must overlap | [`Writer`] | [`output`] |

mod acknowledged;
mod address;
pub mod headers;
mod inbox;
pub mod publisher;
mod reconnect;
pub mod subscriber;
mod throttle;
mod writer;

pub use acknowledged::Acknowledged;
pub use address::{Address, Schemes};
pub use inbox::Inbox;
pub use reconnect::{Fault, Reconnect, connect_early};
pub use throttle::Throttle;
pub use writer::{Refused, Writer, output};

/// An input ends a chunk at about this size, however few messages it has.
pub const MAX_CHUNK_BYTES: usize = 1 << 20;

/// Splits each item on commas, as Benthos does with lists of addresses and topics.
pub fn split_commas(items: &[String]) -> Vec<String> {
    let parts = items.iter().flat_map(|item| item.split(',')).map(str::trim);
    parts.filter(|part| !part.is_empty()).map(str::to_owned).collect()
}

/// A URL that is fit for a log: without its login and its query, either of which may be a secret.
pub fn redacted(url: &str) -> String {
    let (scheme, rest) = url.find("://").map_or(("", url), |at| url.split_at(at + "://".len()));
    // A password may hold `/` or `@`, so everything before the last `@` goes.
    let (login, place) = rest.rsplit_once('@').unwrap_or(("", rest));
    // Either the password holds the `?` or the query holds the `@`, so neither side is safe to show.
    if login.contains(['?', '#']) {
        return format!("{scheme}***");
    }
    format!("{scheme}{}", place.split(['?', '#']).next().unwrap_or_default())
}

/// A static executable in an empty root has no hosts file to find `localhost` in.
pub fn loopback_for_localhost(host: &str) -> &str {
    let has_no_hosts_file = || !std::path::Path::new("/etc/hosts").exists();
    if host.eq_ignore_ascii_case("localhost") && has_no_hosts_file() { "127.0.0.1" } else { host }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redacted_url_has_no_login_or_query() {
        assert_eq!(redacted("redis://user:p/as@s@db.test:6379/1?token=x"), "redis://db.test:6379/1");
        assert_eq!(redacted("db.test:1"), "db.test:1");
        for url in
            ["redis://db.test?token=a@secret", "redis://db.test#a@secret", "redis://user:12?34@db.test"]
        {
            assert_eq!(redacted(url), "redis://***");
        }
    }

    #[test]
    fn items_split_on_commas() {
        assert_eq!(split_commas(&["a, b,".to_owned(), "c".to_owned()]), ["a", "b", "c"]);
    }
}
