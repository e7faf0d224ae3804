//! Delivery, from an input to an output.

use std::collections::BTreeSet;
use std::ops::Range;

use super::rig::{PASSWORD, Rig, assert_becomes};
use crate::servers::support::{free_port, start_logged, start_server};
use crate::support::{Running, Scratch, eventually, finish, write_certificates};

const CONFIG: &str = include_str!("copy.yaml");
const ROUTES: [&str; 5] = ["copies.durable", "copies.queue", "copies.ephemeral", "copies/mqtt", "redis"];

fn publish(rig: &Rig, numbers: Range<u32>) {
    let mut nats = rig.nats();
    numbers.clone().for_each(|number| _ = nats.ask("numbers", number));
    rig.redis_script(&String::from_iter(
        numbers.clone().map(|number| format!("XADD numbers * body {number}\n")),
    ));
    for number in numbers {
        let args = ["-t", "numbers", "-q", "1", "-m", &number.to_string()];
        finish(&mut rig.mosquitto("mosquitto_pub", &args), "").succeeded();
    }
}

/// Each as its route and its content.
fn copies(rig: &Rig) -> BTreeSet<String> {
    let nats =
        rig.nats().stored("copies").into_iter().map(|copy| format!("{} {}", copy.subject, copy.payload));
    let redis = bodies(&rig.redis(&["XRANGE", "copies", "-", "+"]));
    nats.chain(redis.iter().map(|body| format!("redis {body}"))).chain(rig.watched()).collect()
}

/// An entry is printed as its ID, the key `body` and the content.
fn bodies(entries: &str) -> BTreeSet<String> {
    entries.lines().skip(2).step_by(3).map(str::to_owned).collect()
}

fn on_every_route(numbers: impl IntoIterator<Item = u32>) -> BTreeSet<String> {
    numbers.into_iter().flat_map(|number| ROUTES.map(|route| format!("{route} {number}"))).collect()
}

#[test]
fn nothing_is_lost_to_a_kill_or_a_restart_with_tls() {
    let mut rig = Rig::start(CONFIG);
    let _watcher = rig.watch_mqtt();
    let first = start_logged(&rig.scratch, "first.log", rig.secure_executable().env("HOLD", "true"));
    eventually("Mosquitto has its session", || {
        rig.scratch.read("first.log").contains("reading numbers from MQTT")
    });
    publish(&rig, 0..100);
    eventually("it is past the gap", || copies(&rig).is_superset(&on_every_route([49, 51])));

    // It is killed with SIGKILL.
    drop(first);
    assert!(copies(&rig).is_disjoint(&on_every_route([50])));
    publish(&rig, 100..150);
    let mut second = start_logged(&rig.scratch, "second.log", &mut rig.secure_executable());
    eventually("it fills the gap", || copies(&rig).is_superset(&on_every_route([50])));
    publish(&rig, 150..200);
    rig.stop();
    rig.wait_for_outages("second.log", ["Connection refused"; 3]);
    rig.resume();
    publish(&rig, 200..250);
    assert_becomes(on_every_route(0..250), || copies(&rig));

    for consumer in ["durable", "queue"] {
        let info = format!("$JS.API.CONSUMER.INFO.numbers.{consumer}");
        eventually(&format!("{consumer} has acknowledged all"), || {
            rig.nats().ask(&info, "")["num_ack_pending"] == 0
        });
    }
    eventually("Redis has nothing pending", || {
        rig.redis(&["XPENDING", "numbers", "copiers"]).starts_with("0\n")
    });
    assert_eq!(second.terminate(), Some(0));
    assert!(!rig.scratch.read("second.log").contains(PASSWORD));

    let strangers = Scratch::with(&[]);
    write_certificates(&strangers);
    let _wary = start_logged(
        &rig.scratch,
        "wary.log",
        rig.secure_executable().env("AUTHORITY", strangers.path("ca.pem")),
    );
    rig.wait_for_outages("wary.log", ["invalid peer certificate"; 3]);
}

#[test]
fn an_element_that_can_never_be_written_goes_back_to_its_list() {
    let rig = Rig::start(CONFIG);
    rig.redis(&["RPUSH", "jobs", "bad/#"]);
    assert!(finish(&mut rig.executable(), "").failed().contains("`bad/#` can't be a topic"));
    assert_eq!(rig.redis(&["LRANGE", "jobs", "0", "-1"]), "bad/#\n");
}

/// One more Redis process, which has no password if it is a sentinel.
fn start_redis(rig: &Rig, args: &[&str]) -> (u16, Running) {
    let port = free_port();
    let config = format!("{port}/redis.conf");
    rig.scratch.write(&config, format!("bind 127.0.0.1\nport {port}\ndir {port}\n"));
    let mut command = rig.scratch.command("redis-server", &[&config]);
    (port, start_server(&rig.scratch, &format!("{port}/log"), command.args(args), port))
}

fn start_copying(rig: &Rig, kind: &str, port: u16) -> Running {
    let address = format!("127.0.0.1:{port}");
    start_logged(&rig.scratch, "log", rig.executable().env("KIND", kind).env("REDIS", address))
}

#[track_caller]
fn assert_copies(rig: &Rig, port: u16, body: &str) {
    rig.redis_at(port, &["XADD", "numbers", "*", "body", body]);
    assert_becomes([body], || bodies(&rig.redis_at(port, &["XRANGE", "copies", "-", "+"])));
}

#[test]
fn redis_keys_are_found_on_any_node_of_a_cluster() {
    let rig = Rig::start(CONFIG);
    // The slots of `numbers` and `copies` are on either side.
    let nodes = [["0", "4999"], ["5000", "16383"]].map(|[first, last]| {
        let bus = free_port().to_string();
        let args = ["--cluster-enabled", "yes", "--cluster-port", &bus, "--cluster-node-timeout", "180000"];
        let (port, node) = start_redis(&rig, &[&args[..], &["--requirepass", PASSWORD]].concat());
        rig.redis_at(port, &["CLUSTER", "ADDSLOTSRANGE", first, last]);
        (port, bus, node)
    });
    let [(one, ..), (other, bus, _)] = &nodes;
    rig.redis_at(*one, &["CLUSTER", "MEET", "127.0.0.1", &other.to_string(), bus]);
    let is_whole = |port: &u16| rig.redis_at(*port, &["CLUSTER", "INFO"]).contains("cluster_state:ok");
    eventually("the cluster has formed", || is_whole(one) && is_whole(other));

    let _copier = start_copying(&rig, "cluster", *one);
    assert_copies(&rig, *one, "across");
    assert_eq!([one, other].map(|port| rig.redis_at(*port, &["DBSIZE"])), ["1\n"; 2]);
}

#[test]
fn redis_is_followed_to_the_master_that_the_sentinel_names() {
    let rig = Rig::start(CONFIG);
    let (sentinel, _sentinel) = start_redis(&rig, &["--sentinel"]);
    let _copier = start_copying(&rig, "failover", sentinel);
    for body in ["first", "second"] {
        let (master, _master) = start_redis(&rig, &["--requirepass", PASSWORD]);
        rig.redis_at(sentinel, &["SENTINEL", "REMOVE", "main"]);
        rig.redis_at(sentinel, &["SENTINEL", "MONITOR", "main", "127.0.0.1", &master.to_string(), "1"]);
        assert_copies(&rig, master, body);
        // Otherwise the copy could be written again, to the next master.
        eventually("it is acknowledged", || {
            rig.redis_at(master, &["XPENDING", "numbers", "copiers"]).starts_with("0\n")
        });
    }
}
