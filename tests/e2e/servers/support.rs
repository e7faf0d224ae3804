//! Ports and server processes.

use std::fs::File;
use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU16, Ordering};

use crate::support::{Running, Scratch, eventually};

/// A port that no other test is given. It is below the range that the kernel hands to clients, so
/// it stays free while its server restarts.
pub fn free_port() -> u16 {
    const BLOCK: u16 = 200;
    static GIVEN: AtomicU16 = AtomicU16::new(0);
    let first = 10_000 + (std::process::id() % 100) as u16 * BLOCK;
    let ports = std::iter::repeat_with(|| first + GIVEN.fetch_add(1, Ordering::Relaxed));
    ports.take(1000).find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).expect("a port is free")
}

/// The cluster that `PIPESMITH_TEST_FLUVIO` names, since no package installs one.
pub fn fluvio_address() -> Option<String> {
    let address = std::env::var("PIPESMITH_TEST_FLUVIO").ok().filter(|address| !address.is_empty());
    if address.is_none() {
        // The test runner would hide what `eprintln!` prints.
        let notice =
            "SKIPPED: a test on Fluvio. Set PIPESMITH_TEST_FLUVIO to a cluster's HOST:PORT to run it.";
        _ = writeln!(std::io::stderr(), "{notice}");
    }
    address
}

/// Starts a process whose stdout and stderr are added to the file `log`.
pub fn start_logged(scratch: &Scratch, log: &str, command: &mut Command) -> Running {
    let file = File::options().create(true).append(true).open(scratch.path(log)).unwrap();
    Running::start(command.stdin(Stdio::null()).stdout(file.try_clone().unwrap()).stderr(file))
}

/// As [`start_logged`], and waits until it listens on `port`.
pub fn start_server(scratch: &Scratch, log: &str, command: &mut Command, port: u16) -> Running {
    let mut server = start_logged(scratch, log, command);
    eventually(&format!("{command:?} listens"), || {
        assert!(server.0.try_wait().unwrap().is_none(), "{command:?} ended:\n{}", scratch.read(log));
        TcpStream::connect(("127.0.0.1", port)).is_ok()
    });
    server
}
