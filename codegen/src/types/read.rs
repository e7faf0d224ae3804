//! Reads definitions. A name is defined when it is first needed, so their order doesn't matter.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::members::MemberKind;
use super::{Declaration, Shape, Type, Types, names, unknown_type};
use crate::Compilation;
use crate::diagnostic::{Diagnostic, MOST_SHOWN};
use crate::source::{Span, Text};
use crate::yaml::{Section, Yaml};

/// How deep types may nest. rustc gives up at 128.
const MAX_DEPTH: usize = 100;

pub(super) const KEYS: &[&str] = &[
    "type",
    "type-name|type_name",
    "properties",
    "items|item",
    "value",
    "oneOf",
    "tagging",
    "optional",
    "serialize",
    "deserialize",
    "ttl",
];

/// The values of `type` that need further keys.
const FORMS: [&str; 7] = ["object", "enum", "list", "option", "key-value", "keyed-state", "arrow-row"];

/// The names that every step's signature relies on.
const RESERVED: [&str; 5] = ["Result", "Option", "Vec", "String", "Bytes"];

pub(crate) struct Reader<'a> {
    pub(super) types: &'a mut Types,
    pub(super) cx: &'a mut Compilation,
    /// Every definition in the file, by its Rust name.
    written: BTreeMap<String, (Text, Yaml)>,
    /// What each name defined, so that no definition is read twice. A place alone would not do: the rows
    /// of states that share an anchor have one place, and a name each.
    defined: HashMap<(Span, String), Arc<Declaration>>,
    /// The Rust names of the definitions that are being read.
    open: Vec<String>,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn new(types: &'a mut Types, cx: &'a mut Compilation) -> Self {
        Self { types, cx, written: BTreeMap::new(), defined: HashMap::new(), open: Vec::new(), depth: 0 }
    }

    /// Declares the entries of `types:`, and the named types inside them.
    pub fn declare_all(&mut self, entries: &[(Text, Yaml)]) {
        entries.iter().for_each(|(name, yaml)| self.note(name, yaml));
        entries.iter().for_each(|(_, yaml)| self.note_nested(yaml));
        for (name, yaml) in entries {
            if let Some(nested_name) = type_name(yaml) {
                let error = Diagnostic::error(nested_name.span(), "only a nested type has a `type-name`");
                self.cx.report(error.help(format!("remove it: this type is called `{name}`")));
            }
            self.define(name, yaml);
        }
    }

    fn note(&mut self, name: &Text, yaml: &Yaml) {
        self.written.entry(names::pascal(name.as_str())).or_insert_with(|| (name.clone(), yaml.clone()));
    }

    fn note_nested(&mut self, yaml: &Yaml) {
        for (_, inner) in yaml.as_map().unwrap_or_default() {
            if let Some(name) = type_name(inner) {
                self.note(name, inner);
            }
            self.note_nested(inner);
        }
    }

    pub fn define(&mut self, name: &Text, yaml: &Yaml) -> Arc<Declaration> {
        let key = (name.span(), name.to_string());
        if let Some(declaration) = self.defined.get(&key) {
            return declaration.clone();
        }
        self.open.push(names::pascal(name.as_str()));
        let section = Section::open(yaml, name.span(), "a type", KEYS, self.cx);
        let shape = section.and_then(|section| self.shape(&section, name));
        self.open.pop();
        if is_reserved(name.as_str()) {
            let error = Diagnostic::error(name.span(), format!("`{name}` is the name of a built-in type"));
            self.cx.report(error.help(format!("choose another, such as `my-{name}`")));
        }
        let declaration =
            self.declare(name.as_str(), name.span(), shape.unwrap_or(Shape::Alias(Type::Unknown)));
        self.defined.insert(key, declaration.clone());
        declaration
    }

    pub fn declare(&mut self, name: &str, span: Span, mut shape: Shape) -> Arc<Declaration> {
        if shape.depth() > MAX_DEPTH {
            shape = Shape::Alias(self.too_deep(span));
        }
        let declaration = self.types.intern(name, span, shape);
        self.types.scope.add(&declaration, span, self.cx);
        declaration
    }

    fn too_deep(&mut self, span: Span) -> Type {
        self.cx.error(span, format!("types are nested deeper than the limit of {MAX_DEPTH}"));
        Type::Unknown
    }

    fn shape(&mut self, section: &Section, name: &Text) -> Option<Shape> {
        Some(match section.get("type").and_then(Yaml::as_str) {
            Some("object") => Shape::Object(self.members(section, MemberKind::Property)?),
            Some("enum") => {
                let tagging = [("externally-tagged", true), ("untagged", false)];
                let tagged = section.choice("tagging", &tagging, self.cx).unwrap_or(true);
                Shape::Enum { variants: self.members(section, MemberKind::Variant)?, tagged }
            }
            Some("arrow-row") => self.row(section)?,
            Some("keyed-state") => self.state(section, name)?,
            _ => Shape::Alias(self.unnamed(section)?),
        })
    }

    /// A list, an option, a pair, or the name of a type.
    fn unnamed(&mut self, section: &Section) -> Option<Type> {
        for (key, form) in [("properties", "object"), ("oneOf", "enum"), ("items", "list")] {
            if section.get(key).is_some() {
                section.require("type", form, self.cx)?;
            }
        }
        let Some(yaml) = section.get("type") else { return Some(Type::Null) };
        let name = yaml.expect_text("type", self.cx)?;
        Some(match name.as_str() {
            "list" => Type::list(self.part(section, "items")?),
            "option" => Type::option(self.part(section, "value")?),
            "key-value" => {
                let pair = self.key_and_value(section)?;
                let (key, value) = (self.part(&pair, "key"), self.part(&pair, "value"));
                Type::pair(key?, value?)
            }
            _ => self.reference(name),
        })
    }

    pub(super) fn key_and_value<'y>(&mut self, section: &Section<'y>) -> Option<Section<'y>> {
        let section = section.require("properties", "{key: {type: string}, value: {type: u32}}", self.cx)?;
        section.section("properties", "`properties`", &["key", "value"], self.cx)
    }

    /// The type under a key that must be there.
    pub(super) fn part(&mut self, section: &Section, key: &str) -> Option<Type> {
        let (name, yaml) = section.require(key, "{type: string}", self.cx)?.entry(key)?;
        Some(self.nested(yaml, name))
    }

    /// The type of a record, written among the other keys of a topic's schema or a function's input.
    pub fn embedded(&mut self, section: &Section) -> Type {
        let keys = KEYS.iter().flat_map(|key| key.split('|')).filter(|key| section.knows(key));
        let entries =
            keys.filter_map(|key| section.entry(key)).map(|(key, value)| (key.clone(), value.clone()));
        self.nested(&Yaml::map(entries.collect(), section.span), &Text::at("my-type", section.span))
    }

    /// The type of a record, or of a part of one, that is written in place under `key`.
    pub(super) fn nested(&mut self, yaml: &Yaml, key: &Text) -> Type {
        let ty = self.nested_any(yaml, key);
        let at = yaml.get("type").map_or(key.span(), |name| name.span);
        ty.for_record(at).map_err(|error| self.cx.report(error)).unwrap_or(Type::Unknown)
    }

    pub(super) fn nested_any(&mut self, yaml: &Yaml, key: &Text) -> Type {
        self.deeper(key.span(), |reader| {
            let form = yaml.get("type").and_then(Yaml::as_str).filter(|form| FORMS.contains(form));
            if let (Some(name), Some(_)) = (type_name(yaml), form) {
                return Type::Named(reader.define(name, yaml));
            }
            if let Some(form) = form.filter(|form| !matches!(*form, "list" | "key-value")) {
                let error = Diagnostic::error(key.span(), format!("a nested `{form}` needs a name"));
                reader.cx.report(error.help(format!("add `type-name: {key}` beside `type: {form}`")));
                return Type::Unknown;
            }
            let section = Section::open(yaml, key.span(), "a type", KEYS, reader.cx);
            let ty = section.and_then(|section| reader.unnamed(&section)).unwrap_or(Type::Unknown);
            if let Type::List(item) = &ty {
                reader.name_list(item, key.span());
            }
            ty
        })
    }

    /// Gives an unnamed list the name by which Rust can refer to it.
    fn name_list(&mut self, item: &Type, span: Span) {
        fn list_name(item: &Type) -> String {
            match item {
                Type::List(inner) => format!("list-{}-gen-type", list_name(inner)),
                other => format!("list-{other}-gen-type"),
            }
        }
        self.declare(&list_name(item), span, Shape::Alias(Type::list(item.clone())));
    }

    fn deeper(&mut self, span: Span, read: impl FnOnce(&mut Self) -> Type) -> Type {
        if self.depth == MAX_DEPTH {
            return self.too_deep(span);
        }
        self.depth += 1;
        let ty = read(self);
        self.depth -= 1;
        ty
    }

    fn reference(&mut self, name: &Text) -> Type {
        if let Some(ty) = Type::built_in(name.as_str()) {
            return ty;
        }
        let rust_name = names::pascal(name.as_str());
        if let Some(declaration) = self.types.scope.get_rust(&rust_name) {
            return Type::Named(declaration.clone());
        }
        let error = match self.written.get(&rust_name).cloned() {
            Some((declared, _)) if self.open.contains(&rust_name) => {
                Diagnostic::error(name.span(), format!("`{name}` contains itself"))
                    .also(declared.span(), "declared here")
                    .help("types can't be recursive: hold an id in place of the value")
            }
            Some((declared, yaml)) => {
                return self.deeper(name.span(), |reader| Type::Named(reader.define(&declared, &yaml)));
            }
            None if self.cx.error_count() >= MOST_SHOWN => unknown_type(name, std::iter::empty()),
            None => {
                let written = self.written.values().map(|(name, _)| name.as_str());
                unknown_type(name, written.chain(self.types.scope.names()).chain(FORMS))
            }
        };
        self.cx.report(error);
        Type::Unknown
    }
}

/// Whether no declared type may have this name.
pub(crate) fn is_reserved(name: &str) -> bool {
    Type::built_in(name).is_some()
        || FORMS.contains(&name)
        || RESERVED.contains(&names::pascal(name).as_str())
}

fn type_name(yaml: &Yaml) -> Option<&Text> {
    yaml.get("type-name").or_else(|| yaml.get("type_name"))?.text()
}
