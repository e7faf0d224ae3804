//! Text with `${! query }` in it.

use std::mem;

use super::{Parsed, Parser};
use crate::bloblang::ast::{Interpolation, Piece};
use crate::diagnostic::Diagnostic;
use crate::env::{Part, Reference, Template};

impl Parser<'_> {
    pub(super) fn interpolation(&mut self) -> Parsed<Interpolation> {
        let mut pieces = Vec::new();
        let mut text = Template::default();
        loop {
            text.push_text(self.cursor.take_while(|c| c != '$'));
            let query = self.cursor.eat("${!");
            if (query || self.cursor.at_end()) && !text.parts.is_empty() {
                pieces.push(Piece::Text(mem::take(&mut text)));
            }
            if query {
                pieces.push(self.query()?);
            } else if self.cursor.at_end() {
                return Ok(Interpolation { span: self.text.span(), pieces });
            } else {
                self.dollar(&mut text)?;
            }
        }
    }

    fn query(&mut self) -> Parsed<Piece> {
        let query = self.expression()?;
        if self.cursor.eat_after_spaces("}") { Ok(Piece::Query(query)) } else { Err(self.expected("`}`")) }
    }

    /// A `$` that starts no query: an escaped one, a variable, or only itself.
    fn dollar(&mut self, text: &mut Template) -> Parsed<()> {
        let start = self.cursor.at;
        if self.cursor.eat("${{!") {
            if !self.cursor.skip_past("}}") {
                let error = Diagnostic::error(self.span_from(start), "this is never closed by `}}`");
                return Err(self.syntax_error(error));
            }
            text.push_text("$");
            self.append(text, start + "${".len(), self.cursor.at - "}".len());
        } else if let Some((reference, length)) = self.env_reference() {
            if matches!(reference, Reference::Variable { default: Some(default), .. } if default.contains("${!"))
            {
                return Err(self.env_changes_code());
            }
            self.cursor.at += length;
            self.append(text, start, self.cursor.at);
        } else {
            self.cursor.eat("$");
            text.push_text("$");
        }
        Ok(())
    }

    fn append(&mut self, text: &mut Template, start: usize, end: usize) {
        for part in self.template(start..end).parts {
            match part {
                Part::Text(more) => text.push_text(&more),
                variable => text.parts.push(variable),
            }
        }
    }
}
