//! Config templates: components that a Bloblang mapping turns into others at build time.
//!
//! The compiler interprets nothing, so the mappings are compiled too. [`renderer`] gives a pipeline
//! of them, and whoever can build and run that supplies [`Templates::render`].

mod arguments;

use std::path::Path;

use serde_json::{Value, json};

use crate::components::{self, Kind};
use crate::diagnostic::Diagnostic;
use crate::graph::Graph;
use crate::source::{Span, Text};
use crate::yaml::{self, Yaml};
use crate::{Compilation, env};

/// Runs the [`renderer`] on one line, and gives the line that it writes.
pub type Render = Box<dyn Fn(&str) -> Result<String, String> + Send>;

#[derive(Default)]
pub struct Templates {
    pub all: Vec<Template>,
    pub render: Option<Render>,
}

impl std::fmt::Debug for Templates {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.all.fmt(formatter)
    }
}

#[derive(Clone, Debug)]
pub struct Template {
    pub name: Text,
    pub kind: Kind,
    fields: Vec<Yaml>,
    mapping: Text,
    tests: Vec<Yaml>,
}

const KEYS: [&str; 10] = [
    "name",
    "type",
    "status",
    "categories",
    "summary",
    "description",
    "fields",
    "mapping",
    "metrics_mapping",
    "tests",
];

/// Reads a template's file into the compilation.
pub fn load(path: &Path, cx: &mut Compilation) -> Option<()> {
    let file = yaml::load(&cx.open(path)?, cx)?;
    for (key, _) in file.expect_map("a template", cx)?.iter().filter(|(key, _)| !KEYS.contains(&key.as_str()))
    {
        cx.report(
            Diagnostic::error(key.span(), format!("a template has no field `{key}`"))
                .suggest(key.as_str(), KEYS),
        );
    }
    let [name, kind, mapping] = ["name", "type", "mapping"].map(|key| required(&file, key, cx));
    let (name, written_kind, mapping) = (name?, kind?, mapping?);
    let Some(kind) = Kind::ALL.into_iter().find(|kind| kind.name() == written_kind.as_str()) else {
        let error =
            Diagnostic::error(written_kind.span(), format!("`{written_kind}` is not a kind of component"));
        cx.report(error.suggest(written_kind.as_str(), Kind::ALL.map(Kind::name)));
        return None;
    };
    if components::find(kind, name.as_str()).is_some() || cx.templates.find(kind, name.as_str()).is_some() {
        cx.error(name.span(), format!("there is already {} called `{name}`", kind.with_article()));
    }
    if let Some(metrics) =
        file.get("metrics_mapping").filter(|mapping| mapping.as_str().is_some_and(|text| !text.is_empty()))
    {
        cx.report(Diagnostic::warning(metrics.span, "`metrics_mapping` has no effect"));
    }
    let [fields, tests] =
        ["fields", "tests"].map(|key| file.get(key).map_or(Some(&[][..]), |list| list.expect_list(key, cx)));
    let (fields, tests) = (fields?.to_vec(), tests?.to_vec());
    crate::pipeline::all(
        fields.iter().map(|field| required(field, "name", cx).and(required(field, "type", cx))),
    )?;
    // A `${..}` in the mapping is plain text there, and is read with the rest of what the mapping makes.
    cx.templates.all.push(Template { name, kind, fields, mapping: mapping.literal(), tests });
    Some(())
}

fn required(map: &Yaml, key: &str, cx: &mut Compilation) -> Option<Text> {
    if map.get(key).is_none() {
        cx.error(map.span, format!("this needs the field `{key}`"));
    }
    map.get(key)?.expect_text(key, cx).cloned()
}

/// A pipeline that answers `{template, label, fields}` with `{config}` or `{error}`.
pub fn renderer(cx: &mut Compilation) -> Option<Graph> {
    let span = cx.templates.all.first()?.name.span();
    let text = |text: &str| Yaml::string(Text::at(text, span));
    let cases = cx.templates.all.iter().enumerate().map(|(index, template)| {
        let steps = [
            text("meta label = this.label\nroot = this.fields"),
            Yaml::string(template.mapping.clone()),
            text(r#"root = if errored() { {"error": error()} } else { {"config": this} }"#),
        ];
        let processors = Yaml::list(steps.map(|step| Yaml::under("mapping", step)).into(), span);
        let fields = [("check", text(&format!("this.template == {index}"))), ("processors", processors)];
        Yaml::map(fields.map(|(key, value)| (Text::at(key, span), value)).into(), span)
    });
    let pipeline = Yaml::pipeline_of(vec![Yaml::under("switch", Yaml::list(cases.collect(), span))], span);
    // The user's options are for the user's pipeline.
    let options = std::mem::take(&mut cx.options);
    let graph = crate::check_yaml(&pipeline, cx);
    cx.options = options;
    graph
}

impl Templates {
    pub(crate) fn find(&self, kind: Kind, name: &str) -> Option<usize> {
        self.all.iter().position(|template| template.kind == kind && template.name.as_str() == name)
    }

    /// Asks the [`renderer`] what a template's mapping makes of these fields.
    fn ask(&self, index: usize, label: &str, fields: &Value) -> Result<Value, String> {
        let render = self.render.as_ref().ok_or("templates need the `pipesmith` command")?;
        let line = render(&json!({"template": index, "label": label, "fields": fields}).to_string())?;
        let answer: Value = serde_json::from_str(&line).map_err(|_| "its mapping gives no config")?;
        answer["error"].as_str().map_or_else(|| Ok(answer["config"].clone()), |error| Err(error.to_owned()))
    }
}

/// The component that a template makes of these settings, all of it blamed on `at`.
pub(crate) fn expand(
    index: usize,
    settings: &Yaml,
    label: &str,
    at: Span,
    cx: &mut Compilation,
) -> Option<Yaml> {
    let template = cx.templates.all[index].clone();
    let fields = template.arguments(settings, at, cx)?;
    let config = match cx.templates.ask(index, label, &fields) {
        Ok(config) => config,
        Err(cause) => {
            let error = Diagnostic::error(at, format!("the template `{}` failed: {cause}", template.name));
            cx.report(error.also(template.mapping.span(), "its mapping"));
            return None;
        }
    };
    report_lost_variables(&Text::at(&fields.to_string(), at), &config.to_string(), cx);
    Some(Yaml::from_json(&config, at))
}

/// A mapping sees a variable unresolved, which is right only if it merely passes the variable on.
fn report_lost_variables(given: &Text, made: &str, cx: &mut Compilation) {
    let places = env::references(given.as_str()).map(|(place, _)| place);
    for place in places.filter(|place| !made.contains(&given.as_str()[place.clone()])) {
        let lost = env::Template::parse(given, place, cx);
        lost.variables().for_each(|variable| cx.report(variable.misplaced("what the template makes")));
    }
}

/// Runs the `tests` of every template, reporting each that fails.
pub fn run_tests(cx: &mut Compilation) {
    for (index, template) in cx.templates.all.clone().into_iter().enumerate() {
        for test in &template.tests {
            let settings = test.get("config").cloned().unwrap_or(Yaml::null(test.span));
            let label = test.get("label").and_then(Yaml::as_str).unwrap_or_default();
            let Some(made) = expand(index, &settings, label, test.span, cx) else { continue };
            if let Some(expected) =
                test.get("expected").filter(|expected| expected.to_json() != made.to_json())
            {
                let error =
                    Diagnostic::error(expected.span, format!("`{}` makes something else", template.name));
                cx.report(error.help(format!("it makes {}", made.to_json())));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mapping_keeps_variables_and_escapes_as_they_are_written() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let template =
            r#"{name: t, type: processor, mapping: 'root = ["a ${A} ${{B}}", """b ${A} ${{B}}"""]'}"#;
        std::fs::write(&file, template).unwrap();
        let mut cx = Compilation::default();
        load(file.path(), &mut cx).unwrap();
        let rust = crate::compile(renderer(&mut cx).unwrap(), &mut cx).source().text;
        assert!(rust.contains(r#""a ${A} ${{B}}""#) && rust.contains(r#""b ${A} ${{B}}""#), "{rust}");
    }
}
