//! `socket` and `socket_server`.

use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream, UdpSocket};
use std::os::unix::net::UnixListener;
use std::time::Duration;

use super::{logged_address, start};
use crate::support::{Scratch, eventually, write_certificates};

const PATIENCE: Option<Duration> = Some(Duration::from_secs(180));

/// The next connection, and its first line.
fn first_line(listener: &TcpListener) -> (TcpStream, String) {
    listener.set_nonblocking(true).unwrap();
    let mut accepted = None;
    eventually("a client connects", || {
        accepted = listener.accept().ok();
        accepted.is_some()
    });
    let ((stream, _), mut line) = (accepted.unwrap(), String::new());
    stream.set_nonblocking(false).and_then(|()| stream.set_read_timeout(PATIENCE)).unwrap();
    BufReader::new(&stream).read_line(&mut line).unwrap();
    (stream, line)
}

#[test]
fn messages_cross_every_kind_of_socket() {
    let [first, second] = [(); 2].map(|()| {
        let scratch = Scratch::with(&[("sockets.yaml", include_str!("sockets.yaml")), ("rest.txt", "")]);
        write_certificates(&scratch);
        scratch.build("sockets.yaml");
        scratch
    });
    let [source, unused_source, sink] = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let datagrams = UdpSocket::bind("127.0.0.1:0").unwrap();
    let run = |scratch: &Scratch, source: &TcpListener, tls_peer: &str| {
        let mut command = scratch.built(&[]);
        command.env("SOURCE", source.local_addr().unwrap().to_string());
        command.env("SINK", sink.local_addr().unwrap().to_string());
        command.env("DATAGRAMS", datagrams.local_addr().unwrap().to_string());
        start(scratch, command.env("TLS_PEER", tls_peer))
    };
    // As a killed run leaves it.
    drop(UnixListener::bind(first.path("in.sock")).unwrap());
    let _second = run(&second, &unused_source, &sink.local_addr().unwrap().to_string());
    let mut running = run(&first, &source, &logged_address(&second, "for tls on "));
    let has = |scratch: &Scratch, line: &str| {
        eventually(line, || scratch.read("rest.txt").lines().any(|it| it == line))
    };
    let send = |text: &str| {
        TcpStream::connect(logged_address(&first, "for tcp on "))
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
    };

    send(&"x".repeat(200));
    eventually("the long line is refused", || {
        first.read("log").contains("longer than the limit of 100 bytes")
    });
    send("unix one\nunix two\ntls three\nlast without an end");
    ["one", "two", "last without an end"].into_iter().for_each(|line| has(&first, line));
    has(&second, "three");

    datagrams.send_to(b"udp four\n", logged_address(&first, "for udp on ")).unwrap();
    let mut received = [0; 64];
    let length = datagrams.set_read_timeout(PATIENCE).and_then(|()| datagrams.recv(&mut received)).unwrap();
    assert_eq!(&received[..length], b"udp four\n");

    // Both ends hang up after each line, and both are connected to again.
    for line in ["tcp five\n", "tcp six\n"] {
        let (mut stream, opening) = first_line(&source);
        assert_eq!(opening, "hello\n");
        stream.write_all(line.as_bytes()).unwrap();
        let (written_to, written) = first_line(&sink);
        assert_eq!(written, line);
        written_to.shutdown(Shutdown::Both).unwrap();
    }
    assert_eq!(running.terminate(), Some(0));
    assert!(!first.path("in.sock").exists());
}
