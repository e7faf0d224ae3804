use std::fs;

use crate::Compilation;

const FILES: [(&str, &str); 6] = [
    (
        "dataflow.yaml",
        "apiVersion: 0.6.0
meta: {name: survey, version: 0.1.0, namespace: tests}
imports: [{pkg: maps/geo@1.0.0, path: geo, functions: [{name: northing, alias: north}]}]
types: {datum: {type: string}}
topics: {fixes: {schema: {value: {type: fix, converter: json}}}}
services: {plot: {sources: [{type: topic, id: fixes}], transforms: [{operator: map, uses: north}]}}",
    ),
    (
        "geo/sdf-package.yaml",
        "apiVersion: 0.5.0
meta: {name: geo, version: 1.0.0, namespace: maps}
imports: [{pkg: maps/base@1.0.0, path: ../base, types: [{name: fix}, {name: datum}]}]
functions: {northing: {operator: map, inputs: [{name: at, type: fix}], output: {type: f64}}}",
    ),
    (
        "base/sdf-package.yaml",
        "apiVersion: 0.5.0
meta: {name: base, version: 1.0.0, namespace: maps}
types: {fix: {type: object, properties: {lat: {type: f64}}}, datum: {type: u8}}",
    ),
    (
        "geo/rust/geo/Cargo.toml",
        "[dependencies]\nsdfg = '0.13'\nlibm = { version = '0.2', default-features = false }",
    ),
    ("geo/rust/geo/src/lib.rs", "sdfg::sdf_package!({ path: \"../../sdf-package.yaml\" });"),
    (
        "geo/rust/geo/src/northing.rs",
        "#[sdf(fn_name = \"northing\")] pub fn northing(at: Fix) -> Result<f64> { Ok(at.lat) }",
    ),
];

/// Checks [`FILES`] with `old` replaced, and gives the dependencies or else the errors.
fn check(old: &str, new: &str) -> Result<Vec<String>, Vec<String>> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in FILES {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.replace(old, new)).unwrap();
    }
    let mut cx = Compilation::default();
    let dataflow =
        crate::check(&folder.path().join("dataflow.yaml"), &mut cx).and_then(|graph| graph.dataflow);
    let dependencies = dataflow
        .ok_or_else(|| cx.diagnostics.into_iter().map(|error| error.message).collect::<Vec<_>>())?
        .dependencies;
    Ok(dependencies.iter().map(|(name, toml)| format!("{name} = {toml}")).collect())
}

#[test]
fn a_function_brings_its_types_and_crates_and_leaves_other_names_free() {
    assert_eq!(check("", "").unwrap(), [r#"libm = { version = "0.2", default-features = false }"#]);
}

#[test]
fn each_mistake_gives_one_error() {
    let cases = [
        ("name: northing,", "name: nothing,", "the package `geo` has no function `nothing`"),
        ("uses: north", "uses: northing", "no function `northing` is imported"),
        ("map, uses", "filter, uses", "`north` is declared as `map` but used as `filter`"),
        ("{datum: {type: string}}", "{fix: {type: string}}", "`fix` is declared twice, in different ways"),
        (
            "maps/base@1.0.0, path: ../base",
            "maps/geo@1.0.0, path: .",
            "the package `maps/geo` imports itself, in a circle",
        ),
        ("Result<f64>", "Result<f32>", "`northing` takes or returns other types than its package declares"),
        ("#[sdf", "#[other", "no function here is marked as `northing`"),
        (
            "version = '0.2'",
            "workspace = true",
            "`libm` needs a `version`, a `path` or a `git` source of its own",
        ),
    ];
    for (old, new, message) in cases {
        assert_eq!(check(old, new).unwrap_err(), [message]);
    }
}
