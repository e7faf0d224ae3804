use pipesmith::sdfg::Result;

use crate::types::{Tally, Visit};

#[pipesmith::operator]
fn page(visit: Visit) -> Result<String> {
    Ok(without_query(&visit.page).to_owned())
}

#[pipesmith::operator]
fn count(visit: Visit) -> Result<Tally> {
    Ok(Tally { page: without_query(&visit.page).to_owned(), visits: visits_per_page().increment(1) })
}

fn without_query(page: &str) -> &str {
    page.split_once('?').map_or(page, |(path, _)| path)
}

#[test]
fn a_query_is_no_part_of_the_page() {
    assert_eq!(page(Visit { page: "/pricing?from=mail".into() }).unwrap(), "/pricing");
}
