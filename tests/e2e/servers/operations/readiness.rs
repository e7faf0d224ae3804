//! `/ready`, while servers come and go.

use serde_json::Value;

use super::{Served, built};
use crate::servers::brokers::rig::Rig;
use crate::servers::kafka::broker::Broker;
use crate::servers::support::{free_port, start_server};
use crate::support::eventually;

impl Served {
    /// Waits until exactly `count` connections are down, and the status agrees.
    #[track_caller]
    fn await_down(&self, count: usize) {
        eventually(&format!("{count} connections are down"), || {
            let answer = self.ask("/ready", &[]);
            let body: Value = serde_json::from_str(&answer.body).unwrap();
            let down = body["statuses"].as_array().unwrap().iter().filter(|one| one["connected"] == false);
            down.count() == count && answer.status == if count == 0 { 200 } else { 503 }
        });
    }
}

#[test]
fn it_is_not_ready_until_an_idle_output_has_connected() {
    let (scratch, port) = (built(include_str!("redis.yaml"), "http"), free_port());
    let served = Served::start(&scratch, &format!("--http 127.0.0.1:0 -e REDIS_PORT={port}"));
    eventually("it says why it isn't ready", || {
        let answer = served.ask("/ready", &[]);
        assert_eq!(answer.status, 503);
        answer.body.contains("refused")
    });
    let mut redis = scratch.command("redis-server", &["--bind", "127.0.0.1", "--port", &port.to_string()]);
    let _redis = start_server(&scratch, "redis.log", &mut redis, port);
    eventually("it is ready", || served.ask("/ready", &[]).status == 200);
}

#[test]
fn idle_inputs_tell_of_their_brokers_outage() {
    let mut rig = Rig::start(include_str!("brokers.yaml"));
    let served = Served::by(&rig.scratch, &mut rig.executable());
    served.await_down(0);
    rig.stop();
    served.await_down(6);
    rig.resume();
    served.await_down(0);
}

#[test]
fn an_idle_pipeline_and_dataflow_tell_of_kafkas_outage() {
    let pipeline = built(include_str!("kafka.yaml"), "http");
    let dataflow = built(include_str!("dataflow.yaml"), "http,kafka");
    let mut broker = Broker::start();
    let address = &broker.address;
    let both = [
        (Served::start(&pipeline, &format!("--http 127.0.0.1:0 -e KAFKA={address}")), 2),
        (Served::start(&dataflow, &format!("--http 127.0.0.1:0 --broker kafka://{address}")), 1),
    ];
    both.iter().for_each(|(served, _)| served.await_down(0));
    broker.stop();
    both.iter().for_each(|(served, connections)| served.await_down(*connections));
    broker.resume();
    both.iter().for_each(|(served, _)| served.await_down(0));
}
