//! What only the `mysql` driver does.

use super::is_kept_waiting;
use super::server::Server;
use crate::sql::suite::Executables;
use crate::support::finish;

pub fn run(executables: &Executables, server: &Server) {
    has_the_types_of_gos_driver(executables, server);
    leaves_no_transaction_open(executables, server);
    keeps_within_its_packet(executables, server);
    uses_tls_as_asked(executables, server);
}

fn has_the_types_of_gos_driver(executables: &Executables, server: &Server) {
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

fn leaves_no_transaction_open(executables: &Executables, server: &Server) {
    server.query("CREATE TABLE marks (n INT)");
    server.query("CREATE PROCEDURE opens() START TRANSACTION");
    let open = "left a transaction open";
    executables.on("mysql", &server.dsn("multiStatements=true")).expect(&[
        (r#"{"sql":"BEGIN"}"#, open),
        (r#"{"sql":"INSERT INTO marks VALUES (1)"}"#, "[]"),
        (r#"{"sql":"SELECT 1; START TRANSACTION; DELETE FROM marks"}"#, open),
        (r#"{"sql":"CALL opens()"}"#, open),
        (r#"{"sql":"SET autocommit = ?","args":[false]}"#, open),
        (r#"{"sql":"XA START 'a'; DELETE FROM marks; XA END 'a'"}"#, open),
        (r#"{"sql":"COMMIT AND CHAIN"}"#, open),
        (r#"{"sql":"BEGIN; DELETE FROM marks; SELECT * FROM missing"}"#, "missing"),
        (r#"{"sql":"INSERT INTO marks VALUES (2)"}"#, "[]"),
        // A connection with nothing open is kept, and its variables with it.
        (r#"{"sql":"SET @kept = 7; BEGIN; INSERT INTO marks VALUES (3); COMMIT"}"#, "[]"),
        (r#"{"sql":"CALL missing()"}"#, "missing"),
        (r#"{"sql":"SELECT @kept AS n"}"#, r#"[{"n":7}]"#),
    ]);
    assert_eq!(server.query("SELECT n FROM marks ORDER BY n"), "1\n2\n3");
}

fn keeps_within_its_packet(executables: &Executables, server: &Server) {
    executables.on("mysql", &server.dsn("")).expect(&[
        (r#"{"insert":{"from":5000,"to":5100,"width":60000}}"#, r#""flagged":0"#),
        (r#"{"sql":"SELECT length(?) AS n","args":[{"times":2097000}]}"#, r#"[{"n":2097000}]"#),
        (r#"{"sql":"SELECT length(?) AS n","args":[{"times":2097152}]}"#, "max_allowed_packet is 2097152"),
    ]);
    assert_eq!(server.query("SELECT sum(length(name)) FROM items WHERE id >= 5000"), "6000000");
}

fn uses_tls_as_asked(executables: &Executables, server: &Server) {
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
