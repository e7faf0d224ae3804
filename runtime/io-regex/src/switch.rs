//! Chooses a scanner by the name of the file.

use std::io::Read;

use pipesmith_core::{Result, Site, error};
use pipesmith_io::scanner::{Scanned, Scanner};
use pipesmith_regex::Pattern;

pub struct Case {
    pub re_match_name: String,
    pub scanner: Box<dyn Scanner>,
}

pub fn build(cases: Vec<Case>, _: Site) -> Result<Box<dyn Scanner>> {
    let cases =
        cases.into_iter().map(|case| Ok((Pattern::prepare(case.re_match_name.as_bytes())?, case.scanner)));
    Ok(Box::new(Switch(cases.collect::<Result<_>>()?)))
}

struct Switch(Vec<(Pattern, Box<dyn Scanner>)>);

impl Scanner for Switch {
    fn scan(&self, source: &mut (dyn Read + Send), name: &str, out: &mut Scanned) -> Result<()> {
        let case = self.0.iter().find(|(pattern, _)| pattern.is_match(name.as_bytes()));
        let (_, scanner) =
            case.ok_or_else(|| error!("no scanner matches its name; add a case without `re_match_name`"))?;
        scanner.scan(source, name, out)
    }
}
