//! The `fluvio` input and output, on the cluster that `PIPESMITH_TEST_FLUVIO` names.

use std::time::{SystemTime, UNIX_EPOCH};

use super::support::fluvio_address;
use crate::support::{Scratch, finish};

/// Copies stdin to the topic, or the topic to stdout.
const PIPELINE: &str = r#"
input:
  broker:
    inputs:
      - stdin: {}
      - fluvio: {address: "${FLUVIO}", topic: "${FROM}", consumer: reader}
output:
  switch:
    cases:
      - check: '@fluvio_topic == null'
        output:
          fluvio: {address: "${FLUVIO}", topic: "${TO}", key: 'k${! content().length() }', compression: lz4}
      - output:
          stdout: {}
          processors:
            - mapping: root = "%s %d %s".format(@fluvio_key, @fluvio_offset, content())
"#;

#[test]
fn a_pipeline_writes_a_topic_and_resumes_reading_it() {
    let Some(address) = fluvio_address() else { return };
    let scratch = Scratch::having_built(PIPELINE);
    let topic = format!("t{}", SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_nanos());
    let run = |from: &str, stdin: &str| {
        let mut command = scratch.built(&["--drain"]);
        finish(command.env("FLUVIO", &address).env("FROM", from).env("TO", &topic), stdin)
    };
    let write = |lines: &str| run(&format!("{topic}-empty"), lines);

    write("a\nbb\n").succeeded();
    assert_eq!(run(&topic, "").succeeded(), "k1 0 a\nk2 1 bb\n");
    write("ccc\n").succeeded();
    assert_eq!(run(&topic, "").succeeded(), "k3 2 ccc\n");
    assert_eq!(run(&topic, "").succeeded(), "");
}
