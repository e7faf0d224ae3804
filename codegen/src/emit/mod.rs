//! Turns the graph into Rust. What is emitted is thin glue: the semantics live in the runtime.

pub mod bloblang;
mod generated;
pub mod node;
mod operations;
mod rust;
mod schema;
pub mod service;
mod stream;
pub mod types;

use std::collections::{BTreeMap, BTreeSet, HashMap};

pub use generated::{Generated, Source};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
pub(crate) use stream::{processors_alone, rust_surroundings};

use crate::Compilation;
use crate::diagram::Diagram;
use crate::env::{Part, Template, Variable};
use crate::graph::Graph;
use crate::source::{Span, Text};

/// Emits a checked graph. Every way in calls this. `page` is what `--ui` is to draw.
pub fn program(graph: &Graph, page: Option<Diagram>, cx: &mut Compilation) -> Generated {
    let mut emitter = Emitter::new(cx);
    emitter.shown = operations::Shown::new(&emitter, graph.stream.as_ref(), page);
    let allow_flags = operations::allow_flags(&emitter);
    let body = match (&graph.stream, &graph.dataflow) {
        (Some(stream), _) => stream::main(&mut emitter, stream, &graph.types),
        (None, Some(dataflow)) => service::main(&mut emitter, dataflow, &graph.types),
        (None, None) => quote!(::std::process::ExitCode::SUCCESS),
    };
    emitter.item(quote! {
        pub fn main() -> ::std::process::ExitCode { #allow_flags #body }
    });
    emitter.finish()
}

/// Gathers a program's items, and what they need linked.
pub struct Emitter<'a> {
    pub cx: &'a mut Compilation,
    pub optimize: bool,
    shown: operations::Shown,
    items: TokenStream,
    startup: TokenStream,
    names: HashMap<String, usize>,
    features: BTreeSet<String>,
    dependencies: BTreeMap<String, String>,
    stand_ins: BTreeSet<&'static str>,
    verbatim: Vec<Text>,
    operators: BTreeSet<String>,
}

impl<'a> Emitter<'a> {
    pub fn new(cx: &'a mut Compilation) -> Self {
        Self {
            optimize: !cx.options.no_optimize,
            cx,
            shown: operations::Shown::default(),
            items: TokenStream::new(),
            startup: TokenStream::new(),
            names: HashMap::new(),
            features: BTreeSet::new(),
            dependencies: BTreeMap::new(),
            stand_ins: BTreeSet::new(),
            verbatim: Vec::new(),
            operators: BTreeSet::new(),
        }
    }

    /// A fresh name that leads back to its line, in the case of its stem.
    pub fn name(&mut self, stem: &str, span: Span) -> Ident {
        let line = self.cx.sources.position(span).line;
        let at = if stem.starts_with(char::is_uppercase) { "AT" } else { "at" };
        let name = format!("{stem}_{at}_{line}");
        match *self.names.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => format_ident!("{name}"),
            uses => format_ident!("{name}_{uses}"),
        }
    }

    pub fn item(&mut self, item: TokenStream) {
        self.items.extend(item);
    }

    /// Adds a statement, which may use `?`, to those that run once the flags are read.
    pub fn at_start(&mut self, statement: TokenStream) {
        self.startup.extend(statement);
    }

    /// The statements given to [`Self::at_start`] so far.
    pub fn take_startup(&mut self) -> TokenStream {
        std::mem::take(&mut self.startup)
    }

    /// Links a part of the runtime.
    pub fn feature(&mut self, name: &str) {
        if !matches!(name, "core" | "host") {
            self.features.insert(name.replace('_', "-"));
        }
    }

    /// A path into the runtime, whose crate is then linked.
    pub fn runtime(&mut self, path: &str) -> TokenStream {
        self.feature(path.split("::").next().unwrap_or(path));
        let segments = path.split("::").map(identifier);
        quote!(pipesmith #(::#segments)*)
    }

    /// Adds a crate that the user's Rust needs. `toml` is what follows the `=` in `Cargo.toml`.
    pub fn dependency(&mut self, name: &str, toml: impl Into<String>) {
        self.dependencies.insert(name.to_owned(), toml.into());
    }

    /// Links `runtime/<name>` as a crate called `name`, in place of SDF's own.
    pub fn stand_in(&mut self, name: &'static str) {
        self.stand_ins.insert(name);
    }

    /// An expression of type `Result<String>`.
    pub fn template(&mut self, template: &Template) -> TokenStream {
        let parts = template.parts.iter().map(|part| match part {
            Part::Text(text) => quote!(pipesmith::host::env::Part::Text(#text)),
            Part::Variable(Variable { name, default, base64, .. }) => {
                let default = optional(default.as_ref().map(|default| quote!(#default)));
                quote!(pipesmith::host::env::Part::Variable { name: #name, default: #default, base64: #base64 })
            }
        });
        quote!(pipesmith::host::env::expand(&[#(#parts),*]))
    }

    /// An expression of type `String`, which may use `?`.
    fn string(&mut self, template: &Template) -> TokenStream {
        match template.as_constant() {
            Some(text) => quote!(String::from(#text)),
            None => {
                let expanded = self.template(template);
                quote!(#expanded?)
            }
        }
    }

    /// Items that the user wrote. They keep their text, so that rustc's errors can be traced back.
    pub fn verbatim(&mut self, rust: &Text) -> TokenStream {
        self.verbatim.push(rust.clone());
        generated::placeholder(self.verbatim.len() - 1)
    }

    pub fn finish(self) -> Generated {
        let Self { items, features, dependencies, stand_ins, verbatim, operators, .. } = self;
        Generated { items, features, dependencies, stand_ins, verbatim, operators }
    }
}

/// `name`, raw if it is a keyword.
pub fn identifier(name: &str) -> Ident {
    let keyword = name == "gen" || syn::parse_str::<Ident>(name).is_err();
    if keyword { format_ident!("r#{name}") } else { format_ident!("{name}") }
}

/// A `Vec` of items that may use `?`. In an array literal each `?` would have its own code to drop the
/// items before it, and the build's time would grow with the square of their number.
fn list(items: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    let items: Vec<_> = items.into_iter().collect();
    if items.len() < 2 {
        return quote!(Vec::from([#(#items),*]));
    }
    quote!({
        let mut list = Vec::new();
        #(list.push(#items);)*
        list
    })
}

/// An expression of type `Option<T>`.
pub fn optional(value: Option<TokenStream>) -> TokenStream {
    value.map_or_else(|| quote!(None), |value| quote!(Some(#value)))
}
