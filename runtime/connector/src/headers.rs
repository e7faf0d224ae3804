//! Metadata as a protocol's headers, in both directions.

use pipesmith_core::{Arena, Entry, Message, Metadata, Result, Value, bail};
use pipesmith_regex::Pattern;

/// The settings of a filter that passes every key but these.
#[derive(Default)]
pub struct Exclude {
    pub exclude_prefixes: Vec<String>,
}

/// The settings of a filter that passes only these keys.
#[derive(Default)]
pub struct Include {
    pub include_prefixes: Vec<String>,
    pub include_patterns: Vec<String>,
}

pub struct Filter {
    prefixes: Vec<String>,
    patterns: Vec<Pattern>,
    passes_matches: bool,
}

impl From<Exclude> for Filter {
    fn from(settings: Exclude) -> Self {
        Self { prefixes: settings.exclude_prefixes, patterns: Vec::new(), passes_matches: false }
    }
}

impl TryFrom<Include> for Filter {
    type Error = pipesmith_core::Error;

    fn try_from(settings: Include) -> Result<Self> {
        let patterns = settings.include_patterns.iter().map(|pattern| Pattern::prepare(pattern.as_bytes()));
        Ok(Self {
            prefixes: settings.include_prefixes,
            patterns: patterns.collect::<Result<_>>()?,
            passes_matches: true,
        })
    }
}

impl Filter {
    pub fn passes(&self, key: &[u8]) -> bool {
        let matches = self.prefixes.iter().any(|prefix| key.starts_with(prefix.as_bytes()))
            || self.patterns.iter().any(|pattern| pattern.is_match(key));
        matches == self.passes_matches
    }

    fn passes_nothing(&self) -> bool {
        self.passes_matches && self.prefixes.is_empty() && self.patterns.is_empty()
    }

    /// Gives `header` each key that passes, with its value as text.
    pub fn each(&self, message: &Message, mut header: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        if self.passes_nothing() || message.metadata.is_empty() {
            return Ok(());
        }
        Arena::with(|arena| {
            let mut passing = message.metadata.entries(arena).iter().filter(|entry| self.passes(entry.key));
            passing.try_for_each(|entry| header(entry.key, entry.value.to_text(arena)?))
        })
    }
}

/// Refuses what would split or end a header in a protocol of lines, such as HTTP or NATS. The
/// error leaves out the value, which may be a secret.
pub fn check_line(name: &[u8], value: &[u8]) -> Result<()> {
    let shown = || name.escape_ascii();
    if name.is_empty() || !name.iter().all(|&byte| byte.is_ascii_graphic() && byte != b':') {
        bail!("`{}` can't be the name of a header", shown());
    }
    if value.iter().any(|&byte| byte.is_ascii_control() && byte != b'\t') {
        bail!("the header `{}` holds a line break or another control character", shown());
    }
    Ok(())
}

/// The metadata of a message that has arrived. Of two entries with one key, the later wins.
pub fn metadata<'a>(entries: impl IntoIterator<Item = Entry<'a>>, arena: &'a Arena) -> Metadata {
    match arena.object(entries) {
        Value::Object(sorted) => Metadata::from_entries(sorted),
        _ => Metadata::default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(filter: &Filter) -> Vec<String> {
        let mut message = Message::new("");
        for (key, value) in
            [("_private", Value::str("x")), ("count", Value::Int(3)), ("x-id", Value::str("7"))]
        {
            message.metadata.set(key.as_bytes(), value);
        }
        let mut found = Vec::new();
        let note = |name: &[u8], value: &[u8]| {
            found.push(format!("{}={}", name.escape_ascii(), value.escape_ascii()));
            Ok(())
        };
        filter.each(&message, note).unwrap();
        found
    }

    #[test]
    fn filters_choose_the_headers() {
        assert_eq!(headers(&Exclude { exclude_prefixes: vec!["_".into()] }.into()), ["count=3", "x-id=7"]);
        let include = Include { include_prefixes: vec!["x-".into()], include_patterns: vec!["ate$".into()] };
        assert_eq!(headers(&include.try_into().unwrap()), ["_private=x", "x-id=7"]);
        assert!(headers(&Include::default().try_into().unwrap()).is_empty());
    }

    #[test]
    fn metadata_cannot_split_a_header() {
        assert!(check_line(b"x-id", "a\té".as_bytes()).is_ok());
        for (name, value) in
            [("x", "a\r\nhost: b"), ("x", "a\n"), ("x", "\0"), ("x: y", "a"), ("x\r\n", "a"), ("", "a")]
        {
            assert!(check_line(name.as_bytes(), value.as_bytes()).is_err(), "{name:?}: {value:?}");
        }
    }
}
