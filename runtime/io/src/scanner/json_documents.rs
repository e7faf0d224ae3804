//! A message for each of a stream of JSON documents.

use std::io::Read;

use pipesmith_core::{Result, Site};

use super::json::Values;
use super::{Scanned, Scanner};

pub fn build((): (), _: Site) -> Result<Box<dyn Scanner>> {
    Ok(Box::new(JsonDocuments))
}

struct JsonDocuments;

impl Scanner for JsonDocuments {
    fn scan(&self, source: &mut (dyn Read + Send), name: &str, out: &mut Scanned) -> Result<()> {
        let mut values = Values::new(source, name);
        while values.peek(out)?.is_some() {
            let message = values.rewritten(out)?;
            out.push(message);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scanner::scan_both_ways;

    #[test]
    fn documents_need_no_separator() {
        let (found, outcome) = scan_both_ways(&JsonDocuments, br#"{"b": "\"}", "a": 1}[2]"s"3 null {"x"#);
        assert_eq!(found, [r#"{"a":1,"b":"\"}"}"#, "[2]", r#""s""#, "3", "null"]);
        assert!(outcome.unwrap_err().starts_with("JSON value 6"));
    }
}
