//! Shows a diagnostic as rustc would, with the source that it points at.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Severity};
use crate::source::{File, FileId, Sources, Span};

/// The renderer reads all the source that it is given, for each diagnostic, so it is given no more than this.
const MAX_EXCERPT_BYTES: usize = 16 << 10;
/// How much of a longer line is kept on each side of a mark. It is more than the renderer has room for.
const CONTEXT_BYTES: usize = 600;

/// A place to underline.
struct Mark<'a> {
    file: FileId,
    /// No more than the first line of a span, which is enough to find it by.
    range: Range<usize>,
    kind: AnnotationKind,
    label: Option<&'a str>,
}

impl Diagnostic {
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut groups = Vec::new();
        let mut group = Group::with_title(level.clone().primary_title(&self.message));
        for marks in shown_together(self.marks(sources), sources) {
            let file = sources.file(marks[0].file);
            let (path, lines) = (file.path.to_string_lossy(), lines_of(&marks, file));
            if lines.len() <= MAX_EXCERPT_BYTES {
                group = group.element(snippet(file, lines, &marks).path(path));
                continue;
            }
            // A snippet's heading would count its column from the cut. Only a group's first may go without one.
            let at = file.position(marks[0].range.start as u32);
            groups.push(group.element(Origin::path(path).line(at.line).char_column(at.column)));
            let part = around(&marks[0], lines, &file.text);
            group = Group::with_level(level.clone()).element(snippet(file, part, &marks));
        }
        groups.push(group.elements(self.help.iter().map(|help| Level::HELP.message(help))));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&groups)
    }

    /// Its own place, and then the related ones.
    fn marks(&self, sources: &Sources) -> Vec<Mark<'_>> {
        let mark = |span: Span, kind, label| {
            let text = &sources.file(span.file).text;
            let start = text.floor_char_boundary(span.start as usize);
            let end = text.ceil_char_boundary((span.end as usize).clamp(start, text.len()));
            let end = text[start..end].find('\n').map_or(end, |line_end| start + line_end);
            Mark { file: span.file, range: start..end, kind, label }
        };
        let own = self.span.map(|span| mark(span, AnnotationKind::Primary, self.label.as_deref()));
        let related = self
            .related
            .iter()
            .map(|(span, label)| mark(*span, AnnotationKind::Context, Some(label.as_str())));
        own.into_iter().chain(related).collect()
    }
}

/// Gathers the marks of each file, as far as they fit in one excerpt.
fn shown_together<'a>(marks: Vec<Mark<'a>>, sources: &Sources) -> Vec<Vec<Mark<'a>>> {
    let mut excerpts: Vec<Vec<Mark>> = Vec::new();
    for mark in marks {
        let has_room = |others: &&mut Vec<Mark<'a>>| {
            others[0].file == mark.file
                && lines_of(others.iter().chain([&mark]), sources.file(mark.file)).len() <= MAX_EXCERPT_BYTES
        };
        match excerpts.iter_mut().find(has_room) {
            Some(others) => others.push(mark),
            None => excerpts.push(vec![mark]),
        }
    }
    excerpts
}

/// The bytes of the whole lines from the first mark to the last. The end of the file is on its last line.
fn lines_of<'m>(marks: impl IntoIterator<Item = &'m Mark<'m>>, file: &File) -> Range<usize> {
    let last_byte = file.text.len().saturating_sub(1);
    let lines = marks.into_iter().map(|mark| file.line(file.line_at(mark.range.start.min(last_byte))));
    let all = lines.reduce(|all, line| all.start.min(line.start)..all.end.max(line.end)).unwrap_or_default();
    all.start..file.text.len().min(all.end + "\n".len())
}

/// The part of a long line that is near the start of a mark.
fn around(mark: &Mark, line: Range<usize>, text: &str) -> Range<usize> {
    let start = mark.range.start.saturating_sub(CONTEXT_BYTES).max(line.start);
    let end = (mark.range.start + CONTEXT_BYTES).min(line.end);
    text.floor_char_boundary(start)..text.ceil_char_boundary(end)
}

fn snippet<'a>(file: &'a File, part: Range<usize>, marks: &[Mark<'a>]) -> Snippet<'a, Annotation<'a>> {
    let within = |offset: usize| offset.min(part.end) - part.start;
    let annotations = marks
        .iter()
        .map(|mark| mark.kind.span(within(mark.range.start)..within(mark.range.end)).label(mark.label));
    Snippet::source(&file.text[part.clone()]).line_start(file.line_at(part.start)).annotations(annotations)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Compilation;

    /// An error at `WRONG`, which also points at `CAUSE`.
    fn rendered(source: &str) -> String {
        let (cx, text) = Compilation::for_text("a.yaml", source);
        let span = |word: &str| source.find(word).map(|at| text.span_of(at..at + word.len())).unwrap();
        Diagnostic::error(span("WRONG"), "no").also(span("CAUSE"), "why").render(&cx.sources, false)
    }

    #[test]
    fn a_long_line_is_cut_and_keeps_its_columns() {
        let filler = "é ".repeat(MAX_EXCERPT_BYTES / 2);
        let shown = rendered(&format!("a:\n{filler}WRONG{filler}CAUSE"));
        for expected in ["--> a.yaml:2:16385\n", "é WRONGé", " ^^^^^\n", "::: a.yaml:2:32774\n", " ----- why"]
        {
            assert!(shown.contains(expected), "{expected} in {shown}");
        }
    }

    #[test]
    fn places_far_apart_are_shown_apart() {
        let shown = rendered(&format!("a: CAUSE{}b: WRONG\n", "\n".repeat(MAX_EXCERPT_BYTES)));
        for expected in ["--> a.yaml:16385:4\n", "16385 | b: WRONG\n", "::: a.yaml:1:4\n", " 1 | a: CAUSE\n"]
        {
            assert!(shown.contains(expected), "{expected} in {shown}");
        }
    }

    #[test]
    fn the_end_of_a_file_is_shown_on_its_last_line() {
        for (source, expected) in [("", "a.yaml:1:1"), ("a\nbé", "a.yaml:2:3"), ("a\nb\n", "a.yaml:2:")] {
            let (cx, text) = Compilation::for_text("a.yaml", source);
            let error = Diagnostic::error(text.span_of(source.len()..source.len()), "no");
            let shown = error.render(&cx.sources, false);
            assert!(shown.contains(expected), "{expected} in {shown}");
        }
    }
}
