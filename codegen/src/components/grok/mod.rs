//! `grok`. Its patterns are expanded at build time, so an executable holds only regular expressions.

mod expand;

use std::path::PathBuf;

use expand::{Capture, Patterns};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::checks::{fixed_text, locate, require_fixed};
use super::{Component, Field, Type, processor};
use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::{Node, Setting, Value};

/// What a `${VAR}` in any of the fields below would change.
const DECIDED: &str = "a grok expression";
const TEXTS: Type = Type::List(&Type::String);

pub const ALL: &[Component] =
    &[processor("grok", "grok", "Parses text into an object with the first pattern that fits.")
        .fields(&[
            Field::new("expressions", TEXTS, "Regular expressions with `%{PATTERN:name:type}` in them.")
                .compile_time(),
            Field::new("pattern_definitions", Type::Map(&Type::String), "More patterns, by name.")
                .or("{}")
                .compile_time(),
            Field::new(
                "pattern_paths",
                TEXTS,
                "Files, folders or globs of more patterns, read at build time.",
            )
            .or("[]")
            .compile_time(),
            Field::new(
                "named_captures_only",
                Type::Bool,
                "If false, `%{PATTERN}` is captured under that name.",
            )
            .or("true")
            .compile_time(),
            Field::new("use_default_patterns", Type::Bool, "Whether `WORD`, `IP` and the like are defined.")
                .or("true")
                .compile_time(),
            Field::new("remove_empty_values", Type::Bool, "Whether empty captures are left out.").or("true"),
            Field::new("expanded", Type::Derived, "The expressions, as regular expressions."),
        ])
        .example("expressions: ['%{IP:client} took %{INT:millis:int}ms']")
        .finish(expand_expressions)];

fn expand_expressions(node: &mut Node, cx: &mut Compilation) {
    let patterns = patterns(&node.settings, cx);
    let named_only = fixed_bool(node.settings.field("named_captures_only"), cx);
    let mut expressions = Vec::new();
    for setting in node.settings.field("expressions").items() {
        let Some(text) = fixed_text(setting, DECIDED, cx) else { continue };
        match expand::expand(text.as_str(), setting.span, &patterns, named_only) {
            Ok((regex, captures)) => {
                let captures = captures.iter().map(capture_code);
                expressions
                    .push(quote!(pipesmith::grok::Expression { regex: #regex, captures: &[#(#captures),*] }));
            }
            Err(error) => cx.report(*error),
        }
    }
    node.settings.field_mut("expanded").value = Value::Code(quote!(&[#(#expressions),*]));
}

fn capture_code(Capture { group, path, conversion }: &Capture) -> TokenStream {
    let conversion = format_ident!("{conversion}");
    quote!(pipesmith::grok::Capture { group: #group, path: #path, conversion: pipesmith::grok::Conversion::#conversion })
}

/// As in Benthos, a file wins over a definition, and a default over both.
fn patterns(settings: &Setting, cx: &mut Compilation) -> Patterns {
    let mut patterns = Patterns::new();
    let definitions = settings.field("pattern_definitions");
    if let Value::Map(entries) = &definitions.value {
        for (name, pattern) in entries {
            name.variables().for_each(|variable| cx.report(variable.misplaced(DECIDED)));
            let pattern = fixed_text(pattern, DECIDED, cx).map(ToString::to_string);
            patterns.extend(name.as_constant().map(str::to_owned).zip(pattern));
        }
    }
    for setting in settings.field("pattern_paths").items() {
        for path in pattern_files(setting, cx) {
            patterns.extend(
                cx.read(path, setting.span).iter().flat_map(|file| expand::definitions(file.as_str())),
            );
        }
    }
    if fixed_bool(settings.field("use_default_patterns"), cx) {
        let replaced = expand::definitions(expand::DEFAULTS)
            .filter_map(|(name, pattern)| patterns.insert(name.clone(), pattern).map(|_| name));
        for name in replaced {
            let warning =
                Diagnostic::warning(definitions.span, format!("the default `{name}` is used, not this one"));
            cx.report(warning.help("rename it, or set `use_default_patterns: false`"));
        }
    }
    patterns
}

fn pattern_files(setting: &Setting, cx: &mut Compilation) -> Vec<PathBuf> {
    let Some(text) = fixed_text(setting, DECIDED, cx) else { return Vec::new() };
    let path = locate(text.as_str(), setting.span, cx);
    if path.is_file() {
        return vec![path];
    }
    let pattern = if path.is_dir() { path.join("*") } else { path };
    let found = glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten();
    let files: Vec<_> = found.filter(|path| path.is_file()).collect();
    if files.is_empty() {
        cx.error(setting.span, format!("there is no file of grok patterns at `{text}`"));
    }
    files
}

fn fixed_bool(setting: &Setting, cx: &mut Compilation) -> bool {
    require_fixed(setting, DECIDED, cx);
    setting.bool().unwrap_or(true)
}
