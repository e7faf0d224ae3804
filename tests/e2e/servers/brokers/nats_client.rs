//! A NATS client that shares no code with the connector. Debian packages none.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

use super::rig::PASSWORD;

pub struct Client(BufReader<TcpStream>);

pub struct Received {
    pub subject: String,
    /// The line `NATS/1.0`, with any status, and then a line for each header.
    pub head: String,
    pub payload: String,
}

impl Client {
    pub fn connect(port: u16) -> Self {
        let socket = TcpStream::connect(("127.0.0.1", port)).unwrap();
        socket.set_nodelay(true).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(180))).unwrap();
        let mut client = Self(BufReader::new(socket));
        assert!(client.line().starts_with("INFO"));
        let options = json!({
            "user": "ann", "pass": PASSWORD, "verbose": false, "headers": true, "no_responders": true,
        });
        client.send(&format!("CONNECT {options}"));
        client.subscribe(&client.inbox());
        client
    }

    /// Returns once the server has the subscription.
    pub fn subscribe(&mut self, subject: &str) {
        self.send(&format!("SUB {subject} {subject}\r\nPING"));
        assert_eq!(self.line(), "PONG");
    }

    pub fn publish(&mut self, subject: &str, payload: &str) {
        self.send(&format!("PUB {subject} {}\r\n{payload}", payload.len()));
    }

    /// Each of `headers` ends with CRLF.
    pub fn request(&mut self, subject: &str, headers: &str, payload: &str) -> Received {
        let (head, inbox) = (format!("NATS/1.0\r\n{headers}\r\n"), self.inbox());
        let sizes = format!("{} {}", head.len(), head.len() + payload.len());
        self.send(&format!("HPUB {subject} {inbox} {sizes}\r\n{head}{payload}"));
        self.receive()
    }

    /// A request that JetStream must grant.
    #[track_caller]
    pub fn ask(&mut self, subject: &str, body: impl ToString) -> Value {
        let answer: Value =
            serde_json::from_str(&self.request(subject, "", &body.to_string()).payload).unwrap();
        assert_eq!(answer["error"], Value::Null);
        answer
    }

    /// The messages of a stream, each with the subject that it was stored under.
    pub fn stored(&mut self, stream: &str) -> Vec<Received> {
        let get = |sequence: u64| {
            let found = self.request(
                &format!("$JS.API.DIRECT.GET.{stream}"),
                "",
                &json!({"seq": sequence}).to_string(),
            );
            let subject = found.head.lines().find_map(|line| line.strip_prefix("Nats-Subject: "))?.to_owned();
            Some(Received { subject, ..found })
        };
        (1..).map_while(get).collect()
    }

    pub fn receive(&mut self) -> Received {
        let line = self.line();
        let words = Vec::from_iter(line.split(' '));
        let size = |from_end: usize| words[words.len() - from_end].parse::<usize>().expect(&line);
        let (head_bytes, bytes) = (if words[0] == "HMSG" { size(2) } else { 0 }, size(1));
        let mut body = vec![0; bytes + "\r\n".len()];
        self.0.read_exact(&mut body).unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Received {
            subject: words[1].into(),
            head: text(&body[..head_bytes]),
            payload: text(&body[head_bytes..bytes]),
        }
    }

    fn inbox(&self) -> String {
        format!("_INBOX.test.{}", self.0.get_ref().local_addr().unwrap().port())
    }

    fn send(&mut self, text: &str) {
        self.0.get_mut().write_all(format!("{text}\r\n").as_bytes()).unwrap();
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        assert_ne!(self.0.read_line(&mut line).unwrap(), 0, "the server closed the connection");
        match line.trim_end() {
            "PING" => self.send("PONG"),
            line => return line.to_owned(),
        }
        self.line()
    }
}
