//! Text stays text: nothing in a config's names and strings becomes code, and no secret is shown.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Scratch, eventually, finish};

const NAMES: [&str; 14] = [
    "fn", "self", "Self", "super", "crate", "type", "match", "async", "gen", "main", "arena", "Ok", "None",
    "_0",
];

const TEXTS: [&str; 8] = [
    r#""); panic!(); (""#,
    r##""#, r#""##,
    "{} {0} {{ }",
    "*/ /* // \\",
    "\n pipesmith_verbatim!(0);\n",
    "\r\0\u{202E}\u{FEFF}",
    "'a #[x] $y",
    "",
];

#[test]
fn no_name_or_string_alters_a_pipeline() {
    let mut mapping = String::new();
    for name in NAMES {
        // `match` is a keyword of Bloblang too.
        let parameter = name.replace("match", "loop");
        mapping += &format!("map {name} {{ root = this.({parameter} -> [{parameter}]) }}\n");
        mapping += &format!("let {name} = \"{name}\"\n");
        mapping += &format!("root.names.\"{name}\" = ${name}.apply(\"{name}\")\n");
    }
    for (text, key) in TEXTS.map(|text| (json!(text), json!(format!("{text}!")))) {
        mapping += &format!("# {text}\nmeta {key} = {text}\nroot.texts.{text} = [@{key}, this.{text}]\n");
    }
    let mut steps = vec![json!({"mapping": mapping})];
    steps.extend(
        NAMES[..11].iter().filter(|name| **name != "Self").map(|name| json!({"label": name, "noop": {}})),
    );
    steps.push(json!({"insert_part": {"content": format!("{}${{! 1 }}", TEXTS.concat())}}));
    let scratch = Scratch::with(&[]);
    let path = "a \"b\" */ {c}\n.yaml";
    scratch
        .write(path, json!({"pipeline": {"processors": steps}}).to_string().replace('\u{FEFF}', "\\uFEFF"));

    let input: Value = TEXTS.iter().map(|text| (*text, 1)).collect();
    let names: Value = NAMES.iter().map(|name| (*name, [*name])).collect();
    let texts: Value = TEXTS.iter().map(|text| (*text, json!([text, 1]))).collect();
    for flags in [&[][..], &["--no-optimize"]] {
        let output =
            finish(scratch.pipesmith(&["run", path, "--debug"]).args(flags), input.to_string()).succeeded();
        let (document, inserted) = output.split_once('\n').unwrap();
        assert_eq!(serde_json::from_str::<Value>(document).unwrap(), json!({"names": names, "texts": texts}));
        assert_eq!(inserted, format!("{}1\n", TEXTS.concat()));
    }
}

#[test]
fn no_name_alters_a_dataflow() {
    let fields = || {
        NAMES
            .iter()
            .filter(|name| **name != "Self")
            .chain(&TEXTS[..1])
            .chain(&TEXTS[4..5])
            .chain(&TEXTS[6..7])
    };
    let properties: Value = fields().map(|name| (*name, json!({"type": "string"}))).collect();
    let variants: Value = fields().map(|name| (*name, json!({"type": "null"}))).collect();
    let counter =
        json!({"type": "keyed-state", "properties": {"key": {"type": "string"}, "value": {"type": "u32"}}});
    let topic = json!({"schema": {"value": {"type": "self"}}});
    let config = json!({
        "apiVersion": "0.6.0",
        "meta": {"name": "fn", "version": "0.1.0", "namespace": "crate"},
        "config": {"converter": "json"},
        "types": {
            "self": {"type": "object", "properties": properties},
            "struct": {"type": "enum", "oneOf": variants},
            "arena": {"type": "list", "items": {"type": "struct"}},
        },
        "topics": {"in": topic, "mod": topic},
        "services": {"super": {
            "sources": [{"type": "topic", "id": "in"}],
            "states": {"type": counter, "main": counter},
            "partition": {
                "assign-key": {"run": "fn main_key(record: Self_) -> Result<String> { Ok(record.fn_) }"},
                "update-state": {"run": "fn arena(_record: Self_) -> Result<()> { type_().increment(1); Ok(()) }"},
            },
            "sinks": [{"type": "topic", "id": "mod"}],
        }},
    });
    let scratch = Scratch::having_built(&config.to_string());
    let record: Value = fields().map(|name| (*name, *name)).collect();
    let run = |args: &[&str], stdin: &str| finish(&mut scratch.built(args), stdin).succeeded();
    run(&["produce", "in"], &record.to_string());
    run(&["--from-beginning", "--drain"], "");
    assert_eq!(serde_json::from_str::<Value>(&run(&["consume", "mod", "-Bd"], "")).unwrap(), record);
}

const SECRETIVE: &str = r#"
pipeline:
  processors:
    - mapping: 'root = throw("${DB_PASSWORD} and " + env("STORE_URL"))'
    - log: {level: ERROR, message: '${! error() }', fields_mapping: 'root.why = error()'}
    - mapping: root = "${DB_PASSWORD}"
output:
  broker:
    outputs:
      - stdout: {}
      - file: {path: 'built/${DB_PASSWORD}'}
"#;

#[test]
fn a_secret_reaches_neither_the_executable_nor_a_log() {
    const SECRET: &str = "quince\"); orchard";
    let secrets = [("DB_PASSWORD", SECRET), ("STORE_URL", "postgres://ines:medlar-hedge@db/shop")];
    let scratch = Scratch::with(&[("pipeline.yaml", SECRETIVE)]);
    finish(scratch.pipesmith(&["build", "pipeline.yaml", "-o", "built", "--debug"]).envs(secrets), "")
        .succeeded();
    let is_in = |text: &str| text.contains("quince") || text.contains("medlar");
    assert!(!is_in(&String::from_utf8_lossy(&std::fs::read(scratch.path("built")).unwrap())));

    for level in ["trace", "off"] {
        let run = finish(scratch.built(&["--log-level", level]).envs(secrets), "a\n");
        assert_eq!(run.stdout, format!("{SECRET}\n"), "data is never hidden");
        let log = run.failed();
        assert!(!is_in(&log) && log.contains("cannot write to built/***"), "{log}");
        assert!(level == "off" || log.contains("*** and postgres://ines:***@db/shop"), "{log}");
    }
}

const SERVED: &str = r#"
pipeline:
  processors:
    - metric: {type: counter, name: seen, labels: {who: '${! env("DB_PASSWORD") }'}}
    - mapping: root = "sent " + env("DB_PASSWORD")
    - mapping: root = throw("refused " + "${DB_PASSWORD}")
"#;

#[test]
fn no_endpoint_shows_a_secret() {
    let scratch = Scratch::with(&[("pipeline.yaml", SERVED)]);
    scratch.build_with("pipeline.yaml", &["--with", "ui"]);
    let mut command = scratch.built(&["--http", "127.0.0.1:0", "--ui"]);
    command.env("DB_PASSWORD", "quince\"); orchard").stdin(Stdio::piped());
    let mut run = scratch.start_writing_to(&mut command, "log");
    let address = || Some(scratch.read("log").split_once("listening on ")?.1.split_once('"')?.0.to_owned());
    eventually("it listens", || address().is_some());

    let get = |path: &str| {
        let url = address().unwrap() + path;
        let page = finish(&mut scratch.command("curl", &["-sS", "--noproxy", "*", &url]), "").succeeded();
        assert!(!page.contains("quince"), "{path}: {page}");
        page
    };
    eventually("a label, a record and an error are each shown without it", || {
        run.0.stdin.as_mut().unwrap().write_all(b"a\n").unwrap();
        let counts: Value = serde_json::from_str(&get("/ui/counts")).unwrap();
        let meters = counts["meters"].as_object().unwrap().keys().map(|key| format!("/ui/meters/{key}"));
        let fixed = ["/metrics", "/ready", "/version", "/ui/diagram"].map(String::from);
        let pages: String = meters.chain(fixed).map(|path| get(&path)).collect();
        ["who=\"***\"", "sent ${DB_PASSWORD}", "refused ${DB_PASSWORD}"]
            .iter()
            .all(|seen| pages.contains(seen))
    });
}
