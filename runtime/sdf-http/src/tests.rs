use std::io::{Read, Write};
use std::net::TcpListener;
use std::thread::{self, JoinHandle};

/// Answers one request, which ends with `ending`, and gives its text.
fn serve_once(ending: &'static str, status: &'static str) -> (String, JoinHandle<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let uri = format!("http://{}/tides", listener.local_addr().unwrap());
    let server = thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let (mut request, mut byte) = (Vec::new(), [0]);
        while !request.ends_with(ending.as_bytes()) {
            stream.read_exact(&mut byte).unwrap();
            request.extend(byte);
        }
        write!(stream, "HTTP/1.1 {status}\r\ncontent-length: 3\r\nconnection: close\r\n\r\nebb").unwrap();
        String::from_utf8(request).unwrap()
    });
    (uri, server)
}

#[test]
fn a_failing_status_is_a_response() {
    let (uri, server) = serve_once("\r\n\r\n", "404 Not Found");
    let response = crate::get(uri).unwrap();
    assert_eq!((response.status().as_u16(), response.as_slice()), (404, &b"ebb"[..]));
    assert!(server.join().unwrap().starts_with("GET /tides HTTP/1.1\r\n"));
}

#[test]
fn a_post_carries_its_headers_and_body() {
    let (uri, server) = serve_once(r#"{"port":1}"#, "200 OK");
    assert_eq!(crate::json(r#"{"port":1}"#).bearer("open").post(uri).unwrap().text().unwrap(), "ebb");
    let request = server.join().unwrap();
    for line in ["POST /tides ", "authorization: Bearer open\r\n", "content-type: application/json\r\n"] {
        assert!(request.contains(line), "{request}");
    }
}
