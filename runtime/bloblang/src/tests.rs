//! The runtime, driven by bodies written by hand as the compiler would write them.

use pipesmith_core::{Arena, Message, limits};

use crate::Interpolation;
use crate::glue::*;

static FIRST: Site = Site { name: "mapping", label: "", path: "first" };
static SECOND: Site = Site { name: "mapping", label: "", path: "second" };

fn chain(steps: fn(&Frame<'_>) -> Flow) -> Chain {
    Chain {
        steps,
        reads: None,
        concurrency: Concurrency::Parallel,
        keeps_structure: true,
        keeps_metadata: true,
        sees_earlier_results: false,
    }
}

fn mapping(body: Body) -> Mapping {
    Mapping { body, reads: None, concurrency: Concurrency::Parallel }
}

fn batch(contents: &[&'static str]) -> Vec<Message> {
    contents.iter().map(|content| Message::new(*content)).collect()
}

fn run(chain: Chain, contents: &[&'static str]) -> Vec<Message> {
    let mut messages = batch(contents);
    chain.run(&mut messages);
    messages
}

/// The content, then the site and text of any failure.
fn shown(message: &Message) -> String {
    let content = String::from_utf8_lossy(message.content());
    match message.failure() {
        Some(failure) => format!("{content} {}: {}", failure.site.unwrap_or_default().path, failure.error),
        None => content.into_owned(),
    }
}

fn all_shown(messages: &[Message]) -> Vec<String> {
    messages.iter().map(shown).collect()
}

/// `meta seen = true` and `root.half = this.n / 2`
fn halve<'a>(cx: &Frame<'a>, root: Value<'a>) -> Result<Value<'a>> {
    cx.line(1);
    cx.assign_metadata(b"seen", Value::Bool(true))?;
    cx.line(2);
    let half = divide(cx.selected(0, &[b"n"])?, Value::Int(2))?;
    assign_field(cx.arena, root, &[b"half"], half)
}

#[test]
fn a_failed_mapping_keeps_the_bytes_and_the_metadata() {
    let messages = run(chain(|cx| cx.mapping(halve, &FIRST)), &[r#"{"n":3}"#, r#"{ "n": "x" }"#]);
    let failed = r#"{ "n": "x" } first: failed assignment (line 2): cannot divide types string and number"#;
    assert_eq!(all_shown(&messages), [r#"{"half":1.5}"#, failed]);
    assert!(!messages[0].metadata.is_empty() && messages[1].metadata.is_empty());
}

#[test]
fn a_selection_changes_no_result_and_no_error() {
    static SELECTION: Selection = Selection::new(&[Selected::slot(b"n", 0)]);
    let whole = chain(|cx| cx.mapping(halve, &FIRST));
    let selective = Chain { reads: Some(Reads { selection: &SELECTION, slots: 1 }), ..whole };
    let contents = [r#"{"n":1,"n":8}"#, r#"{"n":1,"rest":[}"#, "", "[1]", "{} {}"];
    assert_eq!(all_shown(&run(selective, &contents)), all_shown(&run(whole, &contents)));
    assert_eq!(shown(&run(selective, &contents)[0]), r#"{"half":4}"#);
}

#[test]
fn what_is_never_read_is_not_packed() {
    let thrifty =
        Chain { keeps_structure: false, keeps_metadata: false, ..chain(|cx| cx.mapping(halve, &FIRST)) };
    let spared = &run(thrifty, &[r#"{"n":4}"#])[0];
    assert!(spared.structure().is_none() && spared.metadata.is_empty());
    let kept = &run(chain(thrifty.steps), &[r#"{"n":4}"#])[0];
    assert!(matches!(kept.document(&Arena::new()).unwrap().get(b"half"), Some(Value::Float(2.0))));
}

#[test]
fn a_computed_integer_is_still_one_for_the_next_processor() {
    let messages = run(chain(|cx| cx.mapping(|_, _| Ok(Value::Array(&[Value::Int(7)])), &FIRST)), &[""]);
    assert!(matches!(messages[0].document(&Arena::new()), Ok(Value::Array([Value::Int(7)]))));
}

#[test]
fn an_untouched_payload_is_not_copied_and_a_deleted_one_goes() {
    let filter = chain(|cx| {
        cx.mapping(|cx, root| Ok(if is_true(cx.this()?) { root } else { Value::Deleted }), &FIRST)
    });
    let contents = ["false", " true "];
    let messages = run(filter, &contents);
    assert_eq!(messages.len(), 1);
    assert_eq!(messages[0].content().as_ptr(), contents[1].as_ptr());
}

#[test]
fn a_result_without_a_json_form_fails_its_own_step_wherever_that_is() {
    fn nan<'a>(cx: &Frame<'a>, _: Value<'a>) -> Result<Value<'a>> {
        Ok(array(cx.arena, &[Value::Float(f64::NAN)]))
    }
    let last = run(chain(|cx| cx.mapping(nan, &FIRST)), &["1"]);
    assert_eq!(all_shown(&last), ["1 first: JSON cannot hold NaN or an infinite number"]);
    let followed = chain(|cx| {
        cx.mapping(nan, &FIRST)?;
        cx.mapping(|cx, _| Ok(array(cx.arena, &[cx.this()?, cx.error_source_path()])), &SECOND)
    });
    assert!(shown(&run(followed, &["1"])[0]).starts_with(r#"[1,"first"] first: "#));
}

#[test]
fn a_failed_mutation_keeps_what_it_wrote_before_root_was_replaced() {
    fn body<'a>(cx: &Frame<'a>, mut root: Value<'a>) -> Result<Value<'a>> {
        root = cx.mutate_field(root, &[b"a"], Value::Int(1))?;
        root = cx.mutate_field(root, &[b"b"], cx.selected(0, &[b"a"])?)?;
        root = cx.replace_root(root, Value::Object(&[]));
        cx.mutate_field(root, &[b"lost"], Value::Null)?;
        cx.line(5);
        throw(b"stop")
    }
    let messages = run(chain(|cx| cx.mutation(body, &FIRST)), &["{}"]);
    assert_eq!(all_shown(&messages), [r#"{"a":1,"b":1} first: failed assignment (line 5): stop"#]);
}

#[test]
fn a_mutation_sees_the_results_before_it_in_its_own_batch() {
    fn running_sum<'a>(cx: &Frame<'a>, _: Value<'a>) -> Result<Value<'a>> {
        let Value::Int(index @ 1..) = cx.batch_index() else { return Ok(Value::Nothing) };
        let sum = add(cx.arena, cx.this()?, cx.seen_from(index - 1, &mut || cx.json(b""))?)?;
        Ok(cx.replace_root(Value::Nothing, sum))
    }
    let mut messages = batch(&["1", "2", "3", "4", "5"]);
    messages[3..].iter_mut().for_each(|message| message.batch = 1);
    Chain { sees_earlier_results: true, ..chain(|cx| cx.mutation(running_sum, &FIRST)) }.run(&mut messages);
    assert_eq!(all_shown(&messages), ["1", "3", "6", "4", "9"]);
}

#[test]
fn a_switch_takes_the_first_case_that_passes_and_stops_at_a_failing_check() {
    let steps = chain(|cx| match cx.choose(&[Some(|cx, _| cx.this()), None], &FIRST) {
        Some(0) => cx.mapping(|_, _| Ok(Value::str("yes")), &FIRST),
        Some(_) => cx.mapping(|_, _| Ok(Value::str("no")), &SECOND),
        None => Flow::Continue(()),
    });
    let messages = run(steps, &["true", "false", "7"]);
    assert_eq!(all_shown(&messages[..2]), ["yes", "no"]);
    assert!(shown(&messages[2]).starts_with("7 : the result of the check: expected bool"));
}

#[test]
fn recursion_ends_at_its_limit_with_one_line_in_the_error() {
    fn count_down<'a>(cx: &Frame<'a>, this: Value<'a>) -> Result<Value<'a>> {
        cx.line(2);
        match this.as_int()? {
            1 => Ok(this),
            n => cx.apply("down", count_down, Value::Int(n - 1)),
        }
    }
    let recurse = mapping(|cx, _| {
        cx.line(4);
        cx.apply("down", count_down, cx.this()?)
    });
    let outcome = move |depth| {
        let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES);
        let work = move || recurse.map_value(Value::Int(depth), &Arena::new()).map(drop);
        thread.spawn(work).unwrap().join().unwrap()
    };
    assert_eq!(outcome(5_000), Ok(()));
    let expected =
        "failed assignment (line 4): failed assignment (line 2): entering map `down` goes past 5000";
    assert!(outcome(5_001).unwrap_err().as_str().starts_with(expected));
}

#[test]
fn mapping_onto_a_target_reads_one_message_and_writes_the_other() {
    let overlay = mapping(|cx, root| {
        let seen = array(cx.arena, &[cx.this()?, cx.metadata(b"k"), cx.new_metadata(b"k")]);
        assign_field(cx.arena, root, &[b"seen"], seen)
    });
    let (mut result, mut target) = (Message::new("5"), Message::new(r#"{"z":0}"#));
    result.metadata.set(b"k", Value::str("result"));
    target.metadata.set(b"k", Value::str("target"));
    let merged = overlay.apply_onto(&[result], 0, &target).unwrap().unwrap();
    assert_eq!(shown(&merged), r#"{"seen":[5,"result","target"],"z":0}"#);
    assert_eq!(merged.metadata, target.metadata);
}

#[test]
fn a_bare_payload_is_mapped_to_bytes() {
    let mut out = b"> ".to_vec();
    assert_eq!(mapping(halve).write_bytes(br#"{"n":1}"#, &mut out), Ok(true));
    assert_eq!(mapping(|_, _| Ok(Value::Deleted)).write_bytes(b"1", &mut out), Ok(false));
    assert!(mapping(halve).write_bytes(b"{", &mut out).is_err());
    assert_eq!(out, br#"> {"half":0.5}"#);
}

#[test]
fn an_interpolation_renders_as_string_does() {
    let rest = mapping(|cx, _| concatenate(cx.arena, &[cx.this()?, Value::str("/"), cx.metadata(b"absent")]));
    let path = Interpolation::new("out/".to_owned(), rest);
    assert_eq!(path.string(&batch(&["1.50"]), 0).unwrap(), "out/1.50/null");
    assert_eq!((path.literal_prefix(), path.as_constant()), (&b"out/"[..], None));
}

#[test]
fn assembled_fields_are_what_assignments_would_have_made() {
    let arena = &Arena::new();
    let values = [Value::Nothing, Value::Deleted, Value::Int(1)];
    for (top, deep) in values.iter().flat_map(|top| values.map(|deep| (*top, deep))) {
        let root = assign_field(arena, Value::Nothing, &[b"a"], top).unwrap();
        let assigned = assign_field(arena, root, &[b"b", b"c"], deep).unwrap();
        let below = assigned_object(arena, &[Entry::new(b"c", deep)]);
        let assembled = assigned_root(arena, &[Entry::new(b"a", top), Entry::new(b"b", below)]);
        assert_eq!(format!("{assembled:?}"), format!("{assigned:?}"));
    }
}

#[test]
fn numbers_keep_their_kind_and_compare_exactly() {
    let arena = &Arena::new();
    assert!(matches!(add(arena, Value::Int(i64::MAX), Value::Number(b"1")), Ok(Value::Int(i64::MIN))));
    assert!(matches!(multiply(Value::Number(b"1.0"), Value::Int(3)), Ok(Value::Float(3.0))));
    assert!(matches!(remainder(Value::Int(i64::MIN), Value::Float(-1.5)), Ok(Value::Int(0))));
    assert!(divide(Value::Int(1), Value::Float(-0.0)).is_err());
    assert_eq!(greater(arena, Value::Uint(u64::MAX), Value::Int(1)), Ok(true));
    assert_eq!(less(arena, Value::Int((1 << 53) + 1), Value::Int((1 << 53) + 2)), Ok(true));
    assert!(less(arena, Value::Null, Value::Int(0)).is_err());
}

#[test]
fn a_timestamp_is_ordered_by_its_instant() {
    let arena = &Arena::new();
    let noon = pipesmith_core::Timestamp::parse_rfc3339(b"2024-01-01T12:00:00+05:00").unwrap();
    assert_eq!(less(arena, Value::Timestamp(&noon), Value::str("2024-01-01T08:00:00Z")), Ok(true));
}

#[test]
fn a_variable_for_a_literal_is_data_and_never_code() {
    let (number, code) = (Fixed::new(), Fixed::new());
    number.fix_literal("10".to_owned(), "${MIN}").unwrap();
    assert!(matches!(number.get(), Value::Int(10)));
    let error = code.fix_literal("this.secret".to_owned(), "${MIN}").unwrap_err();
    assert!(error.as_str().starts_with("${MIN} stands for a Bloblang literal"));
}
