//! Functions and methods that steer evaluation or read the message, so are written by the emitter.

use super::{Builtin, Given, Kinds, Parameter, Passed, Preset, Returns, Status};

const fn function(name: &'static str, summary: &'static str) -> Builtin {
    Builtin::function(name, "", summary)
}

const fn method(name: &'static str, summary: &'static str) -> Builtin {
    Builtin::method(name, Kinds::ANY, "", summary)
}

const KEY: &[Parameter] = &[Parameter::new("key", Passed::String).or(Preset::String(""))];
const OPTIONAL_STRING: Kinds = Kinds::STRING.or(Kinds::NULL);

pub const ALL: &[Builtin] = &[
    method("apply", "Runs a named map, with the target as its `this`.")
        .takes(&[Parameter::new("mapping", Passed::String)])
        .returns(Returns::ByRule)
        .example("map twice { root = this * 2 }\nroot = this.n.apply(\"twice\")", r#"{"n":21}"#, "42"),
    method("catch", "Gives the fallback if the target fails. The fallback is given the error's text.")
        .takes(&[Parameter::new("fallback", Passed::Query(Given::ErrorText))])
        .returns(Returns::ByRule)
        .example("root = (this.sum / this.count).catch(0)", r#"{"sum":5,"count":0}"#, "0"),
    method("or", "Gives the fallback if the target fails or is null, as `|` does.")
        .takes(&[Parameter::new("fallback", Passed::Query(Given::Unchanged))])
        .returns(Returns::ByRule)
        .example(r#"root = this.nickname.or(this.name)"#, r#"{"name":"Ada"}"#, "Ada"),
    method(
        "from",
        "Runs the target with `content()`, `json()` and `metadata()` reading another message of the batch.",
    )
    .takes(&[Parameter::new("index", Passed::Int)])
    .returns(Returns::Target)
    .example(r#"root.first = json("id").from(0)"#, r#"{"id":7}"#, r#"{"first":7}"#),
    method("from_all", "Runs the target as `from` does for every message of the batch, and gives an array.")
        .gives(Kinds::ARRAY)
        .example(r#"root.ids = json("id").from_all()"#, r#"{"id":7}"#, r#"{"ids":[7]}"#),
    method("map", "Runs a query with the target as its `this`, as `target.(query)` does.")
        .takes(&[Parameter::new("query", Passed::Query(Given::Target))])
        .returns(Returns::ByRule)
        .status(Status::Hidden)
        .example("root = this.box.map(this.w * this.h)", r#"{"box":{"w":2,"h":3}}"#, "6"),
    Builtin::method("not", Kinds::BOOL, "", "Negates a bool, as `!` does.")
        .gives(Kinds::BOOL)
        .status(Status::Hidden)
        .example("root = this.open.not()", r#"{"open":true}"#, "false"),
    function("deleted", "Removes what it is assigned to: a field, an element, metadata or the message.")
        .returns(Returns::ByRule)
        .example("root = this\nroot.pin = deleted()", r#"{"id":1,"pin":1234}"#, r#"{"id":1}"#),
    function("nothing", "Skips the assignment, as an `if` that takes no branch does.")
        .returns(Returns::ByRule)
        .status(Status::Hidden)
        .example("root.a = 1\nroot.a = nothing()", "{}", r#"{"a":1}"#),
    function("throw", "Fails with this text.")
        .takes(&[Parameter::new("why", Passed::String)])
        .returns(Returns::ByRule)
        .example(r#"root = throw("no stock").catch(why -> why)"#, "{}", "no stock"),
    function("var", "Reads a variable by name, as `$name` does.")
        .takes(&[Parameter::new("name", Passed::String)])
        .status(Status::Hidden)
        .example("let low = 1\nroot = var(this.which)", r#"{"which":"low"}"#, "1"),
    function("batch_index", "The message's place in its batch, from 0.").gives(Kinds::INT).example(
        "root.place = batch_index()",
        "{}",
        r#"{"place":0}"#,
    ),
    function("batch_size", "How many messages the batch holds.").gives(Kinds::INT).example(
        "root.of = batch_size()",
        "{}",
        r#"{"of":1}"#,
    ),
    function("content", "The payload as bytes, whether or not it is JSON.").gives(Kinds::BYTES).example(
        "root.line = content().string()",
        "plain text",
        r#"{"line":"plain text"}"#,
    ),
    function("json", "The value at a dotted path in the payload, whatever `this` is.")
        .takes(&[Parameter::new("path", Passed::String).or(Preset::String(""))])
        .example(r#"root = json("user.age") + 1"#, r#"{"user":{"age":36}}"#, "37"),
    function("metadata", "A metadata value of the incoming message, or all of them. Null if absent.")
        .takes(KEY)
        .example(r#"root.topic = metadata("topic") | "none""#, "{}", r#"{"topic":"none"}"#),
    function("meta", "As `metadata`, but gives strings, and null for an empty one.")
        .takes(KEY)
        .gives(OPTIONAL_STRING.or(Kinds::OBJECT))
        .status(Status::Deprecated)
        .example(r#"root.topic = meta("topic")"#, "{}", r#"{"topic":null}"#),
    function("root_meta", "As `meta`, but reads the message being built.")
        .takes(KEY)
        .gives(OPTIONAL_STRING.or(Kinds::OBJECT))
        .status(Status::Deprecated)
        .example("meta tries = 3\nroot.tries = root_meta(\"tries\")", "{}", r#"{"tries":"3"}"#),
    function("error", "The text of the error that the message is flagged with, or null.")
        .gives(OPTIONAL_STRING)
        .example("root.problem = error()", "{}", r#"{"problem":null}"#),
    function("errored", "Whether the message is flagged.").gives(Kinds::BOOL).example(
        "root.ok = !errored()",
        "{}",
        r#"{"ok":true}"#,
    ),
    function("error_source_name", "The name of the processor that flagged the message, or null.")
        .gives(OPTIONAL_STRING)
        .example("root.by = error_source_name()", "{}", r#"{"by":null}"#),
    function("error_source_label", "The label of the processor that flagged the message, or null.")
        .gives(OPTIONAL_STRING)
        .example("root.by = error_source_label()", "{}", r#"{"by":null}"#),
    function("error_source_path", "Where in the config the processor that flagged the message is, or null.")
        .gives(OPTIONAL_STRING)
        .example("root.at = error_source_path()", "{}", r#"{"at":null}"#),
    function("tracing_id", "The message's trace id. Nothing is traced, so it is all zeros.")
        .gives(Kinds::STRING)
        .example("root = tracing_id()", "{}", "00000000000000000000000000000000"),
    function("tracing_span", "The message's tracing span. Nothing is traced, so it is empty.")
        .gives(Kinds::OBJECT)
        .example("root.span = tracing_span()", "{}", r#"{"span":{}}"#),
];
