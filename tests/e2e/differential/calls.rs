//! Random calls of the pure builtins, driven by their descriptions.

use pipesmith_codegen::bloblang::library::{
    self, Builtin, Effect, Given, Kinds, Parameter, Passed, Presence, Returns, Status,
};

use super::expressions::Scope;
use super::generator::{Dialect, Generator};

type Samples = &'static [(&'static str, &'static [&'static str])];

/// What a type alone would seldom hit upon, by the name of a prepared type or of a parameter.
#[rustfmt::skip] // One row for each.
const ARGUMENTS: Samples = &[
    ("regex::Pattern", &[r#""[a-z]+""#, r#""(?P<n>\\d)(x)?""#, r#""\\s*""#, r#""(?i)^.|\\W$""#, r#""\\b(a|.e)""#]),
    ("time::Layout", &[r#""2006-01-02T15:04:05Z07:00""#, r#""Mon Jan _2 3:04PM MST 06""#, r#""002 05.000 -0700""#]),
    ("time::Strftime", &[r#""%F %T.%f %z""#, r#""%a %e %b %y %I%p %j %Z""#]),
    ("time::Strptime", &[r#""%Y-%m-%dT%H:%M:%S%z""#, r#""%FT%T.%f%z""#]),
    ("time::Zone", &[r#""UTC""#, r#""Europe/Oslo""#, r#""America/St_Johns""#]),
    ("time::Period", &[r#""P1M""#, r#""P1Y2DT3H""#, r#""PT0.5S""#]),
    ("encoding::Scheme", &[r#""hex""#, r#""base64""#, r#""base64url""#, r#""base64rawurl""#, r#""ascii85""#]),
    ("encoding::Hash", &[r#""md5""#, r#""sha1""#, r#""sha256""#, r#""crc32""#, r#""xxhash64""#, r#""fnv32""#, r#""hmac_sha256""#]),
    ("aes::Mode", &[r#""ctr""#, r#""ofb""#]),
    ("aes::Key", &[r#""0123456789abcdef""#]),
    ("formats::JsonPath", &[r#""$.s""#, r#""$..i""#, r#""$[0]""#]),
    ("json_schema::Schema", &[r#""{\"required\":[\"s\"]}""#, r#""{\"type\":[\"integer\",\"string\"],\"minimum\":2}""#]),
    ("iv", &[r#""fedcba9876543210""#]),
    ("polynomial", &[r#""IEEE""#, r#""Castagnoli""#, r#""Koopman""#]),
    ("path", PATHS),
    ("paths", PATHS),
    ("arrays", &["this.ns", "this.ss", "[1, \"a\"]"]),
    ("count", SMALL),
    ("length", SMALL),
    ("start", SMALL),
    ("stop", &["4", "7", "(this.i % 9)"]),
    ("step", &["1", "2", "(-1)"]),
];
const PATHS: &[&str] = &[r#""s""#, r#""ns""#, r#""o.i""#, r#""o""#, r#""no.such""#, "this.s"];
const SMALL: &[&str] = &["0", "2", "(this.i % 4)"];

/// Targets that a method can make sense of.
#[rustfmt::skip] // One row for each.
const TARGETS: Samples = &[
    ("format", &[r#""%v|%5v""#, r#""%s %q""#, r#""%d %05.1f""#, r#""%x%%%t""#, r#""%-4v %+v""#]),
    ("parse_json", &["content()", "this.x.string()", "this.o.format_json()"]),
    ("parse_yaml", &["this.o.string()", r#"("a: [1, 0x1f, ~]\nb: " + this.s)"#]),
    ("parse_csv", &[r#"("a,b\n1," + this.s)"#, r#"this.ss.join("\n")"#]),
    ("parse_url", &[r#"("https://u:p@shop.example:80/" + this.s + "?q=1#f")"#]),
    ("parse_form_url_encoded", &[r#"("a=1&a=%20&b=" + this.s)"#]),
    ("parse_duration", &[r#"(this.i.string() + "m1.5s")"#]),
    ("parse_duration_iso8601", &[r#"("P1DT" + (this.i % 99).string() + "S")"#]),
    ("parse_xml", &["this.o.format_xml()"]),
    ("parse_msgpack", &["this.x.format_msgpack()"]),
    ("decode", &[r#"this.s.encode("hex")"#, r#"this.s.encode("base64")"#]),
    ("unquote", &["this.s.quote()"]),
    ("join", &["this.ss"]),
    ("filepath_join", &["this.ss"]),
    ("squash", &["this.os"]),
];

/// A fresh copy, for the methods that write into their target in Benthos.
const COPY: &str = ".string().parse_json(use_number: true)";

/// Methods, with what goes before and after them to steer round a documented difference.
#[rustfmt::skip] // One row for each.
const DETOURS: &[(&[&str], &str, &str)] = &[
    (&["merge", "assign", "squash"], COPY, ""),
    (&["values"], "", ".map_each(item -> [item].string()).sort()"),
    (&["key_values"], "", ".sort_by(item -> item.key)"),
    (&["int8", "int16", "int32", "uint8", "uint16", "uint32"], ".string()", ".int64()"),
    (&["int64", "uint64"], ".string()", ""),
    (&["float32"], "", ".string()"),
    (&["sin", "cos", "tan"], ".(angle -> if angle.abs() < 1000000 { angle } else { 1 })", ""),
    (&["format_yaml", "infer_schema"], ".(item -> [item].string().parse_json().0)", ""),
    (&["trim", "replace", "replace_all", "replace_many", "replace_all_many"], "", ".string()"),
    (&["re_find_object", "re_find_all_object"], ".string()", ""),
    (&["parse_yaml"], r#".replace_all("\u2028", "")"#, ""),
];

fn samples(table: Samples, name: &str) -> Option<&'static [&'static str]> {
    table.iter().find(|row| row.0 == name).map(|row| row.1)
}

fn argument_samples(parameter: &Parameter) -> Option<&'static [&'static str]> {
    samples(ARGUMENTS, if let Passed::Prepared(path) = parameter.passed { path } else { parameter.name })
}

/// The builtins that the runtime implements, apart from those that need keys or compressed data.
pub fn callable(dialect: &Dialect) -> Vec<&'static Builtin> {
    let is_known = |builtin: &Builtin| match dialect {
        Dialect::Ours => true,
        Dialect::Shared(names) => {
            builtin.status == Status::Hidden || names.iter().any(|name| name == builtin.name)
        }
    };
    let can_be_given = |parameter: &Parameter| {
        !matches!(parameter.passed, Passed::Prepared(_)) || argument_samples(parameter).is_some()
    };
    library::all()
        .filter(|builtin| builtin.effect == Effect::Pure && !builtin.runtime.is_empty() && is_known(builtin))
        .filter(|builtin| {
            !builtin.runtime.starts_with("passwords") && builtin.parameters.iter().all(can_be_given)
        })
        .collect()
}

fn result_kinds(builtin: &Builtin) -> Kinds {
    match builtin.returns {
        Returns::Is(kinds) => kinds,
        Returns::ArrayOf(_) => Kinds::ARRAY,
        Returns::ObjectOf(_) => Kinds::OBJECT,
        Returns::Target | Returns::ByRule => builtin.target.unwrap_or(Kinds::NULL),
        Returns::Element | Returns::Unknown => Kinds::NULL,
    }
}

impl Generator {
    pub fn any_call(&mut self, scope: &Scope) -> String {
        self.call_giving(Kinds::ANY, scope)
    }

    pub fn call_giving(&mut self, wanted: Kinds, scope: &Scope) -> String {
        let fitting: Vec<_> =
            self.builtins.iter().copied().filter(|builtin| result_kinds(builtin).meets(wanted)).collect();
        let builtin = self.pick(&fitting);
        let Some(mut accepted) = builtin.target else { return self.invocation(builtin, Kinds::NONE, scope) };
        if matches!(builtin.returns, Returns::Target | Returns::ByRule) {
            accepted = accepted.and(wanted);
        }
        let kind = self.kind(accepted);
        let is_time = builtin.runtime.starts_with("time::");
        let target = match samples(TARGETS, builtin.name) {
            Some(targets) if builtin.name == "format" || !self.one_in(5) => self.pick(targets).to_owned(),
            _ if is_time && kind.meets(Kinds::TEXT) => "this.t".to_owned(),
            _ => self.expression(kind, scope),
        };
        let (before, after) = match DETOURS.iter().find(|detour| detour.0.contains(&builtin.name)) {
            Some(&(_, before, after)) if self.avoids_differences => (before, after),
            // Benthos runs a time method on a literal as it loads.
            _ if is_time && self.avoids_differences => (".or(null)", ""),
            _ => ("", ""),
        };
        format!("{target}{before}.{}{after}", self.invocation(builtin, kind, scope))
    }

    fn invocation(&mut self, builtin: &Builtin, target: Kinds, scope: &Scope) -> String {
        let by_name = self.one_in(5);
        let mut arguments = Vec::new();
        for parameter in builtin.parameters {
            let argument = |this: &mut Self| this.argument(builtin, parameter, target, scope);
            match parameter.presence {
                Presence::Variadic => arguments = self.several(1, 2, argument),
                Presence::Optional | Presence::Default(_) if self.one_in(2) => break,
                _ if by_name => arguments.push(format!("{}: {}", parameter.name, argument(self))),
                _ => arguments.push(argument(self)),
            }
        }
        format!("{}({})", builtin.name, arguments.join(", "))
    }

    fn argument(&mut self, builtin: &Builtin, parameter: &Parameter, target: Kinds, scope: &Scope) -> String {
        // Benthos crashes on `bytes` of a negative length.
        if parameter.name == "length" && self.avoids_differences {
            return self.pick(&["0", "2"]).to_owned();
        }
        if let Some(samples) = argument_samples(parameter) {
            return self.pick(samples).to_owned();
        }
        let kinds = match parameter.passed {
            Passed::Query(given) => return self.query_for(builtin, given, target, scope),
            // Benthos's `format` takes a payload's number for a string.
            Passed::Any if builtin.name == "format" && self.avoids_differences => {
                return format!(
                    "{}.string().(text -> text.parse_json() | text)",
                    self.expression(Kinds::ANY, scope)
                );
            }
            Passed::Any if parameter.check.is_some() && self.avoids_differences => Kinds::TIMESTAMP,
            Passed::Any if parameter.name == "with" => target,
            Passed::Any if parameter.name == "initial" => Kinds::NUMBER,
            Passed::Any => Kinds::ANY,
            Passed::String | Passed::Prepared(_) => Kinds::STRING,
            Passed::Int => Kinds::INT,
            Passed::Float => Kinds::NUMBER,
            Passed::Bool => Kinds::BOOL,
            Passed::Array => return self.pick(&["this.ss", r#"["a", "b", "e", ""]"#]).to_owned(),
        };
        self.expression(kinds, &scope.deeper())
    }

    fn query_for(&mut self, builtin: &Builtin, given: Given, target: Kinds, scope: &Scope) -> String {
        let context: &[_] = match given {
            // Which of two keys that collide is kept depends on chance in Benthos.
            Given::Key => {
                return format!(
                    "{0} -> {0} + {1}",
                    scope.fresh_name(),
                    self.pick(&["\"_\"", "@s", "this.s"])
                );
            }
            Given::Element if target == Kinds::OBJECT => &[(".key", Kinds::STRING), (".value", Kinds::ANY)],
            Given::Tally => &[(".tally", Kinds::NUMBER), (".value", Kinds::NUMBER)],
            Given::Pair => &[(".left", Kinds::NUMBER), (".right", Kinds::NUMBER)],
            _ => &[("", Kinds::NUMBER)],
        };
        self.query(scope, context, |this, scope| match builtin.name {
            "map_each" => this.assigned(scope),
            "fold" | "sort_by" | "unique" => this.expression(Kinds::NUMBER, scope),
            _ => this.expression(Kinds::BOOL, scope),
        })
    }
}
