//! The `http` processor, `http_client` and `websocket`.

use std::sync::Barrier;

use serde_json::{Value, json};

use super::peer::{Peer, Request, response};
use super::server::Server;
use crate::support::{Finished, Scratch, finish};

struct Client {
    scratch: Scratch,
    peer: Peer,
    /// Another origin, which also serves as the proxy.
    other: Peer,
}

impl Client {
    fn start() -> Self {
        let scratch = Scratch::having_built(include_str!("client.yaml"));
        let other = Peer::start(|_| response(200, "", "other"));
        let (elsewhere, meeting) = (format!("Location: {}/moved\r\n", other.url), Barrier::new(3));
        let peer = Peer::start(move |request| answer(request, &elsewhere, &meeting));
        Self { scratch, peer, other }
    }

    fn run(&self, messages: &[Value], secure: &Server) -> Finished {
        let mut command = self.scratch.built(&[]);
        command.env("PEER", &self.peer.url).env("PROXY", self.other.url.replace("//", "//ann:sesame@"));
        command.env("SECURE", format!("https://{}", secure.secure)).env("CA", secure.scratch.path("ca.pem"));
        finish(&mut command, String::from_iter(messages.iter().map(|message| format!("{message}\n"))))
    }

    /// For each message that comes out: its content, status, `x-seen` and error.
    fn ask(&self, messages: &[Value], secure: &Server) -> Vec<Value> {
        self.run(messages, secure)
            .succeeded()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

fn answer(request: &Request, elsewhere: &str, meeting: &Barrier) -> String {
    let content_type = format!("Content-Type: {}\r\n", request.header("Content-Type").unwrap_or_default());
    match (request.target.as_str(), request.earlier) {
        ("/echo", _) => response(200, &format!("{content_type}X-Seen: a\r\nX-Seen: b\r\n"), &request.body),
        ("/flaky" | "/sink", 0) => response(500, "", ""),
        ("/flaky", 1) => response(429, "", ""),
        ("/broken?key=sesame", _) => response(503, "", "no\nluck"),
        ("/refusing", _) => response(500, "", ""),
        ("/missing", _) => response(404, "", ""),
        ("/conflict", _) => response(409, "", "known"),
        ("/here", _) => response(307, "Location: echo\r\n", ""),
        ("/away", _) => response(302, elsewhere, ""),
        ("/token", _) if request.header("Authorization").is_some() => response(401, "", ""),
        ("/token", number) => {
            response(200, "", &format!(r#"{{"access_token":"t{number}","expires_in":3600}}"#))
        }
        ("/private", 1) => response(401, "", ""),
        ("/private", _) => response(200, "", request.header("Authorization").unwrap()),
        ("/meet", _) => {
            meeting.wait();
            response(200, "", &request.body)
        }
        ("/never", _) => loop {
            std::thread::park();
        },
        _ => response(200, "", "fine"),
    }
}

#[test]
fn requests_are_made_retried_and_answered_as_their_fields_say() {
    let (client, secure) = (Client::start(), Server::start());
    statuses_decide_on_retries(&client, &secure);
    logins_go_only_where_they_belong(&client, &secure);
    requests_overlap_and_keep_their_order(&client, &secure);
    certificates_are_verified(&client, &secure);
    the_output_replays_only_what_can_succeed(&client, &secure);
    a_busy_resource_can_follow_itself(&client, &secure);
}

fn statuses_decide_on_retries(client: &Client, secure: &Server) {
    let paths = ["/echo", "/flaky", "/conflict", "/missing", "/broken?key=sesame"];
    let mut messages = Vec::from(paths.map(|path| json!({"path": path, "body": "sent"})));
    messages.extend([json!({"via": "haste"}), json!({"path": "/split", "x-id": "1\r\nSplit: 2"})]);
    let answers = client.ask(&messages, secure);
    let failure = |status: &str, body: &str| {
        let (origin, code) = (&client.peer.url, &status[..3]);
        format!("{origin}: HTTP request returned unexpected response code ({code}): {status}, Error: {body}")
    };
    let expected = json!([
        ["sent", 200, ["a", "b"], null],
        ["fine", 200, null, null],
        ["known", 409, null, null],
        ["sent", 404, null, failure("404 Not Found", "")],
        ["sent", 503, null, failure("503 Service Unavailable", "noluck")],
        ["", null, null, format!("{}: timed out after 50ms", client.peer.url)],
        ["", null, null, "the header `x-id` holds a line break or another control character"],
    ]);
    assert_eq!(Value::from(answers), expected);
    assert_eq!(paths.map(|path| client.peer.requests_to(path).len()), [1, 3, 1, 1, 4]);
    assert!(client.peer.requests_to("/split").is_empty());
}

fn logins_go_only_where_they_belong(client: &Client, secure: &Server) {
    let login = Some("Basic YW5uOnNlc2FtZQ==");
    let messages =
        [json!({"path": "/here", "body": "kept"}), json!({"path": "/away"}), json!({"via": "proxy"})];
    assert_eq!(contents(&client.ask(&messages, secure)), ["kept", "other", "other"]);
    assert_eq!(client.peer.requests_to("/echo").pop().unwrap().header("Authorization"), login);
    let moved = &client.other.requests_to("/moved")[0];
    assert_eq!((moved.verb.as_str(), moved.header("Authorization")), ("GET", None));
    let proxied = &client.other.requests_to(&format!("{}/origin", client.peer.url))[0];
    assert_eq!(proxied.header("Proxy-Authorization"), login);

    // The first token is turned down on its second use, and replaced.
    let private = json!({"via": "oauth2", "path": "/private"});
    let mut tokens = contents(&client.ask(&[private.clone(), private], secure));
    tokens.sort();
    assert_eq!(tokens, ["Bearer t1", "Bearer t2"]);
    let asked = client.peer.requests_to("/token").pop().unwrap().body;
    assert_eq!(asked, "grant_type=client_credentials&scope=a+b&client_id=app&client_secret=s3cret");
}

/// `/meet` answers only when three requests are open.
fn requests_overlap_and_keep_their_order(client: &Client, secure: &Server) {
    let separate = ["a", "b", "c"].map(|body| json!({"path": "/meet", "body": body}));
    assert_eq!(contents(&client.ask(&separate, secure)), ["a", "b", "c"]);
    for via in ["parallel", "parts"] {
        assert_eq!(contents(&client.ask(&[json!({"via": via, "body": "a\nb\nc"})], secure)), ["a", "b", "c"]);
    }
    let multipart = client.peer.requests_to("/echo").pop().unwrap();
    assert!(multipart.header("Content-Type").unwrap().starts_with("multipart/form-data; boundary="));
}

fn certificates_are_verified(client: &Client, secure: &Server) {
    let answers = client.ask(&[json!({"via": "tls", "body": "private"}), json!({"via": "distrust"})], secure);
    assert_eq!(answers[0], json!(["private", 200, null, null]));
    assert!(answers[1][3].as_str().unwrap().contains("invalid peer certificate"), "{answers:?}");
}

fn the_output_replays_only_what_can_succeed(client: &Client, secure: &Server) {
    client.ask(&[json!({"via": "output", "path": "/sink", "body": "one", "x-id": 7})], secure);
    let [_, again] = &client.peer.requests_to("/sink")[..] else { panic!("it was not sent twice") };
    assert!(
        again.body.contains("\r\nContent-Disposition: form-data; name=\"first\"\r\n\r\none\r\n--"),
        "{again:?}"
    );
    assert_eq!(again.header("X-Id"), Some("7"));
    let log = client.run(&[json!({"via": "output", "path": "/split", "x-id": "1\n2"})], secure).failed();
    assert!(log.contains("the header `x-id` holds a line break"), "{log}");
}

/// The messages make several chunks, so the resource's queue is full when the first comes back to it.
fn a_busy_resource_can_follow_itself(client: &Client, secure: &Server) {
    let bodies = Vec::from_iter((0..40).map(|number| format!("{number:020000}")));
    for (via, path) in [("fallback", "/refusing"), ("sequence", "/twice")] {
        let messages =
            Vec::from_iter(bodies.iter().map(|body| json!({"via": via, "path": path, "body": body})));
        assert!(contents(&client.ask(&messages, secure)) == bodies, "the {via} lost or reordered some");
        assert_eq!(client.peer.requests_to(path).len(), 2 * bodies.len());
    }
}

fn contents(answers: &[Value]) -> Vec<String> {
    answers.iter().map(|answer| answer[0].as_str().unwrap().to_owned()).collect()
}

#[test]
fn pages_streams_and_websockets_are_read_in_order() {
    let (scratch, server) = (Scratch::having_built(include_str!("readers.yaml")), Server::start());
    let peer = Peer::start(|request| match (request.target.as_str(), request.earlier) {
        ("/pages/0", 0) => response(200, "", r#"{"next":1}"#),
        ("/pages/1", 0) => response(500, "", ""),
        ("/pages/1", 1) => response(200, "", ""),
        ("/pages/1", _) => response(200, "", "{}"),
        ("/stream", _) => response(200, "", "a;;b"),
        _ => response(404, "", ""),
    });
    let mut command = scratch.built(&[]);
    command.env("PEER", &peer.url).env("SHARED", &server.shared).env("SECURE", &server.secure);
    let mut running = scratch.start_writing_to(command.env("CA", server.scratch.path("ca.pem")), "log");
    for expected in [r#"{"next":1}"#, "{}", "a", "b", "welcome"] {
        assert_eq!(server.curl("/get", &[]), format!("{expected} 200"), "{}", scratch.read("log"));
    }
    assert!(running.0.wait().unwrap().success(), "{}", scratch.read("log"));
}
