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
        match value.map(|value| config.with(&segments.collect::<Vec<_>>(), value)) {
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
