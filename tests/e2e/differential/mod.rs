//! Random mappings on awkward documents: the optimised build agrees with the unoptimised one, and with
//! Benthos. `DIFFERENTIAL_MAPPINGS` and `DIFFERENTIAL_SEED` choose the mappings, and `DIFFERENTIAL_BENTHOS`
//! names the executable to compare with.

mod benthos;
mod calls;
mod documents;
mod expressions;
mod generator;
mod trial;

use std::str::FromStr;

use benthos::Benthos;
use generator::{Dialect, Generator};
use trial::{Outcome, Trial};

/// Bounds the time and memory that one build takes.
const MAPPINGS_PER_BUILD: usize = 1_000;

fn setting<T: FromStr>(name: &str) -> Option<T> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} cannot be `{text}`")))
}

#[test]
fn random_mappings_agree() {
    let seed = setting("DIFFERENTIAL_SEED").unwrap_or(1);
    let count = setting("DIFFERENTIAL_MAPPINGS").unwrap_or(150);
    let benthos = setting("DIFFERENTIAL_BENTHOS").map(Benthos);
    let dialect = benthos.as_ref().map_or(Dialect::Ours, |benthos| Dialect::Shared(benthos.builtins()));
    let mut generator = Generator::new(seed, dialect);

    let (mut mappings, mut outcomes, mut successes, mut differences) = (0, 0, 0, Vec::new());
    while mappings < count {
        let mut cases = generator.cases(MAPPINGS_PER_BUILD.min(count - mappings));
        match &benthos {
            Some(benthos) => differences.extend(benthos.keep_what_both_load(&mut cases)),
            None => cases.retain(|case| trial::refusal(case).is_none()),
        }
        let trial = Trial::of(&cases);
        let optimised = trial.compiled(&[]);
        differences.extend(match &benthos {
            Some(benthos) => trial.differences(&optimised, &benthos.run(&trial), benthos::agrees),
            None => trial.differences(&optimised, &trial.compiled(&["--no-optimize"]), Outcome::eq),
        });
        mappings += cases.iter().map(|case| case.mappings).sum::<usize>();
        outcomes += optimised.len();
        successes += optimised.values().filter(|outcome| outcome.error.is_none()).count();
    }

    println!("seed {seed}: {mappings} mappings, {outcomes} messages, {successes} of them unflagged");
    assert!(differences.is_empty(), "{} differences:\n\n{}", differences.len(), differences.join("\n\n"));
    assert!(successes * 3 > outcomes, "too few messages succeed for the comparison to mean much");
}
