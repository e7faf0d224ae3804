//! The SQL components on MariaDB and PostgreSQL, checked with their own clients.

mod delivery;
mod server;

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use self::server::{PASSWORD, Server};
use super::support::write_certificates;
use crate::sql::suite::Executables;
use crate::support::{Running, eventually, finish};

#[test]
fn both_servers_are_read_and_written() {
    let executables = Executables::build(&[]);
    // An authority that has signed neither server's certificate.
    write_certificates(&executables.0);
    for start in [Server::mariadb, Server::postgres] {
        let mut server = start();
        executables.on(server.driver, &server.dsn("")).passes_the_suite();
        if server.driver == "mysql" {
            mysql_has_the_types_of_gos_driver(&executables, &server);
            mysql_keeps_within_its_packet(&executables, &server);
            mysql_uses_tls_as_asked(&executables, &server);
        } else {
            postgres_has_the_types_of_gos_driver(&executables, &server);
            postgres_uses_tls_and_logs_in_as_asked(&executables, &server);
        }
        a_processor_waits_out_a_restart(&executables, &mut server);
    }
}

fn mysql_has_the_types_of_gos_driver(executables: &Executables, server: &Server) {
    let row = r#"[{"bytes":"a\u0000","day":"2024-02-29","flag":1,"huge":18446744073709551615,"moment":"2024-02-29 12:05:06.250","money":"12345678901234567890.10","nothing":null,"single":0.1,"span":"-100:02:03"}]"#;
    executables.on("mysql", &server.dsn("")).expect(&[
        (
            r#"{"sql":"CREATE TABLE kinds (flag BOOL, huge BIGINT UNSIGNED, single FLOAT, money DECIMAL(30,2), bytes BLOB, moment DATETIME(3), day DATE, span TIME, nothing INT)"}"#,
            "[]",
        ),
        (
            r#"{"sql":"INSERT INTO kinds VALUES (?,?,?,?,?,?,?,?,?)","args":[true,18446744073709551615,0.1,12345678901234567890.10,{"hex":"6100"},{"time":"2024-02-29T13:05:06.25+01:00"},"2024-02-29","-100:02:03",null]}"#,
            "[]",
        ),
        // As text, and then prepared.
        (r#"{"sql":"SELECT * FROM kinds"}"#, row),
        (r#"{"sql":"SELECT * FROM kinds WHERE flag = ?","args":[true]}"#, row),
        (r#"{"sql":"SELECT hex(?) AS h","args":[{"hex":"ff00"}]}"#, r#"[{"h":"FF00"}]"#),
        (r#"{"sql":"SELECT ?, ?","args":[1]}"#, r#"{"error":"#),
        (r#"{"sql":"SELECT 1; DROP TABLE kinds"}"#, "syntax"),
    ]);
    assert_eq!(
        server.query("SELECT huge, moment FROM kinds"),
        "18446744073709551615|2024-02-29 12:05:06.250"
    );
    let options = "parseTime=true&loc=Europe%2FOslo&multiStatements=true&columnsWithAlias=1&wait_timeout=777&compress=true";
    executables.on("mysql", &server.dsn(options)).expect(&[
        (r#"{"sql":"SELECT moment FROM kinds"}"#, r#"[{"kinds.moment":"2024-02-29T12:05:06.25+01:00"}]"#),
        (
            r#"{"sql":"SELECT ? AS t","args":[{"time":"2024-07-01T00:00:00Z"}]}"#,
            r#"[{"t":"2024-07-01 02:00:00"}]"#,
        ),
        (r#"{"sql":"DO 1; SELECT @@wait_timeout AS n; SELECT 2"}"#, r#"[{"n":777}]"#),
        (r#"{"sql":"SELECT 1; SELECT * FROM missing"}"#, r#"{"error":"#),
    ]);
}

fn mysql_keeps_within_its_packet(executables: &Executables, server: &Server) {
    executables.on("mysql", &server.dsn("")).expect(&[
        (r#"{"insert":{"from":5000,"to":5100,"width":60000}}"#, r#""flagged":0"#),
        (r#"{"sql":"SELECT length(?) AS n","args":[{"times":2097000}]}"#, r#"[{"n":2097000}]"#),
        (r#"{"sql":"SELECT length(?) AS n","args":[{"times":2097152}]}"#, "max_allowed_packet is 2097152"),
    ]);
    assert_eq!(server.query("SELECT sum(length(name)) FROM items WHERE id >= 5000"), "6000000");
}

fn mysql_uses_tls_as_asked(executables: &Executables, server: &Server) {
    let version = r#"{"sql":"SHOW STATUS LIKE 'Ssl_version'"}"#;
    let command = |options: &str| executables.on("mysql", &server.dsn(options)).command("statements");
    let trusting = |options: &str| {
        finish(command(options).env("SSL_CERT_FILE", server.scratch.path("ca.pem")), version).succeeded()
    };
    for (options, is_secure) in
        [("", false), ("tls=true", true), ("tls=skip-verify", true), ("tls=preferred", true)]
    {
        assert_eq!(trusting(options).contains("TLSv1."), is_secure, "{options}");
    }
    is_kept_waiting(
        executables,
        command("tls=true").env("SSL_CERT_FILE", "ca.pem"),
        "invalid peer certificate",
    );
    let dsn = server.dsn("").replace("foouser", "nobody");
    is_kept_waiting(executables, &mut executables.on("mysql", &dsn).command("statements"), "ERROR 1");
}

fn postgres_has_the_types_of_gos_driver(executables: &Executables, server: &Server) {
    executables.on("postgres", &server.dsn("timezone=Asia/Kolkata")).expect(&[
        (
            r#"{"sql":"CREATE TABLE kinds (flag bool, single real, money numeric, bytes bytea, moment timestamptz, day date, clock time, document jsonb, list int[], span interval, nothing int)"}"#,
            "[]",
        ),
        (
            r#"{"sql":"INSERT INTO kinds VALUES ($1,$2,$3,$4,$5,$6,$7,$8,$9,$10,$11)","args":[true,0.1,12345678901234567890.10,{"hex":"615c00"},{"time":"2024-02-29T13:05:06.25+01:00"},"2024-02-29","01:02:03","{\"a\":\"\\n\"}","{1,2}","26 hours",null]}"#,
            "[]",
        ),
        (
            r#"{"sql":"SELECT * FROM kinds"}"#,
            r#"[{"bytes":"a\\\u0000","clock":"0000-01-01T01:02:03Z","day":"2024-02-29T00:00:00Z","document":"{\"a\": \"\\n\"}","flag":true,"list":"{1,2}","moment":"2024-02-29T17:35:06.25+05:30","money":"12345678901234567890.10","nothing":null,"single":0.1,"span":"26:00:00"}]"#,
        ),
        (r#"{"sql":"SELECT 'NaN'::float8 AS a, 'infinity'::date AS b"}"#, r#"[{"a":"NaN","b":"infinity"}]"#),
        (r#"{"sql":"SELECT $1::text, $2::text","args":[1]}"#, "SQLSTATE 08P01"),
        (r#"{"sql":"SELECT $1::text","args":["a\u0000"]}"#, "SQLSTATE 22021"),
        (r#"{"sql":"COPY kinds FROM STDIN"}"#, "COPY from or to the client is not supported"),
        // A failed transaction is not left for the next message.
        (r#"{"sql":"BEGIN; SELECT 1 / 0"}"#, "division by zero"),
        (r#"{"sql":"BEGIN; DELETE FROM kinds"}"#, "left a transaction open"),
        (r#"{"sql":"SELECT 1 AS n; SELECT 2"}"#, r#"[{"n":1}]"#),
    ]);
    assert_eq!(server.query("SELECT bytes, moment FROM kinds"), r"\x615c00|2024-02-29 12:05:06.25+00");
}

fn postgres_uses_tls_and_logs_in_as_asked(executables: &Executables, server: &Server) {
    let session = r#"{"sql":"SELECT ssl, user FROM pg_stat_ssl WHERE pid = pg_backend_pid()"}"#;
    let [ca, cert, key] =
        ["ca", "cert", "key"].map(|name| server.scratch.path(&format!("{name}.pem")).display().to_string());
    let pairs =
        |more: &str| format!("host=127.0.0.1 port={} dbname=foodb password={PASSWORD} {more}", server.port);
    for (dsn, expected) in [
        (server.dsn(""), r#"true,"user":"foouser""#),
        (server.dsn("sslmode=disable"), r#"false,"user":"foouser""#),
        (pairs(&format!("user=old sslmode=verify-ca sslrootcert='{ca}'")), r#"true,"user":"old""#),
        (
            pairs(&format!(
                "user=localhost sslmode=verify-full sslrootcert='{ca}' sslcert='{cert}' sslkey='{key}'"
            )),
            r#"true,"user":"localhost""#,
        ),
    ] {
        executables.on("postgres", &dsn).expect(&[(session, expected)]);
    }
    for (dsn, cause) in [
        (server.dsn("sslrootcert=ca.pem"), "invalid peer certificate"),
        (server.dsn("sslmode=verify-full&sslrootcert=ca.pem"), "invalid peer certificate"),
        (server.dsn("").replace('@', "2@"), "password authentication failed"),
    ] {
        is_kept_waiting(executables, &mut executables.on("postgres", &dsn).command("statements"), cause);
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
