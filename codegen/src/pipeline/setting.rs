//! Reads a setting as the type that its description gives.

use std::time::Duration;

use super::{Place, Reader, overrides};
use crate::Compilation;
use crate::bloblang;
use crate::components::{Field, Presence, Type};
use crate::diagnostic::Diagnostic;
use crate::env::Template;
use crate::graph::{Setting, Value};
use crate::source::{Span, Text};
use crate::yaml::{self, Yaml};

impl Reader<'_> {
    pub(crate) fn setting(&mut self, yaml: &Yaml, ty: Type, place: Place) -> Option<Setting> {
        let value = match ty {
            Type::Object(_, fields) => return self.object(yaml, fields, &[], place),
            Type::Component(kind) => Value::Component(Box::new(self.component(yaml, kind, place)?)),
            Type::Processors => Value::Processors(self.processors(yaml, place)?),
            Type::Resource(kind) => Value::Text(self.resource(yaml, kind, place)?),
            Type::Interpolated => {
                let text = self.text(yaml, place)?;
                Value::Interpolation(bloblang::parse_interpolation(&text, self.cx)?)
            }
            Type::Mapping => Value::Mapping(bloblang::parse_mapping(&self.text(yaml, place)?, self.cx)?),
            Type::List(item) => self.list(yaml, *item, place)?,
            Type::Map(value) => self.map(yaml, *value, place)?,
            Type::Raw => Value::Raw(yaml.clone()),
            Type::Json => {
                let json = Text::at(&yaml.to_json().to_string(), yaml.span);
                Value::Text(self.constant(&json, &format!("`{}`", place.name))?)
            }
            Type::Derived | Type::Refused(_) => Value::Absent,
            Type::Bool
            | Type::Int
            | Type::Count
            | Type::Float
            | Type::String
            | Type::Duration
            | Type::Choice(_) => self.scalar(yaml, ty, place)?,
        };
        Some(Setting { span: yaml.span, written: place.written, value })
    }

    /// `others` are keys that the caller reads.
    pub(super) fn object(
        &mut self,
        yaml: &Yaml,
        fields: &[Field],
        others: &[&str],
        place: Place,
    ) -> Option<Setting> {
        self.refuse_variable(yaml, "a group of fields")?;
        let entries = if yaml.as_str() == Some("") { &[] } else { yaml.expect_map(place.name, self.cx)? };
        let in_yaml = fields.iter().filter(|field| !matches!(field.ty, Type::Derived));
        let names: Vec<&str> = in_yaml.map(|field| field.name).chain(others.iter().copied()).collect();
        let mut misspelt = Vec::new();
        for (key, _) in entries.iter().filter(|(key, _)| !names.contains(&key.as_str())) {
            let owner =
                if place.path.is_empty() { place.name.to_owned() } else { format!("`{}`", place.name) };
            let error = Diagnostic::error(key.span(), format!("{owner} has no field `{key}`"));
            self.cx.report(error.suggest(key.as_str(), &names));
            misspelt.extend(crate::diagnostic::nearest(key.as_str(), names.iter().copied()));
        }
        let read = fields.iter().map(|field| {
            let entry = yaml.entry(field.name);
            // A misspelt field has had its error; it isn't missing as well.
            if entry.is_none() && misspelt.contains(&field.name) {
                return None;
            }
            Some((field.name, self.field(entry, field, place)?))
        });
        Some(Setting { span: yaml.span, written: place.written, value: Value::Object(all(read)?) })
    }

    fn field(&mut self, entry: Option<(&Text, &Yaml)>, field: &Field, parent: Place) -> Option<Setting> {
        let path = match parent.path.rsplit_once('.') {
            // Benthos counts a batch policy as standing beside its component's name.
            Some((owner, _)) if matches!(field.name, "batching" | "policy") => format!("{owner}.batching"),
            _ => parent.path_to(field.name),
        };
        let unwritten = Place { name: field.name, span: parent.span, path: &path, written: false };
        let absent = Setting { span: parent.span, written: false, value: Value::Absent };
        let keeps_empty_text = matches!(field.ty, Type::String | Type::Interpolated);
        let given = entry.filter(|(_, value)| match field.presence {
            Presence::Optional if value.as_str() == Some("") => keeps_empty_text,
            _ => !value.is_null(),
        });
        match (given, field.presence, field.ty) {
            (Some((key, value)), presence, Type::Refused(reason)) if !is_default(value, presence) => {
                let error = Diagnostic::error(key.span(), format!("Pipesmith doesn't support `{key}` here"));
                self.cx.report(error.help(reason));
                None
            }
            (_, _, Type::Derived | Type::Refused(_)) | (None, Presence::Optional, _) => Some(absent),
            (Some((key, value)), _, ty) => {
                self.setting(value, ty, Place { span: key.span(), written: parent.written, ..unwritten })
            }
            (None, Presence::Default(default), ty) => {
                self.setting(&parse_default(default, parent.span), ty, unwritten)
            }
            (None, Presence::Required, ty @ Type::Object(..)) => {
                self.setting(&Yaml::null(parent.span), ty, unwritten)
            }
            (None, Presence::Required, _) => {
                let error = Diagnostic::error(
                    parent.span,
                    format!("`{}` needs the field `{}`", parent.name, field.name),
                );
                self.cx.report(error.help(format!("add `{}`. {}", field.name, field.summary)));
                None
            }
        }
    }

    fn list(&mut self, yaml: &Yaml, item_type: Type, place: Place) -> Option<Value> {
        let items = if yaml.text().is_some() && overrides::is_override(yaml, self.cx) {
            std::slice::from_ref(yaml)
        } else {
            self.refuse_variable(yaml, "a list")?;
            yaml.expect_list(place.name, self.cx)?
        };
        let items = items.iter().enumerate().map(|(index, item)| {
            self.setting(item, item_type, Place { span: item.span, path: &place.path_to(index), ..place })
        });
        all(items).map(Value::List)
    }

    fn map(&mut self, yaml: &Yaml, value_type: Type, place: Place) -> Option<Value> {
        self.refuse_variable(yaml, "a map")?;
        let entries = yaml.expect_map(place.name, self.cx)?.iter().map(|(key, value)| {
            let place = Place { name: key.as_str(), span: key.span(), path: &place.path_to(key), ..place };
            Some((self.template(key), self.setting(value, value_type, place)?))
        });
        all(entries).map(Value::Map)
    }

    fn scalar(&mut self, yaml: &Yaml, ty: Type, place: Place) -> Option<Value> {
        let template = yaml.text().map(|text| (text, self.template(text)));
        let Some((text, template)) = template else { return self.literal(yaml, ty, place) };
        match template.as_constant() {
            Some(constant) if constant == text.as_str() => self.literal(yaml, ty, place),
            Some(unescaped) => {
                self.literal(&Yaml::string(Text::at(unescaped, yaml.span).literal()), ty, place)
            }
            None => {
                // The defaults are known now, so a wrong one needn't wait for a deployment.
                if let Some(text) = template.with_defaults().filter(|text| !text.is_empty()) {
                    let kind = yaml::Kind::Scalar { text: Text::at(&text, yaml.span), plain: true };
                    self.literal(&Yaml { span: yaml.span, kind }, ty, place)?;
                }
                Some(Value::Variable(template))
            }
        }
    }

    fn literal(&mut self, yaml: &Yaml, ty: Type, place: Place) -> Option<Value> {
        let (value, expected) = match ty {
            Type::Bool => (yaml.as_bool().or_else(|| older_bool(yaml)).map(Value::Bool), "`true` or `false`"),
            Type::Int => (yaml.as_int().map(Value::Int), "a whole number"),
            Type::Count => {
                (yaml.as_int().filter(|&int| int >= 0).map(Value::Int), "a whole number, 0 or more")
            }
            Type::Float => (yaml.as_float().map(Value::Float), "a number"),
            Type::Duration => {
                (duration(yaml).map(Value::Duration), "a duration, such as `500ms`, `30s` or `1h30m`")
            }
            Type::Choice(names) => return self.choice(yaml, names, place),
            _ => return self.text(yaml, place).map(Value::Text),
        };
        yaml.expect(value, place.name, expected, self.cx)
    }

    fn choice(&mut self, yaml: &Yaml, names: &[&str], place: Place) -> Option<Value> {
        let text = self.text(yaml, place)?;
        if let Some(name) = names.iter().find(|name| name.eq_ignore_ascii_case(text.as_str())) {
            return Some(Value::Text(Text::at(name, yaml.span)));
        }
        let error = Diagnostic::error(yaml.span, format!("`{}` can't be `{text}`", place.name));
        self.cx.report(error.suggest(text.as_str(), names));
        None
    }

    /// Null is empty text.
    pub(super) fn text(&mut self, yaml: &Yaml, place: Place) -> Option<Text> {
        if yaml.is_null() {
            return Some(Text::at("", yaml.span));
        }
        yaml.expect_text(place.name, self.cx).cloned()
    }

    fn template(&mut self, text: &Text) -> Template {
        Template::parse(text, 0..text.as_str().len(), self.cx)
    }

    /// Text that must be known at build time, because it decides `what`.
    pub(super) fn constant(&mut self, text: &Text, what: &str) -> Option<Text> {
        let template = self.template(text);
        if let Some(variable) = template.variables().next() {
            self.cx.report(variable.misplaced(what));
        }
        template.as_constant().map(|constant| Text::at(constant, text.span()).literal())
    }

    /// Reports a `${VAR}` that stands where `what`, which is structure, is expected.
    pub(super) fn refuse_variable(&mut self, yaml: &Yaml, what: &str) -> Option<()> {
        yaml.text().map_or(Some(()), |text| self.constant(text, what).map(drop))
    }
}

/// Like `collect`, but goes on after a failure, so that one run reports every mistake.
pub(crate) fn all<T>(items: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    let items: Vec<_> = items.collect();
    items.into_iter().collect()
}

/// A description's default, blamed on `span`. Panics if it is not YAML, so it is not for users' text.
pub(crate) fn parse_default(default: &str, span: Span) -> Yaml {
    let (mut scratch, text) = Compilation::for_text("default", default);
    let yaml =
        yaml::load(&text, &mut scratch).unwrap_or_else(|| panic!("the default `{default}` is not YAML"));
    yaml.moved_to(span)
}

fn is_default(value: &Yaml, presence: Presence) -> bool {
    let empty = value.as_list().is_some_and(<[_]>::is_empty) || value.as_map().is_some_and(<[_]>::is_empty);
    empty
        || matches!(presence, Presence::Default(default) if parse_default(default, value.span).to_json() == value.to_json())
}

/// YAML 1.1's spellings, which Benthos takes where it expects a bool.
fn older_bool(yaml: &Yaml) -> Option<bool> {
    match yaml.as_str()?.to_ascii_lowercase().as_str() {
        "yes" | "y" | "on" => Some(true),
        "no" | "n" | "off" => Some(false),
        _ => None,
    }
}

/// Benthos treats a negative duration, such as `-1s`, as none at all.
fn duration(yaml: &Yaml) -> Option<Duration> {
    pipesmith_core::duration::parse_clamped(yaml.as_str()?).ok()
}
