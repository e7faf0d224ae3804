//! An operator with state: `visits_per_page` is the counter of the record's key.

use pipesmith::sdfg::Result;

use crate::types::{Tally, Visit};

#[pipesmith::operator]
fn count(visit: Visit) -> Result<Tally> {
    let (page, visits) = (visit.page, visits_per_page().increment(1));
    Ok(Tally { page, visits })
}
