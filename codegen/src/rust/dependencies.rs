//! The crates that steps and packages ask for. All their Rust is built as one crate, so the requests are merged.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;
use toml::de::{DeTable, DeValue};

use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::source::{Span, Text};
use crate::yaml::{Section, Yaml};

const KEYS: &[&str] = &[
    "name",
    "version",
    "path",
    "git",
    "branch",
    "rev",
    "tag",
    "features",
    "default_features|default-features",
];

/// The keys that say where a crate is, other than in the registry under its own name.
const LOCATION_KEYS: [&str; 7] = ["path", "git", "branch", "rev", "tag", "package", "registry"];

#[derive(Default)]
pub(crate) struct Dependencies {
    crates: BTreeMap<String, Dependency>,
    pub uses_http: bool,
}

struct Dependency {
    span: Span,
    versions: BTreeSet<String>,
    location: BTreeMap<&'static str, String>,
    features: BTreeSet<String>,
    default_features: bool,
}

impl Dependencies {
    /// Adds an entry of a step's `dependencies`.
    pub fn read(&mut self, yaml: &Yaml, cx: &mut Compilation) -> Option<()> {
        let section = Section::open(yaml, yaml.span, "a dependency", KEYS, cx)?;
        let name = section.required_text("name", "regex", cx)?;
        let mut dependency = Dependency::new(name.span());
        let keys: &[_] = match ["version", "path", "git"].map(|key| section.get(key).is_some()) {
            [false, true, _] => &["path"],
            [false, false, true] => &["git", "branch", "rev", "tag"],
            _ => {
                dependency.versions.insert(section.required_text("version", "\"1\"", cx)?.to_string());
                &[]
            }
        };
        dependency
            .location
            .extend(keys.iter().filter_map(|&key| Some((key, section.text(key, cx)?.to_string()))));
        let features = section.list("features", cx).iter();
        dependency
            .features
            .extend(features.filter_map(|feature| feature.expect_text("features", cx).map(Text::to_string)));
        dependency.default_features = section.bool("default_features", cx).unwrap_or(true);
        self.add(name.as_str(), dependency, cx);
        Some(())
    }

    /// Adds the `[dependencies]` of a package's `Cargo.toml`.
    pub fn read_manifest(&mut self, manifest: &Text, cx: &mut Compilation) {
        let document = match DeTable::parse(manifest.as_str()) {
            Ok(document) => document.into_inner(),
            Err(error) => {
                let span = manifest.span_of(error.span().unwrap_or_default());
                return cx.error(span, format!("this is not valid TOML: {}", error.message()));
            }
        };
        for key in document.keys().filter(|key| matches!(key.get_ref().as_ref(), "target" | "patch")) {
            let message = format!("`[{}]` is not supported in a package", key.get_ref());
            let help = "list every crate, with its source, under `[dependencies]`";
            cx.report(Diagnostic::error(manifest.span_of(key.span()), message).help(help));
        }
        let listed = document.get("dependencies").and_then(|table| table.get_ref().as_table());
        for (name, value) in listed.into_iter().flatten() {
            let mut dependency = Dependency::new(manifest.span_of(name.span()));
            let field = |key: &str| Some(value.get_ref().as_table()?.get(key)?.get_ref());
            let text = |value: &DeValue| value.as_str().map(str::to_owned);
            dependency.versions.extend(text(field("version").unwrap_or(value.get_ref())));
            dependency
                .location
                .extend(LOCATION_KEYS.into_iter().filter_map(|key| Some((key, text(field(key)?)?))));
            let features = field("features").and_then(DeValue::as_array).into_iter().flatten();
            dependency.features.extend(features.filter_map(|feature| text(feature.get_ref())));
            let default_features = field("default-features").or(field("default_features"));
            dependency.default_features = default_features.and_then(DeValue::as_bool).unwrap_or(true);
            self.add(name.get_ref(), dependency, cx);
        }
    }

    fn add(&mut self, name: &str, mut dependency: Dependency, cx: &mut Compilation) {
        match name {
            "sdfg" => return,
            "sdf-http" | "sdf_http" => return self.uses_http = true,
            _ => {}
        }
        if let Err(error) = dependency.settle(name, cx) {
            return cx.report(error);
        }
        let Some(earlier) = self.crates.get_mut(name) else {
            self.crates.insert(name.to_owned(), dependency);
            return;
        };
        let conflicts = |one: &String| earlier.versions.iter().any(|other| are_incompatible(one, other));
        if earlier.location != dependency.location || dependency.versions.iter().any(conflicts) {
            let error =
                Diagnostic::error(dependency.span, format!("two different crates are called `{name}`"))
                    .also(earlier.span, "the other one")
                    .help("all steps are built together: ask for compatible versions from the same source");
            return cx.report(error);
        }
        earlier.versions.extend(dependency.versions);
        earlier.features.extend(dependency.features);
        earlier.default_features |= dependency.default_features;
    }

    /// Each crate's value in `Cargo.toml`.
    pub fn into_toml(self) -> BTreeMap<String, String> {
        self.crates.into_iter().map(|(name, dependency)| (name, dependency.into_toml())).collect()
    }
}

impl Dependency {
    fn new(span: Span) -> Self {
        Self {
            span,
            versions: BTreeSet::new(),
            location: BTreeMap::new(),
            features: BTreeSet::new(),
            default_features: true,
        }
    }

    /// Checks what Cargo would blame on a manifest that the user never sees, and makes a path absolute.
    fn settle(&mut self, name: &str, cx: &mut Compilation) -> Result<(), Diagnostic> {
        let error = |message: String| Diagnostic::error(self.span, message);
        let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_');
        if !name.starts_with(|first: char| first.is_ascii_alphabetic()) || !name.chars().all(is_allowed) {
            return Err(error(format!("`{name}` is not the name of a crate")));
        }
        if name == "pipesmith" {
            return Err(error("every step can already use `pipesmith`".into()).help("remove this dependency"));
        }
        if self.versions.is_empty() && self.location.is_empty() {
            return Err(error(format!("`{name}` needs a `version`, a `path` or a `git` source of its own")));
        }
        if let Some(path) = self.location.get_mut("path") {
            let folder = cx.resolve(&path, self.span);
            cx.inputs.add_crate(&folder);
            let found = folder.join("Cargo.toml").is_file().then(|| folder.canonicalize().ok()).flatten();
            let missing = || {
                error(format!("there is no crate in {}", folder.display()))
                    .help("`path` is relative to this file")
            };
            *path = found.ok_or_else(missing)?.to_string_lossy().into_owned();
        }
        Ok(())
    }

    fn into_toml(self) -> String {
        // JSON's strings, arrays and bools are valid TOML.
        let mut fields: Vec<(&str, Json)> =
            self.location.into_iter().map(|(key, text)| (key, text.into())).collect();
        let versions: Vec<_> = self.versions.into_iter().filter(|version| version != "*").collect();
        if !versions.is_empty() || fields.is_empty() {
            fields
                .push(("version", if versions.is_empty() { "*".into() } else { versions.join(", ").into() }));
        }
        if !self.features.is_empty() {
            fields.push(("features", self.features.into_iter().collect()));
        }
        if !self.default_features {
            fields.push(("default-features", false.into()));
        }
        let fields: Vec<_> = fields.iter().map(|(key, value)| format!("{key} = {value}")).collect();
        format!("{{ {} }}", fields.join(", "))
    }
}

/// Whether no release meets two plain requirements, such as `0.8` and `0.9.1`. Cargo judges the others.
fn are_incompatible(one: &str, other: &str) -> bool {
    let numbers = |version: &str| -> Vec<u64> {
        version.trim_start_matches('^').split('.').map_while(|number| number.parse().ok()).collect()
    };
    let first_significant = numbers(one).into_iter().zip(numbers(other)).find(|&pair| pair != (0, 0));
    first_significant.is_some_and(|(one, other)| one != other)
}
