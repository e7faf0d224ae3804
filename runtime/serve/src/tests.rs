use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use super::*;

fn ask(address: SocketAddr, head: &str) -> String {
    let mut stream = TcpStream::connect(address).unwrap();
    write!(stream, "{head}\r\nHost: test\r\nConnection: close\r\n\r\n").unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

fn says(text: &'static str) -> impl Handler {
    move |_| async move { respond(StatusCode::OK, "text/plain", text) }
}

#[test]
fn those_who_name_one_address_share_its_paths() {
    let (first, second) = (listen("127.0.0.1:0", None).unwrap(), listen("127.0.0.1:0", None).unwrap());
    first.router.mount_pattern("/", |_| true, says("any")).unwrap();
    let exact = second.router.mount("/a b", says("exact")).unwrap();
    assert!(first.router.mount("/a b", says("again")).is_err());
    second.start();
    assert!(ask(first.address, "GET /a%20b?c HTTP/1.1").ends_with("exact"));
    assert!(ask(first.address, "GET /c HTTP/1.1").ends_with("any"));
    exact.finish(Duration::from_secs(60));
    assert!(ask(first.address, "GET /a%20b HTTP/1.1").ends_with("exact"));
}

#[test]
fn a_folder_answers_before_a_pattern_and_after_an_exact_path() {
    let router = Router::default();
    router.mount_pattern("/", |_| true, says("first")).unwrap();
    router.mount_pattern("/{any}", |_| true, says("second")).unwrap();
    router.offer_folder("/ui", says("folder"));
    router.mount("/ui/own", says("exact")).unwrap();
    let address = bind("127.0.0.1:0", None, router).unwrap();
    for (path, said) in [("/ui", "folder"), ("/ui/a/b", "folder"), ("/ui/own", "exact"), ("/uid", "first")] {
        assert!(ask(address, &format!("GET {path} HTTP/1.1")).ends_with(said), "{path}");
    }
}

#[test]
fn only_allowed_origins_are_told_so() {
    let cors = Cors { enabled: true, allowed_origins: vec!["https://a.test".into()] };
    let address = bind("localhost:0", None, cors.wrap(Router::default()).unwrap()).unwrap();
    let preflight = |origin| {
        ask(address, &format!("OPTIONS / HTTP/1.1\r\nOrigin: {origin}\r\nAccess-Control-Request-Method: PUT"))
    };
    assert!(preflight("https://a.test").contains("Access-Control-Allow-Origin: https://a.test\r\n"));
    assert!(!preflight("https://b.test").contains("Access-Control"));
    assert!(ask(address, "GET / HTTP/1.1").starts_with("HTTP/1.1 404"));
}
