//! The one value type.

/// An immutable value. Text borrows the message or the arena; containers are slices in the arena.
#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Float(f64),
    /// A number from a payload, which keeps its source text until arithmetic needs it.
    Number(&'a [u8]),
    /// Text that, as in Go, may hold invalid UTF-8.
    String(&'a [u8]),
    Bytes(&'a [u8]),
    Timestamp(&'a Timestamp<'a>),
    Array(&'a [Value<'a>]),
    /// Sorted bytewise by key, with no key twice.
    Object(&'a [Entry<'a>]),
    /// The result of `deleted()`.
    Deleted,
    /// The result of an `if` or `match` that took no branch.
    Nothing,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub key: &'a [u8],
    pub value: Value<'a>,
}

/// An instant, with the zone that it is shown in.
#[derive(Clone, Copy, Debug)]
pub struct Timestamp<'a> {
    pub seconds: i64,
    pub nanos: u32,
    /// Seconds east of UTC.
    pub offset: i32,
    /// Such as `CET`; empty where only the offset is known.
    pub abbreviation: &'a str,
    /// The IANA name or `Local`, for calendar arithmetic; empty for a fixed offset.
    pub zone: &'a str,
}
