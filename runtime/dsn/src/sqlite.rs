//! A path or `file:path?option=value`, as modernc.org/sqlite reads it.

use pipesmith_core::{Result, bail};

use crate::{options, unescape};

/// The short forms of Go's other SQLite driver, and the pragmas that they set.
const SHORTHANDS: [(&str, &str); 9] = [
    ("_busy_timeout", "busy_timeout"),
    ("_cache_size", "cache_size"),
    ("_fk", "foreign_keys"),
    ("_foreign_keys", "foreign_keys"),
    ("_journal", "journal_mode"),
    ("_journal_mode", "journal_mode"),
    ("_sync", "synchronous"),
    ("_synchronous", "synchronous"),
    ("_timeout", "busy_timeout"),
];

pub struct Dsn {
    /// What SQLite opens. It reads its own options from a URI.
    pub location: String,
    /// Without the options.
    pub path: String,
    /// Each follows `PRAGMA`.
    pub pragmas: Vec<String>,
    /// Whether times are written as SQLite's date functions read them, and not as Go prints them.
    pub writes_sqlite_times: bool,
}

impl Dsn {
    pub fn parse(text: &str) -> Result<Self> {
        let (name, query) = text.split_once('?').unwrap_or((text, ""));
        let uri_path = name.strip_prefix("file:");
        if name.is_empty() || text.contains('\0') || uri_path.is_none() && name.contains("://") {
            bail!("it is neither a path nor a URI such as `file:data.db`");
        }
        let authority = uri_path.and_then(|path| path.strip_prefix("//")?.split('/').next());
        if authority.is_some_and(|host| !["", "localhost"].contains(&host)) {
            bail!(
                "what follows `file://` is taken for a host; write `file:data.db` or `file:/folder/data.db`"
            );
        }
        let mut dsn = Self {
            location: if uri_path.is_some() { text } else { name }.to_owned(),
            path: uri_path.map_or_else(|| Ok(name.to_owned()), unescape)?,
            pragmas: Vec::new(),
            writes_sqlite_times: false,
        };
        for (name, value) in options(query)? {
            let among = |allowed: &[&str]| {
                if !allowed.contains(&value.to_ascii_lowercase().as_str()) {
                    bail!("`{name}` must be one of: {}", allowed.join(", "));
                }
                Ok(())
            };
            match name.as_str() {
                "_pragma" => dsn.pragmas.push(value),
                "_time_format" => dsn.writes_sqlite_times = among(&["sqlite"]).map(|()| true)?,
                // Every transaction is immediate: one that upgrades its lock can fail without waiting.
                "_txlock" => among(&["deferred", "immediate"])?,
                "cache" | "immutable" | "mode" | "nolock" | "psow" | "vfs" if uri_path.is_none() => {
                    bail!("`{name}` needs `file:` before the path");
                }
                "cache" => among(&["shared", "private"])?,
                "mode" => among(&["ro", "rw", "rwc", "memory"])?,
                "immutable" | "nolock" | "psow" | "vfs" => {}
                _ => match SHORTHANDS.iter().find(|(short, _)| *short == name) {
                    Some((_, pragma)) => dsn.pragmas.push(format!("{pragma}({value})")),
                    None => bail!("the option `{name}` is not supported; a pragma is `_pragma=name(value)`"),
                },
            }
        }
        Ok(dsn)
    }
}
