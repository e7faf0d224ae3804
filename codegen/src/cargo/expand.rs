//! What the macros expand to, as text.

use std::path::{Path, PathBuf};

use quote::quote;

use super::{Caller, files_read, on_large_stack};
use crate::Compilation;
use crate::emit::{self, Emitter};
use crate::source::{Sources, Text};

pub struct Expansion {
    /// Rust items, or else the compiler's errors.
    pub code: Result<String, String>,
    /// What was read, and so should cause a rebuild when it changes.
    pub files: Vec<PathBuf>,
}

/// Runs the compiler on a config.
fn expand(caller: &Caller, work: impl FnOnce(&mut Compilation) -> Option<String> + Send) -> Expansion {
    on_large_stack(|| {
        let mut cx = caller.compilation();
        let code = work(&mut cx).filter(|_| cx.error_count() == 0);
        let errors = || cx.render(false).replace(&format!("{}/", caller.package.display()), "");
        Expansion { code: code.ok_or_else(errors), files: files_read(&cx) }
    })
}

/// The program, as `pipesmith expand` prints it. Given a `scratch` folder, each piece of inline Rust
/// is included from a file there that has the config's name and line numbers, so that rustc's errors
/// lead back to the YAML.
pub fn main(caller: &Caller, config: &Path, scratch: Option<&Path>) -> Expansion {
    expand(caller, |cx| {
        let generated = crate::compile(crate::check(&caller.locate(config), cx)?, cx);
        let included = |index: usize, rust: &Text| {
            let path = write_aligned(&scratch?.join(format!("inline-{index}")), rust, &cx.sources)?;
            Some(format!("include!({:?});", path.to_str()?))
        };
        Some(generated.source_with(included).text)
    })
}

fn write_aligned(folder: &Path, rust: &Text, sources: &Sources) -> Option<PathBuf> {
    let start = rust.span_of(0..0);
    let (position, path) = (sources.position(start), folder.join(sources.file(start.file).path.file_name()?));
    let aligned = format!("{}{}{rust}", "\n".repeat(position.line - 1), " ".repeat(position.column - 1));
    // Cargo rebuilds when a file that rustc read is newer than the build's start.
    if std::fs::read_to_string(&path).ok().as_ref() != Some(&aligned) {
        std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, aligned)).ok()?;
    }
    Some(path)
}

/// The module `types`, with a config's declared types.
pub fn types(caller: &Caller, config: &Path) -> Expansion {
    expand(caller, |cx| {
        let declared = crate::declared_types(&caller.locate(config), cx)?;
        let mut emitter = Emitter::new(cx);
        emit::types::module(&mut emitter, &declared, true);
        Some(emitter.finish().source().text)
    })
}

/// Items, among them `fn compiled() -> Result<Mapping>`. Imports are relative to the package.
pub fn mapping(caller: &Caller, bloblang: &str) -> Expansion {
    expand(caller, |cx| {
        let text = cx.sources.add(&caller.package.join("mapping"), bloblang, false);
        let mapping = crate::bloblang::parse_mapping(&text, cx)?;
        let mut emitter = Emitter::new(cx);
        let compiled = emit::bloblang::mapping(&mut emitter, &mapping);
        let startup = emitter.take_startup();
        emitter.item(quote! {
            pub fn compiled() -> pipesmith::core::Result<pipesmith::bloblang::Mapping> {
                #startup
                Ok(#compiled)
            }
        });
        Some(emitter.finish().source().text)
    })
}
