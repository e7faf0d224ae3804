//! The emitted program, and its form as a source file.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::source::{Span, Text};

#[derive(Debug)]
pub struct Generated {
    /// With a placeholder for each of `verbatim`.
    pub(crate) items: TokenStream,
    pub(crate) verbatim: Vec<Text>,
    /// The functions that it calls in the user's own crate.
    pub operators: BTreeSet<String>,
    /// The features of `pipesmith` that it needs.
    pub features: BTreeSet<String>,
    /// The other crates that it needs, each with its value in `Cargo.toml`.
    pub dependencies: BTreeMap<String, String>,
    /// The crates under `runtime/` that it needs by their own names, in place of SDF's.
    pub stand_ins: BTreeSet<&'static str>,
}

/// A Rust file that knows which of its parts the user wrote.
#[derive(Debug)]
pub struct Source {
    pub text: String,
    users_parts: Vec<(usize, Text)>,
}

const PLACEHOLDER: &str = "pipesmith_verbatim!(";

pub(super) fn placeholder(index: usize) -> TokenStream {
    let index = Literal::usize_unsuffixed(index);
    quote!(pipesmith_verbatim!(#index);)
}

impl Generated {
    /// Formatted, with the user's Rust exactly as it was written.
    pub fn source(&self) -> Source {
        self.source_with(|_, _| None)
    }

    /// As [`Self::source`], but `instead` may give other text for each piece of the user's Rust.
    pub(crate) fn source_with(&self, instead: impl Fn(usize, &Text) -> Option<String>) -> Source {
        let file = syn::parse2(self.items.clone()).unwrap_or_else(|error| {
            panic!("the emitted code does not parse ({error}): {}", self.items);
        });
        let mut source = Source { text: String::new(), users_parts: Vec::new() };
        for line in prettyplease::unparse(&file).lines() {
            let index = line.trim().strip_prefix(PLACEHOLDER).and_then(|rest| rest.strip_suffix(");"));
            let index = index.and_then(|index| index.parse::<usize>().ok());
            match index.and_then(|index| self.verbatim.get(index).map(|rust| (rust, instead(index, rust)))) {
                Some((_, Some(other))) => source.text.push_str(&other),
                Some((rust, None)) => {
                    source.users_parts.push((source.text.len(), rust.clone()));
                    source.text.push_str(rust.as_str().trim_end());
                }
                None => source.text.push_str(line),
            }
            source.text.push('\n');
        }
        source
    }
}

impl Source {
    /// The place in the YAML of these bytes, if the user wrote them.
    pub fn origin(&self, bytes: Range<usize>) -> Option<Span> {
        let (start, rust) = self.users_parts.iter().rfind(|(start, _)| *start <= bytes.start)?;
        let length = rust.as_str().trim_end().len();
        let from = Some(bytes.start - start).filter(|&from| from <= length)?;
        Some(rust.span_of(from..(bytes.end - start).min(length)))
    }
}
