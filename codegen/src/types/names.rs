//! How a name in YAML is spelt in Rust and in JSON.

use heck::ToSnakeCase;

/// How properties and variants are spelt in JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Naming {
    /// As in the YAML: apiVersion 0.6.0, and pipelines.
    #[default]
    Yaml,
    /// As in Rust, though the YAML spelling is read too: apiVersion 0.4.0 and 0.5.0.
    Rust,
}

/// Lowercase words, split at `-`, `_` and changes of case. Digits join the word before them.
fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for word in name.to_snake_case().split('_').filter(|word| !word.is_empty()) {
        match words.last_mut() {
            Some(last) if word.starts_with(|first: char| first.is_ascii_digit()) => last.push_str(word),
            _ => words.push(word.to_owned()),
        }
    }
    words
}

/// `first_name`, before any change for Rust's sake.
pub fn snake_case(name: &str) -> String {
    words(name).join("_")
}

/// `FirstName`, before any change for Rust's sake.
pub fn pascal_case(name: &str) -> String {
    let capitalized = |word: &String| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    words(name).iter().map(capitalized).collect()
}

/// The Rust name of a field, function or state.
pub fn snake(name: &str) -> String {
    identifier(snake_case(name))
}

/// The Rust name of a type or variant.
pub fn pascal(name: &str) -> String {
    identifier(pascal_case(name))
}

/// Whether Rust takes `name` as it is.
pub fn is_identifier(name: &str) -> bool {
    name != "gen" && syn::parse_str::<syn::Ident>(name).is_ok_and(|parsed| parsed == name)
}

/// Makes any name an identifier. A keyword gains an underscore after it, and a number one before it.
fn identifier(name: String) -> String {
    if is_identifier(&name) {
        return name;
    }
    let name: String = name.chars().filter(|&letter| is_identifier(&format!("_{letter}"))).collect();
    [format!("{name}_"), format!("_{name}")]
        .into_iter()
        .find(|name| is_identifier(name))
        .unwrap_or("unnamed".into())
}
