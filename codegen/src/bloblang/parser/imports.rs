//! `import "file"` and `from "file"`.

use std::mem;
use std::path::{Path, PathBuf};

use super::{MAX_NESTING, Parsed, Parser};
use crate::bloblang::ast::{Name, NamedMap, Statement};
use crate::diagnostic::Diagnostic;

impl Parser<'_> {
    /// After `import`: takes a file's maps, and none of its statements.
    pub(super) fn import_maps(&mut self) -> Parsed<()> {
        let path = self.import_path()?;
        let Some((_, maps)) = self.load(&path) else { return Ok(()) };
        if maps.is_empty() {
            let error = Diagnostic::error(path.span, format!("`{}` has no maps to import", path.text));
            self.note_error(error.help("to run a file as the whole mapping, write `from \"file\"`"));
        }
        for map in maps {
            self.define(map, Some(&path));
        }
        Ok(())
    }

    /// At `from`: the file is the mapping.
    pub(super) fn whole_file_import(&mut self) -> Parsed<Vec<Statement>> {
        self.cursor.keyword("from");
        let path = self.import_path()?;
        self.cursor.blanks();
        if !self.cursor.at_end() {
            let help = "to use a file's maps beside other statements, write `import \"file\"`";
            return Err(self.error_here("nothing may follow `from`", help));
        }
        let (statements, maps) = self.load(&path).unwrap_or_default();
        maps.into_iter().for_each(|map| self.define(map, Some(&path)));
        Ok(statements)
    }

    fn import_path(&mut self) -> Parsed<Name> {
        const PATH: &str = "a file's path, in quotes";
        if self.cursor.sees("\"") { self.name(PATH) } else { Err(self.expected(PATH)) }
    }

    /// Beside the file that names it or else, for a config, in the working directory, where Benthos looks.
    fn locate(&self, path: &Name) -> PathBuf {
        let beside = self.cx.resolve(&path.text, path.span);
        let here = Path::new(&path.text);
        if self.importing.is_empty() && !beside.exists() && here.exists() { here.into() } else { beside }
    }

    fn load(&mut self, path: &Name) -> Option<(Vec<Statement>, Vec<NamedMap>)> {
        // Files that each import the next one twice would otherwise take exponential time to refuse.
        if self.findings.failed {
            return None;
        }
        let found = self.locate(path);
        let file = found.canonicalize().unwrap_or_else(|_| found.clone());
        if self.importing.contains(&file) {
            let error = Diagnostic::error(path.span, format!("`{}` ends up importing itself", path.text));
            self.note_error(
                error.help("remove this import: a map can apply any map that is imported anywhere"),
            );
            return None;
        }
        if self.nesting == MAX_NESTING {
            self.note_error(Diagnostic::error(
                path.span,
                format!("imports nest more than {MAX_NESTING} deep"),
            ));
            return None;
        }
        let Some(text) = self.cx.read(found, path.span) else {
            self.findings.failed = true;
            return None;
        };
        let mut parser = Parser::new(&text, self.cx);
        parser.importing = self.importing.iter().cloned().chain([file]).collect();
        parser.nesting = self.nesting + 1;
        parser.findings = mem::take(&mut self.findings);
        let statements = parser.statements();
        self.findings = parser.findings;
        (!self.findings.failed).then_some((statements, parser.maps))
    }
}
