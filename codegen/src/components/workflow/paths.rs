//! The places in a message that a mapping reads and writes, as far as its text tells.

use crate::bloblang::ast::{Call, Expr, ExprKind, Literal, Mapping, Statement, StatementKind, Target};
use crate::bloblang::library::{Given, Passed};

/// The first segment says whether the rest is in the content or in the metadata.
pub type Path = Vec<String>;

const CONTENT: &str = "content";
const METADATA: &str = "metadata";

pub fn written(mapping: &Mapping) -> Vec<Path> {
    let mut paths = Vec::new();
    for statement in &mapping.statements {
        statement.walk_targets(&mut |target| match target {
            Target::Root(names) => paths.push(path(CONTENT, names.iter().map(|name| &*name.text))),
            Target::Metadata(key) => paths.push(path(METADATA, key.iter().map(|key| &*key.text))),
            Target::Variable(_) => {}
        });
    }
    paths
}

pub fn read(mapping: &Mapping) -> Vec<Path> {
    let mut reads = Reads { mapping, applied: Vec::new(), paths: Vec::new() };
    reads.statements(&mapping.statements, Some(&path(CONTENT, [])));
    reads.paths
}

fn path<'s>(root: &'s str, segments: impl IntoIterator<Item = &'s str>) -> Path {
    [root].into_iter().chain(segments).map(str::to_owned).collect()
}

struct Reads<'m> {
    mapping: &'m Mapping,
    /// Each map is followed once for each place that it is applied to, and never into itself.
    applied: Vec<(&'m str, Option<Path>)>,
    paths: Vec<Path>,
}

/// Bounds the work on maps that apply themselves to ever deeper places.
const MAX_APPLIED: usize = 64;

impl<'m> Reads<'m> {
    fn statements(&mut self, statements: &'m [Statement], this: Option<&Path>) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Assign { value, .. } => self.note(value, this),
                StatementKind::If { branches, otherwise } => {
                    for (test, body) in branches {
                        self.note(test, this);
                        self.statements(body, this);
                    }
                    self.statements(otherwise, this);
                }
            }
        }
    }

    fn note(&mut self, expr: &'m Expr, this: Option<&Path>) {
        let path = self.follow(expr, this);
        self.paths.extend(path);
    }

    /// The place that `expr` is, if it is one. Whatever else it reads is noted.
    fn follow(&mut self, expr: &'m Expr, this: Option<&Path>) -> Option<Path> {
        match &expr.kind {
            ExprKind::This => return this.cloned(),
            ExprKind::Metadata(key) => return Some(path(METADATA, key.as_deref())),
            ExprKind::Field(inner, name) => {
                return Some([self.follow(inner, this)?, vec![name.text.clone()]].concat());
            }
            ExprKind::Call(call) => return self.call(call, this),
            ExprKind::Scoped(subject, _) | ExprKind::Match { subject: Some(subject), .. } => {
                let place = self.follow(subject, this);
                for inner in &expr.children()[1..] {
                    self.note(
                        inner,
                        if let ExprKind::Lambda(..) = inner.kind { this } else { place.as_ref() },
                    );
                }
                self.paths.extend(place);
            }
            _ => expr.children().into_iter().for_each(|inner| self.note(inner, this)),
        }
        None
    }

    fn call(&mut self, call: &'m Call, this: Option<&Path>) -> Option<Path> {
        let name = call.builtin.name;
        let target = call.target.as_ref().and_then(|target| self.follow(target, this));
        for argument in call.arguments.iter().flatten() {
            let keeps_this = !rebinds_this(call) || matches!(argument.kind, ExprKind::Lambda(..));
            self.note(argument, this.filter(|_| keeps_this));
        }
        let text = match call.arguments.first().and_then(|first| first.as_ref()?.as_literal()) {
            Some(Literal::String(text)) => str::from_utf8(text).ok().filter(|text| !text.is_empty()),
            _ => None,
        };
        let segments = text.into_iter().flat_map(|text| text.split('.'));
        match name {
            "json" => return Some(path(CONTENT, segments)),
            "meta" | "metadata" | "root_meta" => return Some(path(METADATA, text)),
            "get" => return Some(target?.into_iter().chain(segments.map(str::to_owned)).collect()),
            "apply" => self.apply(text.unwrap_or_default(), target.as_ref()),
            _ => {}
        }
        self.paths.extend(target);
        None
    }

    fn apply(&mut self, name: &'m str, this: Option<&Path>) {
        let visit = (name, this.cloned());
        if self.applied.len() < MAX_APPLIED
            && !self.applied.contains(&visit)
            && let Some(map) = self.mapping.maps.iter().find(|map| map.name.text == name)
        {
            self.applied.push(visit);
            self.statements(&map.statements, this);
        }
    }
}

/// Whether its query sees, as `this`, something that has no path of its own: an element, or an error.
fn rebinds_this(call: &Call) -> bool {
    call.builtin.parameters.iter().any(|parameter| {
        matches!(parameter.passed, Passed::Query(given) if !matches!(given, Given::Unchanged | Given::Target))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Compilation, bloblang};

    fn shown(paths: fn(&Mapping) -> Vec<Path>, source: &str) -> String {
        let (mut cx, text) = Compilation::for_text("test", source);
        let mapping = bloblang::parse_mapping(&text, &mut cx).unwrap();
        paths(&mapping).iter().map(|path| path.join(".")).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn reads_follow_what_this_is() {
        assert_eq!(
            shown(read, r#"root = [this.a.b, json("c.d"), @e]"#),
            "content.a.b content.c.d metadata.e"
        );
        assert_eq!(shown(read, "root = this.a.(b | c)"), "content.a.b content.a.c content.a");
        assert_eq!(shown(read, "root = this.a.map_each(this.b)"), "content.a");
        assert_eq!(shown(read, "root = this.a.map_each(x -> x.b + this.c)"), "content.c content.a");
        assert_eq!(
            shown(read, "map m {\nroot = this.b\n}\nroot = this.a.apply(\"m\")"),
            "content.a.b content.a"
        );
    }

    #[test]
    fn writes_are_the_targets() {
        assert_eq!(
            shown(written, "let v = 1\nroot.a.b = $v\nif $v > 0 { meta c = 2 }"),
            "content.a.b metadata.c"
        );
    }
}
