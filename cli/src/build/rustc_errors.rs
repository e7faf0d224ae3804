//! Shows rustc's errors where the user wrote the Rust: at its lines in the YAML.

use anyhow::anyhow;
use pipesmith_codegen::Compilation;
use pipesmith_codegen::diagnostic::Diagnostic;
use pipesmith_codegen::emit::Source;
use pipesmith_codegen::source::Span;
use serde_json::Value;

use super::project::Project;
use crate::report;

pub fn explain(
    errors: &[Value],
    log: &str,
    source: &Source,
    project: &Project,
    cx: &mut Compilation,
) -> anyhow::Error {
    let mut in_generated_code = false;
    let mut unplaced = String::new();
    for error in errors {
        let (message, is_ours) = (&error["message"], error["target"]["name"] == project.name.as_str());
        match is_ours.then(|| translate(message, source)).flatten() {
            Some(diagnostic) => cx.report(diagnostic),
            None => {
                in_generated_code |=
                    is_ours && list(message, "spans").iter().any(|at| at["file_name"] == Project::MAIN);
                unplaced.push_str(message["rendered"].as_str().unwrap_or_default());
            }
        }
    }
    // Errors in the glue around faulty Rust only follow from it.
    if let Err(reported) = report::diagnostics(cx) {
        return reported;
    }
    eprint!("{}", if unplaced.is_empty() { log } else { &unplaced });
    if in_generated_code {
        let main = project.folder.join(Project::MAIN);
        return anyhow!(
            "the generated code in {} doesn't compile, which is a bug in Pipesmith",
            main.display()
        );
    }
    anyhow!("Cargo could not build the executable")
}

fn translate(message: &Value, source: &Source) -> Option<Diagnostic> {
    let mut places: Vec<_> =
        list(message, "spans").iter().filter_map(|at| Some((origin(at, source)?, at))).collect();
    places.sort_by_key(|(_, place)| place["is_primary"] != true);
    let [(span, primary), others @ ..] = &places[..] else { return None };
    let mut diagnostic = Diagnostic::error(*span, message["message"].as_str()?);
    diagnostic.label = primary["label"].as_str().map(str::to_owned);
    diagnostic
        .related
        .extend(others.iter().filter_map(|(span, at)| Some((*span, at["label"].as_str()?.to_owned()))));
    diagnostic.help.extend(list(message, "children").iter().filter_map(|child| {
        let advice = child["message"].as_str()?;
        let replacements = list(child, "spans").iter().filter_map(|at| at["suggested_replacement"].as_str());
        let replacements: Vec<_> =
            replacements.map(str::trim).filter(|text| !text.is_empty()).take(3).collect();
        Some(if replacements.is_empty() {
            advice.to_owned()
        } else {
            format!("{advice}: `{}`", replacements.join("`, `"))
        })
    }));
    Some(diagnostic)
}

/// A place inside a macro is traced to where the macro was called.
fn origin(place: &Value, source: &Source) -> Option<Span> {
    let offset = |name: &str| usize::try_from(place[name].as_u64()?).ok();
    let bytes = offset("byte_start")?..offset("byte_end")?;
    (place["file_name"] == Project::MAIN)
        .then(|| source.origin(bytes))
        .flatten()
        .or_else(|| origin(&place["expansion"]["span"], source))
}

fn list<'a>(object: &'a Value, key: &str) -> &'a [Value] {
    object[key].as_array().map_or(&[], Vec::as_slice)
}
