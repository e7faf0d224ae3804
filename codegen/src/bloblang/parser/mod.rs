//! A recursive-descent parser that accepts and refuses what Benthos does.
//!
//! A mistake of syntax abandons its statement; any other is noted and parsing goes on, so that one
//! `check` shows them all.

mod calls;
mod control;
mod cursor;
mod expressions;
mod fold;
mod implied;
mod imports;
mod interpolation;
mod literals;
mod maps;
mod statements;
mod syntax_errors;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::PathBuf;

use self::cursor::Cursor;
use super::ast::{Expr, ExprKind, Interpolation, Literal, Mapping, NamedMap};
use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::source::{Span, Text};

/// How deeply brackets, blocks and imports may nest.
const MAX_NESTING: usize = 200;
/// How tall a tree may grow, as each link in a chain of operators or methods adds a level.
const MAX_HEIGHT: usize = 500;

/// Parses a mapping. If there is none, the reasons have been reported.
pub fn parse_mapping(text: &Text, cx: &mut Compilation) -> Option<Mapping> {
    let mut parser = Parser::new(text, cx);
    let mapping = parser.mapping();
    parser.finish(mapping)
}

/// Parses text that may hold `${! query }`. If it can't, the reasons have been reported.
pub fn parse_interpolation(text: &Text, cx: &mut Compilation) -> Option<Interpolation> {
    let mut parser = Parser::new(text, cx);
    let interpolation = parser.interpolation().map_err(|error| parser.note_syntax(error));
    parser.finish(interpolation.ok())
}

struct SyntaxError {
    /// How far the parser had come.
    at: usize,
    diagnostic: Box<Diagnostic>,
}

type Parsed<T> = Result<T, SyntaxError>;

/// What has been found wrong, held back until it is known which reading of the text stands.
#[derive(Default)]
struct Findings {
    diagnostics: Vec<Diagnostic>,
    failed: bool,
}

struct Parser<'t> {
    text: &'t Text,
    cursor: Cursor<'t>,
    cx: &'t mut Compilation,
    findings: Findings,
    /// The chain of imports that led here; empty in the config itself.
    importing: Vec<PathBuf>,
    maps: Vec<NamedMap>,
    /// Where each of them is named.
    map_names: HashMap<String, Span>,
    /// The parameters of the enclosing lambdas.
    parameters: Vec<(String, Span)>,
    /// The offset of every line break.
    line_breaks: Vec<usize>,
    /// Where the enclosing map starts.
    map_start: Option<usize>,
    nesting: usize,
    /// The height of the tallest tree finished inside the one being parsed.
    height: usize,
}

impl<'t> Parser<'t> {
    fn new(text: &'t Text, cx: &'t mut Compilation) -> Self {
        Self {
            text,
            cursor: Cursor::new(text.as_str()),
            cx,
            findings: Findings::default(),
            importing: Vec::new(),
            maps: Vec::new(),
            map_names: HashMap::new(),
            parameters: Vec::new(),
            line_breaks: text.as_str().match_indices('\n').map(|(offset, _)| offset).collect(),
            map_start: None,
            nesting: 0,
            height: 0,
        }
    }

    fn finish<T>(self, parsed: Option<T>) -> Option<T> {
        for diagnostic in self.findings.diagnostics {
            self.cx.report(diagnostic);
        }
        parsed.filter(|_| !self.findings.failed)
    }

    fn span_from(&self, start: usize) -> Span {
        self.text.span_of(start..self.cursor.at)
    }

    fn expr_from(&self, start: usize, kind: ExprKind) -> Expr {
        Expr { span: self.span_from(start), kind }
    }

    fn note_error(&mut self, error: Diagnostic) {
        self.findings.failed = true;
        self.findings.diagnostics.push(error);
    }

    fn note_syntax(&mut self, error: SyntaxError) {
        self.note_error(*error.diagnostic);
    }

    fn note_warning(&mut self, warning: Diagnostic) {
        self.findings.diagnostics.push(warning);
    }

    /// Parses something one level further in.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            let message = format!("this is nested more than {MAX_NESTING} deep");
            return Err(self.error_here(message, "move the inner parts into variables, with `let`"));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    /// Parses a tree whose height is counted apart from that of its siblings.
    fn subtree(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let siblings = std::mem::take(&mut self.height);
        let parsed = parse(self);
        self.height = self.height.max(siblings);
        parsed
    }

    /// Counts a node put on top of the current subtree.
    fn grow(&mut self) -> Parsed<()> {
        self.height += 1;
        if self.height > MAX_HEIGHT {
            let message = format!("this chains more than {MAX_HEIGHT} operators, fields and methods");
            return Err(self.error_here(message, "split it into several statements, with `let`"));
        }
        Ok(())
    }
}

/// Stands for an expression that has been reported, and draws no further complaint.
const MISTAKE: ExprKind = ExprKind::This;

fn literal(span: Span, literal: Literal) -> Expr {
    Expr { span, kind: ExprKind::Literal(literal) }
}
