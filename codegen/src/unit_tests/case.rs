//! Reads and emits one case: its input messages and its checks.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::{Case, target};
use crate::Compilation;
use crate::bloblang::parse_mapping;
use crate::diagnostic::Diagnostic;
use crate::emit::{self, Emitter};
use crate::source::Text;
use crate::yaml::Yaml;

const CASE_KEYS: [&str; 5] = ["name", "environment", "input_batch", "input_batches", "output_batches"];
const INPUT_KEYS: [&str; 4] = ["content", "json_content", "file_content", "metadata"];
const CHECK_KEYS: [&str; 9] = [
    "bloblang",
    "content_equals",
    "content_matches",
    "metadata_equals",
    "json_equals",
    "json_contains",
    "file_equals",
    "file_json_equals",
    "file_json_contains",
];

pub(super) fn describe(case: &Yaml, cx: &mut Compilation) -> Option<Case> {
    entries(case, "a test", &[&CASE_KEYS[..], &target::KEYS].concat(), cx)?;
    let variables = case.get("environment").map_or(Some(&[][..]), |map| map.expect_map("environment", cx))?;
    let environment = variables
        .iter()
        .map(|(name, value)| (name.to_string(), value.as_str().unwrap_or_default().to_owned()));
    let name = case.get("name").and_then(Yaml::as_str).unwrap_or("unnamed").to_owned();
    Some(Case { name, span: case.span, environment: environment.collect() })
}

/// Emits a function that gives the runtime's `Case`.
pub(super) fn emit(case: &Yaml, processors: &Ident, emitter: &mut Emitter) -> Option<Ident> {
    let mut batches = list(case, "input_batches", emitter.cx)?.to_vec();
    batches.extend(case.get("input_batch").cloned());
    let input = batches_of(&batches, emitter, message)?;
    let expected = batches_of(list(case, "output_batches", emitter.cx)?, emitter, checks)?;
    let (name, startup) = (emitter.name("case", case.span), emitter.take_startup());
    emitter.item(quote! {
        fn #name() -> pipesmith::core::Result<pipesmith::harness::Case> {
            #startup
            Ok(pipesmith::harness::Case { processors: #processors, input: #input, expected: #expected })
        }
    });
    Some(name)
}

fn batches_of(
    batches: &[Yaml],
    emitter: &mut Emitter,
    each: fn(&Yaml, &mut Emitter) -> Option<TokenStream>,
) -> Option<TokenStream> {
    let batches = batches.iter().map(|batch| {
        vector(batch.expect_list("a batch", emitter.cx)?.iter().map(|message| each(message, emitter)))
    });
    vector(batches)
}

fn message(message: &Yaml, emitter: &mut Emitter) -> Option<TokenStream> {
    let (mut content, mut metadata) = (Vec::new(), "{}".to_owned());
    for (key, value) in entries(message, "an input message", &INPUT_KEYS, emitter.cx)? {
        match key.as_str() {
            "content" => content = text(value, key, emitter.cx)?,
            "json_content" => content = value.to_json().to_string().into_bytes(),
            "file_content" => content = file(value, key, emitter.cx)?,
            _ => metadata = json_object(value, key, emitter.cx)?,
        }
    }
    let content = Literal::byte_string(&content);
    Some(quote!(pipesmith::harness::Input { content: #content, metadata: #metadata }))
}

fn checks(message: &Yaml, emitter: &mut Emitter) -> Option<TokenStream> {
    let checks = entries(message, "an expected message", &CHECK_KEYS, emitter.cx)?;
    vector(checks.iter().map(|(key, value)| check(key, value, emitter)))
}

fn check(key: &Text, value: &Yaml, emitter: &mut Emitter) -> Option<TokenStream> {
    let cx = &mut *emitter.cx;
    // As in Benthos, text here is JSON already.
    let json =
        || value.to_json().as_str().map_or_else(|| value.to_json().to_string(), str::to_owned).into_bytes();
    let (variant, bytes) = match key.as_str() {
        "bloblang" | "content_matches" => return holds(key, value.expect_text(key.as_str(), cx)?, emitter),
        "content_equals" => (quote!(Content), text(value, key, cx)?),
        "file_equals" => (quote!(Content), file(value, key, cx)?),
        "json_equals" => (quote!(Json), json()),
        "file_json_equals" => (quote!(Json), file(value, key, cx)?),
        "json_contains" => (quote!(JsonWithin), json()),
        "file_json_contains" => (quote!(JsonWithin), file(value, key, cx)?),
        _ => (quote!(Metadata), json_object(value, key, cx)?.into_bytes()),
    };
    let bytes = Literal::byte_string(&bytes);
    Some(quote!(pipesmith::harness::Check::#variant(#bytes)))
}

fn holds(key: &Text, written: &Text, emitter: &mut Emitter) -> Option<TokenStream> {
    let matches = || format!("root = content().re_match({})", serde_json::Value::from(written.as_str()));
    let bloblang =
        if key.as_str() == "bloblang" { written.clone() } else { Text::at(&matches(), written.span()) };
    let mapping = parse_mapping(&bloblang, emitter.cx)?;
    let (mapping, name) =
        (emit::bloblang::mapping(emitter, &mapping), format!("{key} `{}`", written.as_str().trim()));
    Some(quote!(pipesmith::harness::Check::Holds(#mapping, #name)))
}

/// The entries of a map, less those that are reported as unknown.
fn entries<'a>(
    map: &'a Yaml,
    what: &str,
    known: &[&str],
    cx: &mut Compilation,
) -> Option<Vec<&'a (Text, Yaml)>> {
    let (known_entries, unknown): (_, Vec<_>) =
        map.expect_map(what, cx)?.iter().partition(|(key, _)| known.contains(&key.as_str()));
    for (key, _) in unknown {
        cx.report(
            Diagnostic::error(key.span(), format!("{what} has no field `{key}`"))
                .suggest(key.as_str(), known),
        );
    }
    Some(known_entries)
}

fn list<'a>(case: &'a Yaml, key: &str, cx: &mut Compilation) -> Option<&'a [Yaml]> {
    case.get(key).map_or(Some(&[]), |list| list.expect_list(key, cx))
}

fn text(value: &Yaml, key: &Text, cx: &mut Compilation) -> Option<Vec<u8>> {
    if value.is_null() {
        Some(Vec::new())
    } else {
        Some(value.expect_text(key.as_str(), cx)?.as_str().into())
    }
}

fn json_object(value: &Yaml, key: &Text, cx: &mut Compilation) -> Option<String> {
    Some(Yaml::map(value.expect_map(key.as_str(), cx)?.to_vec(), value.span).to_json().to_string())
}

/// A fixture's exact bytes.
fn file(value: &Yaml, key: &Text, cx: &mut Compilation) -> Option<Vec<u8>> {
    let name = value.expect_text(key.as_str(), cx)?;
    let path = cx.resolve(name.as_str(), value.span);
    std::fs::read(&path)
        .map_err(|cause| cx.error(value.span, format!("cannot read {}: {cause}", path.display())))
        .ok()
}

fn vector(items: impl Iterator<Item = Option<TokenStream>>) -> Option<TokenStream> {
    let items = crate::pipeline::all(items)?;
    Some(quote!(vec![#(#items),*]))
}
