//! Reading, writing and comparing documents.

use pipesmith_dialects::{json_path, json_schema};

use super::checks::refuse;
use super::{Builtin, Kinds, Objection, Parameter, Passed, Preset, Returns};
use crate::bloblang::ast::Literal;

const INDENT: Parameter = Parameter::new("indent", Passed::String).or(Preset::String("    "));

const fn switch(name: &'static str, default: bool) -> Parameter {
    Parameter::new(name, Passed::Bool).or(Preset::Bool(default))
}

const fn parser(name: &'static str, runtime: &'static str, summary: &'static str) -> Builtin {
    Builtin::method(name, Kinds::TEXT, runtime, summary)
}

const fn writer(name: &'static str, runtime: &'static str, summary: &'static str) -> Builtin {
    Builtin::method(name, Kinds::ANY, runtime, summary).gives(Kinds::BYTES)
}

fn delimiter(literal: &Literal) -> Result<(), Objection> {
    match literal {
        Literal::String(text) if String::from_utf8_lossy(text).chars().count() != 1 => {
            Err(Objection::Doomed("the delimiter must be exactly one character".into()))
        }
        _ => Ok(()),
    }
}

pub const ALL: &[Builtin] = &[
    Builtin::method("diff", Kinds::ANY, "formats::diff", "The changes that turn this value into `other`.")
        .takes(&[Parameter::new("other", Passed::Any)])
        .gives(Kinds::ARRAY.or(Kinds::NULL))
        .example(
            "root = this.old.diff(this.new)",
            r#"{"old":{"berth":4},"new":{"berth":9}}"#,
            r#"[{"From":4,"Path":["berth"],"To":9,"Type":"update"}]"#,
        ),
    writer("format_json", "methods::json::format_json", "Writes JSON, indented unless `no_indent`.")
        .takes(&[INDENT, switch("no_indent", false), switch("escape_html", true)])
        .example(r#"root = this.format_json(" ")"#, r#"{"berth":4}"#, "{\n \"berth\": 4\n}"),
    writer("format_msgpack", "formats::format_msgpack", "Writes MessagePack.").example(
        r#"root = this.format_msgpack().encode("hex")"#,
        r#"{"ok":true}"#,
        "81a26f6bc3",
    ),
    writer("format_xml", "xml::format_xml", "Writes an object as XML, reversing `parse_xml`.")
        .takes(&[INDENT, switch("no_indent", false), Parameter::new("root_tag", Passed::String).optional()])
        .example(
            "root = this.format_xml(no_indent: true)",
            r#"{"ship":{"-id":7,"name":"Tern"}}"#,
            r#"<ship id="7"><name>Tern</name></ship>"#,
        ),
    writer("format_yaml", "yaml::format_yaml", "Writes YAML.").example(
        "root = this.format_yaml()",
        r#"{"berths":[4,9]}"#,
        "berths:\n    - 4\n    - 9\n",
    ),
    Builtin::method("infer_schema", Kinds::ANY, "formats::infer_schema", "Describes a value's structure.")
        .gives(Kinds::OBJECT)
        .example(
            "root = this.infer_schema()",
            r#"{"port":"Cork"}"#,
            r#"{"children":[{"name":"port","type":"STRING"}],"type":"OBJECT"}"#,
        ),
    Builtin::method("json_path", Kinds::ANY, "formats::json_path", "What a JSONPath expression selects.")
        .takes(&[Parameter::new("expression", Passed::Prepared("formats::JsonPath"))
            .checked(|text| refuse(text, json_path::JsonPath::prepare))])
        .example(
            r#"root = this.json_path("$.ships[?(@.tons > 50)].name")"#,
            r#"{"ships":[{"name":"Tern","tons":20},{"name":"Skua","tons":80}]}"#,
            r#"["Skua"]"#,
        ),
    Builtin::method(
        "json_schema",
        Kinds::ANY,
        "json_schema::check",
        "The value itself, or an error if it doesn't fit a JSON Schema.",
    )
    .takes(&[Parameter::new("schema", Passed::Prepared("json_schema::Schema"))
        .checked(|text| refuse(text, json_schema::Rules::parse))])
    .returns(Returns::Target)
    .example(
        r#"root = this.json_schema("""{"required":["port"]}""").catch("unfit")"#,
        r#"{"berth":4}"#,
        "unfit",
    ),
    parser(
        "parse_csv",
        "formats::parse_csv",
        "Reads CSV as objects keyed by the header row, or else as arrays.",
    )
    .takes(&[
        switch("parse_header_row", true),
        Parameter::new("delimiter", Passed::String).or(Preset::String(",")).checked(delimiter),
        switch("lazy_quotes", false),
    ])
    .returns(Returns::ArrayOf(Kinds::OBJECT.or(Kinds::ARRAY)))
    .example(
        "root = this.table.parse_csv()",
        r#"{"table":"port,berth\nCork,4"}"#,
        r#"[{"berth":"4","port":"Cork"}]"#,
    ),
    parser(
        "parse_form_url_encoded",
        "formats::parse_form",
        "Reads a query string. A repeated key gives an array.",
    )
    .returns(Returns::ObjectOf(Kinds::STRING.or(Kinds::ARRAY)))
    .example(
        "root = content().parse_form_url_encoded()",
        "to=Le+Havre&via=a&via=b",
        r#"{"to":"Le Havre","via":["a","b"]}"#,
    ),
    parser(
        "parse_json",
        "methods::json::parse_json",
        "Reads JSON. Numbers become floats, unless `use_number`.",
    )
    .takes(&[switch("use_number", false)])
    .example("root = this.body.parse_json().tide", r#"{"body":"{\"tide\":3.50}"}"#, "3.5"),
    parser("parse_msgpack", "formats::parse_msgpack", "Reads MessagePack.").example(
        r#"root = content().decode("hex").parse_msgpack()"#,
        "9204c2",
        "[4,false]",
    ),
    parser("parse_url", "formats::parse_url", "Splits a URL into its parts.").gives(Kinds::OBJECT).example(
        "root = content().parse_url().path",
        "https://tide.example/Le%20Havre?day=3",
        "/Le Havre",
    ),
    parser(
        "parse_xml",
        "xml::parse_xml",
        "Reads XML. Attributes become `-name`, and text beside them `#text`.",
    )
    .takes(&[switch("cast", false)])
    .gives(Kinds::OBJECT)
    .example(
        "root = content().parse_xml(true)",
        r#"<tide unit="m">3.5</tide>"#,
        r##"{"tide":{"#text":3.5,"-unit":"m"}}"##,
    ),
    parser("parse_yaml", "yaml::parse_yaml", "Reads the first document of some YAML.").example(
        "root = content().parse_yaml()",
        "berths: [4, 9]",
        r#"{"berths":[4,9]}"#,
    ),
    Builtin::method("patch", Kinds::ANY, "formats::patch", "Applies changes that `diff` made.")
        .takes(&[Parameter::new("changelog", Passed::Any)])
        .example(
            r#"root = this.patch([{"Type": "create", "Path": ["berth"], "To": 9}])"#,
            r#"{"port":"Cork"}"#,
            r#"{"berth":9,"port":"Cork"}"#,
        ),
];
