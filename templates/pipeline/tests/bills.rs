mod support;

use support::Flow;

#[test]
fn an_order_is_billed() {
    let order = r#"{"id":"a-1","quantity":3,"cents":250}"#;
    let written = Flow::new("billed").run(&[], &[order]);
    assert_eq!(written, [r#"{"id":"a-1","total":750}"#]);
}

#[test]
fn an_unfit_order_is_refused_by_its_field() {
    let order = r#"{"id":"a-2","quantity":"three","cents":250}"#;
    let written = Flow::new("refused").run(&[], &[order]);
    assert!(written[0].contains("field `quantity`"), "{written:?}");
}
