//! Finds the processors that a case runs, with its mocks in place.

use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::source::Text;
use crate::yaml::Yaml;

/// The fields of a case that decide which processors it runs.
pub(super) const KEYS: [&str; 3] = ["target_processors", "target_mapping", "mocks"];

/// The sections that processors may need. Inputs and outputs never start.
const KEPT: [&str; 4] = ["types", "cache_resources", "rate_limit_resources", "processor_resources"];

/// A pipeline whose processors are the case's.
pub(super) fn pipeline(case: &Yaml, config: &Yaml, cx: &mut Compilation) -> Option<Yaml> {
    let field = |key: &str| case.get(key).and_then(Yaml::text).filter(|text| !text.as_str().is_empty());
    if let Some(file) = field("target_mapping") {
        let from = Text::at(&format!("from {}", serde_json::Value::from(file.as_str())), file.span());
        return Some(Yaml::pipeline_of(vec![Yaml::under("mapping", Yaml::string(from))], file.span()));
    }
    let target =
        field("target_processors").cloned().unwrap_or_else(|| Text::at("/pipeline/processors", case.span));
    let (mut config, place) = match target.as_str().split_once('#') {
        Some(("", place)) => (config.clone(), place),
        Some((file, place)) => {
            (crate::load_config(&cx.read(cx.resolve(file, target.span()), target.span())?, cx)?, place)
        }
        None => (config.clone(), target.as_str()),
    };
    for (mocked, mock) in case.get("mocks").map_or(Some(&[][..]), |mocks| mocks.expect_map("mocks", cx))? {
        let (path, original) = find(&config, mocked, cx)?;
        // The label stays, so that a mocked resource can still be named.
        let label = original.entry("label").filter(|_| mock.get("label").is_none());
        let mut entries = mock.expect_map("a mock", cx)?.to_vec();
        entries.extend(label.map(|(key, label)| (key.clone(), label.clone())));
        config = config
            .with(&path, Yaml::map(entries, mock.span))
            .map_err(|cause| cx.error(mocked.span(), cause))
            .ok()?;
    }
    let (_, found) = find(&config, &Text::at(place, target.span()), cx)?;
    let is_resource = |label: &&Yaml| {
        let resources = config.get("processor_resources").and_then(Yaml::as_list).unwrap_or_default();
        resources.iter().any(|resource| resource.get("label").and_then(Yaml::as_str) == label.as_str())
    };
    let processors = match (found.as_list(), found.get("label").filter(is_resource)) {
        (Some(list), _) => list.to_vec(),
        (None, Some(label)) => vec![Yaml::under("resource", label.clone())],
        (None, None) => vec![found.clone()],
    };
    let kept = config.as_map()?.iter().filter(|(key, _)| KEPT.contains(&key.as_str()));
    let pipeline = Yaml::pipeline_of(processors, found.span);
    Some(Yaml::map(kept.chain(pipeline.as_map()?).cloned().collect(), config.span))
}

/// What a JSON pointer or a label leads to, and the path there.
fn find(config: &Yaml, place: &Text, cx: &mut Compilation) -> Option<(Vec<Text>, Yaml)> {
    let mut labelled = Vec::new();
    collect_labels(config, &mut Vec::new(), &mut labelled);
    let path = match place.as_str().strip_prefix('/') {
        Some(pointer) => {
            Some(pointer.split('/').map(|part| part.replace("~1", "/").replace("~0", "~")).collect())
        }
        None => labelled.iter().find(|(label, _)| *label == place.as_str()).map(|(_, path)| path.clone()),
    };
    let found = path.and_then(|path: Vec<String>| {
        let step = |at: &Yaml, key: &str| {
            at.get(key).or_else(|| at.as_list()?.get(key.parse::<usize>().ok()?)).cloned()
        };
        let found = path.iter().try_fold(config.clone(), |at, key| step(&at, key))?;
        Some((path.iter().map(|key| Text::at(key, place.span())).collect(), found))
    });
    if found.is_none() {
        let error = Diagnostic::error(place.span(), format!("the config has nothing at `{place}`"));
        let error = error.help("give a label, or a JSON pointer such as `/pipeline/processors/0`");
        cx.report(error.suggest(place.as_str(), labelled.iter().map(|(label, _)| label)));
    }
    found
}

fn collect_labels<'a>(yaml: &'a Yaml, path: &mut Vec<String>, found: &mut Vec<(&'a str, Vec<String>)>) {
    found.extend(yaml.get("label").and_then(Yaml::as_str).map(|label| (label, path.clone())));
    let items =
        yaml.as_list().unwrap_or_default().iter().enumerate().map(|(index, item)| (index.to_string(), item));
    let entries = yaml.as_map().unwrap_or_default().iter().map(|(key, value)| (key.to_string(), value));
    for (key, child) in items.chain(entries) {
        if !(path.is_empty() && key == "tests") {
            path.push(key);
            collect_labels(child, path, found);
            path.pop();
        }
    }
}
