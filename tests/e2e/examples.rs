//! Every folder of `examples/` is built and run.
//!
//! A pipeline reads `stdin.txt`, if it has one, and writes `expected.txt`. A dataflow's topics get
//! the lines of `<topic>.in`, and then hold those of `<topic>.out`. One that needs servers is run
//! by the tests in `servers/`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Scratch, finish, repository};

fn sorted_children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn examples_with(file: &str) -> Vec<PathBuf> {
    let mut folders = sorted_children(&repository().join("examples"));
    folders.retain(|folder| folder.join(file).exists());
    assert!(!folders.is_empty());
    folders
}

#[test]
fn pipelines_write_what_is_expected() {
    for folder in examples_with("expected.txt") {
        let scratch = Scratch::copy_of(&folder);
        let stdin = fs::read(scratch.path("stdin.txt")).unwrap_or_default();
        let written = finish(&mut scratch.pipesmith(&["run", "--debug"]), stdin).succeeded();
        assert_eq!(written, scratch.read("expected.txt"), "in {}", folder.display());
    }
}

#[test]
fn dataflows_fill_their_topics_as_expected() {
    for folder in examples_with("dataflow.yaml") {
        let scratch = Scratch::copy_of(&folder);
        let topics = |extension: &str| {
            let files = sorted_children(&folder).into_iter();
            let names = files
                .filter_map(|path| Some(path.file_name()?.to_str()?.strip_suffix(extension)?.to_owned()));
            names.collect::<Vec<_>>()
        };
        scratch.build("dataflow.yaml");
        for topic in topics(".in") {
            finish(&mut scratch.built(&["produce", &topic]), scratch.read(&format!("{topic}.in")))
                .succeeded();
        }
        finish(&mut scratch.built(&["--drain", "--from-beginning", "--close-windows"]), "").succeeded();
        assert!(!topics(".out").is_empty(), "{} expects nothing", folder.display());
        for topic in topics(".out") {
            let held = finish(&mut scratch.built(&["consume", &topic, "-Bd"]), "").succeeded();
            assert_eq!(held, scratch.read(&format!("{topic}.out")), "{topic} in {}", folder.display());
        }
    }
}
