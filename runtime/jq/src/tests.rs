use super::*;

/// The content of what comes out, or `flagged`, or `dropped`.
fn outcome(settings: Settings, input: &'static str) -> String {
    let mut messages = vec![Message::new(input)];
    messages[0].metadata.set(b"topic", Value::str("orders"));
    build(settings, Site::default()).unwrap().process_chunk(&mut messages);
    match messages.first() {
        Some(message) if message.failure().is_some() => "flagged".to_owned(),
        Some(message) => String::from_utf8_lossy(message.content()).into_owned(),
        None => "dropped".to_owned(),
    }
}

fn jq(query: &str) -> Settings {
    Settings { query: query.to_owned(), raw: false, output_raw: false }
}

fn assert_outcomes(cases: &[(&str, &'static str, &str)]) {
    let outcomes: Vec<_> =
        cases.iter().map(|&(query, input, _)| (query, input, outcome(jq(query), input))).collect();
    let wrong: Vec<_> = outcomes.iter().zip(cases).filter(|(got, wanted)| got.2 != wanted.2).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_number_of_results_decides_the_message() {
    assert_outcomes(&[
        (".[]", "[]", "dropped"),
        (".[]", r#"["a"]"#, r#""a""#),
        (".[]", "[1.50,12345678901234567890123]", "[1.5,12345678901234567890123]"),
        (".[]", "7", "flagged"),
        (".", "not json", "flagged"),
        ("$metadata.topic", "0", r#""orders""#),
    ]);
}

#[test]
fn text_is_made_as_gojq_makes_it() {
    assert_outcomes(&[
        (r#""\(. / 2) \({b: "\(. / 4)", a: 1})""#, "4", r#""2 {\"a\":1,\"b\":\"1\"}""#),
        (r#"{"k\(. / 1)": @base64 "<\(.)"} | ."k\(4)""#, "4", r#""<NA==""#),
        (r#"[@csv, @tsv, join("-")]"#, r#"["a\"",null,1.0]"#, r#"["\"a\"\"\",,1","a\"\t\t1","a\"--1"]"#),
        (r#"map(ltrimstr("a"))"#, r#"["ab",1]"#, r#"["b",1]"#),
    ]);
}

#[test]
fn collections_behave_as_in_gojq() {
    assert_outcomes(&[
        ("{b: 1, a: 2} | to_entries | map(.key)", "0", r#"["a","b"]"#),
        ("from_entries", r#"[{"name":"a","value":false}]"#, r#"{"a":false}"#),
        ("del(.[0, 2])", "[1,2,3,4]", "[2,4]"),
        ("del(.a.b, .c, .d)", r#"{"c":1,"e":2}"#, r#"{"e":2}"#),
        ("INDEX(.id) | map_values(.id | IN(1, 3))", r#"[{"id":1},{"id":2}]"#, r#"{"1":true,"2":false}"#),
        ("[tostream]", r#"{"a":[1]}"#, r#"[[["a",0],1],[["a",0]],[["a"]]]"#),
        (".a.b = 1", "{}", r#"{"a":{"b":1}}"#),
        (".a.n += 1 | .c.d |= 5 | .e.f //= 2", "{}", r#"{"a":{"n":1},"c":{"d":5},"e":{"f":2}}"#),
        (r#"setpath(["a", 1]; 1)"#, "null", r#"{"a":[null,1]}"#),
        (".a[2] = 1", r#"{"a":[0]}"#, r#"{"a":[0,null,1]}"#),
        ("[.a.b, .a[0], .a[1:]]", "{}", "[null,null,null]"),
        (".[length / 2]", "[1,2]", "2"),
        ("[limit(2; .[])]", "[1,2,3]", "[1,2]"),
        ("try (. / 0) catch 7", "1", "7"),
        (".[1:3] = [9] | del(.[:1])", "[1,2,3,4]", "[9,4]"),
        (r#"[length, index("b"), contains("éb"), ("-2" | tonumber | length)]"#, r#""aébc""#, "[4,2,true,2]"),
        (
            r#"[has("a"), (.a | has(1), indices(1)), contains({a: [1]})]"#,
            r#"{"a":[1]}"#,
            "[true,false,[0],true]",
        ),
        (".a", "[1]", "flagged"),
        (".[0]", "{}", "flagged"),
        ("{b: 1, a: 2} | [.[]]", "0", "[2,1]"),
    ]);
}

#[test]
fn raw_text_goes_in_and_out() {
    let settings = Settings { raw: true, output_raw: true, ..jq(r#"ascii_upcase, ["<"]"#) };
    assert_eq!(outcome(settings, "text"), r#"TEXT["\u003c"]"#);
}

#[test]
fn an_unknown_function_is_named() {
    let error = build(jq("lenght"), Site::default()).err().unwrap();
    assert!(error.to_string().contains("`lenght`"), "{error}");
}
