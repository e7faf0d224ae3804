//! Reads a package's crate, to check it against the package's YAML and to learn what it needs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use proc_macro2::{TokenStream, TokenTree};

use super::{Function, Loaded};
use crate::Compilation;
use crate::dataflow::states;
use crate::diagnostic::Diagnostic;
use crate::graph::service::{Access, Crate, PackageFunction, Signature};
use crate::rust::dependencies::Dependencies;
use crate::rust::{self, signature};
use crate::source::{Span, Text};
use crate::types::{Declaration, Scope, Type, names};

/// `at` is the import that needs the crate.
pub(super) fn read(
    loaded: &Loaded,
    at: Span,
    dependencies: &mut Dependencies,
    cx: &mut Compilation,
) -> Option<Crate> {
    let folder = crate_folder(&loaded.folder, &loaded.package.name);
    cx.inputs.add_crate(&folder);
    dependencies.read_manifest(&cx.read(folder.join("Cargo.toml"), at)?, cx);
    let source = folder.join("src");
    let root = cx.read(source.join("lib.rs"), at)?;
    let read = |function| read_function(function, &source, &loaded.package.scope, cx);
    let functions: Vec<_> = loaded.functions.iter().map(read).collect();
    Some(Crate {
        folder: source.canonicalize().ok()?,
        root,
        functions: functions.into_iter().collect::<Option<_>>()?,
    })
}

fn crate_folder(package: &Path, name: &str) -> PathBuf {
    let [as_written, snake] =
        [name.to_owned(), names::snake_case(name)].map(|name| package.join("rust").join(name));
    if !as_written.exists() && snake.exists() { snake } else { as_written }
}

fn read_function(
    declared: &Function,
    source: &Path,
    scope: &Scope,
    cx: &mut Compilation,
) -> Option<PackageFunction> {
    let module = names::snake(declared.name.as_str());
    let text = cx.read(source.join(format!("{module}.rs")), declared.name.span())?;
    let file = rust::parse(&text).map_err(|error| cx.report(error)).ok()?;
    let marked = file.items.iter().find_map(|item| {
        let syn::Item::Fn(function) = item else { return None };
        let is_sdf = |attribute: &&syn::Attribute| {
            attribute.path().segments.last().is_some_and(|last| last.ident == "sdf")
        };
        Some((&function.sig, function.attrs.iter().find(is_sdf)?))
    });
    let Some((function, attribute)) = marked else {
        let error =
            Diagnostic::error(text.span(), format!("no function here is marked as `{}`", declared.name));
        cx.report(error.help(format!("put `#[sdf(fn_name = \"{}\")]` above it", declared.name)));
        return None;
    };
    // A signature that can't be read may use the module's own aliases, so it is left to rustc.
    if signature::read(function, declared.operator, &text, scope)
        .is_ok_and(|written| !agree(&written, &declared.signature))
    {
        let message = format!("`{}` takes or returns other types than its package declares", function.ident);
        let error = Diagnostic::error(rust::span_of(&text, function), message);
        cx.report(
            error
                .also(declared.name.span(), "declared here")
                .help("make `inputs` and `output` say what it does"),
        );
    }
    let arguments = attribute.meta.require_list().map(|list| list.tokens.clone()).unwrap_or_default();
    let mut states = marked_states(arguments, &text, scope, cx);
    for state in &declared.states {
        if !states.iter().any(|(marked, _)| Arc::ptr_eq(marked, state)) {
            states.push((state.clone(), Access::Keyed));
        }
    }
    Some(PackageFunction { module, name: function.ident.to_string(), states })
}

fn agree(one: &Signature, other: &Signature) -> bool {
    let types = |signature: &Signature| {
        let Signature { key, input, output, output_key } = signature.clone();
        [key.map(|key| key.ty), Some(input.ty), Some(output.ty), output_key]
            .map(|ty| ty.unwrap_or(Type::Null))
    };
    types(one).iter().zip(&types(other)).all(|(one, other)| one.agrees(other))
}

/// Each `state = (name = "..", ty = ..)` among the arguments of `#[sdf]`.
fn marked_states(
    arguments: TokenStream,
    text: &Text,
    scope: &Scope,
    cx: &mut Compilation,
) -> Vec<(Arc<Declaration>, Access)> {
    let state = |value| {
        let TokenTree::Group(group) = value else { return None };
        let name: syn::LitStr = syn::parse2(values(group.stream(), "name").pop()?.into()).ok()?;
        let access = match values(group.stream(), "ty").pop().map(|ty| ty.to_string()).as_deref() {
            Some("table") => Access::Table,
            Some("list_i32") => Access::Whole,
            _ => Access::Keyed,
        };
        Some((states::find(&Text::at(&name.value(), rust::span_of(text, &name)), scope, cx)?, access))
    };
    values(arguments, "state").into_iter().filter_map(state).collect()
}

/// The token after each `key =`.
fn values(tokens: TokenStream, key: &str) -> Vec<TokenTree> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let value = |window: &[TokenTree]| match window {
        [TokenTree::Ident(name), TokenTree::Punct(sign), value] if name == key && sign.as_char() == '=' => {
            Some(value.clone())
        }
        _ => None,
    };
    tokens.windows(3).filter_map(value).collect()
}
