//! Resources. Each is read when it is first named, so they come out in the order they depend on.

use std::collections::BTreeMap;

use super::{Place, Reader};
use crate::Compilation;
use crate::components::Kind;
use crate::diagnostic::Diagnostic;
use crate::graph::Node;
use crate::source::Text;
use crate::yaml::Yaml;

pub(crate) const SECTIONS: [(&str, Kind); 5] = [
    ("input_resources", Kind::Input),
    ("processor_resources", Kind::Processor),
    ("output_resources", Kind::Output),
    ("cache_resources", Kind::Cache),
    ("rate_limit_resources", Kind::RateLimit),
];

/// How many resources may name one another in a row.
const MAX_DEPTH: usize = 50;

type Key = (Kind, String);

#[derive(Default)]
pub(super) struct Declared {
    /// The YAML of each, until it is read.
    unread: BTreeMap<Key, Option<Yaml>>,
    being_read: Vec<Key>,
}

/// Appends the resources of the `-r` files to a config's own.
pub(super) fn add_files(mut config: Yaml, cx: &mut Compilation) -> Yaml {
    let sections = SECTIONS.map(|(name, _)| name);
    for path in cx.options.resources.clone() {
        let Some(file) = cx.open(&path).and_then(|file| crate::load_config(&file, cx)) else { continue };
        for (key, list) in file.expect_map("a file of resources", cx).unwrap_or_default() {
            if sections.contains(&key.as_str()) {
                let own = config.get(key.as_str()).and_then(|own| own.expect_list(key.as_str(), cx));
                let both = [own.unwrap_or_default(), list.expect_list(key.as_str(), cx).unwrap_or_default()]
                    .concat();
                config =
                    config.with(std::slice::from_ref(key), Yaml::list(both, list.span)).unwrap_or(config);
            } else if key.as_str() != "tests" {
                let error =
                    Diagnostic::error(key.span(), format!("a file of resources has no field `{key}`"));
                cx.report(error.suggest(key.as_str(), sections));
            }
        }
    }
    config
}

impl Reader<'_> {
    pub(super) fn declare_resources(&mut self, file: &Yaml) {
        for (section, kind) in SECTIONS {
            for item in
                file.get(section).and_then(|list| list.expect_list(section, self.cx)).unwrap_or_default()
            {
                let Some(label) =
                    item.get("label").and_then(Yaml::text).filter(|label| !label.as_str().is_empty())
                else {
                    let error = Diagnostic::error(item.span, "a resource needs a `label`");
                    self.cx.report(error.help("add the name that other components will use: `label: NAME`"));
                    continue;
                };
                let earlier = self.resources.unread.insert((kind, label.to_string()), Some(item.clone()));
                if let Some(first) = earlier.flatten() {
                    let error =
                        Diagnostic::error(label.span(), format!("the label `{label}` is on two resources"));
                    self.cx.report(error.also(first.span, "also here").help("rename one of them"));
                }
            }
        }
    }

    /// Reads a field that names a resource.
    pub(super) fn resource(&mut self, yaml: &Yaml, kind: Kind, place: Place) -> Option<Text> {
        let label = self.text(yaml, place)?;
        let label = self.constant(&label, "which resource is used")?;
        let key = (kind, label.to_string());
        let error = if self.resources.being_read.contains(&key) {
            Diagnostic::error(yaml.span, format!("the resource `{label}` uses itself"))
                .help("Pipesmith doesn't support recursive resources; a `while` processor can repeat steps")
        } else if self.resources.being_read.len() >= MAX_DEPTH {
            Diagnostic::error(
                yaml.span,
                format!("resources use one another deeper than the limit of {MAX_DEPTH}"),
            )
        } else if self.resources.unread.contains_key(&key) {
            self.read_resource(key);
            return self.cx.resource(kind, label.as_str()).is_some().then_some(label);
        } else {
            let section = section_of(kind);
            let declared =
                self.resources.unread.keys().filter(|(other, _)| *other == kind).map(|(_, label)| label);
            Diagnostic::error(
                yaml.span,
                format!("there is no {} resource with the label `{label}`", kind.name()),
            )
            .suggest(label.as_str(), declared)
            .help(format!("resources are declared under `{section}`, here or in a file given with `-r`"))
        };
        self.cx.report(error);
        None
    }

    fn read_resource(&mut self, key: Key) {
        let Some(yaml) = self.resources.unread.get_mut(&key).and_then(Option::take) else { return };
        let kind = key.0;
        self.resources.being_read.push(key);
        let place = Place { name: "a resource", path: section_of(kind), ..Place::top(yaml.span) };
        let node = self.component(&yaml, kind, place);
        self.cx.resources.extend(node);
        self.resources.being_read.pop();
    }

    /// Reads those that nothing named, and gives all of them.
    pub(crate) fn finish_resources(&mut self) -> Vec<Node> {
        let keys: Vec<Key> = self.resources.unread.keys().cloned().collect();
        keys.into_iter().for_each(|key| self.read_resource(key));
        std::mem::take(&mut self.cx.resources)
    }
}

fn section_of(kind: Kind) -> &'static str {
    SECTIONS.iter().find(|(_, other)| *other == kind).map_or("resources", |(name, _)| name)
}
