//! Operators that need no state. They are plain functions, which a test can call.

use pipesmith::sdfg::Result;

use crate::types::Visit;

#[pipesmith::operator]
fn without_query(mut visit: Visit) -> Result<Visit> {
    if let Some(start) = visit.page.find('?') {
        visit.page.truncate(start);
    }
    Ok(visit)
}

#[pipesmith::operator]
fn page(visit: Visit) -> Result<String> {
    Ok(visit.page)
}

#[test]
fn a_query_is_no_part_of_the_page() {
    let page = "/pricing?from=mail".to_owned();
    assert_eq!(without_query(Visit { page }).unwrap().page, "/pricing");
}
