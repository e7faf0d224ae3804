//! Reading and writing, against `serde_json` and at the limits.

use fastrand::Rng;

use super::*;
use crate::limits::{MAX_JSON_DEPTH, MAX_VALUE_DEPTH, STACK_BYTES};
use crate::testing::{json, shown};
use crate::{Arena, Entry, Timestamp, Value, packed};

const KEYS: &[&str] =
    &["a", "b", r"\u0061", "0", "*", "", r"a\u0000", "é", "created_at", "created_by", "created_", "seven77"];
const PIECES: &[&str] = &[
    "x",
    "a longer run of text",
    " ",
    "{[,:]}",
    r#"\""#,
    r"\\",
    r"\n",
    r"\/",
    r"\u00e9",
    r"\ud83d\ude00",
    "日本",
    "7",
];
const SCALARS: &[&str] = &[
    "null",
    "true",
    "false",
    "0",
    "-0",
    "7",
    "1200",
    "-35",
    "0.50",
    "1e5",
    "-2.5E-3",
    "123456789012345678901234567890",
];

fn space(rng: &mut Rng, out: &mut String) {
    if rng.u8(..6) == 0 {
        out.extend((0..rng.usize(..9)).filter_map(|_| rng.choice([' ', '\n', '\r', '\t'])));
    }
}

fn document(rng: &mut Rng, depth: usize, out: &mut String) {
    space(rng, out);
    match rng.u8(if depth == 0 { 0..2 } else { 0..6 }) {
        0 => out.push_str(rng.choice(SCALARS).unwrap()),
        1 => {
            out.push('"');
            out.extend((0..rng.usize(..6)).map(|_| *rng.choice(PIECES).unwrap()));
            out.push('"');
        }
        kind => {
            let is_array = kind == 2;
            let (len, depth) =
                if rng.u8(..30) == 0 { (rng.usize(30..70), 0) } else { (rng.usize(..6), depth - 1) };
            out.push(if is_array { '[' } else { '{' });
            for index in 0..len {
                out.push_str(if index > 0 { "," } else { "" });
                if !is_array {
                    space(rng, out);
                    out.extend(["\"", rng.choice(KEYS).unwrap(), "\""]);
                    space(rng, out);
                    out.push(':');
                }
                document(rng, depth, out);
            }
            space(rng, out);
            out.push(if is_array { ']' } else { '}' });
        }
    }
    space(rng, out);
}

/// Valid documents, damaged ones, and short jumbles of tokens.
pub(super) fn samples(seed: u64, count: usize) -> impl Iterator<Item = Vec<u8>> {
    const DAMAGE: &[u8] = b"{}[],:\"\\ \n\x0c\x000019.-+eEtu\x7f\xff";
    const TOKENS: &[&str] = &["{", "}", "[", "]", ",", ":", "\"a\"", "1", "{\"a\":", "[]"];
    let mut rng = Rng::with_seed(seed);
    (0..count).map(move |index| {
        let mut text = " ".repeat(rng.usize(..64));
        if index % 4 == 0 {
            text.extend((0..rng.usize(..7)).map(|_| *rng.choice(TOKENS).unwrap()));
            return text.into_bytes();
        }
        document(&mut rng, 3, &mut text);
        let mut bytes = text.into_bytes();
        let (at, byte) = (rng.usize(..bytes.len()), *rng.choice(DAMAGE).unwrap());
        match rng.u8(..7) {
            0 => bytes[at] = byte,
            1 => bytes.insert(at, byte),
            2 => drop(bytes.remove(at)),
            3 => bytes.truncate(at),
            _ => {}
        }
        bytes
    })
}

fn same(ours: Value, theirs: &serde_json::Value) -> bool {
    use serde_json::Value as Serde;
    match (ours, theirs) {
        (Value::Null, Serde::Null) => true,
        (Value::Bool(ours), Serde::Bool(theirs)) => ours == *theirs,
        (Value::Number(text), Serde::Number(_)) => serde_json::from_slice::<Serde>(text).unwrap() == *theirs,
        (Value::String(ours), Serde::String(theirs)) => ours == theirs.as_bytes(),
        (Value::Array(ours), Serde::Array(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| same(*ours, theirs))
        }
        (Value::Object(ours), Serde::Object(theirs)) => {
            ours.len() == theirs.len()
                && ours.is_sorted_by(|left, right| left.key < right.key)
                && theirs.iter().all(|(key, theirs)| {
                    Value::Object(ours).get(key.as_bytes()).is_some_and(|ours| same(ours, theirs))
                })
        }
        _ => false,
    }
}

#[test]
fn agrees_with_serde_json() {
    let mut arena = Arena::new();
    let (mut compared, mut refused) = (0, 0);
    for input in samples(2, 12_000) {
        arena.reset();
        let text = input.escape_ascii();
        let ours = parse(&input, &arena);
        // A value that serde_json skips may have bad UTF-8, lone surrogates and huge numbers, as ours may.
        let is_valid = serde_json::from_slice::<serde::de::IgnoredAny>(&input).is_ok();
        assert_eq!(ours.is_ok(), is_valid, "{text}");
        assert_eq!(validate(&input).err(), ours.clone().err(), "{text}");
        refused += usize::from(!is_valid);
        if let (Ok(ours), Ok(theirs)) = (ours, serde_json::from_slice(&input)) {
            assert!(same(ours, &theirs), "{text}");
            assert_eq!(serde_json::from_str::<serde_json::Value>(&shown(ours)).unwrap(), theirs, "{text}");
            let mut bytes = Vec::new();
            packed::write(ours, &mut bytes);
            assert!(same(packed::read(&bytes, &arena), &theirs), "{text}");
            let followed = [input.trim_ascii_end(), b" \"]"].concat();
            assert_eq!(parse_prefix(&followed, &arena).unwrap().1, followed.len() - 3, "{text}");
            compared += 1;
        }
    }
    assert!(compared > 3_000 && refused > 3_000, "{compared} compared, {refused} refused");
}

#[test]
fn selecting_is_walking_the_parsed_tree() {
    static SELECTION: Selection = Selection::new(&[
        Selected::slot(b"b", 0),
        Selected::slot(b"created_at", 1),
        Selected::slot("é".as_bytes(), 2),
        Selected::within(
            b"a",
            &Selection::new(&[
                Selected::slot(b"a", 3),
                Selected::within(b"0", &Selection::new(&[Selected::slot(b"", 4)])),
            ]),
        ),
        Selected::within(b"*", &Selection::new(&[Selected::slot(b"a", 5), Selected::slot(b"*", 6)])),
    ]);
    let paths = ["b", "created_at", "é", "a.a", "a.0.", "*.a", "*.*"];
    let mut found = [0; 7];
    for input in samples(3, 6_000) {
        let arena = Arena::new();
        let mut slots = [Value::Deleted; 7];
        let selected = select(&input, &SELECTION, &mut slots, &arena);
        let parsed = parse(&input, &arena);
        assert_eq!(selected.err(), parsed.clone().err());
        let Ok(root) = parsed else { continue };
        for ((slot, dotted), found) in slots.iter().zip(paths).zip(&mut found) {
            let walked = crate::path::get(root, crate::path::split(dotted.as_bytes(), &arena), &arena);
            assert_eq!(format!("{slot:?}"), format!("{walked:?}"), "{dotted} of {}", input.escape_ascii());
            *found += usize::from(!matches!(walked, Value::Null));
        }
    }
    assert!(found.iter().all(|&count| count > 0), "{found:?}");
}

#[test]
fn tokens_may_straddle_blocks() {
    let valid = ["10.25e+3", "0", "-0.5", "false", r#""\\\"\u0041\\""#, "1234567"];
    let invalid = [
        "01",
        "1.2.3",
        "-01",
        "1.",
        "-.5",
        "1-2",
        "--1",
        "00.5",
        "12a",
        "1e",
        "-",
        "truee",
        "nul",
        r#""\x""#,
        r#""\u00g0""#,
        "1 2",
        "\"\n\"",
        "1\"\"",
    ];
    for padding in (50..70).map(|width| " ".repeat(width)) {
        for (tokens, is_valid) in [(&valid[..], true), (&invalid[..], false)] {
            for token in tokens {
                assert_eq!(validate(format!("{padding}{token}").as_bytes()).is_ok(), is_valid, "{token}");
                assert_eq!(validate(format!("[{padding}{token}]").as_bytes()).is_ok(), is_valid, "{token}");
            }
        }
    }
}

#[test]
fn repairs_text_and_keeps_numbers_as_written() {
    let arena = Arena::new();
    let input = b"{\"z\xfe\":1, \"z\xf0\":[2.10,-0,3e999], \"s\":\"\\udbff\\u0042\\udfff\xe6\x97\"}";
    let expected = "{\"s\":\"\u{fffd}B\u{fffd}\u{fffd}\u{fffd}\",\"z\u{fffd}\":[2.10,-0,3e999]}";
    assert_eq!(shown(parse(input, &arena).unwrap()), expected);
}

#[test]
fn errors_say_where_and_why() {
    for (input, expected) in [
        ("", "0: unexpected end of input"),
        ("{\"a\":[1,", "8: unexpected end of input"),
        ("[1,]", "3: unexpected `]`"),
        ("[1],[2]", "3: unexpected `,`"),
        ("plain text", "0: unexpected `p`"),
        ("\u{feff}{}", "0: unexpected byte order mark"),
        ("\"a\\q\"", "2: unknown escape"),
        ("\"a\tb\"", "2: a control character in a string must be escaped"),
    ] {
        assert_eq!(
            validate(input.as_bytes()).unwrap_err().to_string(),
            format!("invalid JSON at byte {expected}")
        );
    }
}

#[test]
fn a_prefix_ends_with_its_document() {
    let arena = Arena::new();
    for (input, expected) in
        [(" 12x", Some(3)), ("{}{}", Some(2)), (r#""\"" ""#, Some(4)), ("[1", None), ("]", None)]
    {
        assert_eq!(parse_prefix(input.as_bytes(), &arena).ok().map(|(_, end)| end), expected, "{input}");
    }
}

#[test]
fn large_objects_are_sorted() {
    let arena = Arena::new();
    let entries: Vec<_> = (0..20_000).map(|n| format!("\"key number {:05}\":{n}", n * 7 % 10_000)).collect();
    let input = format!("{{{}}}", entries.join(","));
    let object = json(&input, &arena);
    assert_eq!(object.as_object().unwrap().len(), 10_000);
    assert_eq!(shown(object.get(b"key number 00007").unwrap()), "10001");
}

#[test]
fn depth_is_limited_and_never_overflows_the_stack() {
    let test = || {
        let arena = Arena::new();
        let text = |depth| "[".repeat(depth) + &"]".repeat(depth);
        assert_eq!(shown(json(&text(MAX_JSON_DEPTH), &arena)), text(MAX_JSON_DEPTH));
        let error = validate(text(MAX_JSON_DEPTH + 1).as_bytes()).unwrap_err();
        assert_eq!(error.as_str(), "invalid JSON at byte 1000: nested more than 1000 levels deep");

        let nested = |depth| (0..depth).fold(Value::Null, |inner, _| arena.array([inner]));
        assert_eq!(write_faithfully(nested(MAX_VALUE_DEPTH), &mut Vec::new()), Ok(false));
        let mut out = b"kept".to_vec();
        let error = write(nested(MAX_VALUE_DEPTH + 1), &mut out).unwrap_err();
        assert_eq!(error.as_str(), "the value is nested more than 10000 levels deep");
        assert_eq!(out, b"kept");
        assert_eq!(nested(MAX_VALUE_DEPTH + 1).check_extent(), Err(error));
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(test).unwrap().join().unwrap();
}

#[test]
fn writes_types_that_json_lacks() {
    let noon = Timestamp::utc(43_200, 0);
    for (value, expected, is_faithful) in [
        (Value::Bytes(b"pipe"), "\"cGlwZQ==\"", false),
        (Value::Bytes(b"pipes"), "\"cGlwZXM=\"", false),
        (Value::Timestamp(&noon), "\"1970-01-01T12:00:00Z\"", false),
        (Value::Uint(3), "3", false),
        (Value::Float(3.0), "3", false),
        (Value::Float(3.25), "3.25", true),
        // Read back, it is number text, which `format` tells from an integer.
        (Value::Int(-3), "-3", false),
        (Value::Number(b"-3"), "-3", true),
    ] {
        let mut out = Vec::new();
        assert_eq!(write_faithfully(value, &mut out), Ok(is_faithful), "{expected}");
        assert_eq!(out, expected.as_bytes());
    }
    assert!(write(Value::Object(&[Entry::new(b"n", Value::Float(f64::NAN))]), &mut Vec::new()).is_err());
}

#[test]
fn indents_all_but_empty_containers() {
    let (arena, mut out) = (Arena::new(), Vec::new());
    let style = Style { escape_html: true, indent: Some(b"\t") };
    write_styled(json(r#"{"b":[1,{}],"a<":[]}"#, &arena), style, &mut out).unwrap();
    assert_eq!(str::from_utf8(&out).unwrap(), "{\n\t\"a\\u003c\": [],\n\t\"b\": [\n\t\t1,\n\t\t{}\n\t]\n}");
}
