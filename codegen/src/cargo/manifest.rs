//! What a package's `Cargo.toml` must say for a config to compile in it.

use toml::de::{DeTable, DeValue};

use crate::emit::Generated;

/// The `[dependencies]` of a program. `source` says where a folder of ours is, such as `path = ".."`.
pub fn dependency_lines(
    generated: &Generated,
    source: impl Fn(&str) -> String,
    more_features: &[&str],
) -> String {
    let features = generated.features.iter().map(String::as_str).chain(more_features.iter().copied());
    let others = generated.dependencies.iter().map(|(name, value)| format!("{name} = {value}\n"));
    let stand_ins =
        generated.stand_ins.iter().map(|name| stand_in_line(name, &source(&format!("runtime/{name}"))));
    let others: String = others.chain(stand_ins).collect();
    format!("pipesmith = {{ {}, {} }}\n{others}", source("runtime"), features_key(features))
}

fn stand_in_line(name: &str, source: &str) -> String {
    format!("{name} = {{ package = \"pipesmith-{name}\", {source} }}\n")
}

fn features_key<'a>(features: impl Iterator<Item = &'a str>) -> String {
    let mut quoted: Vec<_> = features.map(|feature| format!("\"{feature}\"")).collect();
    quoted.sort_unstable();
    quoted.dedup();
    format!("features = [{}]", quoted.join(", "))
}

/// Gives the lines that the manifest lacks, if any.
pub(super) fn check(manifest: &str, generated: &Generated) -> Result<(), String> {
    // Cargo has already accepted this file, so whatever we can't read is left for it to judge.
    let Ok(manifest) = DeTable::parse(manifest) else { return Ok(()) };
    let dependency = |name: &str| dependency(manifest.get_ref(), name);
    let mut lacks = String::new();
    let runtime = dependency("pipesmith");
    let listed = features(runtime);
    let needed = generated.features.iter().map(String::as_str).chain(["macros"]);
    let inherits = runtime.is_some_and(|runtime| field(runtime, "workspace").is_some());
    if !inherits && needed.clone().any(|feature| !listed.contains(&feature)) {
        lacks += &format!("    pipesmith = {{ .., {} }}\n", features_key(needed.chain(listed)));
    }
    for (name, value) in generated.dependencies.iter().filter(|(name, _)| dependency(name).is_none()) {
        lacks += &format!("    {name} = {value}\n");
    }
    for name in generated.stand_ins.iter().filter(|name| dependency(name).is_none()) {
        lacks += &format!("    {}", stand_in_line(name, &format!("path = \"<pipesmith's path>/{name}\"")));
    }
    if lacks.is_empty() {
        Ok(())
    } else {
        Err(format!("this under [dependencies] in Cargo.toml:\n\n{lacks}"))
    }
}

/// The features of `pipesmith` that the manifest turns on.
pub(super) fn runtime_features(manifest: &str) -> Vec<String> {
    let Ok(manifest) = DeTable::parse(manifest) else { return Vec::new() };
    features(dependency(manifest.get_ref(), "pipesmith")).into_iter().map(str::to_owned).collect()
}

fn dependency<'a>(manifest: &'a DeTable<'a>, name: &str) -> Option<&'a DeValue<'a>> {
    field(manifest.get("dependencies")?.get_ref(), name)
}

fn features<'a>(dependency: Option<&'a DeValue<'a>>) -> Vec<&'a str> {
    let listed = dependency.and_then(|dependency| field(dependency, "features")?.as_array());
    listed.into_iter().flatten().filter_map(|feature| feature.get_ref().as_str()).collect()
}

fn field<'a>(table: &'a DeValue<'a>, name: &str) -> Option<&'a DeValue<'a>> {
    table.as_table()?.get(name).map(|value| value.get_ref())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Compilation;
    use crate::emit::Emitter;

    #[test]
    fn missing_features_and_crates_are_given_as_lines() {
        let mut cx = Compilation::default();
        let mut emitter = Emitter::new(&mut cx);
        emitter.feature("regex");
        emitter.dependency("itoa", "\"1\"");
        let generated = emitter.finish();
        let lacks = check("[dependencies.pipesmith]\nfeatures = ['macros', 'time']", &generated).unwrap_err();
        let lines =
            "    pipesmith = { .., features = [\"macros\", \"regex\", \"time\"] }\n    itoa = \"1\"\n";
        assert!(lacks.ends_with(lines), "{lacks}");
        let complete = dependency_lines(&generated, |_| "version = \"0.1\"".into(), &["macros"]);
        assert_eq!(check(&format!("[dependencies]\n{complete}"), &generated), Ok(()));
    }
}
