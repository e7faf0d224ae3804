//! `if` and `match`.

use super::cursor::is_word_char;
use super::{Parsed, Parser};
use crate::bloblang::ast::{Expr, ExprKind, Pattern};

/// Each condition with its body, and the body of `else`.
type Branches<T> = (Vec<(Expr, T)>, Option<T>);

impl Parser<'_> {
    /// After `if`, for the statement and the expression alike.
    pub(super) fn branches<T>(&mut self, body: fn(&mut Self) -> Parsed<T>) -> Parsed<Branches<T>> {
        let mut branches = Vec::new();
        loop {
            let condition = self.expression()?;
            self.before_brace()?;
            branches.push((condition, body(self)?));
            // A statement on the next line may assign to `else` or `elsewhere`.
            let has_else = self.cursor.attempt(|c| {
                c.eat_after_blanks("else")
                    && !c.rest().starts_with(|c| c == '.' || is_word_char(c))
                    && !c.ahead(|c| c.eat_after_spaces("="))
            });
            if !has_else {
                return Ok((branches, None));
            }
            if !self.cursor.keyword(" if") {
                self.before_brace()?;
                return Ok((branches, Some(body(self)?)));
            }
        }
    }

    /// Moves up to a `{`, which may be on a later line.
    fn before_brace(&mut self) -> Parsed<()> {
        if !self.cursor.ahead(|c| c.eat_after_blanks("{")) {
            return Err(self.expected("`{`"));
        }
        self.cursor.blanks();
        Ok(())
    }

    pub(super) fn if_expression(&mut self) -> Parsed<ExprKind> {
        let (branches, otherwise) = self.branches(Self::braced_expression)?;
        Ok(ExprKind::If { branches, otherwise: otherwise.map(Box::new) })
    }

    fn braced_expression(&mut self) -> Parsed<Expr> {
        self.expect("{")?;
        self.cursor.blanks();
        let value = self.expression()?;
        if self.cursor.eat_after_blanks("}") { Ok(value) } else { Err(self.expected("`}`")) }
    }

    /// After `match`.
    pub(super) fn match_expression(&mut self) -> Parsed<ExprKind> {
        let bare = self.cursor.ahead(|c| c.line_break() || c.sees("{") && c.opens_cases());
        let subject = if bare { None } else { Some(Box::new(self.expression()?)) };
        self.before_brace()?;
        self.expect("{")?;
        let mut cases = Vec::new();
        while !self.cursor.eat_after_blanks("}") {
            self.cursor.blanks();
            cases.push((self.pattern()?, self.expression()?));
            let separated = self.cursor.eat_after_spaces(",") || self.cursor.line_break();
            if !separated && !self.cursor.ahead(|c| c.eat_after_spaces("}")) {
                return Err(self.expected("`,`, a line break or `}`"));
            }
        }
        Ok(ExprKind::Match { subject, cases })
    }

    /// A case, up to and including its `=>`.
    fn pattern(&mut self) -> Parsed<Pattern> {
        if self.cursor.attempt(|c| c.eat("_") && c.eat_after_spaces("=>")) {
            return Ok(Pattern::Any);
        }
        let test = self.expression()?;
        self.cursor.spaces();
        self.expect("=>")?;
        Ok(if test.is_fixed() { Pattern::Equals(test) } else { Pattern::Condition(test) })
    }
}
