//! Many cases as one config and one input, so that a single build tries them all.

use std::collections::BTreeMap;
use std::process::Command;

use pipesmith_codegen::{Compilation, STACK_BYTES, check_text};
use serde_json::{Value, json};

use super::generator::Case;
use crate::support::{Scratch, finish};

pub const CONFIG: &str = "trial.yaml";

/// Payloads travel in hexadecimal, since they hold any bytes.
const UNPACK: &str = r#"meta = this.without("payload")
meta s = "Text"
meta i = 7
root = this.payload.decode("hex")"#;

const REPORT: &str = r#"root = [@case, @document, content().encode("hex"), error()]
root."-" = @.without("case", "document").string().catch("unwritable").encode("hex")"#;

/// What became of a message that was not deleted.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub content: String,
    pub metadata: String,
    pub error: Option<String>,
}

/// By the numbers of the case and of its document.
pub type Outcomes = BTreeMap<(usize, usize), Outcome>;

pub struct Trial<'c> {
    cases: &'c [Case],
    pub scratch: Scratch,
}

/// Why Pipesmith doesn't load a case.
pub fn refusal(case: &Case) -> Option<String> {
    let check = || {
        let (mut cx, text) = Compilation::for_text(CONFIG, &config(&case.processors));
        check_text(&text, &mut cx).is_none().then(|| cx.diagnostics.last().unwrap().message.clone())
    };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    std::thread::scope(|scope| thread.spawn_scoped(scope, check).unwrap().join().unwrap())
}

pub fn config(processors: &Value) -> String {
    let config = json!({
        "input": { "stdin": {} },
        "pipeline": { "processors": processors },
        "output": { "stdout": {} },
        "logger": { "level": "fatal" },
    });
    format!("{config:#}")
}

impl<'c> Trial<'c> {
    pub fn of(cases: &'c [Case]) -> Self {
        // A `for_each` is never fused, so each case is a chain of its own that starts from raw bytes.
        let branch = |(number, case): (usize, &Case)| {
            let check = format!("@case == {number}");
            json!({ "check": check, "processors": [{ "for_each": case.processors }] })
        };
        let branches: Vec<_> = cases.iter().enumerate().map(branch).collect();
        let processors = json!([{ "mapping": UNPACK }, { "switch": branches }, { "mapping": REPORT }]);
        Self { cases, scratch: Scratch::with(&[(CONFIG, &config(&processors))]) }
    }

    pub fn compiled(&self, flags: &[&str]) -> Outcomes {
        self.scratch.build_with(CONFIG, flags);
        self.run(&mut self.scratch.built(&[]))
    }

    pub fn run(&self, engine: &mut Command) -> Outcomes {
        let mut input = String::new();
        for (number, case) in self.cases.iter().enumerate() {
            for (document, bytes) in case.documents.iter().enumerate() {
                let payload: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
                input +=
                    &format!("{}\n", json!({ "case": number, "document": document, "payload": payload }));
            }
        }
        let read = |line: &str| {
            let (case, document, content, error, metadata): (_, _, String, _, String) =
                serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"));
            ((case, document), Outcome { content: shown(&content), metadata: shown(&metadata), error })
        };
        finish(engine, input).succeeded().lines().map(read).collect()
    }

    /// Describes the first document of each case on which the two disagree.
    pub fn differences(
        &self,
        ours: &Outcomes,
        reference: &Outcomes,
        agree: fn(&Outcome, &Outcome) -> bool,
    ) -> Vec<String> {
        let difference = |(number, case): (usize, &Case)| {
            case.documents.iter().enumerate().find_map(|(document, bytes)| {
                match (ours.get(&(number, document)), reference.get(&(number, document))) {
                    (None, None) => None,
                    (Some(ours), Some(reference)) if agree(ours, reference) => None,
                    (ours, reference) => Some(format!(
                        "{}\n  document: {}\n optimised: {ours:?}\n reference: {reference:?}",
                        case.processors,
                        bytes.escape_ascii()
                    )),
                }
            })
        };
        self.cases.iter().enumerate().filter_map(difference).collect()
    }
}

/// The bytes that `hex` spells, in a readable form that loses nothing.
fn shown(hex: &str) -> String {
    let bytes = (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap());
    bytes.collect::<Vec<_>>().escape_ascii().to_string()
}
