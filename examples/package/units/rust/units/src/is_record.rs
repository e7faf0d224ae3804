use sdfg::{sdf, Result};

use crate::bindings::examples::units_types::types::Length;

#[sdf(fn_name = "is-record", state = (name = "longest", ty = row))]
pub(crate) fn is_record(length: Length) -> Result<bool> {
    let mut best = longest();
    if length.millimetres <= best.millimetres {
        return Ok(false);
    }
    best.millimetres = length.millimetres;
    best.update()?;
    Ok(true)
}
