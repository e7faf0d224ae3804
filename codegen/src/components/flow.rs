//! Processors that decide which messages their children see, and how often.

use super::checks::require_processors;
use super::{Component, Field, Kind, Type, processor};
use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::Node;

pub const ALL: &[Component] = &[
    processor("noop", "processors::noop", "Passes messages on unchanged."),
    processor("try", "processors::attempt", "Runs each message through its children until one flags it.")
        .settings(Type::Processors)
        .example("[{mapping: root = this.order}, {mapping: root = this.total.number()}]"),
    processor(
        "catch",
        "processors::catch",
        "Runs flagged messages through its children, then clears the flag.",
    )
    .settings(Type::Processors)
    .example("[{mapping: root.problem = error()}]"),
    processor("switch", "processors::switch", "Runs each message through the first case that it passes.")
        .settings(Type::List(&Type::Object("Case", CASE)))
        .example("[{check: this.stock == 0, processors: [{mapping: root = deleted()}]}]")
        .finish(check_cases),
    processor(
        "for_each",
        "processors::for_each",
        "Runs each message through its children as a batch of one.",
    )
    .settings(Type::Processors)
    .example("[{mapping: meta size = batch_size()}]"),
    processor("processors", "processors::sequence", "Groups processors, so that they can share a label.")
        .settings(Type::Processors)
        .example("[{mapping: root = this.order}]"),
    processor("resource", "processors::resource", "Runs the processor resource with this label.")
        .settings(Type::Resource(Kind::Processor))
        .example("shared"),
    processor(
        "parallel",
        "processors::parallel",
        "As `for_each`, with the messages of a batch under way together.",
    )
    .fields(&[
        Field::new("cap", Type::Count, "The most messages under way at once; 0 means 256.").or("0"),
        Field::new("processors", Type::Processors, "What each message runs through."),
    ])
    .example("{cap: 4, processors: [{sleep: {duration: 10ms}}]}"),
    processor("retry", "processors::retry", "Runs a message through its children again while they flag it.")
        .fields(&[
            Field::new("backoff", Type::Object("pipeline::Backoff", BACKOFF), "The pauses between attempts."),
            Field::new("processors", Type::Processors, "What each attempt runs, on the original message."),
            Field::new("parallel", Type::Bool, "Whether the messages of a batch are attempted together.")
                .or("false"),
            Field::new(
                "max_retries",
                Type::Count,
                "The most attempts, the first included; 0 means no limit.",
            )
            .or("0"),
        ])
        .example("{max_retries: 3, processors: [{command: {name: ./lookup}}]}"),
    processor(
        "while",
        "processors::repeat",
        "Runs a batch through its children while its first message passes a check.",
    )
    .fields(&[
        Field::new("at_least_once", Type::Bool, "Whether the first round skips the check.").or("false"),
        Field::new("max_loops", Type::Int, "The most rounds; 0 means no limit.").or("0"),
        Field::new("check", Type::Mapping, "Gives true to go round again."),
        Field::new("processors", Type::Processors, "What each round runs."),
    ])
    .example("{check: this.n > 100, processors: [{mutation: root.n = this.n / 2}]}")
    .finish(|node, cx| {
        let check = node.settings.field("check");
        if check.mapping().is_some_and(|check| check.statements.is_empty()) {
            cx.error(check.span, "the `check` of a `while` can't be empty");
        }
    }),
];

const CASE: &[Field] = &[
    Field::new("check", Type::Mapping, "Gives true for the messages of this case. Without one, all pass.")
        .optional(),
    Field::new("processors", Type::Processors, "What those messages run through.").or("[]"),
    Field::new("fallthrough", Type::Bool, "Whether they then run through the next case, unchecked.")
        .or("false"),
];

const BACKOFF: &[Field] = &[
    Field::new("initial_interval", Type::Duration, "The first pause.").or("500ms"),
    Field::new("max_interval", Type::Duration, "The longest pause.").or("10s"),
    Field::new("max_elapsed_time", Type::Duration, "When to give up; 0s means never.").or("1m"),
];

fn check_cases(node: &mut Node, cx: &mut Compilation) {
    let cases = node.settings.items();
    cases.iter().for_each(|case| require_processors(case, "a case", cx));
    if let Some(last) = cases.last().map(|case| case.field("fallthrough"))
        && last.bool() == Some(true)
    {
        let warning = Diagnostic::warning(last.span, "messages that fall through the last case are dropped");
        cx.report(warning.help("remove `fallthrough`"));
    }
}
