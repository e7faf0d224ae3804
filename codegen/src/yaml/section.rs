//! A map with known keys, as dataflows, packages and declared types are made of.

use std::time::Duration;

use super::Yaml;
use crate::Compilation;
use crate::diagnostic::{Diagnostic, Severity};
use crate::env::Template;
use crate::source::{Span, Text};

/// The getters report a value of the wrong kind and then treat it as absent, as they do null.
#[derive(Clone, Copy)]
pub struct Section<'a> {
    entries: &'a [(Text, Yaml)],
    /// Each is a key's spellings, joined by `|`. The getters take the first.
    keys: &'static [&'static str],
    /// What errors call it, such as "a topic".
    what: &'static str,
    /// Where a missing key is reported.
    pub span: Span,
}

impl<'a> Section<'a> {
    /// Warns of unknown keys. `span` is the place of the section's name, or else of the section.
    pub fn open(
        yaml: &'a Yaml,
        span: Span,
        what: &'static str,
        keys: &'static [&'static str],
        cx: &mut Compilation,
    ) -> Option<Self> {
        Self::open_with(Severity::Warning, yaml, span, what, keys, cx)
    }

    /// Reports unknown keys with this severity.
    pub fn open_with(
        severity: Severity,
        yaml: &'a Yaml,
        span: Span,
        what: &'static str,
        keys: &'static [&'static str],
        cx: &mut Compilation,
    ) -> Option<Self> {
        let Some(entries) = yaml.as_map().or(yaml.is_null().then_some(&[])) else {
            let error = Diagnostic::error(yaml.span, format!("{what} must be a map"));
            cx.report(error.label(format!("this is {}", yaml.describe())));
            return None;
        };
        let section = Self { entries, keys, what, span };
        for (name, _) in entries.iter().filter(|(name, _)| !section.knows(name.as_str())) {
            let unknown = Diagnostic::error(name.span(), format!("{what} has no key `{name}`"))
                .suggest(name.as_str(), keys.iter().map(|key| first_spelling(key)));
            cx.report(Diagnostic { severity, ..unknown });
        }
        Some(section)
    }

    /// Whether it may have this key.
    pub fn knows(&self, key: &str) -> bool {
        self.keys.iter().flat_map(|spellings| spellings.split('|')).any(|known| known == key)
    }

    /// A key and its value, which may be null.
    pub fn entry(&self, key: &str) -> Option<(&'a Text, &'a Yaml)> {
        let spellings = self.keys.iter().copied().find(|known| first_spelling(known) == key).unwrap_or(key);
        let found =
            self.entries.iter().find(|(name, _)| spellings.split('|').any(|key| key == name.as_str()));
        found.map(|(name, value)| (name, value))
    }

    pub fn get(&self, key: &str) -> Option<&'a Yaml> {
        self.entry(key).map(|(_, value)| value).filter(|value| !value.is_null())
    }

    /// Reports a key that is missing. `example` is a value for it, to show in the fix.
    pub fn require(&self, key: &str, example: &str, cx: &mut Compilation) -> Option<Self> {
        if self.get(key).is_some() {
            return Some(*self);
        }
        let span = self.entry(key).map_or(self.span, |(name, _)| name.span());
        let error = Diagnostic::error(span, format!("{} needs `{key}`", self.what));
        cx.report(error.help(format!("add it, as in `{key}: {example}`")));
        None
    }

    pub fn section(
        &self,
        key: &str,
        what: &'static str,
        keys: &'static [&'static str],
        cx: &mut Compilation,
    ) -> Option<Self> {
        let (name, value) = self.entry(key).filter(|(_, value)| !value.is_null())?;
        Self::open(value, name.span(), what, keys, cx)
    }

    pub fn text(&self, key: &str, cx: &mut Compilation) -> Option<&'a Text> {
        self.get(key)?.expect_text(key, cx)
    }

    pub fn required_text(&self, key: &str, example: &str, cx: &mut Compilation) -> Option<&'a Text> {
        self.require(key, example, cx)?.text(key, cx)
    }

    pub fn list(&self, key: &str, cx: &mut Compilation) -> &'a [Yaml] {
        self.get(key).and_then(|value| value.expect_list(key, cx)).unwrap_or_default()
    }

    pub fn map(&self, key: &str, cx: &mut Compilation) -> &'a [(Text, Yaml)] {
        self.get(key).and_then(|value| value.expect_map(key, cx)).unwrap_or_default()
    }

    pub fn bool(&self, key: &str, cx: &mut Compilation) -> Option<bool> {
        let value = self.get(key)?;
        value.expect(value.as_bool(), key, "`true` or `false`", cx)
    }

    pub fn count(&self, key: &str, cx: &mut Compilation) -> Option<u64> {
        let value = self.get(key)?;
        value.expect(value.as_int().and_then(|int| int.try_into().ok()), key, "a whole number, 0 or more", cx)
    }

    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)], cx: &mut Compilation) -> Option<T> {
        let text = self.text(key, cx)?;
        let chosen = choices.iter().find(|(name, _)| *name == text.as_str());
        if chosen.is_none() {
            let error = Diagnostic::error(text.span(), format!("`{key}` can't be `{text}` in {}", self.what));
            cx.report(error.suggest(text.as_str(), choices.iter().map(|(name, _)| name)));
        }
        chosen.map(|(_, value)| *value)
    }

    pub fn duration(&self, key: &str, cx: &mut Compilation) -> Option<Duration> {
        /// A thousand years, which keeps arithmetic on milliseconds far from overflow.
        const LONGEST: Duration = Duration::from_secs(1000 * 366 * 86_400);
        let text = self.text(key, cx)?;
        if let Some(variable) = Template::parse(text, 0..text.as_str().len(), cx).variables().next() {
            cx.report(variable.misplaced(&format!("`{key}`")));
            return None;
        }
        let error = match humantime::parse_duration(text.as_str()) {
            Ok(duration) if duration <= LONGEST => return Some(duration),
            Ok(_) => {
                Diagnostic::error(text.span(), format!("`{text}` is longer than the limit of 1000 years"))
            }
            Err(_) => Diagnostic::error(text.span(), format!("`{text}` is not a duration")).help(
                "write numbers with the units `ms`, `s`, `m`, `h`, `d` or `w`, as in `500ms` or `1m 30s`",
            ),
        };
        cx.report(error);
        None
    }
}

fn first_spelling(spellings: &str) -> &str {
    spellings.split('|').next().unwrap_or(spellings)
}
