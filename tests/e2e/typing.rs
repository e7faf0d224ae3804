//! Random types, mappings and records. A mapping that is accepted with every type known never fails, and
//! gives what it gives without a `schema`.

use std::fmt::Write;

use fastrand::Rng;
use pipesmith_codegen::Compilation;
use serde_json::{Value, json};

use crate::support::{Scratch, finish};

const MAPPINGS: usize = 40;
const FIELDS: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Int,
    Float,
    Bool,
    Text,
    Ints,
    Texts,
}

const KINDS: [Kind; 6] = [Kind::Int, Kind::Float, Kind::Bool, Kind::Text, Kind::Ints, Kind::Texts];

impl Kind {
    fn yaml(self) -> &'static str {
        match self {
            Self::Int => "type: i64",
            Self::Float => "type: f64",
            Self::Bool => "type: bool",
            Self::Text => "type: string",
            Self::Ints => "type: list, items: {type: i64}",
            Self::Texts => "type: list, items: {type: string}",
        }
    }

    fn sample(self, rng: &mut Rng) -> Value {
        match self {
            Self::Int => json!(rng.i64(-50..50)),
            Self::Float => json!(f64::from(rng.i32(-50..50)) / 4.0),
            Self::Bool => json!(rng.bool()),
            Self::Text => json!(["", "a b", "Éclair"][rng.usize(..3)]),
            Self::Ints => (0..rng.u8(..3)).map(|_| Self::Int.sample(rng)).collect(),
            Self::Texts => (0..rng.u8(..3)).map(|_| Self::Text.sample(rng)).collect(),
        }
    }

    /// Ways to make one. `<i>`, `<f>`, `<b>`, `<t>`, `<I>` and `<T>` stand for the kinds in order, and `<*>` for any.
    fn forms(self) -> &'static [&'static str] {
        match self {
            Self::Int => &[
                "(<i> + <i>)",
                "(<i> * <i>)",
                "<t>.length()",
                "<f>.floor()",
                "<I>.fold(0, this.tally + this.value)",
            ],
            Self::Float => &["(<f> - <i>)", "(<i> / 4)", "<I>.sum()", "<f>.abs()"],
            Self::Bool => &[
                "(<i> < <f>)",
                "(<t> >= <t>)",
                "(<b> && <b>)",
                "(<b> || <b>)",
                "(!<b>)",
                "<T>.contains(<t>)",
            ],
            Self::Text => {
                &["(<t> + <t>)", "<t>.uppercase()", "<*>.string()", "<T>.join(<t>)", r#"{"k": <t>}.k"#]
            }
            Self::Ints => {
                &["[<i>, <i>]", "<I>.append(<i>)", "<T>.map_each(this.length())", "<I>.filter(this > 0)"]
            }
            Self::Texts => {
                &["<t>.split(\" \")", "<T>.sort()", "<T>.concat(<T>)", "<I>.map_each(this.string())"]
            }
        }
    }
}

/// An input type: for each field, its kind and whether it is optional.
struct Fields(Vec<(Kind, bool)>);

impl Fields {
    fn random(rng: &mut Rng) -> Self {
        let more = (KINDS.len()..FIELDS).map(|_| (KINDS[rng.usize(..KINDS.len())], true));
        Self(KINDS.into_iter().map(|kind| (kind, false)).chain(more).collect())
    }

    fn yaml(&self) -> String {
        let field = |(index, (kind, optional)): (usize, &(Kind, bool))| {
            format!("f{index}: {{{}, optional: {optional}}}", kind.yaml())
        };
        self.0.iter().enumerate().map(field).collect::<Vec<_>>().join(", ")
    }

    fn record(&self, rng: &mut Rng) -> Value {
        let fields = self.0.iter().enumerate().filter_map(|(index, &(kind, optional))| match rng.u8(..4) {
            0 if optional => None,
            1 if optional => Some((format!("f{index}"), Value::Null)),
            _ => Some((format!("f{index}"), kind.sample(rng))),
        });
        Value::Object(fields.collect())
    }

    /// Usually of this kind, so that the checker has something to refuse.
    fn expression(&self, kind: Kind, depth: u8, rng: &mut Rng) -> String {
        let kind = if rng.u8(..14) == 0 { KINDS[rng.usize(..KINDS.len())] } else { kind };
        let matching: Vec<_> = (0..FIELDS).filter(|&index| self.0[index].0 == kind).collect();
        let field = format!("this.f{}", matching[rng.usize(..matching.len())]);
        let Some(depth) = depth.checked_sub(1) else { return field };
        let mut inner = |kind| self.expression(kind, depth, rng);
        let (same, test) = (inner(kind), inner(Kind::Bool));
        match rng.u8(..8) {
            0 => format!("({field} | {same})"),
            1 => format!("(if {field} != null && {test} {{ {field} }} else {{ {same} }})"),
            2 => format!("(match {{ {field} == null => {same}, _ => {field} }})"),
            _ => {
                let mut pieces = kind.forms()[rng.usize(..kind.forms().len())].split('<');
                let start = pieces.next().unwrap().to_owned();
                pieces.fold(start, |text, piece| match piece.as_bytes() {
                    [letter, b'>', ..] => {
                        let index = b"ifbtIT"
                            .iter()
                            .position(|known| known == letter)
                            .unwrap_or_else(|| rng.usize(..KINDS.len()));
                        text + &self.expression(KINDS[index], depth, rng) + &piece[2..]
                    }
                    _ => text + "<" + piece,
                })
            }
        }
    }
}

struct Case {
    input: Fields,
    result: Kind,
    mapping: String,
}

/// Each case takes the records that have its number under `case`.
fn pipeline(cases: &[Case], typed: bool) -> String {
    let (mut types, mut switch) = (String::new(), String::new());
    for (index, Case { input, result, mapping }) in cases.iter().enumerate() {
        writeln!(types, "  in{index}: {{type: object, properties: {{{}}}}}", input.yaml()).unwrap();
        writeln!(types, "  out{index}: {{type: object, properties: {{r: {{{}}}}}}}", result.yaml()).unwrap();
        let schema = |name| if typed { format!(", schema: {name}{index}") } else { String::new() };
        let steps = format!("{{noop: {{}}{}}}, {{mapping: '{mapping}'{}}}", schema("in"), schema("out"));
        writeln!(switch, "      - {{check: this.case == {index}, processors: [{steps}]}}").unwrap();
    }
    format!(
        "types:\n{types}pipeline:\n  processors:\n    - switch:\n{switch}    - catch: [{{mapping: root.failed = error()}}]\n"
    )
}

fn is_accepted(case: &Case) -> bool {
    let (mut cx, text) = Compilation::for_text("case.yaml", &pipeline(std::slice::from_ref(case), true));
    pipesmith_codegen::check_text(&text, &mut cx).is_some()
}

#[test]
fn accepted_mappings_never_fail_and_schemas_change_no_value() {
    let mut rng = Rng::with_seed(8);
    let candidates = (0..MAPPINGS * 8).map(|_| {
        let (input, result) = (Fields::random(&mut rng), KINDS[rng.usize(..KINDS.len())]);
        Case { mapping: format!("root.r = {}", input.expression(result, 3, &mut rng)), input, result }
    });
    let (mut cases, refused): (Vec<_>, Vec<_>) = candidates.partition(is_accepted);
    assert!(cases.len() >= MAPPINGS && refused.len() >= MAPPINGS, "{} accepted", cases.len());
    cases.truncate(MAPPINGS);

    let mut records = String::new();
    for (index, case) in cases.iter().enumerate().cycle().take(MAPPINGS * 30) {
        let mut record = case.input.record(&mut rng);
        record["case"] = json!(index);
        writeln!(records, "{record}").unwrap();
    }
    let [typed, untyped] = [true, false].map(|typed| {
        let scratch = Scratch::having_built(&pipeline(&cases, typed));
        finish(&mut scratch.built(&[]), &records).succeeded()
    });
    assert_eq!(typed.lines().count(), records.lines().count());
    for ((typed, untyped), case) in typed.lines().zip(untyped.lines()).zip(cases.iter().cycle()) {
        assert!(untyped.starts_with(r#"{"r":"#), "{}: {untyped}", case.mapping);
        // Whether a float is whole is the one thing here that only a run can tell.
        assert!(
            typed == untyped || typed.contains("found a fraction"),
            "{}: {typed} {untyped}",
            case.mapping
        );
    }
}
