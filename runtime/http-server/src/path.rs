//! Paths with parameters, such as `/users/{id}` and `/files/{name:.+}`.

use pipesmith_core::{Result, bail};
use pipesmith_regex::Pattern;

/// One that ends with `/` takes every path below it too.
pub struct Template {
    /// A plain path needs none.
    pattern: Option<Pattern>,
    /// Each parameter's name, and its group in the pattern.
    parameters: Vec<(String, usize)>,
}

impl Template {
    pub fn parse(path: &str) -> Result<Self> {
        if !path.starts_with('/') {
            bail!("the path `{path}` must start with `/`");
        }
        if !path.contains(['{', '}']) && !path.ends_with('/') {
            return Ok(Self { pattern: None, parameters: Vec::new() });
        }
        let (mut pattern, mut names, mut rest) = ("^".to_owned(), Vec::new(), path);
        while let Some(start) = rest.find(['{', '}']) {
            let Some(length) = braced_length(&rest[start..]) else {
                bail!("the braces of the path `{path}` don't pair up");
            };
            let inside = &rest[start + 1..start + length - 1];
            let (name, form) = inside.split_once(':').unwrap_or((inside, "[^/]+"));
            if name.is_empty() || form.is_empty() {
                bail!("a parameter of the path `{path}` must be {{NAME}} or {{NAME:PATTERN}}");
            }
            pattern += &format!("{}(?P<parameter{}>{form})", escaped(&rest[..start]), names.len());
            names.push(name.to_owned());
            rest = &rest[start + length..];
        }
        pattern += &escaped(rest);
        pattern += if path.ends_with('/') { "" } else { "$" };
        let pattern = Pattern::prepare(pattern.as_bytes()).map_err(|cause| cause.context(path))?;
        let group =
            |index| pattern.names().iter().position(|name| *name == Some(format!("parameter{index}")));
        let parameters =
            names.into_iter().enumerate().filter_map(|(index, name)| Some((name, group(index)?)));
        Ok(Self { parameters: parameters.collect(), pattern: Some(pattern) })
    }

    pub fn is_plain(&self) -> bool {
        self.pattern.is_none()
    }

    pub fn matches(&self, path: &str) -> bool {
        self.pattern.as_ref().is_some_and(|pattern| pattern.is_match(path.as_bytes()))
    }

    /// The name and value of each parameter.
    pub fn read<'a>(&'a self, path: &'a str) -> Vec<(&'a str, &'a [u8])> {
        let Some(pattern) = self.pattern.as_ref().filter(|_| !self.parameters.is_empty()) else {
            return Vec::new();
        };
        let found = pattern.first_match(path.as_bytes(), |groups| {
            self.parameters
                .iter()
                .filter_map(|(name, group)| Some((name.as_str(), groups.get(*group)?)))
                .collect()
        });
        found.unwrap_or_default()
    }
}

/// How much of `text` it takes to close the brace that it starts with.
fn braced_length(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'{' => depth += 1,
            b'}' if depth == 1 => return Some(at + 1),
            b'}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    None
}

fn escaped(literal: &str) -> String {
    let escape = |c: char| r"\.+*?()|[]^$".contains(c).then_some('\\').into_iter().chain([c]);
    literal.chars().flat_map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_parameters_and_takes_what_is_below_a_folder() {
        let template = Template::parse("/v1.0/{year:(19|20)[0-9]{2}}/{name}").unwrap();
        assert_eq!(template.read("/v1.0/2001/a b"), [("year", &b"2001"[..]), ("name", b"a b")]);
        assert!(!["/v1x0/2001/a", "/v1.0/201/a", "/v1.0/2001/a/b"].iter().any(|path| template.matches(path)));
        assert!(Template::parse("/a/").unwrap().matches("/a/b/c"));
        assert!(Template::parse("/a").unwrap().is_plain());
        assert!(["a", "/{a", "/a}", "/{}", "/{a:(}"].iter().all(|path| Template::parse(path).is_err()));
    }
}
