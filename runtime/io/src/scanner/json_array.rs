//! A message for each element of a JSON array.

use std::io::Read;

use pipesmith_core::{Result, Site, bail};

use super::json::Values;
use super::{Scanned, Scanner};

pub fn build((): (), _: Site) -> Result<Box<dyn Scanner>> {
    Ok(Box::new(JsonArray))
}

struct JsonArray;

impl Scanner for JsonArray {
    fn scan(&self, source: &mut (dyn Read + Send), name: &str, out: &mut Scanned) -> Result<()> {
        let mut values = Values::new(source, name);
        while values.peek(out)?.is_some() {
            if !values.skip(b'[', out)? {
                bail!("the JSON is not an array; the json_documents scanner reads other values");
            }
            let mut is_first = true;
            while !values.skip(b']', out)? {
                if !std::mem::take(&mut is_first) && !values.skip(b',', out)? {
                    bail!("the JSON array lacks a `,` or its closing `]`");
                }
                let message = values.compacted(out)?;
                out.push(message);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scanner::scan_both_ways;

    #[test]
    fn elements_keep_their_order_of_keys() {
        let (found, outcome) =
            scan_both_ways(&JsonArray, b"\xEF\xBB\xBF[ {\"b\": \"] \", \"a\": 1},2.50\r\n] []");
        assert_eq!((found, outcome), (vec![r#"{"b":"] ","a":1}"#.to_owned(), "2.50".to_owned()], Ok(())));
        assert!(
            scan_both_ways(&JsonArray, b"[1,]").1.is_err() && scan_both_ways(&JsonArray, b"[1").1.is_err()
        );
    }
}
