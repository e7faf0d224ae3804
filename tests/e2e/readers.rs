//! Files as people save them, and files without end.

use std::fs::File;

use crate::support::{CAPS, Finished, Scratch, finish};

const CONFIG: &str = r#"
input:
  file:
    paths: ["${FILE}"]
    scanner:
      switch:
        - re_match_name: 'mended\.csv$'
          scanner:
            csv: {custom_delimiter: '${SEPARATOR:,}', skip_rows: '${SKIP:0}', encoding: '${ENCODING:utf-8}'}
        - {re_match_name: 'mended\.jsonl$', scanner: {lines: {encoding: '${ENCODING:utf-8}', omit_empty: true}}}
        - {re_match_name: '\.csv$', scanner: {csv: {}}}
        - {re_match_name: '\.jsonl$', scanner: {lines: {}}}
        - {re_match_name: '\.json$', scanner: {json_documents: {}}}
        - {re_match_name: '\.log$', scanner: {re_match: {pattern: "\n\n"}}}
        - scanner: {to_the_end: {}}
pipeline:
  processors:
    - mapping: root = "${GREETING:}%s, %s".format(this.name, this.town)
    - catch:
        - mapping: root = "flagged, " + error()
"#;

const CSV: &str = "name,town\nInês,Évora\nOtto,\"Köln\"\n";
const JSON: &str = "{\"name\":\"Inês\",\"town\":\"Évora\"}\n{\"name\":\"Otto\",\"town\":\"Köln\"}\n";
const CLEAN: &str = "Inês, Évora\nOtto, Köln\n";

fn read(scratch: &Scratch, name: &str, content: impl AsRef<[u8]>, settings: &[&str]) -> Finished {
    let path = format!("My Documents [old]/{name}");
    scratch.write(&path, content);
    let args: Vec<_> = settings.iter().flat_map(|setting| ["-e", setting]).collect();
    finish(scratch.built(&args).env("FILE", path), "")
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|character| u8::try_from(character).unwrap()).collect()
}

/// The forms that every reader takes for the same text.
fn savings(text: &str) -> [Vec<u8>; 6] {
    let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    [
        text.into(),
        text.trim_end().into(),
        text.replace('\n', "\r\n").into(),
        utf16(&windows),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
    ]
}

#[test]
fn marks_and_line_ends_change_nothing() {
    let scratch = Scratch::having_built(CONFIG);
    let spaced = |text: &str| format!("\n{}", text.replace('\n', "\n\n"));
    for (name, text) in [("a.csv", &*spaced(CSV)), ("a.jsonl", JSON), ("a.json", &spaced(JSON))] {
        for content in savings(text) {
            let run = read(&scratch, name, &content, &[]);
            assert!(!run.stderr.contains("warning"), "{}", run.stderr);
            assert_eq!(run.succeeded(), CLEAN, "{}", content.escape_ascii());
        }
    }
    for content in savings(&spaced("# Said first\nexport GREETING=\"olá \"\n")) {
        scratch.write("my settings.env", content);
        let greeted = read(&scratch, "a.csv", CSV, &["my settings.env"]).succeeded();
        assert_eq!(greeted, "olá Inês, Évora\nolá Otto, Köln\n");
    }
    let expand = |config: &[u8]| {
        scratch.write("pipeline.yaml", config);
        finish(&mut scratch.pipesmith(&["expand", "pipeline.yaml"]), "")
    };
    let config =
        "# Olá\npipeline:\n  processors:\n    - mapping: |-\n        let a = \"é\"\n\n        root = $a\n";
    let expected = expand(config.as_bytes()).succeeded();
    for content in savings(config).into_iter().chain([utf16(config), config.replace('\n', "\r").into()]) {
        assert_eq!(expand(&content).succeeded(), expected);
    }
    assert!(expand(&latin1(config)).failed().contains("line 1 is in another encoding"));
}

#[test]
fn what_would_be_misread_is_named_with_its_way_out() {
    let scratch = Scratch::having_built(CONFIG);
    let above = |title: &str| format!("{title}\n{CSV}").into_bytes();
    let (stops, warns) = (Some(1), Some(0));
    for (kind, content, code, advice, setting) in [
        ("csv", CSV.replace(',', ";").into(), stops, "custom_delimiter", "SEPARATOR=;"),
        ("csv", CSV.replace(',', "\t").into(), stops, "custom_delimiter", "SEPARATOR=\t"),
        ("csv", above("sep=,"), stops, "skip_rows: 1", "SKIP=1"),
        ("csv", above("Members"), stops, "skip_rows", "SKIP=1"),
        ("csv", above("Members,,"), stops, "skip_rows", "SKIP=1"),
        ("csv", above("Members,"), warns, "skip_rows", "SKIP=1"),
        ("csv", above("Members\nof May"), warns, "skip_rows", "SKIP=2"),
        ("csv", latin1(CSV), stops, "latin-1", "ENCODING=latin-1"),
        ("csv", utf16(CSV), stops, "utf-16le", "ENCODING=utf-16le"),
        ("jsonl", latin1(JSON), warns, "a.jsonl is not UTF-8 at byte 11", "ENCODING=latin-1"),
        ("jsonl", utf16(JSON), warns, "a.jsonl looks like UTF-16", "ENCODING=utf-16le"),
    ] {
        let run = read(&scratch, &format!("a.{kind}"), &content, &[]);
        assert!(run.code == code && run.stderr.contains(advice), "{}: {run:?}", content.escape_ascii());
        assert_eq!(read(&scratch, &format!("mended.{kind}"), content, &[setting]).succeeded(), CLEAN);
    }
    let spaced = read(&scratch, "a.csv", CSV.replacen(',', ", ", 1), &[]);
    assert!(spaced.stderr.contains("the spaces around the column name \\\" town"), "{spaced:?}");
    let gapped = JSON.replace('\n', "\n\n");
    assert!(read(&scratch, "a.jsonl", &gapped, &[]).stderr.contains("it is blank (`omit_empty`"));
    assert_eq!(read(&scratch, "mended.jsonl", gapped, &[]).succeeded(), CLEAN);
    for (name, text) in [("a.csv", CSV), ("a.jsonl", JSON)] {
        assert!(read(&scratch, name, text.replace('\n', "\r"), &[]).stderr.contains("CR alone"));
    }
    scratch.write("old.env", latin1("A=1\nGREETING=olá\n"));
    assert!(read(&scratch, "a.csv", CSV, &["old.env"]).failed().contains("line 2 is in another encoding"));
}

#[test]
fn an_endless_message_ends_the_run_after_those_before_it() {
    let scratch = Scratch::having_built(CONFIG);
    let endless = |name: &str, start: &str, args: &[&str]| {
        scratch.write(name, start);
        File::options().write(true).open(scratch.path(name)).unwrap().set_len(4 << 30).unwrap();
        finish(scratch.capped(&CAPS, args).env("FILE", name), "")
    };
    let json = format!("{JSON}\"");
    for (name, start, before) in
        [("a.csv", CSV, CLEAN), ("a.json", &json, CLEAN), ("a.log", "", ""), ("a", "", "")]
    {
        let run = endless(name, start, &["--max-message-bytes", "3000000"]);
        assert_eq!(run.stdout, before);
        assert!(run.failed().contains("limit of 3000000 bytes; raise --max-message-bytes"), "{name}");
    }
    let run = endless("a.jsonl", JSON, &["--threads", "2"]);
    assert_eq!(run.stdout, CLEAN);
    assert!(run.failed().contains("a line is longer than the limit of 268435456 bytes"));
}
