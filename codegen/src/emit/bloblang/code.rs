//! A compiled expression, in whichever Rust type came most naturally.

use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::{ToTokens, quote};

/// Any of these may use `?` within.
pub enum Code {
    /// A `Value`.
    Value(TokenStream),
    /// A call that gives a `Result<Value>`.
    Fallible(TokenStream),
    /// A `bool`, which binds as tightly as `!`.
    Bool(TokenStream),
}

impl Code {
    pub fn value(self) -> TokenStream {
        match self {
            Self::Value(value) => value,
            Self::Fallible(call) => quote!(#call?),
            Self::Bool(truth) => quote!(Value::Bool(#truth)),
        }
    }

    /// A `Result<Value>`, to end a function or closure with.
    pub fn result(self) -> TokenStream {
        match self {
            Self::Fallible(call) => call,
            other => {
                let value = other.value();
                quote!(Ok(#value))
            }
        }
    }

    /// A `Result<Value>` that holds any failure within, rather than passing it on.
    pub fn attempt(self) -> TokenStream {
        match self {
            Self::Fallible(call) if !uses_question_mark(call.clone()) => call,
            other => {
                let result = other.result();
                quote!((|| -> Result<Value<'a>> { #result })())
            }
        }
    }

    /// A `bool`. Where this is not one already, `convert` is given the value and makes one.
    pub fn truth(self, convert: impl FnOnce(TokenStream) -> TokenStream) -> TokenStream {
        match self {
            Self::Bool(truth) => truth,
            other => convert(other.value()),
        }
    }

    /// The same, after some `let` statements.
    pub fn after(self, bindings: &TokenStream) -> Self {
        if bindings.is_empty() {
            return self;
        }
        let value = self.value();
        Self::Value(quote!({ #bindings #value }))
    }
}

fn uses_question_mark(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Punct(punct) => punct.as_char() == '?',
        TokenTree::Group(group) => uses_question_mark(group.stream()),
        _ => false,
    })
}

pub fn bytes(text: impl AsRef<[u8]>) -> TokenStream {
    Literal::byte_string(text.as_ref()).into_token_stream()
}

/// A `&[&[u8]]`.
pub fn segments(path: &[&str]) -> TokenStream {
    let segments = path.iter().map(bytes);
    quote!(&[#(#segments),*])
}

pub fn int(int: i64) -> TokenStream {
    Literal::i64_unsuffixed(int).into_token_stream()
}

pub fn index(index: usize) -> TokenStream {
    Literal::usize_unsuffixed(index).into_token_stream()
}

pub fn float(float: f64) -> TokenStream {
    if float.is_finite() {
        Literal::f64_unsuffixed(float).into_token_stream()
    } else {
        let bits = float.to_bits();
        quote!(f64::from_bits(#bits))
    }
}
