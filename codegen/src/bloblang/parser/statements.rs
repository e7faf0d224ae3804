//! Whole mappings, and their statements.

use std::mem;

use super::cursor::{Cursor, is_word_char};
use super::{Parsed, Parser, SyntaxError};
use crate::bloblang::ast::{Expr, Mapping, Name, Statement, StatementKind, Target};
use crate::diagnostic::Diagnostic;
use crate::env::Reference;

/// After this many, further mistakes are more likely to be echoes of the first.
const MAX_SYNTAX_ERRORS: usize = 10;
const TARGETS: &str = "assign with `root.path = ...`, `let name = ...` or `meta key = ...`";

impl Parser<'_> {
    pub(super) fn mapping(&mut self) -> Option<Mapping> {
        let statements = self.top_level().map_err(|error| self.note_syntax(error)).ok()?;
        let mapping = Mapping { span: self.text.span(), statements, maps: mem::take(&mut self.maps) };
        if !self.findings.failed {
            self.warn_of_missing_maps(&mapping);
        }
        Some(mapping)
    }

    /// `from "file"`, a lone expression, or statements.
    fn top_level(&mut self) -> Parsed<Vec<Statement>> {
        self.cursor.blanks();
        if self.cursor.ahead(|c| c.keyword("from") && c.sees("\"")) {
            return self.whole_file_import();
        }
        if self.cursor.ahead(starts_statement) {
            return Ok(self.statements());
        }
        if !self.cursor.ahead(|c| c.keyword("if")) {
            return self.lone_expression();
        }
        // Only an `if` can be either. If it is neither, the reading that got further knows best.
        let start = self.cursor;
        let as_expression = self.lone_expression();
        let Err(expression_error) = as_expression else { return as_expression };
        let expression_findings = mem::take(&mut self.findings);
        self.cursor = start;
        match self.statement() {
            Err(error) if error.at < expression_error.at => {
                self.findings = expression_findings;
                Err(expression_error)
            }
            _ => {
                self.findings = Default::default();
                self.cursor = start;
                Ok(self.statements())
            }
        }
    }

    fn lone_expression(&mut self) -> Parsed<Vec<Statement>> {
        // With no default to show that it is a literal, a variable that is the whole mapping is taken for code.
        if let Some((Reference::Variable { default: None, .. }, length)) = self.env_reference()
            && self.cursor.rest()[length..].trim().is_empty()
        {
            return Err(self.env_changes_code());
        }
        let value = self.expression()?;
        let end = self.cursor;
        self.cursor.blanks();
        if !self.cursor.at_end() {
            if self.cursor.at > end.at && self.cursor.ahead(starts_statement) {
                let message = "a lone expression must be the whole of the mapping";
                return Err(self
                    .syntax_error(Diagnostic::error(value.span, message).help("write `root = ` before it")));
            }
            self.cursor = end;
            if self.cursor.eat_after_spaces("=") && !self.cursor.sees("=") {
                self.cursor = end;
                self.cursor.spaces();
                return Err(self.error_here("this can't be assigned to", TARGETS));
            }
            self.cursor = end;
            return Err(self.expected("the end of the mapping"));
        }
        let span = value.span;
        Ok(vec![Statement {
            span,
            line: 1,
            kind: StatementKind::Assign { target: Target::Root(Vec::new()), value },
        }])
    }

    /// Statements, maps and imports, to the end of the text.
    pub(super) fn statements(&mut self) -> Vec<Statement> {
        let mut statements = Vec::new();
        let mut errors = 0;
        self.cursor.blanks();
        loop {
            let start = self.cursor;
            if let Err(error) = self.item(&mut statements) {
                self.note_syntax(error);
                self.skip_statement(start);
                errors += 1;
            }
            self.cursor.blanks();
            if self.cursor.at_end() || errors == MAX_SYNTAX_ERRORS {
                return statements;
            }
        }
    }

    fn item(&mut self, statements: &mut Vec<Statement>) -> Parsed<()> {
        let start = self.cursor.at;
        if self.cursor.keyword("import") {
            self.import_maps()?;
        } else if self.cursor.keyword("map") {
            self.map_start = Some(start);
            let map = self.map();
            self.map_start = None;
            self.define(map?, None);
        } else {
            statements.push(self.statement()?);
        }
        let ends = self.cursor.line_break() || self.cursor.rest().trim_start_matches([' ', '\t']).is_empty();
        if ends { Ok(()) } else { Err(self.expected("a line break")) }
    }

    /// Moves to the next line that starts a statement, indented no further than the one at `start`.
    fn skip_statement(&mut self, start: Cursor<'_>) {
        let indent = start.since(0).rsplit('\n').next().map_or(0, str::len);
        while self.cursor.skip_past("\n") {
            if self.cursor.take_while(|c| c == ' ' || c == '\t').len() <= indent
                && self.cursor.ahead(starts_statement)
            {
                return;
            }
        }
        self.cursor.take_while(|_| true);
    }

    pub(super) fn block(&mut self) -> Parsed<Vec<Statement>> {
        self.expect("{")?;
        let mut statements = Vec::new();
        while !self.cursor.eat_after_blanks("}") {
            if !statements.is_empty() && !self.cursor.line_break() {
                return Err(self.expected("a line break or `}`"));
            }
            self.cursor.blanks();
            statements.push(self.nested(Self::statement)?);
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let start = self.cursor.at;
        self.height = 0;
        let kind = if self.cursor.attempt(|c| c.keyword("if") && !c.sees("=")) {
            let (branches, otherwise) = self.branches(Self::block)?;
            StatementKind::If { branches, otherwise: otherwise.unwrap_or_default() }
        } else {
            StatementKind::Assign { target: self.target()?, value: self.assigned_value()? }
        };
        // Benthos counts the lines of a map from the map's own first line.
        let breaks_before = |offset| self.line_breaks.partition_point(|&at| at < offset);
        let line = breaks_before(start) - breaks_before(self.map_start.unwrap_or(0)) + 1;
        Ok(Statement { span: self.span_from(start), line: u32::try_from(line).unwrap_or(u32::MAX), kind })
    }

    /// What is assigned to, and the space before its `=`.
    fn target(&mut self) -> Parsed<Target> {
        if self.cursor.keyword("meta") {
            let key = if self.cursor.sees("=") { None } else { Some(self.name("a metadata key or `=`")?) };
            self.cursor.spaces();
            return Ok(Target::Metadata(key));
        }
        let target = if self.cursor.keyword("let") {
            Target::Variable(self.name("the variable's name")?)
        } else {
            Target::Root(self.target_path()?)
        };
        self.space_before("=")?;
        Ok(target)
    }

    fn target_path(&mut self) -> Parsed<Vec<Name>> {
        if !self.cursor.rest().starts_with(is_word_char) {
            return Err(self.not_a_statement());
        }
        let mut path = vec![self.name("an assignment")?];
        while self.cursor.eat(".") {
            path.push(self.name("the name of a field")?);
            self.grow()?;
        }
        self.height = 0;
        match path[0].text.as_str() {
            "root" => drop(path.remove(0)),
            "this" => self.note_warning(
                Diagnostic::warning(path[0].span, "this assigns to a field named `this`")
                    .help("the new document is `root`"),
            ),
            "map" | "import" if path.len() == 1 && !self.cursor.ahead(|c| c.eat_after_spaces("=")) => {
                let message = format!("`{}` is not allowed inside a block", path[0].text);
                return Err(self.syntax_error(
                    Diagnostic::error(path[0].span, message).help("move it to the top level"),
                ));
            }
            _ => {}
        }
        Ok(path)
    }

    fn not_a_statement(&mut self) -> SyntaxError {
        if self.cursor.rest().starts_with(['$', '@']) && !self.cursor.sees("${") {
            self.error_here("a statement can't start with this", TARGETS)
        } else {
            self.expected("an assignment")
        }
    }

    fn assigned_value(&mut self) -> Parsed<Expr> {
        self.expect("=")?;
        if !self.cursor.spaces() && !self.cursor.ahead(|c| c.at_end() || c.line_break()) {
            return Err(self.error_here("expected a space after `=`", "an assignment is written `a = b`"));
        }
        self.expression()
    }

    pub(super) fn space_before(&mut self, token: &str) -> Parsed<()> {
        if self.cursor.sees(token) {
            return Err(self.error_here(format!("expected a space before `{token}`"), "add one"));
        }
        self.cursor.spaces();
        Ok(())
    }
}

/// Whether the text can only be a statement other than `if`, or a map or an import.
fn starts_statement(cursor: &mut Cursor<'_>) -> bool {
    if ["import", "map", "let"].into_iter().any(|keyword| cursor.keyword(keyword)) {
        return true;
    }
    let segment = |c: &mut Cursor<'_>| if c.eat("\"") { c.close_quote() } else { !c.word().is_empty() };
    if cursor.keyword("meta") {
        return segment(cursor) || cursor.sees("=") && !cursor.sees("==");
    }
    let mut is_path = !cursor.word().is_empty();
    while is_path && cursor.eat(".") {
        is_path = segment(cursor);
    }
    is_path && cursor.eat_after_spaces("=") && !cursor.sees("=")
}
