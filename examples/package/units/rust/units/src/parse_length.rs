use sdfg::anyhow::bail;
use sdfg::{sdf, Result};

use crate::bindings::examples::units_types::types::Length;

/// Reads a line such as `long-jump 7.2 m`.
#[sdf(fn_name = "parse-length")]
pub(crate) fn parse_length(line: String) -> Result<Length> {
    let [event, amount, unit] = line.split(' ').collect::<Vec<_>>()[..] else {
        bail!("expected an event, an amount and a unit");
    };
    let millimetres = amount.parse::<f64>()? * millimetres_in(unit)?;
    Ok(Length { event: event.to_owned(), millimetres: millimetres.round() as u32 })
}

fn millimetres_in(unit: &str) -> Result<f64> {
    match unit {
        "m" => Ok(1000.0),
        "ft" => Ok(304.8),
        other => bail!("unknown unit `{other}`"),
    }
}
