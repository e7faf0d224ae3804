//! Bloblang as parsed, with every call resolved to its description.

use super::library::Builtin;
use crate::env::Template;
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Mapping {
    pub span: Span,
    pub statements: Vec<Statement>,
    /// Every map in reach of `apply`, imported ones included.
    pub maps: Vec<NamedMap>,
}

#[derive(Clone, Debug)]
pub struct NamedMap {
    pub name: Name,
    pub statements: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Interpolation {
    pub span: Span,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
pub enum Piece {
    Text(Template),
    Query(Expr),
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub span: Span,
    /// Counted from 1 within the mapping, for `failed assignment (line N)`.
    pub line: u32,
    pub kind: StatementKind,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Assign { target: Target, value: Expr },
    If { branches: Vec<(Expr, Vec<Statement>)>, otherwise: Vec<Statement> },
}

#[derive(Clone, Debug)]
pub enum Target {
    Root(Vec<Name>),
    Variable(Name),
    /// `meta key`, or all of the metadata.
    Metadata(Option<Name>),
}

/// An identifier or an unescaped path segment.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    /// A string literal that holds `${VAR}`, fixed when the executable starts.
    EnvString(Template),
    /// A `${VAR}` that stands for a whole literal, fixed when the executable starts.
    EnvLiteral(Template),
    Array(Vec<Expr>),
    Object(Vec<(Expr, Expr)>),
    This,
    Root,
    /// The parameter of an enclosing lambda.
    Parameter(String),
    Variable(String),
    /// `@key`, or `@`.
    Metadata(Option<String>),
    Field(Box<Expr>, Name),
    Not(Box<Expr>),
    /// `-x` is `0 - x`.
    Binary(Operator, Box<Expr>, Box<Expr>),
    If {
        branches: Vec<(Expr, Expr)>,
        otherwise: Option<Box<Expr>>,
    },
    Match {
        subject: Option<Box<Expr>>,
        cases: Vec<(Pattern, Expr)>,
    },
    /// `name -> body`, which names the context that it is given and leaves `this` as it was.
    Lambda(Name, Box<Expr>),
    /// `target.(body)`.
    Scoped(Box<Expr>, Box<Expr>),
    Call(Box<Call>),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub builtin: &'static Builtin,
    pub name_span: Span,
    /// Absent for a function.
    pub target: Option<Expr>,
    /// One for each parameter, in their order; `None` where it was left out. For a variadic, one
    /// for each argument.
    pub arguments: Vec<Option<Expr>>,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Any,
    /// A constant, which the subject must equal.
    Equals(Expr),
    Condition(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Coalesce,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
}

impl Operator {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::Coalesce => "|",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::And => "&&",
            Self::Or => "||",
        }
    }
}

impl Literal {
    /// A number, without its fraction.
    pub fn as_int(&self) -> Option<i64> {
        match *self {
            Self::Int(int) => Some(int),
            Self::Float(float) => pipesmith_core::Value::Float(float).as_int().ok(),
            _ => None,
        }
    }

    pub fn as_float(&self) -> Option<f64> {
        match *self {
            Self::Int(int) => Some(int as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }
}
