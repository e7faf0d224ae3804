//! What a type is.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::Primitive;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Cheap to clone, and never recursive. `==` is identity of definition: see [`Type::agrees`].
#[derive(Clone, Debug)]
pub enum Type {
    /// Not known yet, or already reported as wrong. It agrees with everything, so one mistake gives one error.
    Unknown,
    Null,
    Primitive(Primitive),
    List(Arc<Type>),
    Option(Arc<Type>),
    /// A `key-value`, which in JSON is an array of two.
    Pair(Arc<[Type; 2]>),
    Named(Arc<Declaration>),
}

#[derive(Debug)]
pub struct Declaration {
    /// As in the YAML.
    pub name: String,
    /// The place of the name.
    pub span: Span,
    /// Unique in the program, so it has a suffix if a package keeps another type of the same name.
    pub rust_name: String,
    pub shape: Shape,
    /// Whether it holds no text and no list.
    pub is_copy: bool,
    pub(super) depth: usize,
}

#[derive(Debug, PartialEq)]
pub enum Shape {
    /// Another name for a type. Named lists, options and pairs are these.
    Alias(Type),
    /// Members are sorted by name, here and below.
    Object(Vec<Member>),
    Enum {
        variants: Vec<Member>,
        tagged: bool,
    },
    /// An `arrow-row`.
    Row {
        columns: Vec<Member>,
        ttl: Option<Duration>,
    },
    /// A `keyed-state`, whose value is a row or else a counter.
    State {
        row: Option<Type>,
    },
}

/// A property, variant or column.
#[derive(Clone, Debug)]
pub struct Member {
    /// As in the YAML.
    pub name: String,
    /// The place of the name.
    pub span: Span,
    pub rust_name: String,
    /// Its name in the JSON that is written.
    pub written: String,
    /// Its names in the JSON that is read. A mapping sees it under the first.
    pub read: Vec<String>,
    /// An option if the property is `optional`, and null for a variant without a payload.
    pub ty: Type,
}

impl Type {
    pub const BOOL: Self = Self::Primitive(Primitive::Bool);
    pub const I64: Self = Self::Primitive(Primitive::I64);

    pub fn built_in(name: &str) -> Option<Self> {
        if name == "null" { Some(Self::Null) } else { Primitive::from_name(name).map(Self::Primitive) }
    }

    pub fn list(item: Self) -> Self {
        Self::List(Arc::new(item))
    }

    pub fn option(inner: Self) -> Self {
        Self::Option(Arc::new(inner))
    }

    pub fn pair(key: Self, value: Self) -> Self {
        Self::Pair(Arc::new([key, value]))
    }

    /// The type behind any aliases.
    pub fn resolved(&self) -> &Self {
        match self {
            Self::Named(declaration) => match &declaration.shape {
                Shape::Alias(target) => target.resolved(),
                _ => self,
            },
            _ => self,
        }
    }

    /// The shape of the object, enum, row or state behind any aliases.
    pub fn shape(&self) -> Option<&Shape> {
        if let Self::Named(declaration) = self.resolved() { Some(&declaration.shape) } else { None }
    }

    /// The primitive behind any aliases.
    pub fn primitive(&self) -> Option<Primitive> {
        match self.resolved() {
            Self::Primitive(primitive) => Some(*primitive),
            Self::List(item) if item.primitive() == Some(Primitive::U8) => Some(Primitive::Bytes),
            _ => None,
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.resolved(), Self::Unknown)
    }

    /// Whether it can be a key, or pass through the `raw` converter.
    pub fn is_raw(&self) -> bool {
        self.is_unknown() || self.primitive().is_some()
    }

    /// An alias agrees with its target. Two named objects never agree, however alike.
    pub fn agrees(&self, other: &Self) -> bool {
        match (self.resolved(), other.resolved()) {
            (Self::Unknown, _) | (_, Self::Unknown) => true,
            (Self::List(one), Self::List(other)) | (Self::Option(one), Self::Option(other)) => {
                one.agrees(other)
            }
            (Self::Pair(one), Self::Pair(other)) => one[0].agrees(&other[0]) && one[1].agrees(&other[1]),
            (one, other) => one == other || one.primitive().is_some_and(|one| other.primitive() == Some(one)),
        }
    }

    /// How a step's Rust writes it.
    pub fn rust_spelling(&self) -> String {
        match self {
            Self::Unknown => "_".into(),
            Self::Null => "()".into(),
            Self::Primitive(primitive) => primitive.rust_name().into(),
            Self::List(item) => format!("Vec<{}>", item.rust_spelling()),
            Self::Option(inner) => format!("Option<{}>", inner.rust_spelling()),
            Self::Pair(pair) => format!("({}, {})", pair[0].rust_spelling(), pair[1].rust_spelling()),
            Self::Named(declaration) => super::names::pascal(&declaration.name),
        }
    }

    /// Refuses the types that only a state can have.
    pub(crate) fn for_record(self, at: Span) -> Result<Self, Diagnostic> {
        match self.shape() {
            Some(Shape::Row { .. } | Shape::State { .. }) => {
                let error =
                    Diagnostic::error(at, format!("`{self}` describes a state, so no record can hold it"));
                Err(error.help("declare a `type: object` with the same properties"))
            }
            _ => Ok(self),
        }
    }

    /// The types directly inside an unnamed one.
    pub(super) fn parts(&self) -> std::slice::Iter<'_, Self> {
        match self {
            Self::List(inner) | Self::Option(inner) => std::slice::from_ref(&**inner).iter(),
            Self::Pair(pair) => pair.iter(),
            _ => [].iter(),
        }
    }

    fn is_copy(&self) -> bool {
        match self {
            Self::Primitive(Primitive::String | Primitive::Bytes) | Self::List(_) => false,
            Self::Named(declaration) => declaration.is_copy,
            other => other.parts().all(Self::is_copy),
        }
    }

    /// A pair counts for several levels, as each one doubles the work of a walk through aliases.
    fn depth(&self) -> usize {
        let inner = self.parts().map(Self::depth).max().unwrap_or(0);
        match self {
            Self::Named(declaration) => declaration.depth,
            Self::Pair(_) => inner + 8,
            _ => inner + 1,
        }
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Primitive(one), Self::Primitive(other)) => one == other,
            (Self::Named(one), Self::Named(other)) => Arc::ptr_eq(one, other),
            _ => {
                std::mem::discriminant(self) == std::mem::discriminant(other)
                    && self.parts().eq(other.parts())
            }
        }
    }
}

/// Its name in YAML.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => f.write_str("unknown"),
            Self::Null => f.write_str("null"),
            Self::Primitive(primitive) => f.write_str(primitive.name()),
            Self::List(item) => write!(f, "list of {item}"),
            Self::Option(inner) => write!(f, "optional {inner}"),
            Self::Pair(pair) => write!(f, "key-value of {} and {}", pair[0], pair[1]),
            Self::Named(declaration) => f.write_str(&declaration.name),
        }
    }
}

impl Declaration {
    pub(super) fn new(name: &str, span: Span, rust_name: String, shape: Shape) -> Self {
        let (is_copy, depth) = (shape.parts().all(Type::is_copy), shape.depth());
        Self { name: name.to_owned(), span, rust_name, shape, is_copy, depth }
    }

    /// States have no Rust type of their own; their rows do.
    pub fn is_state(&self) -> bool {
        matches!(self.shape_behind_aliases(), Some(Shape::State { .. }))
    }

    /// The row that this state holds for each key, unless it is a counter.
    pub fn row(&self) -> Option<&Type> {
        if let Shape::State { row } = self.shape_behind_aliases()? { row.as_ref() } else { None }
    }

    fn shape_behind_aliases(&self) -> Option<&Shape> {
        if let Shape::Alias(target) = &self.shape { target.shape() } else { Some(&self.shape) }
    }
}

impl Shape {
    /// The types directly inside it.
    pub(super) fn parts(&self) -> impl Iterator<Item = &Type> {
        let (single, members): (_, &[Member]) = match self {
            Self::Alias(target) => (Some(target), &[]),
            Self::State { row } => (row.as_ref(), &[]),
            Self::Object(members)
            | Self::Enum { variants: members, .. }
            | Self::Row { columns: members, .. } => (None, members),
        };
        single.into_iter().chain(members.iter().map(|member| &member.ty))
    }

    pub(super) fn depth(&self) -> usize {
        1 + self.parts().map(Type::depth).max().unwrap_or(0)
    }
}

/// The same definition, wherever it is written.
impl PartialEq for Member {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.written, &self.read, &self.ty)
            == (&other.name, &other.written, &other.read, &other.ty)
    }
}
