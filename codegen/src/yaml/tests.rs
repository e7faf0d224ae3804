use serde_json::json;

use super::*;

fn loaded(source: &str) -> (Compilation, Yaml) {
    let (mut cx, text) = Compilation::for_text("a.yaml", source);
    let yaml = load(&text, &mut cx).unwrap_or_else(|| panic!("{}", cx.render(false)));
    (cx, yaml)
}

fn refusal(source: &str) -> String {
    let (mut cx, text) = Compilation::for_text("a.yaml", source);
    assert!(load(&text, &mut cx).is_none());
    cx.diagnostics.remove(0).message
}

#[test]
fn a_word_is_found_in_every_style_of_scalar() {
    for source in [
        "a: é one\n  two WORD x",
        "a: 'it''s\n\n  é WORD'",
        "a: \"\\u00e9 \\\"\\n \\\n   WORD\"",
        "a: | # WHY\n\n  one\n    é WORD\n",
        "a: >-\n  one\n  two\n\n  WORD",
        "é: 1\na: |2+\n    one\n  ${A:b} WORD\n\n",
    ] {
        let (cx, yaml) = loaded(source);
        let text = yaml.get("a").and_then(Yaml::text).unwrap();
        let at = text.as_str().find("WORD").unwrap();
        assert_eq!(cx.sources.snippet(text.span_of(at..at + 4)), "WORD", "in {source:?}");
    }
}

#[test]
fn variables_may_hold_yaml_punctuation() {
    let (_, yaml) = loaded("a: [${A}, x_${B:b: c, #d}]\nb: |\n  _ ${C:[1]} {}\nc: \"${D:\\\"}\"");
    let expected = json!({"a": ["${A}", "x_${B:b: c, #d}"], "b": "_ ${C:[1]} {}\n", "c": "${D:\"}"});
    assert_eq!(yaml.to_json(), expected);
}

/// Whatever the walk beside the source makes of it, text without variables is the parser's own.
#[test]
fn random_scalars_keep_their_text_and_their_places() {
    const PIECES: [&str; 16] = [
        "a", "_", "é", " ", "  ", "\n  ", "\n\n   ", " \n  ", "\\\n  ", "\\ ", "\\n", "\\x5f", "''", "{",
        ",", "\t",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for (open, close) in [("\"", "\""), ("'", "'"), ("|\n  a", "\n"), (">\n  a", "\n"), ("a", "")].repeat(400)
    {
        let body: String = (0..random.usize(..12)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        let source = format!("k: {open}{body}WORD_{close}");
        let mut events = granit_parser::Parser::new_from_str(&source).map_while(Result::ok);
        let expected = events
            .find_map(|(event, _)| Some(event.scalar()?.0.to_owned()).filter(|text| text.contains("WORD")));
        let Some(expected) = expected else { continue };
        let (cx, yaml) = loaded(&source);
        let text = yaml.get("k").and_then(Yaml::text).unwrap();
        assert_eq!(text.as_str(), expected, "in {source:?}");
        let at = expected.find("WORD").unwrap();
        assert_eq!(cx.sources.snippet(text.span_of(at..at + 4)), "WORD", "in {source:?}");
    }
}

#[test]
fn scalars_have_their_yaml_types() {
    let (_, yaml) = loaded("{a: 0x10, b: -1.5, c: True, d: ~, e: '1', f: !!str 2, g: 1_000, h: , i: inf}");
    let expected = json!({"a": 16, "b": -1.5, "c": true, "d": null, "e": "1", "f": "2", "g": 1000, "h": null, "i": "inf"});
    assert_eq!(yaml.to_json(), expected);
}

#[test]
fn own_keys_win_over_merged_ones() {
    let (_, yaml) = loaded("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}");
    assert_eq!(yaml.get("c").unwrap().to_json(), json!({"x": 3, "y": 1, "z": 2}));
}

#[test]
fn limits_name_themselves() {
    let levels = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)));
    assert!(refusal(&format!("a0: &a0 text\n{}", levels.collect::<String>())).contains("8 MiB"));
    assert!(refusal(&format!("{}{}", "[".repeat(201), "]".repeat(201))).contains("limit of 200"));
    let stacked = (1..300).map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1));
    assert!(refusal(&format!("a0: &a0 text\n{}", stacked.collect::<String>())).contains("limit of 200"));
}

#[test]
fn what_would_be_misread_is_refused() {
    assert_eq!(refusal("a: 1\na: 2"), "`a` is given twice");
    assert_eq!(refusal("a: &a [*a]"), "this alias is inside its own anchor");
    assert_eq!(refusal("a: 1\n---\nb: 2"), "a config is one YAML document, and this is another");
}
