//! Reads the properties of an object, the variants of an enum and the columns of a row.

use std::collections::HashMap;

use super::read::{KEYS, Reader};
use super::{Member, Naming, Type, names};
use crate::diagnostic::Diagnostic;
use crate::source::Text;
use crate::yaml::{Section, Yaml};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum MemberKind {
    Property,
    Variant,
    Column,
}

impl Reader<'_> {
    pub(super) fn members(&mut self, section: &Section, kind: MemberKind) -> Option<Vec<Member>> {
        let key = if kind == MemberKind::Variant { "oneOf" } else { "properties" };
        let entries =
            section.require(key, "{name: {type: string}}", self.cx)?.get(key)?.expect_map(key, self.cx)?;
        if kind == MemberKind::Variant && entries.is_empty() {
            self.cx.error(section.span, "an enum needs at least one variant in `oneOf`");
        }
        let mut members: Vec<_> = entries.iter().map(|(name, yaml)| self.member(name, yaml, kind)).collect();
        self.refuse_clashes(&members);
        members.sort_by(|one, other| one.name.cmp(&other.name));
        Some(members)
    }

    fn member(&mut self, key: &Text, yaml: &Yaml, kind: MemberKind) -> Member {
        let name = key.as_str();
        let mut ty = if kind == MemberKind::Column { self.column(key, yaml) } else { self.nested(yaml, key) };
        let (rust_name, rust_spelling) = match kind {
            MemberKind::Variant => (names::pascal(name), names::pascal_case(name)),
            _ => (names::snake(name), names::snake_case(name)),
        };
        let mut read = vec![name.to_owned()];
        if self.types.naming == Naming::Rust && kind != MemberKind::Column && rust_spelling != name {
            read.insert(0, rust_spelling);
        }
        let mut written = read[0].clone();
        if let Some(section) =
            yaml.as_map().and_then(|_| Section::open(yaml, key.span(), "a type", KEYS, self.cx))
        {
            written = self.rename(&section, "serialize").unwrap_or(written);
            read = self.rename(&section, "deserialize").map_or(read, |rename| vec![rename]);
            if kind == MemberKind::Property && section.bool("optional", self.cx) == Some(true) {
                ty = Type::option(ty);
            }
        }
        Member { name: name.to_owned(), span: key.span(), rust_name, written, read, ty }
    }

    fn rename(&mut self, member: &Section, direction: &str) -> Option<String> {
        let section = member.section(direction, "a renaming", &["rename"], self.cx)?;
        section.text("rename", self.cx).map(Text::to_string)
    }

    fn refuse_clashes(&mut self, members: &[Member]) {
        let mut taken = HashMap::new();
        for member in members {
            let read = member.read.iter().map(|name| ("the JSON that is read", name));
            let spellings = [("Rust", &member.rust_name), ("the JSON that is written", &member.written)];
            let mut spellings = spellings.into_iter().chain(read);
            let clash = spellings.find_map(|spelling| Some((spelling, taken.insert(spelling, member)?)));
            if let Some(((place, spelling), earlier)) = clash {
                let message =
                    format!("`{}` and `{}` are both `{spelling}` in {place}", earlier.name, member.name);
                let error = Diagnostic::error(member.span, message).also(earlier.span, "the other one");
                let help =
                    "give one another name; `serialize` and `deserialize` take a `rename` for its JSON";
                self.cx.report(error.help(help));
            }
        }
    }
}
