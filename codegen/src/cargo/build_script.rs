//! What a package's `build.rs` calls.

use std::path::Path;

use super::{CONFIG_VARIABLE, Caller, files_read, manifest, on_large_stack};

/// Checks a pipeline or dataflow from a build script, for `pipesmith::main!()` to compile.
///
/// The path is relative to the package. Cargo is told of every file that was read, so an edit
/// rebuilds the package. Errors in the config, or a line missing from `Cargo.toml`, fail the build.
///
/// ```no_run
/// pipesmith_codegen::build("pipeline.yaml");
/// ```
pub fn build(config: impl AsRef<Path>) {
    let config = config.as_ref();
    build_rs::output::rerun_if_changed(config);
    build_rs::output::rerun_if_changed("Cargo.toml");
    if let Err(errors) = on_large_stack(|| check(config)) {
        eprint!("{errors}");
        std::process::exit(1);
    }
    build_rs::output::rustc_env(CONFIG_VARIABLE, &config.to_string_lossy());
    if static_linking_was_undone() {
        build_rs::output::warning(
            "the executable won't be static: RUSTFLAGS replaces the flags in .cargo/config.toml, \
             so add `-C target-feature=+crt-static` to it",
        );
    }
}

fn check(config: &Path) -> Result<(), String> {
    let mut cx = Caller::default().compilation();
    let generated = crate::check(config, &mut cx).map(|graph| crate::compile(graph, &mut cx));
    files_read(&cx).into_iter().for_each(build_rs::output::rerun_if_changed);
    let generated = generated.filter(|_| cx.error_count() == 0).ok_or_else(|| cx.render(false))?;
    cx.render(false).trim_end().lines().for_each(build_rs::output::warning);
    let manifest =
        std::fs::read_to_string("Cargo.toml").map_err(|error| format!("cannot read Cargo.toml: {error}"))?;
    manifest::check(&manifest, &generated)
        .map_err(|lacks| format!("error: {} needs {lacks}", config.display()))
}

fn static_linking_was_undone() -> bool {
    let asked =
        std::fs::read_to_string(".cargo/config.toml").is_ok_and(|config| config.contains("+crt-static"));
    let features = build_rs::input::cargo_cfg_target_feature();
    asked
        && build_rs::input::cargo_cfg_target_os() == "linux"
        && !features.iter().any(|name| name == "crt-static")
}
