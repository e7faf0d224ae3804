//! What is derived from the descriptions: pages, lists and the examples of Bloblang's builtins.

use pipesmith_codegen::bloblang::library::{self, Builtin};
use serde_json::{Value, json};

use crate::support::{Scratch, finish, repository};

#[test]
fn the_generated_pages_are_current() {
    for (name, page) in pipesmith_codegen::reference::pages() {
        let path = repository().join("docs").join(name);
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(&path, &page).unwrap();
        }
        let current = std::fs::read_to_string(path).is_ok_and(|written| written == page);
        assert!(current, "docs/{name} is stale; run `UPDATE_DOCS=1 cargo test --test e2e reference`");
    }
}

#[test]
fn list_and_schema_show_what_is_described() {
    let scratch = Scratch::with(&[]);
    let listed = finish(&mut scratch.pipesmith(&["list", "processors"]), "").succeeded();
    assert!(listed.starts_with("processors:\n  archive ") && !listed.contains("\n  stdin "), "{listed}");
    let schema: Value =
        serde_json::from_str(&finish(&mut scratch.pipesmith(&["schema"]), "").succeeded()).unwrap();
    assert_eq!(schema["definitions"]["processor"]["properties"]["split"]["properties"]["size"]["default"], 1);
}

#[test]
fn every_builtin_gives_what_its_example_shows() {
    let builtins: Vec<&Builtin> = library::all().collect();
    let cases = builtins.iter().enumerate().map(|(number, builtin)| {
        assert!(!builtin.example.mapping.is_empty(), "`{}` has no example", builtin.name);
        json!({"check": format!("this.case == {number}"), "processors": [
            {"mapping": "root = this.input"},
            {"mapping": builtin.example.mapping},
            {"mapping": "root = [content().string(), error()]"},
        ]})
    });
    let config = json!({"pipeline": {"processors": [{"switch": cases.collect::<Value>()}]}});
    let scratch = Scratch::having_built(&format!("{config:#}"));
    let inputs = builtins
        .iter()
        .enumerate()
        .map(|(number, builtin)| format!("{}\n", json!({"case": number, "input": builtin.example.input})));
    let written = finish(&mut scratch.built(&[]), inputs.collect::<String>()).succeeded();
    assert_eq!(written.lines().count(), builtins.len());
    let wrong = builtins.iter().zip(written.lines()).filter_map(|(builtin, line)| {
        let (found, expected) =
            (serde_json::from_str::<Value>(line).unwrap(), json!([builtin.example.output, null]));
        (found != expected).then(|| format!("{}: {found}, not {expected}", builtin.name))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), Vec::<String>::new());
}
