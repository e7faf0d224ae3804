//! Reads a component: the key that names its kind, and the keys that may stand beside it.

use super::{Place, Reader};
use crate::components::{self, Component, Kind, lacking};
use crate::diagnostic::Diagnostic;
use crate::graph::Node;
use crate::source::Text;
use crate::yaml::Yaml;

impl Reader<'_> {
    pub(crate) fn component<'y>(&mut self, yaml: &'y Yaml, kind: Kind, place: Place) -> Option<Node> {
        let errors = self.cx.error_count();
        self.refuse_variable(yaml, "a component")?;
        let expected = format!("a map with the name of {} as its key", kind.with_article());
        let entries = yaml.expect(yaml.as_map(), place.name, &expected, self.cx)?;
        let template =
            |entry: &'y (Text, Yaml)| Some((self.cx.templates.find(kind, entry.0.as_str())?, entry));
        if let Some((index, (name, settings))) = entries.iter().find_map(template) {
            return self.template_component(index, name, settings, yaml, place);
        }
        let label = yaml.get("label").and_then(|label| self.label(label));
        let processors = match yaml.get("processors").filter(|_| beside(kind).contains(&"processors")) {
            Some(list) => self
                .processors(list, Place { name: "processors", path: &place.path_to("processors"), ..place }),
            None => Some(Vec::new()),
        };
        let schema = yaml.get("schema").and_then(|schema| schema.expect_text("schema", self.cx)).cloned();
        let (name, component) = self.choose(yaml, entries, kind, place)?;
        let settings =
            yaml.get(component.name).or(yaml.get("plugin")).cloned().unwrap_or(Yaml::null(name.span()));
        let inside =
            Place { name: component.name, span: name.span(), path: &place.path_to(component.name), ..place };
        let settings = self.setting(&settings, component.settings, inside)?;
        let (span, path, processors) = (name.span(), place.path.to_owned(), processors?);
        let mut node =
            Node { component, span, label, path, settings, processors, schema, features: Vec::new() };
        for label in components::workflow::resources_in_order(&node) {
            self.resource(&Yaml::string(label), Kind::Processor, inside);
        }
        if let Some(finish) = component.finish.filter(|_| self.cx.error_count() == errors) {
            finish(&mut node, self.cx);
        }
        Some(node)
    }

    pub(crate) fn processors(&mut self, yaml: &Yaml, place: Place) -> Option<Vec<Node>> {
        self.refuse_variable(yaml, "a list of processors")?;
        let items = yaml.expect_list(place.name, self.cx)?.iter().enumerate().map(|(index, item)| {
            let place = Place { name: "a processor", span: item.span, path: &place.path_to(index), ..place };
            self.component(item, Kind::Processor, place)
        });
        super::setting::all(items)
    }

    /// Finds which component a map is, and reports every key that doesn't belong.
    fn choose(
        &mut self,
        yaml: &Yaml,
        entries: &[(Text, Yaml)],
        kind: Kind,
        place: Place,
    ) -> Option<(Text, &'static Component)> {
        let keys = entries.iter().map(|(key, _)| key).filter(|key| !beside(kind).contains(&key.as_str()));
        let mut keys: Vec<&Text> = keys.collect();
        let name = (yaml.get("type").and_then(Yaml::text))
            .or_else(|| keys.iter().copied().find(|key| components::find(kind, key.as_str()).is_some()))
            .or_else(|| keys.iter().copied().find(|key| lacking::reason(kind, key.as_str()).is_some()))
            .or(keys.first().copied())
            .cloned()
            .or_else(|| kind.default_name().map(|name| Text::at(name, place.span)));
        let Some(name) = name else {
            let error = Diagnostic::error(yaml.span, format!("this doesn't say which {} it is", kind.name()));
            self.cx.report(error.help("`pipesmith list` shows them all"));
            return None;
        };
        let Some(component) = components::find(kind, name.as_str()) else {
            self.refuse_variable(&Yaml::string(name.clone()), "a component")?;
            self.cx.report(unknown(&name, kind));
            return None;
        };
        keys.retain(|key| key.as_str() != component.name);
        for key in keys {
            self.cx.report(stray(key, &name, component));
        }
        Some((name, component))
    }

    fn label(&mut self, yaml: &Yaml) -> Option<String> {
        self.refuse_variable(yaml, "a label")?;
        let label = Some(yaml).filter(|yaml| !yaml.is_null())?.expect_text("label", self.cx)?.as_str();
        if label.is_empty() {
            return None;
        }
        let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        if !label.chars().all(allowed) || label.starts_with(['_', '-']) {
            let error = Diagnostic::error(yaml.span, format!("`{label}` is not a valid label"));
            self.cx.report(error.help("use letters, digits, `_` and `-`, and start with a letter or digit"));
        }
        if let Some(first) = self.labels.insert(label.to_owned(), yaml.span) {
            let error = Diagnostic::error(yaml.span, format!("the label `{label}` is on two components"));
            self.cx.report(error.also(first, "also here").help("rename one of them"));
        }
        Some(label.to_owned())
    }
}

/// The keys that may stand beside a component's name.
pub(crate) fn beside(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Input | Kind::Output => &["label", "type", "plugin", "meta", "schema", "processors"],
        Kind::Processor => &["label", "type", "plugin", "meta", "schema"],
        _ => &["label", "type", "plugin", "meta"],
    }
}

fn unknown(name: &Text, kind: Kind) -> Diagnostic {
    match lacking::reason(kind, name.as_str()) {
        Some(reason) => {
            Diagnostic::error(name.span(), format!("Pipesmith doesn't have the `{name}` {}", kind.name()))
                .label(reason)
                .help("`pipesmith list` shows the components that it has")
        }
        None => Diagnostic::error(name.span(), format!("there is no {} called `{name}`", kind.name()))
            .suggest(name.as_str(), components::of_kind(kind).map(|component| component.name)),
    }
}

fn stray(key: &Text, name: &Text, component: &Component) -> Diagnostic {
    let kind = component.kind;
    let error = Diagnostic::error(key.span(), format!("`{key}` can't stand beside `{name}`"));
    if component.own_fields().iter().any(|field| field.name == key.as_str()) {
        error.help(format!("it is a field of `{name}`: indent it further"))
    } else if components::find(kind, key.as_str()).is_some() {
        let way_out = match kind {
            Kind::Processor => "start a new list item with `-`",
            Kind::Input | Kind::Output => "combine several with a `broker`",
            _ => "remove one of them",
        };
        error.also(name.span(), format!("this is already {}", kind.with_article())).help(way_out)
    } else {
        error.suggest(key.as_str(), beside(kind))
    }
}
