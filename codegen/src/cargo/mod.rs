//! The way in through Cargo: [`build`] for build scripts, and what the macros expand to.

mod build_script;
mod expand;
mod manifest;
mod operator;

use std::path::{Path, PathBuf};

pub use build_script::build;
pub use expand::{Expansion, main, mapping, types};
pub use manifest::dependency_lines;
pub use operator::{Verdict, check_operator};

use crate::{Compilation, Kafka, Options, STACK_BYTES};

/// Tells `pipesmith::main!()` which config the build script checked.
pub const CONFIG_VARIABLE: &str = "PIPESMITH_CONFIG";

/// Where a macro is called.
#[derive(Default)]
pub struct Caller {
    /// The folder of `Cargo.toml`.
    pub package: PathBuf,
    pub file: Option<PathBuf>,
}

impl Caller {
    /// A config is in the package, or else beside the calling file.
    fn locate(&self, config: &Path) -> PathBuf {
        let beside = self.file.as_deref().and_then(Path::parent).map(|folder| folder.join(config));
        let in_package = self.package.join(config);
        beside.filter(|beside| beside.exists() && !in_package.exists()).unwrap_or(in_package)
    }

    fn compilation(&self) -> Compilation {
        let (package, calling_file) = (Some(self.package.clone()), self.file.clone());
        let manifest = std::fs::read_to_string(self.package.join("Cargo.toml")).unwrap_or_default();
        // Features stand in for the command's `--with`.
        let features = manifest::runtime_features(&manifest);
        let has = |name: &str| features.iter().any(|feature| feature == name);
        let kafka = has("cluster").then(|| if has("kafka-openssl") { Kafka::Secure } else { Kafka::Plain });
        let (fluvio, http, ui) = (has("fluvio"), has("endpoints"), has("ui"));
        Compilation::new(Options { package, calling_file, kafka, fluvio, http, ui, ..Options::default() })
    }
}

fn files_read(cx: &Compilation) -> Vec<PathBuf> {
    cx.sources.files().iter().filter(|file| file.on_disk).map(|file| file.path.clone()).collect()
}

/// Neither a build script's stack nor rustc's is sure to hold a config nested to the limits.
fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    // Inside a macro, rustc's own tokens can't be made on another thread.
    proc_macro2::fallback::force();
    let result = std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        worker.expect("the compiler's thread starts").join()
    });
    proc_macro2::fallback::unforce();
    result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_choose_the_clusters() {
        let package = tempfile::tempdir().unwrap();
        let chosen = |features: &str| {
            let manifest = format!("[dependencies.pipesmith]\nfeatures = {features}");
            std::fs::write(package.path().join("Cargo.toml"), manifest).unwrap();
            let options = Caller { package: package.path().into(), file: None }.compilation().options;
            (options.kafka, options.fluvio)
        };
        assert_eq!(chosen("['cluster']"), (Some(Kafka::Plain), false));
        assert_eq!(chosen("['cluster', 'kafka-openssl']"), (Some(Kafka::Secure), false));
        assert_eq!(chosen("['fluvio']"), (None, true));
    }
}
