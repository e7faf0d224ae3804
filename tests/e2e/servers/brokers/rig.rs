//! A NATS server, a Redis server and Mosquitto, beside an executable that uses all three.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::json;

use super::nats_client::Client;
use crate::servers::support::{free_port, start_logged, start_server};
use crate::support::{Running, Scratch, eventually, finish, write_certificates};

pub const PASSWORD: &str = "swordfish";
/// The NKey whose private key is 32 bytes of 7.
pub const NKEY_SEED: &str = "SUAAOBYHA4DQOBYHA4DQOBYHA4DQOBYHA4DQOBYHA4DQOBYHA4DQOBZ5FE";
const NKEY: &str = "UDVEU3DD4KOFECV66VIHWEZOYX4ZKR3WV27L464SIIPOU2IUI3JCYSJF";

/// Each server wants a login, keeps its data through a restart, and wants a client's certificate with TLS.
pub struct Rig {
    running: Vec<Running>,
    pub scratch: Scratch,
    /// It takes both TLS and plain connections.
    nats: u16,
    redis: Ports,
    mqtt: Ports,
}

struct Ports {
    plain: u16,
    secure: u16,
}

impl Rig {
    /// JetStream has the streams `numbers` and `copies`, and Mosquitto keeps `copies/#` for [`Self::watch_mqtt`].
    pub fn start(config: &str) -> Self {
        let scratch =
            Scratch::with(&[("pipeline.yaml", config), ("passwords", &format!("ann:{PASSWORD}\n"))]);
        scratch.build("pipeline.yaml");
        write_certificates(&scratch);
        finish(&mut scratch.command("mosquitto_passwd", &["-U", "passwords"]), "").succeeded();
        let [redis, mqtt] = [(); 2].map(|()| Ports { plain: free_port(), secure: free_port() });
        let mut rig = Self { running: Vec::new(), scratch, nats: free_port(), redis, mqtt };
        rig.configure();
        rig.resume();
        for (name, subject) in [("numbers", "numbers"), ("copies", "copies.>")] {
            let stream =
                json!({"name": name, "subjects": [subject], "allow_direct": true, "max_msg_size": 1000});
            rig.nats().ask(&format!("$JS.API.STREAM.CREATE.{name}"), stream);
        }
        finish(rig.mqtt_watcher().arg("-E"), "").succeeded();
        rig
    }

    fn configure(&self) {
        let Self { scratch, nats, redis, mqtt, .. } = self;
        let nats = format!(
            "listen: 127.0.0.1:{nats}
            jetstream {{ store_dir: nats, max_file_store: 100M }}
            authorization {{ timeout: 180, users: [{{user: ann, password: {PASSWORD}}}, {{nkey: {NKEY}}}] }}
            tls {{ cert_file: cert.pem, key_file: key.pem, ca_file: ca.pem, verify: true, timeout: 180 }}
            allow_non_tls: true\n"
        );
        let redis = format!(
            "bind 127.0.0.1
            port {}
            tls-port {}
            tls-cert-file cert.pem
            tls-key-file key.pem
            tls-ca-cert-file ca.pem
            requirepass {PASSWORD}
            save 3600 1",
            redis.plain, redis.secure
        );
        let mqtt = format!(
            "user root
            password_file passwords
            persistence true
            max_queued_messages 10000
            listener {} 127.0.0.1
            listener {} 127.0.0.1
            certfile cert.pem
            keyfile key.pem
            cafile ca.pem
            require_certificate true\n",
            mqtt.plain, mqtt.secure
        );
        for (name, text) in [("nats.conf", nats), ("redis.conf", redis), ("mqtt.conf", mqtt)] {
            scratch.write(name, String::from_iter(text.lines().map(|line| format!("{}\n", line.trim()))));
        }
    }

    pub fn resume(&mut self) {
        for (program, args, port) in [
            ("nats-server", &["-c", "nats.conf"][..], self.nats),
            ("redis-server", &["redis.conf"], self.redis.plain),
            ("mosquitto", &["-c", "mqtt.conf"], self.mqtt.plain),
        ] {
            let mut command = self.scratch.command(program, args);
            self.running.push(start_server(&self.scratch, &format!("{program}.log"), &mut command, port));
        }
        eventually("Redis has loaded its data", || self.redis(&["DBSIZE"]).trim().parse::<u32>().is_ok());
    }

    /// Shuts the servers down in good order, so that they keep all that they have acknowledged.
    pub fn stop(&mut self) {
        self.running.drain(..).for_each(|mut server| _ = server.terminate());
    }

    pub fn executable(&self) -> Command {
        self.executable_at([self.nats, self.redis.plain, self.mqtt.plain])
    }

    pub fn secure_executable(&self) -> Command {
        let mut command = self.executable_at([self.nats, self.redis.secure, self.mqtt.secure]);
        command.env("TLS", "true");
        command
    }

    fn executable_at(&self, ports: [u16; 3]) -> Command {
        let mut command = self.scratch.built(&[]);
        command
            .envs(["NATS", "REDIS", "MQTT"].into_iter().zip(ports.map(|port| format!("127.0.0.1:{port}"))));
        command
    }

    /// Waits until a log says of each server that it is unavailable, for a cause that holds the given words.
    #[track_caller]
    pub fn wait_for_outages(&self, log: &str, causes: [&str; 3]) {
        for (service, cause) in ["NATS", "Redis", "MQTT"].into_iter().zip(causes) {
            let parts = [&format!("{service} at 127.0.0.1:"), "is unavailable, and is tried again", cause];
            eventually(&format!("{log} says {parts:?}"), || {
                self.scratch.read(log).lines().any(|line| parts.iter().all(|part| line.contains(part)))
            });
        }
    }

    pub fn nats(&self) -> Client {
        Client::connect(self.nats)
    }

    pub fn redis(&self, words: &[&str]) -> String {
        self.redis_at(self.redis.plain, words)
    }

    pub fn redis_at(&self, port: u16, words: &[&str]) -> String {
        finish(self.redis_cli(port).args(words), "").stdout
    }

    /// Runs each line as a command.
    pub fn redis_script(&self, lines: &str) {
        finish(&mut self.redis_cli(self.redis.plain), lines).succeeded();
    }

    /// Subscribes to a channel, whose messages then go to the file `channel`.
    pub fn watch_redis(&self, channel: &str) -> Running {
        let watcher = start_logged(
            &self.scratch,
            "channel",
            self.redis_cli(self.redis.plain).args(["SUBSCRIBE", channel]),
        );
        eventually("Redis has the subscription", || {
            self.redis(&["PUBSUB", "NUMSUB", channel]).ends_with("\n1\n")
        });
        watcher
    }

    fn redis_cli(&self, port: u16) -> Command {
        let mut command =
            self.scratch.command("redis-cli", &["-c", "-h", "127.0.0.1", "-p", &port.to_string()]);
        command.env("REDISCLI_AUTH", PASSWORD);
        command
    }

    /// `mosquitto_pub` or `mosquitto_sub`, logged in.
    pub fn mosquitto(&self, client: &str, args: &[&str]) -> Command {
        let mut command = self.scratch.command(client, args);
        command.args(["-h", "127.0.0.1", "-p", &self.mqtt.plain.to_string(), "-u", "ann", "-P", PASSWORD]);
        command
    }

    /// Writes what was and is published under `copies/` to the file `watched`, for [`Self::watched`].
    pub fn watch_mqtt(&self) -> Running {
        start_logged(&self.scratch, "watched", &mut self.mqtt_watcher())
    }

    /// Each message as its topic and its content.
    pub fn watched(&self) -> BTreeSet<String> {
        self.scratch.read("watched").lines().map(str::to_owned).collect()
    }

    fn mqtt_watcher(&self) -> Command {
        self.mosquitto(
            "mosquitto_sub",
            &["-t", "copies/#", "-v", "-q", "1", "-c", "-i", "watcher", "--quiet"],
        )
    }
}

/// Waits until `found` has all that is expected, and checks that it has nothing else.
#[track_caller]
pub fn assert_becomes(
    expected: impl IntoIterator<Item = impl ToString>,
    mut found: impl FnMut() -> BTreeSet<String>,
) {
    let expected = BTreeSet::from_iter(expected.into_iter().map(|one| one.to_string()));
    let mut last = BTreeSet::new();
    eventually(&format!("{} different messages have arrived", expected.len()), || {
        last = found();
        last.len() > expected.len() || last.is_superset(&expected)
    });
    assert_eq!(last, expected);
}
