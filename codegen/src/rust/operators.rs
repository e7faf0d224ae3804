//! Functions marked `#[pipesmith::operator]` in the user's own crate, which a step names by `uses`.
//!
//! A macro sees only its own item, so the compiler reads the crate's sources for their signatures.

use std::path::{Path, PathBuf};

use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::source::Text;
use crate::types::names;

/// How far below `src` to look, which also ends a loop of links.
const MAX_DEPTH: usize = 16;

pub(crate) struct Found {
    pub signature: syn::Signature,
    /// The whole of its file.
    pub file: Text,
}

pub(crate) fn find(name: &Text, cx: &mut Compilation) -> Result<Found, Diagnostic> {
    let mut others = Vec::new();
    for path in source_files(name, cx) {
        let is_relevant = std::fs::read_to_string(&path).is_ok_and(|text| text.contains("operator"));
        let Some(file) = is_relevant.then(|| cx.read(&path, name.span())).flatten() else { continue };
        let mut signatures = Vec::new();
        collect(super::parse(&file)?.items, &mut signatures);
        for signature in signatures {
            if signature.ident == name.as_str() || signature.ident == names::snake(name.as_str()) {
                return Ok(Found { signature, file });
            }
            others.push(signature.ident.to_string());
        }
    }
    let error = Diagnostic::error(name.span(), format!("there is no operator `{name}`"));
    let help = "in a project made by `pipesmith new`, mark a function `#[pipesmith::operator]`; or write it here, under `run`";
    Err(if others.is_empty() { error.help(help) } else { error.suggest(name.as_str(), others) })
}

/// The file that calls the macro, if one does, and those of the package around the config.
fn source_files(name: &Text, cx: &Compilation) -> Vec<PathBuf> {
    let beside = cx.resolve("", name.span());
    let around = || beside.ancestors().find(|folder| folder.join("Cargo.toml").is_file());
    let mut files = Vec::new();
    if let Some(package) = cx.options.package.as_deref().or_else(around) {
        add_rust_files(&package.join("src"), MAX_DEPTH, &mut files);
    }
    files.sort();
    cx.options.calling_file.iter().cloned().chain(files).collect()
}

fn add_rust_files(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) {
    for path in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        } else if depth > 0 {
            add_rust_files(&path, depth - 1, files);
        }
    }
}

fn collect(items: Vec<syn::Item>, signatures: &mut Vec<syn::Signature>) {
    let is_mark = |attribute: &syn::Attribute| {
        attribute.path().segments.last().is_some_and(|last| last.ident == "operator")
    };
    for item in items {
        match item {
            syn::Item::Fn(function) if function.attrs.iter().any(is_mark) => signatures.push(function.sig),
            syn::Item::Mod(module) => collect(module.content.unwrap_or_default().1, signatures),
            _ => {}
        }
    }
}

/// The module whose names, such as state accessors, an operator's body sees.
pub fn scope_name(operator: &str) -> proc_macro2::Ident {
    quote::format_ident!("scope_of_{}", operator)
}
