use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Command, Stdio};

/// The first line that the executable logs about `subject`, while both servers hang up on it.
fn logged(subject: &str, dsn: impl Fn(&str) -> String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let mut child = Command::new(env!("CARGO_BIN_EXE_{{name}}"))
        .env("KAFKA", &address)
        .env("DATABASE", dsn(&address))
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let log = BufReader::new(child.stderr.take().unwrap());
    let mut lines = log.lines().map(Result::unwrap).take(1000);
    let line = lines.find(|line| line.contains(subject));
    child.kill().unwrap();
    child.wait().unwrap();
    line.expect("it is logged")
}

#[test]
fn a_database_that_is_down_is_waited_for() {
    let line = logged("MySQL", |address| format!("ann:hush@tcp({address})/shop"));
    assert!(line.contains("tried again"), "{line}");
    assert!(!line.contains("hush"), "{line}");
}

#[test]
fn a_malformed_dsn_is_refused_without_its_password() {
    let line = logged("`dsn`", |address| format!("ann:hush@{address}/shop"));
    assert!(line.contains("tcp("), "{line}");
    assert!(!line.contains("hush"), "{line}");
}
