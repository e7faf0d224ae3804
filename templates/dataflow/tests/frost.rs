mod support;

use support::Flow;

#[test]
fn only_freezing_readings_reach_frost() {
    let warm = r#"{"celsius":19.5,"sensor":"hall"}"#;
    let cold = r#"{"celsius":-2.5,"sensor":"porch"}"#;
    let flow = Flow::new("frost");
    flow.run(&["produce", "indoor"], &[warm]);
    flow.run(&["produce", "outdoor"], &[cold]);
    flow.run(&["--from-beginning", "--drain"], &[]);
    assert_eq!(flow.run(&["consume", "frost", "-Bd"], &[]), [cold]);
}
