//! The SQL components on MariaDB and PostgreSQL, checked with their own clients.

mod delivery;
mod mysql;
mod postgres;
mod server;
mod template;

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use self::server::{PASSWORD, Server};
use crate::sql::suite::Executables;
use crate::support::{Running, eventually, write_certificates};

#[test]
fn both_servers_are_read_and_written() {
    let executables = Executables::build(&[]);
    // An authority that has signed neither server's certificate.
    write_certificates(&executables.0);
    let mariadb = (Server::mariadb as fn() -> _, mysql::run as fn(&Executables, &Server));
    for (start, passes_its_own_tests) in [mariadb, (Server::postgres, postgres::run)] {
        let mut server = start();
        executables.on(server.driver, &server.dsn("")).passes_the_suite();
        passes_its_own_tests(&executables, &server);
        a_processor_waits_out_a_restart(&executables, &mut server);
    }
}

#[track_caller]
fn is_kept_waiting(executables: &Executables, command: &mut Command, cause: &str) {
    let _running = executables.0.start_writing_to(command.stdin(Stdio::piped()), "waiting.log");
    eventually("it has tried twice", || {
        executables.0.read("waiting.log").matches("is tried again").count() > 1
    });
    let log = executables.0.read("waiting.log");
    assert!(log.contains(cause) && !log.contains(PASSWORD), "{log}");
}

fn a_processor_waits_out_a_restart(executables: &Executables, server: &mut Server) {
    let log = || executables.0.read("restart.log");
    let mut command = executables.on(server.driver, &server.dsn("")).command("statements");
    command.stderr(std::fs::File::create(executables.0.path("restart.log")).unwrap());
    let mut running = Running::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
    let mut requests = running.0.stdin.take().unwrap();
    let mut replies = BufReader::new(running.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    writeln!(requests, r#"{{"insert":[[-1,"before"]]}}"#).unwrap();
    assert!(replies.next().unwrap().contains(r#""flagged":0"#));

    server.crash();
    writeln!(requests, r#"{{"insert":[[-2,"meanwhile"]]}}"#).unwrap();
    eventually("the outage is logged", || log().contains("is unavailable"));
    server.resume();
    assert!(replies.next().unwrap().contains(r#""flagged":0"#));
    assert_eq!(server.query("SELECT name FROM items WHERE id < 0 ORDER BY id"), "meanwhile\nbefore");
    assert!(log().contains("is available again") && !log().contains(PASSWORD), "{}", log());
}
