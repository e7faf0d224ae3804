//! Every function and method, by family.

mod arrays;
mod checks;
mod coercion;
mod description;
mod encoding;
mod environment;
mod formats;
mod general;
mod ids;
mod intrinsics;
mod jwt;
mod kinds;
mod numbers;
mod objects;
mod queries;
mod regex;
mod strings;
mod text;
mod time;

pub use description::*;
pub use kinds::Kinds;
pub(super) use numbers::{FLOAT32_SPELLED, FLOAT32_WIDENED};

/// A group of builtins, as the reference presents them.
#[derive(Clone, Copy, Debug)]
pub struct Family {
    pub title: &'static str,
    pub builtins: &'static [Builtin],
}

pub const FAMILIES: &[Family] = &[
    Family { title: "Flow and messages", builtins: intrinsics::ALL },
    Family { title: "Counters and ranges", builtins: general::ALL },
    Family { title: "Environment", builtins: environment::ALL },
    Family { title: "Coercion", builtins: coercion::ALL },
    Family { title: "Strings", builtins: strings::ALL },
    Family { title: "Numbers", builtins: numbers::ALL },
    Family { title: "Arrays", builtins: arrays::ALL },
    Family { title: "Objects", builtins: objects::ALL },
    Family { title: "Queries over arrays and objects", builtins: queries::ALL },
    Family { title: "Formatted text and HTML", builtins: text::ALL },
    Family { title: "Regular expressions", builtins: regex::ALL },
    Family { title: "Time", builtins: time::ALL },
    Family { title: "Documents", builtins: formats::ALL },
    Family { title: "Encodings, hashes and ciphers", builtins: encoding::ALL },
    Family { title: "Identifiers", builtins: ids::ALL },
    Family { title: "JSON Web Tokens", builtins: jwt::ALL },
];

/// Functions that Wombat, Connect or Bento has and Pipesmith lacks.
const REFUSED_FUNCTIONS: &[&str] = &[
    "cache_add",
    "cache_delete",
    "cache_get",
    "cache_set",
    "cosine_similarity",
    "error_source_type",
    "fake",
    "file_rel_json",
    "flow_id",
];

/// Methods that Wombat, Connect or Bento has and Pipesmith lacks.
const REFUSED_METHODS: &[&str] = &[
    "geoip_anonymous_ip",
    "geoip_asn",
    "geoip_city",
    "geoip_connection_type",
    "geoip_country",
    "geoip_domain",
    "geoip_enterprise",
    "geoip_isp",
    "parse_big_decimal",
    "parse_parquet",
    "set",
    "split_by",
    "unicode_segments",
    "vector",
];

/// Functions and methods have separate names: `bytes` is one of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Function,
    Method,
}

impl Form {
    pub fn of(builtin: &Builtin) -> Self {
        if builtin.target.is_some() { Self::Method } else { Self::Function }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Method => "method",
        }
    }
}

pub fn all() -> impl Iterator<Item = &'static Builtin> {
    FAMILIES.iter().flat_map(|family| family.builtins)
}

pub fn lookup(form: Form, name: &str) -> Option<&'static Builtin> {
    all().find(|builtin| builtin.name == name && Form::of(builtin) == form)
}

/// Why Pipesmith lacks something that another engine has.
pub fn refusal(form: Form, name: &str) -> Option<&'static str> {
    const EXTRA: &str = "it is not part of core Bloblang; a `rust` processor can do its work";
    match form {
        Form::Method if name == "bloblang" => {
            Some("it needs an interpreter; write each mapping as a `map` and choose one with `apply`")
        }
        Form::Method => REFUSED_METHODS.contains(&name).then_some(EXTRA),
        Form::Function => REFUSED_FUNCTIONS.contains(&name).then_some(EXTRA),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_is_described_once_and_not_also_refused() {
        for builtin in all() {
            let form = Form::of(builtin);
            let namesakes = all().filter(|other| other.name == builtin.name && Form::of(other) == form);
            assert_eq!(namesakes.count(), 1, "{}", builtin.name);
            assert_eq!(refusal(form, builtin.name), None, "{}", builtin.name);
        }
    }
}
