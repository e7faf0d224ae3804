//! Operators, chains of fields and methods, lambdas and references.

use super::cursor::is_word_char;
use super::{Parsed, Parser, literal};
use crate::bloblang::ast::{Expr, ExprKind, Literal, Name, Operator};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Each operator with how tightly it binds, and before any other that it starts with.
const OPERATORS: [(Operator, u8); 14] = [
    (Operator::And, 0),
    (Operator::Or, 0),
    (Operator::Equal, 1),
    (Operator::NotEqual, 1),
    (Operator::LessOrEqual, 1),
    (Operator::GreaterOrEqual, 1),
    (Operator::Less, 1),
    (Operator::Greater, 1),
    (Operator::Add, 2),
    (Operator::Subtract, 2),
    (Operator::Multiply, 3),
    (Operator::Divide, 3),
    (Operator::Remainder, 3),
    (Operator::Coalesce, 3),
];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.cursor.spaces();
        self.nested(|parser| parser.operators(0))
    }

    /// Operands joined by operators that bind at least as tightly as `loosest`.
    fn operators(&mut self, loosest: u8) -> Parsed<Expr> {
        self.subtree(|parser| {
            let start = parser.cursor.at;
            let mut left = parser.operand()?;
            while let Some((operator, binding)) = parser.next_operator(loosest) {
                parser.cursor.blanks();
                let right = parser.operators(binding + 1)?;
                left = parser.binary(start, operator, left, right)?;
            }
            Ok(left)
        })
    }

    /// Takes the next operator, if it binds tightly enough.
    fn next_operator(&mut self, loosest: u8) -> Option<(Operator, u8)> {
        let mut cursor = self.cursor;
        cursor.spaces();
        let (operator, binding) =
            OPERATORS.into_iter().find(|(operator, _)| cursor.eat(operator.symbol()))?;
        (binding >= loosest).then(|| {
            self.cursor = cursor;
            (operator, binding)
        })
    }

    /// A chain, with the `-` and then the `!` that may come before it.
    fn operand(&mut self) -> Parsed<Expr> {
        let start = self.cursor.at;
        let zero = self.cursor.eat("-").then(|| literal(self.span_from(start), Literal::Int(0)));
        if zero.is_some() {
            self.cursor.blanks();
        }
        let not_start = self.cursor.at;
        let not = self.cursor.eat("!");
        self.cursor.spaces();
        let mut operand = self.chain()?;
        if not {
            self.grow()?;
            operand = self.expr_from(not_start, ExprKind::Not(Box::new(operand)));
        }
        match zero {
            Some(zero) => self.binary(start, Operator::Subtract, zero, operand),
            None => Ok(operand),
        }
    }

    fn chain(&mut self) -> Parsed<Expr> {
        let start = self.cursor.at;
        let mut chain = self.primary()?;
        self.grow()?;
        while self.cursor.eat(".") {
            self.cursor.blanks();
            let kind = self.link(chain)?;
            chain = self.expr_from(start, kind);
            self.grow()?;
        }
        Ok(chain)
    }

    /// What follows a dot.
    fn link(&mut self, target: Expr) -> Parsed<ExprKind> {
        if self.cursor.sees("(") {
            return Ok(ExprKind::Scoped(Box::new(target), Box::new(self.parenthesised()?)));
        }
        if self.sees_call() {
            return self.call(Some(target));
        }
        Ok(ExprKind::Field(Box::new(target), self.name("a field or a method")?))
    }

    fn sees_call(&self) -> bool {
        self.cursor.ahead(|c| !c.word().is_empty() && c.sees("("))
    }

    fn parenthesised(&mut self) -> Parsed<Expr> {
        self.expect("(")?;
        self.cursor.blanks();
        let inner = self.expression()?;
        if self.cursor.eat_after_blanks(")") { Ok(inner) } else { Err(self.expected("`)`")) }
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.cursor.at;
        let kind = if self.cursor.sees("(") {
            self.parenthesised().map(|inner| inner.kind)
        } else if self.cursor.keyword("match") {
            self.match_expression()
        } else if self.cursor.keyword("if") {
            self.if_expression()
        } else if self.cursor.ahead(|c| !c.word().is_empty() && c.spaces() && c.keyword("->")) {
            self.lambda()
        } else if self.cursor.eat("[") {
            self.array()
        } else if self.cursor.eat("{") {
            self.object()
        } else if self.sees_scalar() {
            self.scalar()
        } else if self.sees_call() {
            self.call(None)
        } else {
            self.reference()
        };
        Ok(self.expr_from(start, kind?))
    }

    fn lambda(&mut self) -> Parsed<ExprKind> {
        let name = self.name("a parameter")?;
        self.cursor.eat_after_spaces("->");
        self.check_parameter(&name);
        self.parameters.push((name.text.clone(), name.span));
        let body = self.expression();
        self.parameters.pop();
        let body = body?;
        if let ExprKind::Lambda(second, _) = &body.kind {
            let error = Diagnostic::error(second.span, "a lambda takes only one parameter");
            self.note_error(error.also(name.span, "the first is here"));
        }
        Ok(ExprKind::Lambda(name, Box::new(body)))
    }

    fn check_parameter(&mut self, name: &Name) {
        let error = if matches!(name.text.as_str(), "this" | "root") {
            Diagnostic::error(name.span, format!("a parameter can't be named `{}`", name.text))
        } else if let Some(&(_, outer)) = self.parameter(&name.text) {
            Diagnostic::error(name.span, format!("`{}` would shadow an outer parameter", name.text))
                .also(outer, "named here")
        } else {
            return;
        };
        self.note_error(error.help("choose another name"));
    }

    fn parameter(&self, name: &str) -> Option<&(String, Span)> {
        self.parameters.iter().find(|(known, _)| known == name && name != "_")
    }

    fn reference(&mut self) -> Parsed<ExprKind> {
        if self.cursor.eat("@") {
            let keyed =
                self.cursor.rest().starts_with(|c| c == '"' || is_word_char(c)) || self.cursor.sees("${");
            let key = if keyed { self.name("a metadata key")?.text } else { String::new() };
            return Ok(ExprKind::Metadata(Some(key).filter(|key| !key.is_empty())));
        }
        if self.cursor.attempt(|c| c.eat("$") && c.rest().starts_with(is_word_char)) {
            return Ok(ExprKind::Variable(self.cursor.word().to_owned()));
        }
        if self.cursor.ahead(|c| c.at_end() || c.line_break())
            && self.cursor.since(0).trim_end().ends_with(['=', '>'])
        {
            return Err(self.error_here("expected a value", "the value must start on this line"));
        }
        let name = self.name("a value")?;
        if self.cursor.ahead(|c| c.eat_after_spaces("->")) {
            self.cursor.spaces();
            return Err(
                self.error_here("`->` needs a space on each side", "the body must start on this line")
            );
        }
        Ok(match name.text.as_str() {
            "this" => ExprKind::This,
            "root" => ExprKind::Root,
            text if self.parameter(text).is_some() => ExprKind::Parameter(name.text),
            _ => ExprKind::Field(Box::new(Expr { span: name.span, kind: ExprKind::This }), name),
        })
    }

    /// Items separated by commas, up to `close`. There may be a comma after the last.
    pub(super) fn list<T>(&mut self, close: &str, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.cursor.eat_after_blanks(close) {
            self.cursor.blanks();
            items.push(item(self)?);
            if !self.cursor.eat_after_spaces(",") && !self.cursor.ahead(|c| c.eat_after_blanks(close)) {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }
}
