mod support;

use support::Flow;

#[test]
fn a_count_outlives_the_process() {
    let flow = Flow::new("tallies");
    for visit in [r#"{"page":"/a?from=mail"}"#, r#"{"page":"/a"}"#] {
        flow.run(&["produce", "visits"], &[visit]);
        flow.run(&["--from-beginning", "--drain"], &[]);
    }
    assert_eq!(
        flow.run(&["consume", "tallies", "-Bd"], &[]),
        [r#"{"page":"/a","visits":1}"#, r#"{"page":"/a","visits":2}"#]
    );
}
