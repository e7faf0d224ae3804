//! Random expressions, most of them of the kind that is asked for. Each can be the target of a method.

use pipesmith_codegen::bloblang::library::Kinds;

use super::generator::Generator;

/// A kind, with its literals, its paths in a document and other ways to read one from a message.
type Leaves = (Kinds, &'static [&'static str], &'static [&'static str], &'static [&'static str]);

#[rustfmt::skip] // One row for each kind.
const LEAVES: &[Leaves] = &[
    (Kinds::NULL, &["null"], &["x", "missing", "o.no.such.path", "s.x", "ns.9"], &["@x", "metadata(\"x\")"]),
    (Kinds::BOOL, &["true", "false"], &["b", "o.b"], &["errored()"]),
    (Kinds::INT, &["0", "1", "2", "3", "(-1)", "10", "1000000"], &["i", "o.i", "os.0.i"], &["@i", "batch_index()", "batch_size()"]),
    (Kinds::FLOAT, &["0.5", "2.0", "(-1.25)", "0.00001"], &["f", "o.f", "ns.0"], &["pi()"]),
    (Kinds::STRING, &[r#""""#, r#""a""#, r#"", ""#, r#""7""#, r#""É\t<""#, r#""\xffa""#, r#""""r\n"w""""#], &["s", "o.s", "ss.0", "\"s\""],
        &["@s", "metadata(\"s\")", "meta(\"i\")", "root_meta(\"s\")"]),
    (Kinds::BYTES, &[r#""a\xfe".bytes()"#], &["s.bytes()"], &["content()"]),
    (Kinds::TIMESTAMP, &["86400.timestamp()"], &["t.timestamp()"], &["@i.timestamp()"]),
    (Kinds::ARRAY, &["[3, 1, 2.5]", r#"["b", "a"]"#, "[[1], null]"], &["ns", "ns", "ss", "os", "o.ns", "os.\"*\".i"], &["@i.array()"]),
    (Kinds::OBJECT, &["{}", r#"{"s": "z", "o": {"i": 4}}"#], &["o", "o", "os.0"], &["@", "metadata()", "json()"]),
];

#[derive(Clone)]
pub struct Scope {
    /// How much deeper expressions may nest.
    depth: usize,
    /// `None` where `this` is a document.
    pub this: Option<Kinds>,
    /// Variables, and the parameters of lambdas or paths within them.
    pub names: Vec<(String, Kinds)>,
    pub has_map: bool,
    in_mutation: bool,
}

impl Scope {
    pub fn of_mapping(in_mutation: bool) -> Self {
        Self { depth: 2, this: None, names: Vec::new(), has_map: false, in_mutation }
    }

    pub fn deeper(&self) -> Self {
        Self { depth: self.depth.saturating_sub(1), ..self.clone() }
    }

    /// A name that no enclosing lambda has taken.
    pub fn fresh_name(&self) -> String {
        format!("p{}", self.names.len())
    }
}

impl Generator {
    /// One of the kinds.
    pub fn kind(&mut self, among: Kinds) -> Kinds {
        let kinds: Vec<_> = LEAVES.iter().map(|leaves| leaves.0).filter(|kind| kind.meets(among)).collect();
        self.pick(&kinds)
    }

    /// An expression where `deleted()`, and a branch that is not taken, have a meaning.
    pub fn assigned(&mut self, scope: &Scope) -> String {
        let inner = &scope.deeper();
        match self.below(16) {
            0 => "deleted()".to_owned(),
            1 => format!("if {} {{ {} }}", self.expression(Kinds::BOOL, inner), self.assigned(inner)),
            2 => format!("match {{ {} => {} }}", self.expression(Kinds::BOOL, inner), self.assigned(inner)),
            3..10 if scope.depth > 0 => self.any_call(inner),
            _ => self.expression(Kinds::ANY, scope),
        }
    }

    pub fn expression(&mut self, wanted: Kinds, scope: &Scope) -> String {
        let wanted = if self.one_in(25) { Kinds::ANY } else { wanted };
        let kind = self.kind(wanted);
        if scope.depth == 0 {
            return self.leaf(kind, scope);
        }
        match self.below(10) {
            0..3 => self.leaf(kind, scope),
            3..6 => self.call_giving(kind, &scope.deeper()),
            6 | 7 => self.operation(kind, &scope.deeper()),
            _ => self.control(kind, &scope.deeper()),
        }
    }

    fn leaf(&mut self, kind: Kinds, scope: &Scope) -> String {
        let mut named: Vec<_> =
            scope.names.iter().filter(|name| name.1.meets(kind)).map(|name| name.0.as_str()).collect();
        named.extend(scope.this.filter(|this| this.meets(kind)).map(|_| "this"));
        if !named.is_empty() && !self.one_in(4) {
            return self.pick(&named).to_owned();
        }
        let &(_, literals, paths, readers) = LEAVES.iter().find(|leaves| leaves.0 == kind).unwrap();
        let path = self.pick(paths);
        let is_plain = !path.contains(['"', '(']);
        match self.below(20) {
            0..5 => self.pick(literals).to_owned(),
            // Benthos freezes `content()` in a mutation.
            5 | 6 if !(self.avoids_differences && scope.in_mutation && kind == Kinds::BYTES) => {
                self.pick(readers).to_owned()
            }
            7 if is_plain => format!("json(\"{path}\")"),
            8 if is_plain => format!("json(\"{path}\").{}", self.pick(&["from(0)", "from_all().0"])),
            9 if is_plain => path.to_owned(),
            // In Benthos, a variable that holds part of `root` sees later writes.
            10 if !(self.avoids_differences && kind.meets(Kinds::ARRAY.or(Kinds::OBJECT))) => {
                format!("root.{path}")
            }
            _ if scope.this.is_some() => self.pick(literals).to_owned(),
            11 if kind == Kinds::OBJECT => "this".to_owned(),
            _ => format!("this.{path}"),
        }
    }

    fn operation(&mut self, kind: Kinds, scope: &Scope) -> String {
        let (operands, operators): (_, &[_]) = match kind {
            Kinds::BOOL => match self.below(5) {
                0 => return format!("(!{})", self.expression(kind, scope)),
                1 => (kind, &["&&", "||"]),
                2 => (self.kind(Kinds::ANY), &["==", "!="]),
                _ => (self.pick(&[Kinds::NUMBER, Kinds::STRING]), &["<", "<=", ">", ">=", "=="]),
            },
            Kinds::INT if self.one_in(6) => return format!("(-{})", self.expression(kind, scope)),
            Kinds::INT => (kind, &["+", "-", "*", "%"]),
            Kinds::FLOAT => (Kinds::NUMBER, &["+", "-", "*", "/"]),
            Kinds::STRING => (Kinds::TEXT, &["+"]),
            Kinds::ARRAY => {
                return format!("[{}]", self.several(1, 3, |this| this.assigned(scope)).join(", "));
            }
            Kinds::OBJECT => {
                return format!("{{{}}}", self.several(1, 2, |this| this.entry(scope)).join(", "));
            }
            _ => (kind, &["|"]),
        };
        let most = if operands == kind { 2 } else { 1 };
        let term =
            |this: &mut Self| format!(" {} {}", this.pick(operators), this.expression(operands, scope));
        format!("({}{})", self.expression(operands, scope), self.several(1, most, term).concat())
    }

    fn entry(&mut self, scope: &Scope) -> String {
        let key = match self.below(4) {
            0 => self.expression(Kinds::STRING, scope),
            _ => format!("\"{}\"", self.pick(&["s", "i", "o", "ns", "<k>"])),
        };
        format!("{key}: {}", self.assigned(scope))
    }

    fn control(&mut self, kind: Kinds, scope: &Scope) -> String {
        let first = self.expression(kind, scope);
        match self.below(11) {
            0 => {
                let branch = |this: &mut Self| {
                    format!(
                        "if {} {{ {} }}",
                        this.expression(Kinds::BOOL, scope),
                        this.expression(kind, scope)
                    )
                };
                format!("({} else {{ {first} }})", self.several(1, 2, branch).join(" else "))
            }
            1 => format!("({} | {first})", self.expression(Kinds::NULL.or(kind), scope)),
            2 => format!("{}.or({first})", self.assigned_in_brackets(scope)),
            3 => format!("{}.catch(_ -> {first})", self.assigned_in_brackets(scope)),
            4 if !self.avoids_differences => format!("{}.catch([this, error()])", self.any_call(scope)),
            5 => {
                format!("(if {} {{ throw(\"no\") }} else {{ {first} }})", self.expression(Kinds::BOOL, scope))
            }
            6 if scope.has_map => format!("{}.apply(\"helper\")", self.expression(Kinds::OBJECT, scope)),
            6 => format!("this.o.({})", self.expression(kind, &Scope { this: None, ..scope.clone() })),
            7 | 8 => {
                let subject = self.kind(Kinds::ANY);
                let target = self.expression(subject, scope);
                let body = self.query(scope, &[("", subject)], |this, scope| this.expression(kind, scope));
                format!("{target}.({body})")
            }
            _ => self.matching(kind, scope),
        }
    }

    fn assigned_in_brackets(&mut self, scope: &Scope) -> String {
        format!("({})", self.assigned(scope))
    }

    fn matching(&mut self, kind: Kinds, scope: &Scope) -> String {
        let subject = self.kind(Kinds::INT.or(Kinds::STRING).or(Kinds::BOOL));
        let inner = &Scope { this: Some(subject), ..scope.clone() };
        let arm = |this: &mut Self| {
            let pattern = match this.below(2) {
                0 => this.leaf(subject, &Scope { this: Some(Kinds::NONE), ..scope.clone() }),
                _ => this.operation(Kinds::BOOL, &inner.deeper()),
            };
            format!("{pattern} => {}, ", this.expression(kind, inner))
        };
        let arms = self.several(1, 2, arm).concat();
        format!(
            "(match {} {{ {arms}_ => {} }})",
            self.expression(subject, scope),
            self.expression(kind, inner)
        )
    }

    /// A query whose context has these paths and kinds, as a named lambda or through `this`.
    pub fn query(
        &mut self,
        scope: &Scope,
        context: &[(&str, Kinds)],
        body: impl FnOnce(&mut Self, &Scope) -> String,
    ) -> String {
        let mut inner = scope.clone();
        let name = if self.one_in(3) { "this".to_owned() } else { scope.fresh_name() };
        inner.names.extend(context.iter().map(|(path, kind)| (format!("{name}{path}"), *kind)));
        if name == "this" {
            inner.this = Some(Kinds::NONE);
            return body(self, &inner);
        }
        format!("{name} -> {}", body(self, &inner))
    }
}
