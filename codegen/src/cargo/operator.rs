//! What `#[pipesmith::operator]` asks of the compiler.

use std::path::Path;

use super::{Caller, on_large_stack};
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::{Position, Span};
use crate::{Compilation, emit};

pub enum Verdict {
    Fits,
    /// No step has `uses` with its name.
    Unused,
    /// The errors that concern the calling file.
    Errors(Vec<(Position, String)>),
    /// The config has other errors, of which this is the first.
    Unchecked(String),
}

pub fn check_operator(caller: &Caller, config: &Path, name: &str) -> Verdict {
    on_large_stack(|| {
        let mut cx = caller.compilation();
        match crate::check(&caller.locate(config), &mut cx) {
            Some(graph) if emit::program(&graph, None, &mut cx).operators.contains(name) => Verdict::Fits,
            Some(_) => Verdict::Unused,
            None => {
                let errors = || cx.diagnostics.iter().filter(|found| found.severity == Severity::Error);
                let own: Vec<_> = errors().filter_map(|error| in_caller(error, caller, &cx)).collect();
                let first = || errors().next().map(|error| error.message.clone()).unwrap_or_default();
                if own.is_empty() { Verdict::Unchecked(first()) } else { Verdict::Errors(own) }
            }
        }
    })
}

/// An error as rustc can show it: at one place in the caller, with the other places in words.
fn in_caller(found: &Diagnostic, caller: &Caller, cx: &Compilation) -> Option<(Position, String)> {
    let path = |span: Span| cx.sources.file(span.file).path.as_path();
    let primary = (found.span?, "this is where it is refused");
    let places =
        [primary].into_iter().chain(found.related.iter().map(|(span, label)| (*span, label.as_str())));
    let (own, others): (Vec<_>, Vec<_>) =
        places.partition(|(span, _)| Some(path(*span)) == caller.file.as_deref());
    let notes = others.into_iter().map(|(span, label)| {
        let (file, at) =
            (path(span).strip_prefix(&caller.package).unwrap_or(path(span)), cx.sources.position(span));
        format!("\n{}:{}:{}: {label}", file.display(), at.line, at.column)
    });
    let helps = found.help.iter().map(|help| format!("\nhelp: {help}"));
    Some((
        cx.sources.position(own.first()?.0),
        format!("{}{}", found.message, notes.chain(helps).collect::<String>()),
    ))
}
