//! Builds the tree from the parser's events, within the limits on depth and size.

use std::collections::{HashMap, HashSet};

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarKind, StrInput};

use super::{Kind, Yaml, scalar};
use crate::Compilation;
use crate::compilation::MAX_SOURCE_BYTES;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span, Text};

const MAX_DEPTH: usize = 200;

/// Parses a whole file, as [`Compilation::read`] gives it. An empty one is null.
pub fn load(file: &Text, cx: &mut Compilation) -> Option<Yaml> {
    let masked = scalar::mask_variables(file.as_str());
    let mut options = granit_parser::Options::default();
    options.strict_indentation = false;
    options.emit_comments = false;
    (options.flow_nesting_limit, options.block_nesting_limit) = (MAX_DEPTH + 2, MAX_DEPTH + 2);
    let mut loader = Loader {
        parser: Parser::new_from_str_with_options(&masked, options),
        source: file.as_str(),
        file: file.span().file,
        anchors: HashMap::new(),
        size: 0,
    };
    loader.document().map_err(|error| cx.report(*error)).ok()
}

struct Loader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    source: &'a str,
    file: FileId,
    anchors: HashMap<usize, Anchored>,
    /// Bytes so far, with aliases expanded.
    size: usize,
}

struct Anchored {
    loaded: Loaded,
    size: usize,
}

#[derive(Clone)]
struct Loaded {
    yaml: Yaml,
    height: usize,
}

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

impl<'a> Loader<'a> {
    fn document(&mut self) -> Result<Yaml> {
        let mut root = Yaml::null(Span::new(self.file, 0..0));
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => return Ok(root),
                (Event::StreamStart { .. } | Event::DocumentStart { .. } | Event::DocumentEnd { .. }, _) => {}
                (event, span) => {
                    let document = self.node(event, span, 1)?.yaml;
                    if root.is_null() {
                        root = document;
                    } else if !document.is_null() {
                        let error =
                            Diagnostic::error(span, "a config is one YAML document, and this is another");
                        return Err(error
                            .help("remove the `---` above, or move this to its own file")
                            .into());
                    }
                }
            }
        }
    }

    fn next(&mut self) -> Result<(Event<'a>, Span)> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => {
                Ok((event, Span::new(self.file, self.offset(&span.start)..self.offset(&span.end))))
            }
            Some(Err(error)) => {
                let at = self.offset(error.marker());
                let span = Span::new(self.file, at..at + 1);
                // Within brackets the scanner runs ahead of the events, so it meets the limit first.
                if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
                    return Err(too_deep(span).into());
                }
                let error = Diagnostic::error(span, "this is not valid YAML").label(error.info()).help(
                    "indent with spaces, and quote text that holds `: ` or ` #` or starts with punctuation",
                );
                Err(error.into())
            }
            None => Err(Diagnostic::unplaced("the YAML ends too early").into()),
        }
    }

    fn offset(&self, marker: &Marker) -> usize {
        let by_characters = || self.source.char_indices().nth(marker.index()).map(|(at, _)| at);
        marker.byte_offset().or_else(by_characters).unwrap_or(usize::MAX).min(self.source.len())
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Loaded> {
        within_depth(depth, span)?;
        let size_before = self.size;
        let anchor = event.anchor_id();
        let loaded = match event {
            Event::Scalar { value, style, tag, .. } => {
                let style = style.kind();
                self.size += value.len() + 1;
                // The parser writes a missing value as `~`.
                let value = if span.start == span.end && style == ScalarKind::Plain { "" } else { &value };
                let text = scalar::locate(value, style, span, self.source);
                let plain = tag.map_or(style == ScalarKind::Plain, |tag| tag.core_suffix() != Some("str"));
                Loaded { yaml: Yaml { span, kind: Kind::Scalar { text, plain } }, height: 0 }
            }
            Event::Alias { anchor_id, .. } => {
                let Some(anchored) = self.anchors.get(&anchor_id) else {
                    return Err(Diagnostic::error(span, "this alias is inside its own anchor").into());
                };
                within_depth(depth + anchored.loaded.height, span)?;
                self.size += anchored.size;
                anchored.loaded.clone()
            }
            start => self.collection(matches!(start, Event::MappingStart { .. }), span, depth)?,
        };
        if self.size > MAX_SOURCE_BYTES {
            let message = "with its aliases expanded, the config is larger than the limit of 8 MiB";
            return Err(Diagnostic::error(span, message).into());
        }
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, Anchored { loaded: loaded.clone(), size: self.size - size_before });
        }
        Ok(loaded)
    }

    fn collection(&mut self, is_map: bool, start: Span, depth: usize) -> Result<Loaded> {
        self.size += 2;
        let (mut children, mut height, mut span) = (Vec::new(), 1, start);
        loop {
            let (event, at) = self.next()?;
            if matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. }) {
                span = if at.start < at.end { span.to(at) } else { span };
                break;
            }
            let child = self.node(event, at, depth + 1)?;
            height = height.max(child.height + 1);
            span.end = span.end.max(at.end).max(child.yaml.span.end);
            children.push(child.yaml);
        }
        let yaml = if is_map { Yaml::map(entries(&children)?, span) } else { Yaml::list(children, span) };
        Ok(Loaded { yaml, height })
    }
}

fn within_depth(depth: usize, span: Span) -> Result<()> {
    if depth > MAX_DEPTH { Err(too_deep(span).into()) } else { Ok(()) }
}

fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("the YAML is nested deeper than the limit of {MAX_DEPTH}"))
}

/// Pairs keys with values. A map's own keys win over those that `<<` brings, and earlier sources
/// over later ones.
fn entries(children: &[Yaml]) -> Result<Vec<(Text, Yaml)>> {
    let (mut entries, mut merged) = (Vec::new(), Vec::new());
    let mut first_seen = HashMap::new();
    for [key, value] in children.as_chunks().0 {
        let Kind::Scalar { text: name, plain } = &key.kind else {
            let error = Diagnostic::error(key.span, format!("a key must be text, not {}", key.describe()));
            return Err(error.help("quote a value that starts with `{` or `[`").into());
        };
        if *plain && name.as_str() == "<<" {
            for source in value.as_list().unwrap_or(std::slice::from_ref(value)) {
                merged
                    .extend(source.as_map().ok_or_else(|| source.mismatch("<<", "a map or a list of maps"))?);
            }
        } else if let Some(first) = first_seen.insert(name.as_str(), key.span) {
            let error = Diagnostic::error(key.span, format!("`{name}` is given twice"));
            return Err(error.also(first, "first here").help("remove or rename one of them").into());
        } else {
            // A missing value has no place of its own to be blamed at.
            let missing = value.is_null() && value.span.start == value.span.end;
            entries.push((name.clone(), if missing { Yaml::null(key.span) } else { value.clone() }));
        }
    }
    let mut taken: HashSet<&str> = first_seen.into_keys().collect();
    entries.extend(merged.into_iter().filter(|(name, _)| taken.insert(name.as_str())).cloned());
    Ok(entries)
}
