//! Says what was expected and what was found, and recognises the usual slips.

use super::cursor::Cursor;
use super::{Parsed, Parser, SyntaxError};
use crate::diagnostic::Diagnostic;

const BUILD_ENV: &str = "a variable can stand for a literal, or in a string; \
    to let it change code, give its value when building, with `--build-env NAME=VALUE`";

impl Parser<'_> {
    pub(super) fn syntax_error(&self, diagnostic: Diagnostic) -> SyntaxError {
        SyntaxError { at: self.cursor.at, diagnostic: Box::new(diagnostic) }
    }

    /// An error at the next token.
    pub(super) fn error_here(&self, message: impl Into<String>, help: &str) -> SyntaxError {
        let at = self.cursor.at;
        let span = self.text.span_of(at..at + next_token(self.cursor).len());
        self.syntax_error(Diagnostic::error(span, message.into()).help(help))
    }

    pub(super) fn expected(&mut self, what: &str) -> SyntaxError {
        let after_space = self.cursor.spaces();
        if self.cursor.sees("${") && !self.cursor.sees("${!") {
            return self.env_changes_code();
        }
        let token = next_token(self.cursor);
        let found = match token {
            "" if self.cursor.at_end() => "the end".to_owned(),
            "" => "a line break".to_owned(),
            _ => format!("`{}`", token.escape_debug().to_string().replace("\\\"", "\"").replace("\\'", "'")),
        };
        let at = self.cursor.at;
        let error = Diagnostic::error(
            self.text.span_of(at..at + token.len()),
            format!("expected {what}, found {found}"),
        );
        self.syntax_error(match usual_slip(self.cursor, after_space) {
            Some(help) => error.help(help),
            None => error,
        })
    }

    pub(super) fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.cursor.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub(super) fn env_changes_code(&self) -> SyntaxError {
        if self.importing.is_empty() {
            self.error_here("this environment variable would change the code of the mapping", BUILD_ENV)
        } else {
            let message = "environment variables are not substituted in imported files";
            self.error_here(message, "read it with `env(\"NAME\")`")
        }
    }
}

/// A word, a `${VAR}` or a single character; nothing at the end of a line.
fn next_token(mut cursor: Cursor<'_>) -> &str {
    let start = cursor.at;
    if !cursor.attempt(|c| c.eat("${") && c.skip_past("}")) && cursor.word().is_empty() {
        let next = cursor.rest().chars().next().filter(|c| !matches!(c, '\r' | '\n'));
        cursor.at += next.map_or(0, char::len_utf8);
    }
    cursor.since(start)
}

fn usual_slip(cursor: Cursor<'_>, after_space: bool) -> Option<&'static str> {
    const CONTINUATIONS: [char; 8] = ['.', '+', '*', '/', '%', '|', '&', ','];
    let starts_line = cursor.since(0).trim_end_matches([' ', '\t']).ends_with('\n');
    let continued_below = cursor.ahead(|c| {
        let broken = c.line_break();
        c.blanks();
        broken && c.rest().starts_with(CONTINUATIONS)
    });
    let rest = cursor.rest();
    Some(match rest.chars().next()? {
        c if continued_below || starts_line && CONTINUATIONS.contains(&c) => {
            "a line may break after a dot, an operator or a comma, but not before one"
        }
        '#' if !rest.contains('\n') => "a comment must end with a line break",
        '\'' => "strings take double quotes",
        '[' if !after_space => "read an element with `.0` or `.index(n)`, and a field with `.get(name)`",
        '=' if !rest.starts_with("=>") => "compare with `==`",
        ';' => "statements are separated by line breaks",
        '$' if rest.starts_with("${!") => "`${! }` is for interpolated fields: write the query itself",
        _ => return None,
    })
}
