//! The kinds of value, by which builtins are described and mappings are typed.

/// A set of the kinds that a value may have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u16);

impl Kinds {
    pub const NULL: Self = Self(1);
    pub const BOOL: Self = Self(1 << 1);
    pub const INT: Self = Self(1 << 2);
    pub const FLOAT: Self = Self(1 << 3);
    pub const STRING: Self = Self(1 << 4);
    pub const BYTES: Self = Self(1 << 5);
    pub const TIMESTAMP: Self = Self(1 << 6);
    pub const ARRAY: Self = Self(1 << 7);
    pub const OBJECT: Self = Self(1 << 8);
    pub const NUMBER: Self = Self::INT.or(Self::FLOAT);
    pub const TEXT: Self = Self::STRING.or(Self::BYTES);
    pub const CONTAINER: Self = Self::ARRAY.or(Self::OBJECT);
    pub const ANY: Self = Self((1 << 9) - 1);
    pub const NONE: Self = Self(0);
    /// What `deleted()` gives. Like `NOTHING`, it is no value, so is not among `ANY`.
    pub const DELETED: Self = Self(1 << 9);
    /// What an `if` or `match` gives that takes no branch.
    pub const NOTHING: Self = Self(1 << 10);

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub const fn is_single(self) -> bool {
        self.0.is_power_of_two()
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
