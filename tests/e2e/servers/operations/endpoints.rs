//! `/metrics` and the other endpoints.

use std::process::Command;

use super::{Served, built, open_shop};
use crate::support::finish;

/// As Benthos 4.60.0 counts them for the same config.
const BENTHOS_COUNTS: &str = r#"buffer_received{label="",path="root.buffer"} 7
    cache_success{label="memo",operation="set",path="root.cache_resources"} 6
    input_connection_up{label="numbers",path="root.input.broker.inputs.0"} 1
    input_received{label="numbers",path="root.input.broker.inputs.0"} 6
    input_received{label="",path="root.input.broker.inputs.1"} 1
    output_sent{label="bin",path="root.output_resources"} 1
    output_sent{label="rest",path="root.output.switch.cases.1.output"} 5
    processor_error{label="sift",path="root.pipeline.processors.0"} 1
    processor_error{label="",path="root.pipeline.processors.1"} 0
    processor_received{label="sift",path="root.pipeline.processors.0"} 7
    processor_sent{label="sift",path="root.pipeline.processors.0"} 6
    processor_received{label="",path="root.pipeline.processors.1"} 6
    processor_received{label="",path="root.pipeline.processors.1.try.0"} 5
    processor_received{label="",path="root.pipeline.processors.2.switch.0.processors.0"} 3
    processor_received{label="",path="root.pipeline.processors.3.catch.0"} 1
    processor_received{label="",path="root.pipeline.processors.7.branch.processors.0"} 6
    processor_received{label="shared",path="root.processor_resources"} 6
    rate_limit_checked{label="pace",path="root.rate_limit_resources"} 6
    seen_total{label="",path="root.pipeline.processors.8",size="small"} 3
    seen_total{label="",path="root.pipeline.processors.8",size="\"big\"\n"} 3"#;

/// `promtool` exits 1 for a page that doesn't parse, and 3 for advice on names, which are Benthos's.
fn assert_prometheus_accepts(page: &str) {
    let verdict = finish(Command::new("promtool").args(["check", "metrics"]), page);
    let is_advice = |line: &str| {
        !line.starts_with("dataflow_")
            && (line.contains(r#""_total" suffix"#) || line.contains("abbreviated units"))
    };
    assert!(matches!(verdict.code, Some(0 | 3)) && verdict.stderr.lines().all(is_advice), "{verdict:?}");
}

#[test]
fn a_pipeline_answers_as_benthos_does() {
    let scratch = built(include_str!("pipeline.yaml"), "ui");
    let mut served = Served::start(&scratch, "-e PORT=0");
    let page = served.metrics_with(BENTHOS_COUNTS);
    assert_prometheus_accepts(&page);
    assert!(!page.contains("hidden"), "{page}");
    assert_eq!(served.ask("/ping", &[]).body, "pong");
    assert!(served.ask("/benthos/version", &[]).body.contains(env!("CARGO_PKG_VERSION")));
    assert_eq!(served.ask("/ready", &[]).status, 200);
    assert_eq!(served.ask("/ui", &[]).status, 404, "only the flag serves the page");

    let taken = format!("PORT={}", served.url.rsplit_once(':').unwrap().1);
    assert!(finish(&mut scratch.built(&["-e", &taken]), "").failed().contains("cannot listen on 127.0.0.1:"));
    assert_eq!(served.process.terminate(), Some(0));
    let log = scratch.read("log");
    assert!(log.lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()), "{log}");

    let served = Served::start(&scratch, "-e PORT=0 -e GUARDED=true -e FORMAT=json_api --ui");
    for path in ["/metrics", "/ui/counts"] {
        assert_eq!(served.ask(path, &[]).status, 401);
        assert_eq!(served.ask(path, &["--user", "ann:a"]).status, 401);
        let answer = served.ask(path, &["--user", "ann:a:b"]);
        assert!(serde_json::from_str::<serde_json::Value>(&answer.body).unwrap().is_object());
    }
}

#[test]
fn a_dataflow_tells_of_lag_state_late_records_and_dead_letters() {
    let (_scratch, served) = open_shop("--http 127.0.0.1:0");
    assert_prometheus_accepts(&served.metrics_with(
        r#"dataflow_records_total{service="gather"} 5
        dataflow_lag_records{service="gather",topic="web-orders"} 0
        dataflow_dead_letters_total{service="charge"} 1
        dataflow_late_records_total{service="rank"} 1
        dataflow_watermark_seconds{service="rank"} 500
        processor_sent{label="has_items",path="root.services.gather.steps.0"} 4
        processor_error{label="price_order",path="root.services.charge.steps.0"} 1
        output_sent{label="reviews",path="root.services.notify.sinks"} 1"#,
    ));
}
