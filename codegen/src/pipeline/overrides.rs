//! `-s PATH=VALUE`, which changes a config before it is read.

use std::path::Path;

use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::source::Text;
use crate::yaml::{self, Kind, Yaml};

const SOURCE: &str = "--set";
const MAX_SEGMENTS: usize = 200;

pub(super) fn apply(config: &Yaml, cx: &mut Compilation) -> Yaml {
    let mut config = config.clone();
    for (path, value) in cx.options.overrides.clone() {
        let text = cx.sources.add(Path::new(SOURCE), &value, false);
        let key = cx.sources.add(Path::new(SOURCE), &path, false).span();
        let scalar = Yaml { span: text.span(), kind: Kind::Scalar { text: text.clone(), plain: true } };
        let value = if value.starts_with(['[', '{']) { yaml::load(&text, cx) } else { Some(scalar) };
        let segments = path
            .splitn(MAX_SEGMENTS, '.')
            .map(|part| Text::at(&part.replace("~1", ".").replace("~0", "~"), key));
        match value.map(|value| set(&config, &segments.collect::<Vec<_>>(), value)) {
            Some(Ok(changed)) => config = changed,
            Some(Err(cause)) => cx.report(Diagnostic::error(key, format!("cannot set `{path}`: {cause}"))),
            None => {}
        }
    }
    config
}

/// A single value given this way may stand for a list of one.
pub(super) fn is_override(yaml: &Yaml, cx: &Compilation) -> bool {
    cx.sources.file(yaml.span.file).path == Path::new(SOURCE)
}

fn set(within: &Yaml, path: &[Text], value: Yaml) -> Result<Yaml, String> {
    let [segment, rest @ ..] = path else { return Ok(value) };
    let (name, nothing) = (segment.as_str(), Yaml::null(segment.span()));
    if within.as_list().is_some() || (within.is_null() && matches!(name, "0" | "-")) {
        let mut items = within.as_list().unwrap_or_default().to_vec();
        let index =
            if name == "-" { Some(items.len()) } else { name.parse().ok().filter(|&at| at <= items.len()) };
        let index = index.ok_or_else(|| format!("`{name}` is not a place in a list of {}", items.len()))?;
        items.resize(items.len().max(index + 1), nothing);
        items[index] = set(&items[index], rest, value)?;
        return Ok(Yaml::list(items, within.span));
    }
    if within.text().is_some() {
        return Err(format!("what should hold `{name}` is {}", within.describe()));
    }
    let mut entries = within.as_map().unwrap_or_default().to_vec();
    match entries.iter_mut().find(|(key, _)| key.as_str() == name) {
        Some((_, old)) => *old = set(old, rest, value)?,
        None => entries.push((segment.clone(), set(&nothing, rest, value)?)),
    }
    Ok(Yaml::map(entries, within.span))
}
