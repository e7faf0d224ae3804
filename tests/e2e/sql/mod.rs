//! The SQL components: what `check` says of them, and SQLite, which needs no server.

pub mod suite;

use self::suite::Executables;
use crate::support::{self, Scratch, finish, repository};

#[test]
fn check_catches_what_it_can() {
    let check = |processor: &str| support::check(&format!("pipeline:\n  processors:\n    - {processor}\n"));
    let insert = |mapping: &str| {
        format!(
            "sql_insert: {{driver: sqlite, dsn: a.db, table: t, columns: [a, b], args_mapping: '{mapping}'}}"
        )
    };
    for (processor, complaint) in [
        (&*insert("root = [1]"), "`columns` has 2, but `args_mapping` gives an array of 1"),
        (&*insert("[this.a, this.b, @c]"), "gives an array of 3"),
        ("sql_raw: {driver: mssql, dsn: x, query: q}", "`driver` can't be `mssql`"),
        ("sql_raw: {driver: mysql, dsn: 'ann@db:3306/shop', query: q}", "not inside `tcp(..)`"),
        ("sql_raw: {driver: postgres, dsn: 'host=db sslmode=on', query: q}", "`sslmode`: expected one of"),
        ("sql_raw: {driver: sqlite, dsn: a.db}", "needs `query` or `queries`"),
        (
            "sql_raw: {driver: sqlite, dsn: a.db, query: '${! this. }', unsafe_dynamic_query: true}",
            "pipeline.yaml:3:",
        ),
        ("sql_select: {driver: sqlite, dsn: a.db, table: t, columns: []}", "`columns` is empty"),
    ] {
        let said = check(processor).failed();
        assert!(said.contains(complaint), "{said}");
    }
    for mapping in ["root = this.row", "root = [1, 2, if this.c { 3 }]"] {
        check(&insert(mapping)).succeeded();
    }
    let literal = check("sql_raw: {driver: sqlite, dsn: a.db, query: 'SELECT ${! this.a }'}");
    assert!(literal.stderr.contains("is sent to the database as it is written"), "{}", literal.stderr);
    literal.succeeded();
}

#[test]
fn only_the_named_driver_is_linked() {
    let (scratch, example) = (Scratch::with(&[]), repository().join("examples/kafka-to-sql/pipeline.yaml"));
    let code = finish(scratch.pipesmith(&["expand"]).arg(example), "").succeeded();
    assert_eq!(
        ["sql_mysql", "sql_postgres", "sql_sqlite"].map(|name| code.contains(name)),
        [true, false, false]
    );
}

#[test]
fn sqlite_is_read_and_written() {
    let executables = Executables::build(&["--build-env", "DRIVER=sqlite"]);
    let sqlite = executables.on("sqlite", "file:data.db?_pragma=synchronous(off)");
    sqlite.passes_the_suite();
    sqlite.expect(&[
        (r#"{"sql":"CREATE TABLE kinds (flag, whole, part, huge, bytes, moment DATETIME); SELECT 1 AS n"}"#, r#"[{"n":1}]"#),
        (
            r#"{"sql":"INSERT INTO kinds VALUES (?,?,?,?,?,?) RETURNING moment || '' AS written","args":[true,-7,0.1,18446744073709551615,{"hex":"6100"},{"time":"2024-02-29T13:05:06.25+01:00"}]}"#,
            r#"[{"written":"2024-02-29 13:05:06.25 +0100 +0100"}]"#,
        ),
        (
            r#"{"sql":"SELECT * FROM kinds"}"#,
            r#"[{"bytes":"a\u0000","flag":1,"huge":"18446744073709551615","moment":"2024-02-29T13:05:06.25+01:00","part":0.1,"whole":-7}]"#,
        ),
        (r#"{"sql":"SELECT $2 AS a, $1 AS b","args":[1,null]}"#, r#"[{"a":null,"b":1}]"#),
        (r#"{"sql":"SELECT ?, ?","args":[1]}"#, "takes argument 2, and is given 1"),
    ]);

    // The reader would lock the writer out, were it still reading when the writer's queue is full.
    sqlite.expect(&[
        (r#"{"sql":"DELETE FROM copies; DELETE FROM items"}"#, "[]"),
        (r#"{"insert":{"from":1,"to":200,"width":200000}}"#, r#""flagged":0"#),
    ]);
    assert_eq!(finish(&mut sqlite.command("copy"), "").succeeded(), "");
    sqlite.expect(&[(r#"{"sql":"SELECT count(*) AS n FROM copies WHERE id > 0"}"#, r#"[{"n":199}]"#)]);

    let said = executables.on("sqlite", "missing/data.db").send(&[]).failed();
    assert!(said.contains("missing/data.db") && said.contains("unable to open"), "{said}");
    let said = executables.on("sqlite", "copy.yaml").send(&[]).failed();
    assert!(said.contains("not a database"), "{said}");
}
