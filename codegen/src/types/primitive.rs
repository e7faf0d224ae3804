//! The types that have no parts, and their names in YAML and in Rust.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    Bool,
    String,
    /// In JSON and in Bloblang, an array of numbers.
    Bytes,
}

impl Primitive {
    pub const ALL: [Self; 13] = {
        use Primitive::*;
        [U8, U16, U32, U64, I8, I16, I32, I64, F32, F64, Bool, String, Bytes]
    };

    /// Its name in YAML.
    pub fn name(self) -> &'static str {
        ["u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f32", "f64", "bool", "string", "bytes"]
            [self as usize]
    }

    /// Its name in a step's Rust.
    pub fn rust_name(self) -> &'static str {
        match self {
            Self::String => "String",
            Self::Bytes => "Bytes",
            other => other.name(),
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        let name = match name {
            "s8" => "i8",
            "s16" => "i16",
            "s32" => "i32",
            "s64" => "i64",
            "float32" => "f32",
            "float64" => "f64",
            other => other,
        };
        Self::ALL.into_iter().find(|primitive| primitive.name() == name)
    }
}
