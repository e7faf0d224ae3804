//! What the README and `docs/` show is true. `docs/extending.md` gives the marks that a block can have.

mod configs;
mod links;
pub mod page;
pub mod session;

use std::fs;

use crate::support::{Scratch, finish, repository};

/// A test for each page whose commands need no server.
macro_rules! followed {
    ($($test:ident: $page:literal,)*) => {
        const FOLLOWED: &[&str] = &[$($page),*];
        $(
            #[test]
            fn $test() {
                session::follow(&repository().join($page), &with_examples());
            }
        )*
    };
}

followed! {
    readme: "README.md",
    pipeline_tutorial: "docs/pipeline-tutorial.md",
    dataflow_tutorial: "docs/dataflow-tutorial.md",
    coming_from_benthos: "docs/from-benthos.md",
    coming_from_sdf: "docs/from-sdf.md",
    dataflows: "docs/dataflows.md",
    deploying: "docs/deploying.md",
    install: "docs/install.md",
    operations: "docs/operations.md",
    rust_in_pipelines: "docs/cargo.md",
    state: "docs/state.md",
    templates: "docs/templates.md",
    testing: "docs/testing.md",
    topics: "docs/topics.md",
    types: "docs/types.md",
}

/// As much of a clone as the pages use.
fn with_examples() -> Scratch {
    let scratch = Scratch::with(&[]);
    finish(scratch.command("cp", &["-R"]).arg(repository().join("examples")).arg("."), "").succeeded();
    // A reader may have run an example in the checkout.
    finish(&mut scratch.shell("rm -rf examples/*/.pipesmith"), "").succeeded();
    scratch
}

#[test]
fn excerpts_are_in_the_files_that_they_name() {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    for block in page::all().iter().flat_map(|page| page::blocks(page)) {
        if let Some(file) = block.attribute("from") {
            let whole = fs::read_to_string(repository().join(file)).unwrap();
            assert!(words(&whole).contains(&words(&block.text)), "{} is not in {file}", block.place);
        }
    }
}
