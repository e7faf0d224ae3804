//! Walks over the syntax tree, and questions about it. The parser bounds its height, so they may recurse.

use super::ast::{
    Call, Expr, ExprKind, Interpolation, Literal, Mapping, Operator, Pattern, Piece, Statement,
    StatementKind, Target,
};
use super::library::Parameter;

/// The longest path that is followed at build time, which is longer than any in a declared type.
/// Following one recurses, and a string may spell one of any length.
pub(crate) const MAX_SEGMENTS: usize = 128;

impl Expr {
    /// The expressions directly inside this one, in the order that they are written.
    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Literal(_)
            | ExprKind::EnvString(_)
            | ExprKind::EnvLiteral(_)
            | ExprKind::This
            | ExprKind::Root
            | ExprKind::Parameter(_)
            | ExprKind::Variable(_)
            | ExprKind::Metadata(_) => Vec::new(),
            ExprKind::Array(items) => items.iter().collect(),
            ExprKind::Object(entries) => entries.iter().flat_map(|(key, value)| [key, value]).collect(),
            ExprKind::Field(inner, _) | ExprKind::Not(inner) | ExprKind::Lambda(_, inner) => vec![inner],
            ExprKind::Binary(_, left, right) | ExprKind::Scoped(left, right) => vec![left, right],
            ExprKind::If { branches, otherwise } => {
                branches.iter().flat_map(|(test, then)| [test, then]).chain(otherwise.as_deref()).collect()
            }
            ExprKind::Match { subject, cases } => {
                let cases = cases.iter().flat_map(|(pattern, then)| pattern.expr().into_iter().chain([then]));
                subject.as_deref().into_iter().chain(cases).collect()
            }
            ExprKind::Call(call) => call.target.iter().chain(call.arguments.iter().flatten()).collect(),
        }
    }

    /// Visits this expression and then every one inside it.
    pub fn walk<'e>(&'e self, visit: &mut dyn FnMut(&'e Expr)) {
        visit(self);
        for child in self.children() {
            child.walk(visit);
        }
    }

    /// Splits `base.a.b` into its base and its segments, of which there may be none.
    pub fn as_path(&self) -> (&Expr, Vec<&str>) {
        let ExprKind::Field(inner, name) = &self.kind else { return (self, Vec::new()) };
        let (base, mut segments) = inner.as_path();
        segments.push(&name.text);
        (base, segments)
    }

    pub fn as_literal(&self) -> Option<&Literal> {
        match &self.kind {
            ExprKind::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    /// The bytes of a string literal.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        if let Literal::String(bytes) = self.as_literal()? { Some(bytes) } else { None }
    }

    /// The text of a string literal.
    pub fn as_str(&self) -> Option<&str> {
        str::from_utf8(self.as_bytes()?).ok()
    }

    /// The segments of a literal such as `"a.b"`, if it needs no unescaping and is short enough to follow.
    pub fn as_dotted_path(&self) -> Option<Vec<&str>> {
        let dotted = self.as_str().filter(|dotted| !dotted.is_empty() && !dotted.contains('~'))?;
        let segments: Vec<_> = dotted.split('.').collect();
        (segments.len() <= MAX_SEGMENTS).then_some(segments)
    }

    /// Whether this is a literal, or an array or object of them: known at build time.
    pub fn is_constant(&self) -> bool {
        match &self.kind {
            ExprKind::Literal(_) => true,
            ExprKind::Array(_) | ExprKind::Object(_) => self.children().into_iter().all(Expr::is_constant),
            _ => false,
        }
    }

    /// Whether this is known once the executable starts: what Benthos, which substitutes `${VAR}`
    /// before it parses, takes for a literal.
    pub fn is_fixed(&self) -> bool {
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::EnvString(_) | ExprKind::EnvLiteral(_) => true,
            ExprKind::Binary(Operator::And | Operator::Or | Operator::Coalesce, ..) => false,
            ExprKind::Array(_) | ExprKind::Object(_) | ExprKind::Binary(..) => {
                self.children().into_iter().all(Expr::is_fixed)
            }
            ExprKind::Call(call) => matches!(call.builtin.name, "deleted" | "nothing"),
            _ => false,
        }
    }
}

impl Call {
    /// Each argument that is given, with its parameter. A variadic's takes them all.
    pub fn given(&self) -> impl Iterator<Item = (&'static Parameter, &Expr)> {
        let pairs = self.builtin.parameters.iter().cycle().zip(&self.arguments);
        pairs.filter_map(|(parameter, argument)| Some((parameter, argument.as_ref()?)))
    }

    /// Whether an argument for `default` is given, which also stands in for a target that fails.
    pub fn has_default(&self) -> bool {
        self.given().any(|(parameter, _)| parameter.name == "default")
    }

    /// The path in the payload that `json("a.b")` reads.
    pub fn json_path(&self) -> Option<Vec<&str>> {
        let ("json", [Some(path)]) = (self.builtin.name, &self.arguments[..]) else { return None };
        path.as_dotted_path()
    }
}

impl Pattern {
    pub fn expr(&self) -> Option<&Expr> {
        match self {
            Self::Any => None,
            Self::Equals(expr) | Self::Condition(expr) => Some(expr),
        }
    }
}

impl Statement {
    /// Visits what this statement, and those nested in it, assign to.
    pub fn walk_targets<'e>(&'e self, visit: &mut dyn FnMut(&'e Target)) {
        match &self.kind {
            StatementKind::Assign { target, .. } => visit(target),
            StatementKind::If { branches, otherwise } => {
                let nested = branches.iter().flat_map(|(_, body)| body).chain(otherwise);
                nested.for_each(|statement| statement.walk_targets(visit));
            }
        }
    }

    /// Visits every expression in this statement, and in those nested in it.
    pub fn walk<'e>(&'e self, visit: &mut dyn FnMut(&'e Expr)) {
        match &self.kind {
            StatementKind::Assign { value, .. } => value.walk(visit),
            StatementKind::If { branches, otherwise } => {
                for (test, body) in branches {
                    test.walk(visit);
                    body.iter().for_each(|statement| statement.walk(visit));
                }
                otherwise.iter().for_each(|statement| statement.walk(visit));
            }
        }
    }
}

impl Mapping {
    /// Visits every expression, those of the maps included.
    pub fn walk<'e>(&'e self, visit: &mut dyn FnMut(&'e Expr)) {
        for statement in self.statements.iter().chain(self.maps.iter().flat_map(|map| &map.statements)) {
            statement.walk(visit);
        }
    }
}

impl Interpolation {
    /// Visits every expression.
    pub fn walk<'e>(&'e self, visit: &mut dyn FnMut(&'e Expr)) {
        for piece in &self.pieces {
            if let Piece::Query(query) = piece {
                query.walk(visit);
            }
        }
    }
}
