//! Turns a grok expression into a regular expression, and says what each of its groups captures.

use std::collections::BTreeMap;

use pipesmith_dialects::regex;

use crate::diagnostic::Diagnostic;
use crate::source::Span;

const MAX_REGEX_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 50;
/// Followed by an index, it names the group of a `%{PATTERN:alias}`, whose alias may be no valid name.
const GROUP_PREFIX: &str = "grok__";

pub const DEFAULTS: &str = include_str!("patterns.txt");

pub type Patterns = BTreeMap<String, String>;

/// The definitions of a pattern file: on each line a name, a space and a pattern.
pub fn definitions(file: &str) -> impl Iterator<Item = (String, String)> {
    let lines = file.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '));
    lines.map(|(name, pattern)| (name.to_owned(), pattern.to_owned()))
}

#[derive(Debug, PartialEq)]
pub struct Capture {
    pub group: usize,
    pub path: String,
    /// A variant of the runtime's `Conversion`.
    pub conversion: &'static str,
}

pub fn expand(
    expression: &str,
    span: Span,
    patterns: &Patterns,
    named_only: bool,
) -> Result<(String, Vec<Capture>), Box<Diagnostic>> {
    let (regex, within, aliases, conversions) = Default::default();
    let mut expansion = Expansion { span, patterns, named_only, regex, within, aliases, conversions };
    expansion.write(expression)?;
    let syntax = regex::parse(expansion.regex.as_bytes())
        .map_err(|cause| Diagnostic::error(span, "this grok expression is malformed").label(cause))?;
    let captures = syntax.names.iter().enumerate().filter_map(|(group, name)| {
        let name = name.as_deref()?;
        let alias = name
            .strip_prefix(GROUP_PREFIX)
            .and_then(|index| expansion.aliases.get(index.parse::<usize>().ok()?));
        let path = alias.copied().unwrap_or(name);
        Some(Capture {
            group,
            path: path.to_owned(),
            conversion: expansion.conversions.get(path).unwrap_or(&"String"),
        })
    });
    let captures = captures.collect();
    Ok((expansion.regex, captures))
}

struct Expansion<'p> {
    span: Span,
    patterns: &'p Patterns,
    named_only: bool,
    regex: String,
    /// The patterns being expanded, outermost first.
    within: Vec<&'p str>,
    aliases: Vec<&'p str>,
    /// A type holds for every capture of that alias.
    conversions: BTreeMap<&'p str, &'static str>,
}

impl<'p> Expansion<'p> {
    fn write(&mut self, mut pattern: &'p str) -> Result<(), Box<Diagnostic>> {
        while let Some((before, after)) = pattern.split_once("%{") {
            self.regex.push_str(before);
            pattern = match after.split_once('}').filter(|(inside, _)| is_reference(inside)) {
                Some((reference, rest)) => self.write_reference(reference).map(|()| rest)?,
                None => {
                    self.regex.push_str("%{");
                    after
                }
            };
        }
        self.regex.push_str(pattern);
        Ok(())
    }

    fn write_reference(&mut self, reference: &'p str) -> Result<(), Box<Diagnostic>> {
        let mut parts = reference.split(':');
        let (name, alias, conversion) = (parts.next().unwrap_or_default(), parts.next(), parts.next());
        let pattern = self.pattern(name)?;
        let is_block = name.starts_with('_') && !self.within.is_empty();
        match alias.or((!self.named_only && !is_block).then_some(name)) {
            Some(alias) => {
                self.regex += &format!("(?P<{GROUP_PREFIX}{}>", self.aliases.len());
                self.aliases.push(alias);
                self.note_conversion(alias, conversion)?;
            }
            None => self.regex.push_str("(?:"),
        }
        self.within.push(name);
        self.write(pattern)?;
        self.within.pop();
        self.regex.push(')');
        Ok(())
    }

    fn pattern(&self, name: &str) -> Result<&'p str, Box<Diagnostic>> {
        let error = |message: String| Diagnostic::error(self.span, message);
        Err(Box::new(match self.patterns.get(name) {
            None => error(format!("there is no grok pattern called `{name}`"))
                .suggest(name, self.patterns.keys().filter(|name| !name.starts_with('_'))),
            Some(_) if self.within.contains(&name) => error(format!("the grok pattern `{name}` uses itself")),
            Some(_) if self.within.len() >= MAX_DEPTH || self.regex.len() > MAX_REGEX_BYTES => {
                error(format!("this grok expression expands past 1 MiB, or deeper than {MAX_DEPTH} patterns"))
            }
            Some(pattern) => return Ok(pattern),
        }))
    }

    fn note_conversion(&mut self, alias: &'p str, conversion: Option<&str>) -> Result<(), Box<Diagnostic>> {
        let conversion = match conversion.map(str::to_ascii_lowercase).as_deref() {
            None | Some("string") => return Ok(()),
            Some("int") => "Int",
            Some("float") => "Float",
            Some(other) => {
                let error =
                    Diagnostic::error(self.span, format!("a grok capture can't be converted to `{other}`"));
                return Err(Box::new(error.help("the types are `int`, `float` and `string`")));
            }
        };
        self.conversions.entry(alias).or_insert(conversion);
        Ok(())
    }
}

/// `PATTERN`, `PATTERN:alias` or `PATTERN:alias:type`. Anything else is part of the regular expression.
fn is_reference(text: &str) -> bool {
    let is_name = |part: &str| {
        !part.is_empty() && part.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-.".contains(&b))
    };
    text.split(':').count() <= 3 && text.split(':').all(is_name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Compilation;

    fn expanded(expression: &str, file: &str, named_only: bool) -> Result<(String, Vec<Capture>), String> {
        let span = Compilation::for_text("test", expression).1.span();
        expand(expression, span, &definitions(file).collect(), named_only).map_err(|error| error.message)
    }

    #[test]
    fn captures_are_numbered_as_the_regex_numbers_them() {
        let (regex, captures) =
            expanded("(a)%{N:size.kb:int}(?P<unit>b)%{N}", "# note\nN [0-9]", true).unwrap();
        assert_eq!(regex, "(a)(?P<grok__0>[0-9])(?P<unit>b)(?:[0-9])");
        let capture = |group, path: &str, conversion| Capture { group, path: path.to_owned(), conversion };
        assert_eq!(captures, [capture(2, "size.kb", "Int"), capture(3, "unit", "String")]);
    }

    #[test]
    fn every_default_expands_and_building_blocks_stay_hidden() {
        for (name, _) in definitions(DEFAULTS).filter(|(name, _)| !name.starts_with('_')) {
            let (_, captures) = expanded(&format!("%{{{name}}}"), DEFAULTS, false).unwrap();
            assert_eq!(captures[0].path, name);
            assert!(captures.iter().all(|capture| !capture.path.starts_with('_')));
        }
    }

    #[test]
    fn mistakes_are_named() {
        let error = |expression| expanded(expression, "A %{B}\nB %{A}\nC c", true).unwrap_err();
        assert_eq!(error("%{A}"), "the grok pattern `A` uses itself");
        assert_eq!(error("%{D}"), "there is no grok pattern called `D`");
        assert_eq!(error("%{C:c:date}"), "a grok capture can't be converted to `date`");
        assert_eq!(error("(%{C}"), "this grok expression is malformed");
    }
}
