//! Keeps the environment's values out of what is served.
//!
//! A page has more readers than a log, and shows records, into which a mapping or a user's Rust can
//! copy any variable. So every variable is a suspect here, whatever its name.

use std::sync::LazyLock;

use pipesmith_core::json;
use pipesmith_host::secrets;

static ENVIRONMENT: LazyLock<Variables> = LazyLock::new(|| {
    let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    let all = std::env::vars_os().map(|(name, value)| (text(name), text(value)));
    Variables::new(all.inspect(|(name, value)| secrets::note(name, value)))
});

/// An error, a record or a cell, with `${NAME}` for each variable's value.
pub fn text(text: &str) -> String {
    secrets::hide(&ENVIRONMENT.hide(text)).into_owned()
}

/// As [`text`], for what was cut, perhaps in the middle of a value.
pub(crate) fn start_of_text(start: &str) -> String {
    ENVIRONMENT.without_begun_value(&text(start)).to_owned()
}

/// A metric's label, where a variable such as a region is meant to be seen. It hides what a log would.
pub fn label(label: &str) -> String {
    LazyLock::force(&ENVIRONMENT);
    secrets::hide(label).into_owned()
}

/// Names and values, the longest value first, since one may hold another.
struct Variables(Vec<(String, String)>);

impl Variables {
    fn new(variables: impl Iterator<Item = (String, String)>) -> Self {
        let long = variables.filter(|(_, value)| value.trim().len() >= secrets::MIN_BYTES);
        let forms = |value: &str| [value.to_owned(), as_in_json(value)];
        let mut all: Vec<_> =
            long.flat_map(|(name, value)| forms(value.trim()).map(|form| (name.clone(), form))).collect();
        all.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
        Self(all)
    }

    fn hide(&self, text: &str) -> String {
        let hide_one = |text: String, (name, value): &(String, String)| match text.contains(value) {
            true => text.replace(value, &format!("${{{name}}}")),
            false => text,
        };
        self.0.iter().fold(text.to_owned(), hide_one)
    }

    fn without_begun_value<'a>(&self, text: &'a str) -> &'a str {
        let begins_one = |&at: &usize| self.0.iter().any(|(_, value)| value.starts_with(&text[at..]));
        &text[..text.char_indices().map(|(at, _)| at).find(begins_one).unwrap_or(text.len())]
    }
}

fn as_in_json(value: &str) -> String {
    let mut quoted = Vec::new();
    json::write_string(value.as_bytes(), &mut quoted);
    String::from_utf8_lossy(&quoted[1..quoted.len() - 1]).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_give_way_to_their_names() {
        let variables = [("A", "say \"sesame\""), ("B", "sesame"), ("DEBUG", "true")];
        let variables =
            Variables::new(variables.into_iter().map(|(name, value)| (name.into(), value.into())));
        assert_eq!(
            variables.hide(r#"{"a":"say \"sesame\"","ok":true} say "sesame" sesame"#),
            r#"{"a":"${A}","ok":true} ${A} ${B}"#
        );
        assert_eq!(variables.without_begun_value("open sesa"), "open ");
    }
}
