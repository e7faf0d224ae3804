//! One run of the compiler: its options, the files that it read and what it has to say of them.

use std::fmt::Display;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::components::Kind;
use crate::diagnostic::{Diagnostic, MOST_SHOWN, Severity};
use crate::graph::Node;
use crate::inputs::Inputs;
use crate::source::{self, Sources, Span, Text};
use crate::templates::Templates;

/// The size of a source file, and of a config once its aliases are expanded.
pub(crate) const MAX_SOURCE_BYTES: usize = 8 << 20;

/// Which build of the Kafka client to link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kafka {
    Plain,
    /// With TLS and SCRAM, which take minutes to compile.
    Secure,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Skips the passes, to give the reference path.
    pub no_optimize: bool,
    /// Lets a dataflow's executable run on Kafka.
    pub kafka: Option<Kafka>,
    /// Lets a dataflow's executable run on Fluvio.
    pub fluvio: bool,
    /// Lets the executable take `--http`.
    pub http: bool,
    /// Lets it take `--ui` too.
    pub ui: bool,
    /// Files of further resources.
    pub resources: Vec<PathBuf>,
    /// Pairs of a dotted path and the YAML to put there.
    pub overrides: Vec<(String, String)>,
    /// Variables that are substituted into a pipeline's text, rather than read at start.
    pub build_env: Vec<(String, String)>,
    /// The Cargo package that is being built, whose sources may hold operators.
    pub package: Option<PathBuf>,
    /// The file that calls a macro, which may hold operators too.
    pub calling_file: Option<PathBuf>,
}

#[derive(Debug, Default)]
pub struct Compilation {
    pub options: Options,
    pub sources: Sources,
    pub inputs: Inputs,
    pub diagnostics: Vec<Diagnostic>,
    pub templates: Templates,
    /// While a pipeline is read, its resources so far. Each is here before any node that names it.
    pub resources: Vec<Node>,
    /// Counts repeats too, so that a caller can tell whether its own step failed.
    errors: usize,
}

impl Compilation {
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    /// Starts from text that is not in a file.
    pub fn for_text(name: &str, text: &str) -> (Self, Text) {
        let mut compilation = Self::default();
        let text = compilation.sources.add(Path::new(name), text, false);
        (compilation, text)
    }

    /// Records a diagnostic once, however many aliases lead to its place.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.severity == Severity::Error;
        self.errors += usize::from(is_error);
        let earlier = if is_error { self.errors } else { self.diagnostics.len() };
        if earlier <= MOST_SHOWN && !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn error(&mut self, span: Span, message: impl Display) {
        self.report(Diagnostic::error(span, message));
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    pub fn resource(&self, kind: Kind, label: &str) -> Option<&Node> {
        self.resources.iter().find(|node| node.component.kind == kind && node.label.as_deref() == Some(label))
    }

    /// Every diagnostic, in the order of the files.
    pub fn render(&self, colour: bool) -> String {
        let mut sorted: Vec<_> = self.diagnostics.iter().collect();
        sorted.sort_by_key(|diagnostic| diagnostic.span);
        sorted.iter().map(|diagnostic| diagnostic.render(&self.sources, colour) + "\n\n").collect()
    }

    /// Where a path that is written at `at` leads: beside the file that names it.
    pub fn resolve(&self, path: impl AsRef<Path>, at: Span) -> PathBuf {
        let folder = self.sources.file(at.file).path.parent().unwrap_or(Path::new(""));
        folder.join(path).components().filter(|part| *part != std::path::Component::CurDir).collect()
    }

    /// Reads a file that the config names at `at`. The path is taken as it is: see [`Self::resolve`].
    pub fn read(&mut self, path: impl AsRef<Path>, at: Span) -> Option<Text> {
        self.read_for(path.as_ref(), Some(at))
    }

    /// Reads a file that the user named.
    pub fn open(&mut self, path: &Path) -> Option<Text> {
        self.read_for(path, None)
    }

    fn read_for(&mut self, path: &Path, span: Option<Span>) -> Option<Text> {
        self.inputs.add(path);
        match read_text(path) {
            Ok(text) => Some(self.sources.add(path, &text, true)),
            Err(cause) => {
                let message = format!("cannot read {}: {cause}", path.display());
                self.report(Diagnostic { span, ..Diagnostic::unplaced(message) });
                None
            }
        }
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| error.to_string())?;
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err("it is larger than the limit of 8 MiB".to_owned());
    }
    source::decode(&bytes)
}
