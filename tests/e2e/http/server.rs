//! The `http_server` input and output.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::Value;

use super::peer::{Peer, response};
use super::{logged_address, start};
use crate::support::{Running, Scratch, finish, write_certificates};

pub struct Server {
    pub running: Running,
    pub scratch: Scratch,
    /// That of the `http` section.
    pub shared: String,
    pub secure: String,
    behind: Peer,
}

impl Server {
    pub fn start() -> Self {
        let scratch = Scratch::having_built(include_str!("server.yaml"));
        write_certificates(&scratch);
        let behind = Peer::start(|request| response(200, "", &request.body.to_uppercase()));
        let running =
            start(&scratch, scratch.built(&["--max-message-bytes", "4096"]).env("PEER", &behind.url));
        let shared = logged_address(&scratch, "listening on http://");
        Self { running, shared, secure: logged_address(&scratch, "serving https://"), scratch, behind }
    }

    /// The body, then a space and the status. A `path` may be a whole URL.
    pub fn curl(&self, path: &str, args: &[&str]) -> String {
        let url =
            if path.starts_with('/') { format!("http://{}{path}", self.shared) } else { path.to_owned() };
        let common =
            ["-qsS", "--noproxy", "*", "--cacert", "ca.pem", "-m", "180", "-w", " %{http_code}", &url];
        finish(self.scratch.command("curl", &common).args(args), "").succeeded()
    }
}

#[test]
fn requests_become_messages_and_get_their_replies() {
    let mut server = Server::start();
    assert_eq!(server.curl("/ping", &[]), "pong 200");
    assert_eq!(server.curl("/echo/a?status=201", &["--compressed", "-d", "hello"]), "hello 201");

    let args = ["-d", "metadata", "-H", "x-request-ID: 7", "-b", "jar=\"full\"", "-A", "tester"];
    let metadata =
        |answer: String| serde_json::from_str::<Value>(answer.strip_suffix(" 200").unwrap()).unwrap();
    let plain = metadata(server.curl("/echo/a%20b?q=1&q=2&http_server_verb=forged", &args));
    for (key, value) in [
        ("X-Request-Id", "7"),
        ("jar", "full"),
        ("q", "1"),
        ("name", "a b"),
        ("http_server_verb", "POST"),
        ("http_server_user_agent", "tester"),
        ("http_server_request_path", "/echo/a b"),
        ("http_server_remote_ip", "127.0.0.1"),
    ] {
        assert_eq!(plain[key], value, "{plain}");
    }
    let secure = metadata(server.curl(&format!("https://{}/any/path", server.secure), &args));
    assert_eq!(secure["http_server_tls_version"], "TLSv1.3");

    let parts = server.curl("/echo/a", &["-F", "a=one", "-F", "b=two"]);
    assert!(parts.contains("\r\n\r\none\r\n--") && parts.contains("\r\n\r\ntwo\r\n--"), "{parts}");
    let head = server.curl("/echo/a?x-good=1&x-bad=1%0d%0aSplit:%202", &["-i"]);
    assert!(head.contains("\r\nX-Good: 1\r\n") && !head.contains("Split"), "{head}");

    assert_eq!(server.curl("/echo/forward", &["-d", "quiet", "-H", "X-Id: 7"]), "QUIET 200");
    let forwarded = &server.behind.requests_to("/behind")[0];
    assert_eq!(forwarded.header("X-Id"), Some("7"));
    assert_eq!(server.running.terminate(), Some(0));
}

#[test]
fn bad_requests_get_their_statuses() {
    let (server, long) = (Server::start(), "x".repeat(4097));
    let cut = ["-H", "Content-Type: multipart/mixed; boundary=b", "-d", "--b\r\n\r\ncut"];
    for (path, args, end) in [
        ("/echo/a", &["-d", &long[1..]][..], " 200"),
        ("/echo/a", &["-d", &long], "raise --max-message-bytes\n 413"),
        ("/echo/a", &["-d", &long, "-H", "Transfer-Encoding: chunked"], " 413"),
        ("/echo/a", &cut, "closing boundary\n 400"),
        ("/echo/a", &["-X", "PUT"], " 405"),
        ("/echo/a", &["-d", "refuse"], "not today\n 502"),
        ("/echo/a?status=many", &[], " 502"),
        ("/elsewhere", &[], " 404"),
        ("/post/ws", &[], " 400"),
        ("/limited", &["-d", "first"], "first 200"),
        ("/limited", &["-d", "second"], " 429"),
    ] {
        let answer = server.curl(path, args);
        assert!(answer.ends_with(end), "{path} {args:?}: {answer}");
    }
}

#[test]
fn a_request_is_answered_only_once_a_client_has_taken_its_message() {
    let mut server = Server::start();
    assert!(server.curl("/hurried/queue", &["-d", "early"]).ends_with(" 408"));
    assert_eq!(server.curl("/get", &[]), "early 200");

    let mut stream = TcpStream::connect(&server.shared).unwrap();
    stream.write_all(b"GET /get/stream HTTP/1.0\r\n\r\n").unwrap();
    assert_eq!(server.curl("/queue", &["-d", "one"]), " 200");
    assert_eq!(server.curl("/queue", &["-F", "a=two", "-F", "b=three"]), " 200");
    assert_eq!(server.running.terminate(), Some(0));
    let streamed = std::io::read_to_string(stream).unwrap();
    assert!(streamed.ends_with("\r\n\r\none\ntwo\nthree\n\n"), "{streamed}");
}

#[test]
fn a_websocket_is_welcomed_and_answered_unless_another_site_opens_it() {
    let server = Server::start();
    let open = |origin: &str| {
        let mut stream = TcpStream::connect(&server.shared).unwrap();
        let head = format!(
            "GET /post/ws HTTP/1.1\r\nHost: own.test\r\nOrigin: {origin}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
             Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
        );
        stream.write_all(head.as_bytes()).unwrap();
        let mut reader = BufReader::new(stream);
        let lines = reader.by_ref().lines().map(Result::unwrap);
        (Vec::from_iter(lines.take_while(|line| !line.is_empty())).remove(0), reader)
    };
    assert_eq!(open("https://other.test").0, "HTTP/1.1 403 Forbidden");
    let (status, mut socket) = open("http://own.test");
    assert_eq!(status, "HTTP/1.1 101 Switching Protocols");
    socket.get_mut().write_all(b"\x81\x82\0\0\0\0hi").unwrap();
    let mut frames = [0; 13];
    socket.read_exact(&mut frames).unwrap();
    assert_eq!(&frames, b"\x82\x07welcome\x81\x02hi");
}
