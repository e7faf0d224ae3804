//! Literals and names, and the environment variables that may stand in them.

use std::ops::Range;

use pipesmith_core::quoting;

use super::cursor::is_word_char;
use super::fold::literal_type;
use super::{Parsed, Parser};
use crate::bloblang::ast::{Expr, ExprKind, Literal, Name};
use crate::diagnostic::Diagnostic;
use crate::env::{self, Part, Reference, Template};

const WORDS: [(&str, Literal); 3] =
    [("true", Literal::Bool(true)), ("false", Literal::Bool(false)), ("null", Literal::Null)];
const RAW_QUOTES: &str = "\"\"\"";

impl<'t> Parser<'t> {
    pub(super) fn sees_scalar(&self) -> bool {
        let rest = self.cursor.rest();
        rest.starts_with('"')
            || rest.strip_prefix('-').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit())
            || WORDS.iter().any(|(word, _)| rest.starts_with(word))
            || matches!(self.env_reference(), Some((Reference::Variable { .. }, _)))
    }

    pub(super) fn scalar(&mut self) -> Parsed<ExprKind> {
        if self.cursor.sees("\"") {
            return self.string();
        }
        if let Some((reference, length)) = self.env_reference() {
            return self.env_literal(reference, length);
        }
        let start = self.cursor.at;
        let (literal, help) = match WORDS.into_iter().find(|(word, _)| self.cursor.eat(word)) {
            Some((_, literal)) => (literal, "write `this.` before a field whose name starts like a literal"),
            None => (self.number()?, "numbers are plain decimals, with no exponent, prefix or separator"),
        };
        if self.cursor.word().is_empty() {
            return Ok(ExprKind::Literal(literal));
        }
        let message = format!("`{}` is not a literal", self.cursor.since(start));
        Err(self.syntax_error(Diagnostic::error(self.span_from(start), message).help(help)))
    }

    fn number(&mut self) -> Parsed<Literal> {
        let start = self.cursor.at;
        let sign = if self.cursor.eat("-") { -1 } else { 1 };
        let digits_start = self.cursor.at;
        self.cursor.digits();
        let has_fraction = self.cursor.attempt(|c| c.eat(".") && c.digits());
        let digits = self.cursor.since(digits_start);
        let number = if has_fraction {
            digits
                .parse()
                .ok()
                .filter(|float: &f64| float.is_finite())
                .map(|float| Literal::Float(float.copysign(sign.into())))
        } else {
            digits.parse().ok().map(|int: i64| Literal::Int(int * i64::from(sign)))
        };
        number.ok_or_else(|| {
            let error = Diagnostic::error(self.span_from(start), "this number is too large for a literal");
            self.syntax_error(
                error.help("write it as a string, and convert it with `.uint64()` or `.number()`"),
            )
        })
    }

    /// Imported files and templates have no variables.
    fn has_variables(&self) -> bool {
        self.importing.is_empty() && !self.text.is_literal()
    }

    /// The `${..}` at the cursor, and its length.
    pub(super) fn env_reference(&self) -> Option<(Reference<'t>, usize)> {
        env::reference(self.cursor.rest()).filter(|_| self.has_variables())
    }

    fn env_literal(&mut self, reference: Reference<'_>, length: usize) -> Parsed<ExprKind> {
        let start = self.cursor.at;
        let joined = self.cursor.rest()[length..].starts_with(|c| is_word_char(c) || c == '(' || c == '$');
        let defaults_to_code = matches!(reference, Reference::Variable { default: Some(default), filter: None, .. }
            if !default.is_empty() && pipesmith_core::json::validate(default.as_bytes()).is_err());
        if joined || defaults_to_code {
            return Err(self.env_changes_code());
        }
        self.cursor.at += length;
        Ok(ExprKind::EnvLiteral(self.template(start..self.cursor.at)))
    }

    pub(super) fn template(&mut self, range: Range<usize>) -> Template {
        let errors = self.cx.error_count();
        let template = Template::parse(self.text, range, self.cx);
        self.findings.failed |= self.cx.error_count() > errors;
        template
    }

    fn string(&mut self) -> Parsed<ExprKind> {
        let start = self.cursor.at;
        if !self.cursor.eat(RAW_QUOTES) {
            return self.quoted_string();
        }
        if !self.cursor.skip_past(RAW_QUOTES) {
            return Err(
                self.syntax_error(Diagnostic::error(self.span_from(start), "this string is never closed"))
            );
        }
        let inside = start + RAW_QUOTES.len()..self.cursor.at - RAW_QUOTES.len();
        Ok(if self.has_variables() {
            string_of(self.template(inside))
        } else {
            ExprKind::Literal(Literal::String(self.text.as_str()[inside].into()))
        })
    }

    fn quoted_string(&mut self) -> Parsed<ExprKind> {
        let start = self.cursor.at;
        self.cursor.eat("\"");
        if !self.cursor.close_quote() {
            let error = Diagnostic::error(self.span_from(start), "this string is not closed on its line");
            return Err(self.syntax_error(error.help("a string of several lines takes `\"\"\"` at each end")));
        }
        let inside = start + 1..self.cursor.at - 1;
        let source = &self.text.as_str()[inside.clone()];
        let bytes = quoting::unescape(source.as_bytes(), b'"').map_err(|at| {
            let length = source[at..].chars().take(2).map(char::len_utf8).sum::<usize>();
            let span = self.text.span_of(inside.start + at..inside.start + at + length);
            let error = Diagnostic::error(span, "this is not a valid escape");
            self.syntax_error(
                error.help("write `\\\\` for a backslash, or use a raw string: `\"\"\"...\"\"\"`"),
            )
        })?;
        if !self.has_variables() || env::references(source).next().is_none() {
            return Ok(ExprKind::Literal(Literal::String(bytes)));
        }
        // What is written here has escapes, defaults included. A variable's value has none.
        let mut template = self.template(inside);
        for part in &mut template.parts {
            let (Part::Text(text) | Part::Variable(env::Variable { default: Some(text), .. })) = part else {
                continue;
            };
            let unescaped =
                quoting::unescape(text.as_bytes(), b'"').ok().and_then(|bytes| String::from_utf8(bytes).ok());
            *text = unescaped.ok_or_else(|| {
                let error =
                    Diagnostic::error(self.span_from(start), "a string with a variable must be valid UTF-8");
                self.syntax_error(error.help("split it in two, joined by `+`"))
            })?;
        }
        Ok(string_of(template))
    }

    /// A word or a quoted string.
    pub(super) fn name(&mut self, what: &str) -> Parsed<Name> {
        let start = self.cursor.at;
        let text = if self.cursor.sees("\"") {
            let ExprKind::Literal(Literal::String(bytes)) = self.quoted_string()? else {
                self.cursor.at = start;
                self.cursor.skip_past("${");
                self.cursor.at -= "${".len();
                return Err(self.env_changes_code());
            };
            String::from_utf8_lossy(&bytes).into_owned()
        } else if self.cursor.rest().starts_with(is_word_char) {
            self.cursor.word().to_owned()
        } else {
            return Err(self.expected(what));
        };
        Ok(Name { text, span: self.span_from(start) })
    }

    /// After `[`.
    pub(super) fn array(&mut self) -> Parsed<ExprKind> {
        self.list("]", Self::expression).map(ExprKind::Array)
    }

    /// After `{`.
    pub(super) fn object(&mut self) -> Parsed<ExprKind> {
        self.list("}", Self::entry).map(ExprKind::Object)
    }

    fn entry(&mut self) -> Parsed<(Expr, Expr)> {
        let start = self.cursor.at;
        let quoted = self.cursor.sees("\"");
        let key = if quoted {
            self.quoted_string().map(|key| self.expr_from(start, key))?
        } else {
            self.expression()?
        };
        self.cursor.spaces();
        if quoted && self.cursor.rest().starts_with(['+', '.']) {
            return Err(
                self.error_here("expected `:`", "put a key that is computed from a string in parentheses")
            );
        }
        self.expect(":")?;
        if let Some(found) = literal_type(&key).filter(|&found| found != "a string") {
            self.note_error(Diagnostic::error(key.span, format!("a key must be a string, not {found}")));
        }
        self.cursor.blanks();
        Ok((key, self.expression()?))
    }
}

fn string_of(template: Template) -> ExprKind {
    match template.as_constant() {
        Some(text) => ExprKind::Literal(Literal::String(text.into())),
        None => ExprKind::EnvString(template),
    }
}
