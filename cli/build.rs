//! Embeds the library crates, `Cargo.lock` and the templates, so that the CLI works without the checkout.
//!
//! A published crate can't hold other crates. It embeds only the links in `packaged/`, which
//! `cargo package` turns into copies, and its builds take the libraries from the registry.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const IN_WORKSPACE: [&str; 8] = [
    "Cargo.lock",
    "Cargo.toml",
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "codegen",
    "macros",
    "runtime",
    "templates",
];
const IN_PACKAGE: [(&str, &str); 2] =
    [("Cargo.lock", "packaged/workspace.lock"), ("templates", "packaged/templates")];
const LEFT_BY_TOOLS: [&str; 3] = [".pipesmith", "node_modules", "target"];

fn main() -> io::Result<()> {
    let has_libraries = Path::new("../runtime/core/Cargo.toml").exists();
    let embedded: Vec<(&str, PathBuf)> = if has_libraries {
        IN_WORKSPACE.map(|name| (name, Path::new("..").join(name))).into()
    } else {
        IN_PACKAGE.map(|(name, source)| (name, source.into())).into()
    };
    let mut files = BTreeMap::new();
    for (name, source) in embedded {
        println!("cargo::rerun-if-changed={}", source.display());
        collect(name.into(), std::path::absolute(source)?, &mut files)?;
    }
    let (mut hasher, mut table) = (DefaultHasher::new(), String::new());
    for (name, source) in files {
        (&name, fs::read(&source)?).hash(&mut hasher);
        writeln!(table, "({name:?}, include_bytes!({source:?})),").expect("a string takes any write");
    }
    let code = format!(
        "const HAS_LIBRARIES: bool = {has_libraries};\n\
         const HASH: &str = \"{:016x}\";\n\
         static FILES: &[(&str, &[u8])] = &[\n{table}];\n",
        hasher.finish()
    );
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("Cargo sets it")).join("sdk.rs"), code)
}

fn collect(name: PathBuf, source: PathBuf, files: &mut BTreeMap<PathBuf, PathBuf>) -> io::Result<()> {
    if source.is_file() {
        files.insert(name, source);
    } else if !LEFT_BY_TOOLS.iter().any(|folder| name.ends_with(folder)) {
        for entry in fs::read_dir(source)? {
            let entry = entry?;
            collect(name.join(entry.file_name()), entry.path(), files)?;
        }
    }
    Ok(())
}
