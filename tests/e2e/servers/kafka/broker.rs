//! A real Kafka broker, with `kcat` as an independent client.

use std::process::Command;

use crate::servers::support::{free_port, start_server};
use crate::support::{Running, Scratch, eventually, finish};

/// It trades peak speed for a quick start.
const JVM: [&str; 5] =
    ["-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xshare:auto"];

/// One node, which creates a topic of one partition on first use.
pub struct Broker {
    /// `127.0.0.1:PORT`
    pub address: String,
    port: u16,
    scratch: Scratch,
    process: Option<Running>,
}

impl Broker {
    pub fn start() -> Self {
        Self::start_with("", "", &[])
    }

    /// With more `listeners` (each after a comma), `properties` and arguments for formatting its storage.
    pub fn start_with(listeners: &str, properties: &str, format: &[&str]) -> Self {
        let (port, controller) = (free_port(), free_port());
        let properties = format!(
            "process.roles=broker,controller
            node.id=1
            controller.quorum.voters=1@127.0.0.1:{controller}
            controller.listener.names=CONTROLLER
            listeners=PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller}{listeners}
            log.dirs=log
            log.cleaner.dedupe.buffer.size=2000000
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            group.initial.rebalance.delay.ms=0
            group.min.session.timeout.ms=1000
            {properties}"
        );
        let scratch = Scratch::with(&[("server.properties", &properties)]);
        let mut broker = Self { address: format!("127.0.0.1:{port}"), port, scratch, process: None };
        let mut storage = broker.java("kafka.tools.StorageTool");
        storage.args(["format", "-t", "cGlwZXNtaXRoLXRlc3RzIQ", "-c", "server.properties"]);
        finish(storage.args(format), "").succeeded();
        broker.resume();
        broker
    }

    /// Shuts it down in good order, so that it keeps all that it has acknowledged.
    pub fn stop(&mut self) {
        self.process.take().expect("the broker runs").terminate();
    }

    /// Starts it on its data, and waits until it answers.
    pub fn resume(&mut self) {
        let mut command = self.java("kafka.Kafka");
        command.arg("server.properties");
        self.process = Some(start_server(&self.scratch, "broker.log", &mut command, self.port));
        eventually("the broker answers", || self.listing(&[]).contains("broker 1 at"));
    }

    pub fn restart(&mut self) {
        self.stop();
        self.resume();
    }

    /// Runs one of Kafka's own tools, by its class in `org.apache.kafka.tools`.
    #[track_caller]
    pub fn tool(&self, class: &str, args: &[&str]) {
        let mut command = self.java(&format!("org.apache.kafka.tools.{class}"));
        finish(command.args(["--bootstrap-server", &self.address]).args(args), "").succeeded();
    }

    /// How many partitions of a topic have a leader. Asking does not create it.
    pub fn partitions(&self, topic: &str) -> usize {
        self.listing(&["-t", topic, "-X", "allow.auto.create.topics=false"]).matches("leader 1,").count()
    }

    /// Writes a record for each line, in order. `args` are kcat's, such as `-K:`, `-H k=v` and `-p 0`.
    pub fn produce(&self, topic: &str, args: &[&str], lines: &str) {
        let mut kcat = self.kcat(&["-P", "-t", topic, "-m", "120", "-X", "enable.idempotence=true"]);
        finish(kcat.args(args), lines).succeeded();
    }

    /// The records that a topic holds now, in a format of kcat's such as `%k %s`. A topic that is
    /// missing or not ready has none, so wait with [`Self::consume_at_least`] or `eventually`.
    pub fn consume(&self, topic: &str, format: &str) -> Vec<String> {
        let mut kcat = self.kcat(&["-C", "-t", topic, "-o", "beginning", "-e", "-q", "-Z"]);
        kcat.args(["-X", "fetch.wait.max.ms=10", "-X", "allow.auto.create.topics=false"]);
        finish(kcat.arg("-f").arg(format!("{format}\\n")), "").stdout.lines().map(str::to_owned).collect()
    }

    /// Waits until a topic holds `count` records, and gives all that it holds.
    #[track_caller]
    pub fn consume_at_least(&self, count: usize, topic: &str, format: &str) -> Vec<String> {
        let mut records = Vec::new();
        eventually(&format!("{topic} holds {count} records"), || {
            records = self.consume(topic, format);
            records.len() >= count
        });
        records
    }

    pub fn kcat(&self, args: &[&str]) -> Command {
        let mut command = self.scratch.command("kcat", &["-b", &self.address]);
        command.args(args);
        command
    }

    fn listing(&self, args: &[&str]) -> String {
        finish(self.kcat(&["-L"]).args(args), "").stdout
    }

    fn java(&self, class: &str) -> Command {
        let jars = std::env::var("KAFKA_JARS").expect("KAFKA_JARS names the folder of Kafka's jars");
        let mut command = self.scratch.command("java", &JVM);
        command.args(["-cp", &format!("{jars}/*"), class]);
        command
    }
}
