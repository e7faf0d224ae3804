//! Checks the settings that a template is used with against the fields that it declares.

use serde_json::{Value, json};

use super::Template;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::yaml::Yaml;
use crate::{Compilation, env};

impl Template {
    /// The settings, checked and with defaults filled in.
    pub(super) fn arguments(&self, settings: &Yaml, at: Span, cx: &mut Compilation) -> Option<Value> {
        let errors = cx.error_count();
        let name_of = |field: &Yaml| field.get("name").and_then(Yaml::as_str).unwrap_or_default().to_owned();
        let names: Vec<_> = self.fields.iter().map(name_of).collect();
        for (key, _) in settings.expect_map(self.name.as_str(), cx)? {
            if !names.iter().any(|name| name == key.as_str()) {
                let error = Diagnostic::error(key.span(), format!("`{}` has no field `{key}`", self.name));
                cx.report(error.suggest(key.as_str(), &names));
            }
        }
        let mut arguments = json!({});
        for (field, name) in self.fields.iter().zip(&names) {
            match settings.get(name).or(field.get("default")) {
                Some(value) => arguments[name] = argument(field, name, value, cx).unwrap_or_default(),
                None if cx.error_count() > errors => {}
                None => cx.error(at, format!("`{}` needs the field `{name}`", self.name)),
            }
        }
        (cx.error_count() == errors).then_some(arguments)
    }
}

fn argument(field: &Yaml, name: &str, value: &Yaml, cx: &mut Compilation) -> Option<Value> {
    match field.get("kind").and_then(Yaml::as_str) {
        Some("list") => {
            value.expect_list(name, cx)?.iter().map(|item| scalar(field, name, item, cx)).collect()
        }
        Some("map") => {
            let entries = value.expect_map(name, cx)?.iter();
            entries.map(|(key, item)| Some((key.as_str(), scalar(field, name, item, cx)?))).collect()
        }
        _ => scalar(field, name, value, cx),
    }
}

fn scalar(field: &Yaml, name: &str, value: &Yaml, cx: &mut Compilation) -> Option<Value> {
    if let Some(text) = value.as_str().filter(|text| env::references(text).next().is_some()) {
        return Some(text.into());
    }
    let (found, expected): (Option<Value>, _) = match field.get("type").and_then(Yaml::as_str)? {
        "int" => (value.as_int().map(Into::into), "a whole number".to_owned()),
        "float" => (value.as_float().map(Into::into), "a number".to_owned()),
        "bool" => (value.as_bool().map(Into::into), "`true` or `false`".to_owned()),
        "string" | "bloblang" => (value.as_str().map(Into::into), "text".to_owned()),
        "string_enum" | "string_annotated_enum" => {
            let options = field.get("options");
            let listed = options.and_then(Yaml::as_list).unwrap_or_default().iter().filter_map(Yaml::as_str);
            let keys = options.and_then(Yaml::as_map).unwrap_or_default().iter().map(|(key, _)| key.as_str());
            let options: Vec<_> = listed.chain(keys).collect();
            let chosen = value.as_str().filter(|text| options.contains(text));
            (chosen.map(Into::into), format!("one of {}", crate::diagnostic::quoted_list(options)))
        }
        _ => return Some(value.to_json()),
    };
    value.expect(found, name, &expected, cx)
}
