//! HTTP, WebSockets and sockets, against curl and servers that the tests start on loopback.

mod checks;
mod client;
mod peer;
mod server;
mod sockets;

use std::process::Command;

use crate::support::{Running, Scratch};

/// Starts the built executable with its output in the file `log`, and waits until it is ready.
fn start(scratch: &Scratch, command: &mut Command) -> Running {
    let mut running = scratch.start_writing_to(command, "log");
    scratch.await_log(&mut running, "log", "msg=ready");
    running
}

/// The address that follows `words` in the log, with the port that the system chose.
fn logged_address(scratch: &Scratch, words: &str) -> String {
    let log = scratch.read("log");
    let (_, rest) = log.split_once(words).unwrap_or_else(|| panic!("no `{words}` in {log}"));
    rest.split(['"', '/', '\n']).next().unwrap().to_owned()
}
