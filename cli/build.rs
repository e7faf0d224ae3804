//! Embeds the library crates, `Cargo.lock` and the templates, so that the CLI works without the checkout.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const EMBEDDED: [&str; 6] = ["Cargo.lock", "Cargo.toml", "codegen", "macros", "runtime", "templates"];

fn main() -> io::Result<()> {
    let root = Path::new(&env::var_os("CARGO_MANIFEST_DIR").expect("Cargo sets it")).join("..");
    let mut files = Vec::new();
    for name in EMBEDDED {
        println!("cargo::rerun-if-changed=../{name}");
        collect(&root, name.into(), &mut files)?;
    }
    files.sort();
    let (mut hasher, mut table) = (DefaultHasher::new(), String::new());
    for file in files {
        let source = root.join(&file);
        (&file, fs::read(&source)?).hash(&mut hasher);
        writeln!(table, "({file:?}, include_bytes!({source:?})),").expect("a string takes any write");
    }
    let hash = hasher.finish();
    let code =
        format!("const HASH: &str = \"{hash:016x}\";\nstatic FILES: &[(&str, &[u8])] = &[\n{table}];\n");
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("Cargo sets it")).join("sdk.rs"), code)
}

fn collect(root: &Path, path: PathBuf, files: &mut Vec<PathBuf>) -> io::Result<()> {
    if root.join(&path).is_file() {
        files.push(path);
    } else if !path.ends_with("target") {
        for entry in fs::read_dir(root.join(&path))? {
            collect(root, path.join(entry?.file_name()), files)?;
        }
    }
    Ok(())
}
