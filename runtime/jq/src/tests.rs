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
fn infinity_and_nan_are_made_without_dividing_by_zero() {
    let kinds = "[.[], infinite, -infinite, nan | [isnan, isinfinite, isnormal] | index(true)]";
    assert_outcomes(&[
        (kinds, r#"[0,12,"a",null]"#, "[null,2,null,null,1,1,0]"),
        ("[.[] | normals | logb, significand]", r#"[0,12,"a",null]"#, "[3,1.5]"),
    ]);
}

#[test]
fn an_unknown_function_is_named() {
    let error = build(jq("lenght"), Site::default()).err().unwrap();
    assert!(error.to_string().contains("`lenght`"), "{error}");
}

#[test]
fn big_work_is_done_and_runaway_work_names_its_limit() {
    pipesmith_core::limits::set_max_message_bytes(1 << 20);
    let run = |query: &'static str| {
        let work = move || {
            let mut messages = vec![Message::new("2")];
            build(jq(query), Site::default()).unwrap().process_chunk(&mut messages);
            let content = String::from_utf8_lossy(messages[0].content()).into_owned();
            messages[0].failure().map_or(Ok(content), |failure| Err(failure.error.to_string()))
        };
        pipesmith_host::spawn("jq", work).unwrap().join().unwrap()
    };
    for query in [
        "[range(50000)] | map([.]) | add | length",
        r#"[range(50000) | "x"] | join("") | length"#,
        "reduce range(50000) as $n ({}; .all += [$n]) | .all | length",
        "[limit(50000; repeat(1))] | length",
        "def down: if . == 0 then 0 else 25 + (. - 1 | down) end; 2000 | down",
    ] {
        assert_eq!(run(query).as_deref(), Ok("50000"), "{query}");
    }
    for (query, limit) in [
        ("def again: again; try again catch 0", "steps"),
        ("last(range(infinite))", "steps"),
        ("def deeper: 1 + deeper; deeper", "recursion"),
        ("def wider: wider, 1; wider", "MiB of memory"),
        (r#"[range(infinite) | "x" * 1000]"#, "MiB of memory"),
        (r#""x" * 1000000000000"#, "MiB of memory"),
        (r#""x" | until(false; . + .)"#, "MiB of memory"),
        (r#"reduce range(99) as $n ("x" * 1000; [., .]) | tostring"#, "MiB of memory"),
        ("reduce range(1; 20) as $n ([]; .[$n * 1000000] = 1) | length", "MiB of memory"),
        ("until(false; [.])", "10000 levels"),
        ("until(false; . * .)", "bits"),
    ] {
        let error = run(query).unwrap_err();
        assert!(error.contains(limit), "{query}: {error}");
    }
}
