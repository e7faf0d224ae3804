//! JSONPath expressions, with comparisons, arithmetic and logic in their filters.

use pipesmith_core::{Error, Result, bail, error};

/// How many operands an expression may have, which bounds its depth.
const MAX_PARTS: usize = 200;

#[derive(Debug, PartialEq)]
pub struct JsonPath(pub Expression);

#[derive(Debug, PartialEq)]
pub enum Expression {
    Null,
    Bool(bool),
    Number(f64),
    String(String),
    /// From `$`, or if `relative` from `@`.
    Path {
        relative: bool,
        steps: Vec<Step>,
    },
    Not(Box<Expression>),
    And(Box<Expression>, Box<Expression>),
    Or(Box<Expression>, Box<Expression>),
    Binary(Box<Expression>, Operator, Box<Expression>),
}

#[derive(Debug, PartialEq)]
pub enum Step {
    Key(Expression),
    Keys(Vec<Expression>),
    Slice(Slice),
    Filter(Expression),
    Children,
    /// The value and everything within it.
    Descendants,
}

/// `[start:end:step]`
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slice {
    pub start: Option<i64>,
    pub end: Option<i64>,
    pub step: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Equal,
    NotEqual,
    AtMost,
    AtLeast,
    Less,
    Greater,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// From the loosest to the tightest.
const LEVELS: &[&[(&str, Operator)]] = {
    use Operator::*;
    &[
        &[("==", Equal), ("!=", NotEqual), ("<=", AtMost), (">=", AtLeast), ("<", Less), (">", Greater)],
        &[("+", Add), ("-", Subtract)],
        &[("*", Multiply), ("/", Divide), ("%", Remainder)],
    ]
};

impl JsonPath {
    pub fn prepare(text: &[u8]) -> Result<Self> {
        let mut parser = Parser { rest: &String::from_utf8_lossy(text), parts: 0 };
        let expression = parser.expression()?;
        if parser.rest.trim().is_empty() { Ok(Self(expression)) } else { Err(parser.expected("the end")) }
    }
}

struct Parser<'t> {
    rest: &'t str,
    parts: usize,
}

impl<'t> Parser<'t> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, wanted: &str) -> Error {
        match self.rest {
            "" => error!("invalid JSONPath: expected {wanted} at the end"),
            rest => error!("invalid JSONPath: expected {wanted} at `{rest}`"),
        }
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'t str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        taken
    }

    fn expression(&mut self) -> Result<Expression> {
        let left = self.conjunction()?;
        Ok(if self.eat("||") { Expression::Or(left.into(), self.expression()?.into()) } else { left })
    }

    fn conjunction(&mut self) -> Result<Expression> {
        let left = self.binary(0)?;
        Ok(if self.eat("&&") { Expression::And(left.into(), self.conjunction()?.into()) } else { left })
    }

    fn binary(&mut self, level: usize) -> Result<Expression> {
        let Some(operators) = LEVELS.get(level) else { return self.operand() };
        let mut left = self.binary(level + 1)?;
        while let Some(&(_, operator)) = operators.iter().find(|(token, _)| self.eat(token)) {
            left = Expression::Binary(left.into(), operator, self.binary(level + 1)?.into());
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expression> {
        self.parts += 1;
        if self.parts > MAX_PARTS {
            bail!("a JSONPath can't have more than {MAX_PARTS} parts");
        }
        let first = ["$", "@", "!", "-", "(", "'", "\"", "true", "false", "null"]
            .into_iter()
            .find(|token| self.eat(token));
        Ok(match first {
            Some(root @ ("$" | "@")) => Expression::Path { relative: root == "@", steps: self.steps()? },
            Some("!") => Expression::Not(self.operand()?.into()),
            Some("-") => {
                Expression::Binary(Expression::Number(0.0).into(), Operator::Subtract, self.operand()?.into())
            }
            Some("(") => self.expression().and_then(|inner| self.expect(")").map(|()| inner))?,
            Some(quote @ ("'" | "\"")) => Expression::String(self.string(quote)?),
            Some("null") => Expression::Null,
            Some(word) => Expression::Bool(word == "true"),
            None => {
                let number = self.take_while(|c| c.is_ascii_digit() || c == '.').parse();
                Expression::Number(number.map_err(|_| self.expected("`$`, `@` or a value"))?)
            }
        })
    }

    fn string(&mut self, quote: &str) -> Result<String> {
        let mut text = String::new();
        loop {
            text += self.take_while(|c| c != '\\' && !quote.contains(c));
            let Some(escaped) = self.rest.strip_prefix('\\') else {
                return self.expect(quote).map(|()| text);
            };
            let mut characters = escaped.chars();
            text.extend(characters.next().map(|c| match c {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            }));
            self.rest = characters.as_str();
        }
    }

    fn steps(&mut self) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        loop {
            let descends = self.eat("..");
            steps.extend(descends.then_some(Step::Descendants));
            if self.eat("[") {
                steps.push(self.subscript()?);
                self.expect("]")?;
            } else if descends || self.eat(".") {
                steps.push(self.member()?);
            } else {
                return Ok(steps);
            }
        }
    }

    fn member(&mut self) -> Result<Step> {
        match self.take_while(|c| c.is_alphanumeric() || c == '_') {
            "" if self.eat("*") => Ok(Step::Children),
            "" => Err(self.expected("a name")),
            name => Ok(Step::Key(Expression::String(name.to_owned()))),
        }
    }

    fn subscript(&mut self) -> Result<Step> {
        if self.eat("*") {
            return Ok(Step::Children);
        } else if self.eat("?") {
            return self.expression().map(Step::Filter);
        }
        let before = self.rest;
        let start = self.integer();
        if self.eat(":") {
            let end = self.integer();
            let step = self.eat(":").then(|| self.integer()).flatten();
            return Ok(Step::Slice(Slice { start, end, step }));
        }
        self.rest = before;
        let mut keys = vec![self.expression()?];
        while self.eat(",") {
            keys.push(self.expression()?);
        }
        Ok(if keys.len() == 1 { Step::Key(keys.remove(0)) } else { Step::Keys(keys) })
    }

    fn integer(&mut self) -> Option<i64> {
        self.take_while(|c| c.is_ascii_digit() || c == '-' || c == ' ').trim().parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_at_the_mistake() {
        for (text, cause) in
            [("$.a[1", "`]` at the end"), ("$.a.+", "a name at `+`"), (&"(".repeat(500), "200 parts")]
        {
            let message = JsonPath::prepare(text.as_bytes()).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
