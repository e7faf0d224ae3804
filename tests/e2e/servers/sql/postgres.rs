//! What only the `postgres` driver does.

use super::is_kept_waiting;
use super::server::{PASSWORD, Server};
use crate::sql::suite::Executables;

pub fn run(executables: &Executables, server: &Server) {
    has_the_types_of_gos_driver(executables, server);
    uses_tls_and_logs_in_as_asked(executables, server);
}

fn has_the_types_of_gos_driver(executables: &Executables, server: &Server) {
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

fn uses_tls_and_logs_in_as_asked(executables: &Executables, server: &Server) {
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
