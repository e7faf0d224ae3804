//! What a dataflow promises on Kafka alone.

use std::io::Write;
use std::process::Stdio;

use super::rig::Rig;
use crate::servers::kafka::broker::Broker;
use crate::servers::support::{free_port, start_logged};
use crate::support::{Running, eventually, finish};

/// It also gives the address of a listener that asks for a login.
pub fn start_broker() -> (Broker, String) {
    let logins = format!("127.0.0.1:{}", free_port());
    // The windows' results bear times of 1970, which retention would remove. And as it gives up its
    // partitions in a controlled shutdown, the broker may lose a commit's markers.
    let properties = "log.retention.ms=-1
        controlled.shutdown.enable=false
        listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT
        authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
        super.users=User:ANONYMOUS;User:ann
        sasl.enabled.mechanisms=PLAIN
        listener.name.sasl_plaintext.plain.sasl.jaas.config=\
        org.apache.kafka.common.security.plain.PlainLoginModule required user_ann=\"right\" user_bob=\"his\";";
    (Broker::start_with(&format!(",SASL_PLAINTEXT://{logins}"), properties, &[]), logins)
}

pub fn run(rig: &mut Rig, logins: &str) {
    a_record_too_large_fails_alone(rig);
    an_aborted_transaction_is_passed_over(rig);
    a_replay_through_another_service_makes_nothing_late(rig);
    a_login_comes_from_a_file_and_the_environment(rig, logins);
    copies_take_over_from_one_another(rig);
    lost_offsets_are_reported(rig);
}

fn a_record_too_large_fails_alone(rig: &Rig) {
    rig.broker().produce("sizes", &["-H", "trace=abc"], "2000000\n3\n");
    rig.run("--drain");
    assert_eq!(rig.run("consume padded -Bd"), "xx\nxxx\n");
    let refused = rig.broker().consume_at_least(2, "refused", "%s %h");
    let [routed, large] = &refused[..] else { panic!("{refused:?}") };
    assert!(
        routed.contains("it is negative") && routed.contains("source_topic=numbers,source_partition=3"),
        "{routed}"
    );
    assert!(
        large.starts_with("2000000 trace=abc,") && large.contains("too large for the topic padded"),
        "{large}"
    );
}

/// Its records and its marker are the last offsets of the partition, which `--drain` must still reach.
fn an_aborted_transaction_is_passed_over(rig: &Rig) {
    let (broker, id) = (rig.broker(), ["-X", "transactional.id=abandoned"]);
    let mut writer =
        Running::start(broker.kcat(&["-P", "-t", "sizes", "-m", "120"]).args(id).stdin(Stdio::piped()));
    writer.0.stdin.as_ref().unwrap().write_all("9\n".repeat(5000).as_bytes()).unwrap();
    eventually("the open transaction has records", || {
        let mut last =
            broker.kcat(&["-C", "-t", "sizes", "-o", "-1", "-e", "-X", "isolation.level=read_uncommitted"]);
        finish(&mut last, "").stdout.starts_with("9\n")
    });
    writer.0.kill().unwrap();
    broker.produce("sizes", &id, "");
    rig.run("--drain");
    assert_eq!(rig.run("consume padded -Bd"), "xx\nxxx\n");
}

/// The window reads four partitions while transactions that span them are still being written.
fn a_replay_through_another_service_makes_nothing_late(rig: &Rig) {
    const RECORDS: usize = 30_000;
    let lines: String = (0..RECORDS).map(|number| format!("{}:{number}\n", number / 500)).collect();
    rig.broker().produce("backlog", &["-K:", "-X", "batch.num.messages=200"], &lines);
    rig.run("--drain");
    assert_eq!(rig.broker().consume_at_least(RECORDS, "on-time", "%s").len(), RECORDS);
}

fn a_login_comes_from_a_file_and_the_environment(rig: &Rig, address: &str) {
    rig.scratch.write("login", "security.protocol=sasl_plaintext\nsasl.mechanism=PLAIN\nsasl.username=ann\n");
    let run_with = |flags, password| {
        let mut command = rig.command(&format!("--broker kafka://{address} {flags}"));
        finish(
            command.env("PIPESMITH_KAFKA_CONFIG", "login").env("PIPESMITH_KAFKA_SASL_PASSWORD", password),
            "",
        )
    };
    run_with("--drain", "right").succeeded();
    let refusal = run_with("", "mistaken").failed();
    assert!(refusal.contains("Invalid username or password") && !refusal.contains("mistaken"), "{refusal}");
    // He can log in, but is allowed nothing.
    let refusal = run_with("-e PIPESMITH_KAFKA_SASL_USERNAME=bob", "his").failed();
    assert!(refusal.contains("Topic authorization failed"), "{refusal}");
}

fn copies_take_over_from_one_another(rig: &mut Rig) {
    let (mut first, mut second) = (rig.start("first.log", ""), rig.start("second.log", ""));
    rig.scratch.await_log(&mut first, "first.log", "taking the task");
    rig.scratch.await_log(&mut second, "second.log", "taking the task");
    rig.produce_numbers(2000);
    first.signal("STOP").succeeded();
    rig.produce_numbers(2000);
    rig.expect_exact_counts();

    // Both wake to records in every partition, and the first with state that is out of date.
    second.signal("STOP").succeeded();
    rig.produce_numbers(2000);
    rig.fill_windows(6);
    second.signal("CONT").succeeded();
    first.signal("CONT").succeeded();
    rig.produce_numbers(2000);

    rig.broker_mut().stop();
    let mut third = start_logged(&rig.scratch, "third.log", &mut rig.command(""));
    rig.scratch.await_log(&mut third, "third.log", "is unavailable, and is tried again");
    rig.broker_mut().resume();
    rig.scratch.await_log(&mut third, "third.log", "msg=ready");
    rig.produce_numbers(2000);
    drop(first);
    rig.produce_numbers(2000);
    rig.expect_exact_counts();

    rig.broker().tool("TopicCommand", &["--alter", "--topic", "numbers", "--partitions", "5"]);
    eventually("the new partition has a leader", || rig.broker().partitions("numbers") == 5);
    rig.partitions = 5;
    rig.produce_numbers(2000);
    rig.expect_exact_counts();

    assert_eq!(second.terminate(), Some(0), "{}", rig.scratch.read("second.log"));
    assert_eq!(third.terminate(), Some(0), "{}", rig.scratch.read("third.log"));
    rig.expect_full_windows();
    rig.expect_exact_counts();
}

fn lost_offsets_are_reported(rig: &Rig) {
    let broker = rig.broker();
    broker.produce("sizes", &[], "4\n");
    rig.scratch.write(
        "all.json",
        r#"{"version": 1, "partitions": [{"topic": "sizes", "partition": 0, "offset": -1}]}"#,
    );
    broker.tool(
        "DeleteRecordsCommand",
        &["--offset-json-file", rig.scratch.path("all.json").to_str().unwrap()],
    );
    let complaint = rig.fail("--drain");
    assert!(complaint.contains("partition 0 of sizes no longer has offset"), "{complaint}");

    broker.tool("consumer.group.ConsumerGroupCommand", &["--delete", "--group", "tests.numbers.stateless"]);
    broker.produce("sizes", &[], "5\n");
    let complaint = rig.fail("--drain");
    assert!(complaint.contains("no longer has its position in partition 0 of sizes"), "{complaint}");
    rig.run("--drain --from-beginning");
    assert_eq!(rig.run("consume padded -Bd"), "xx\nxxx\nxxxxx\n");
}
