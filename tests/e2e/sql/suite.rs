//! What every SQL driver must do, through two executables that take the driver and the DSN from variables.

use std::process::Command;

use crate::support::{Finished, Scratch, finish};

const TABLES: &str = "\u{feff}CREATE TABLE IF NOT EXISTS items (id BIGINT PRIMARY KEY, name TEXT);\r\n\
    CREATE TABLE IF NOT EXISTS copies (id BIGINT PRIMARY KEY, name TEXT NOT NULL);";

pub struct Executables(pub Scratch);

impl Executables {
    pub fn build(flags: &[&str]) -> Self {
        let scratch = Scratch::with(&[
            ("statements.yaml", include_str!("statements.yaml")),
            ("copy.yaml", include_str!("copy.yaml")),
            ("init/a.sql", "no statement"),
            ("init/b/tables.sql", TABLES),
        ]);
        for name in ["statements", "copy"] {
            let mut build = scratch.pipesmith(&["build", &format!("{name}.yaml"), "-o", name, "--debug"]);
            finish(build.args(flags), "").succeeded();
        }
        Self(scratch)
    }

    pub fn on<'a>(&'a self, driver: &'a str, dsn: &'a str) -> Target<'a> {
        Target { scratch: &self.0, driver, dsn }
    }
}

pub struct Target<'a> {
    scratch: &'a Scratch,
    driver: &'a str,
    dsn: &'a str,
}

impl Target<'_> {
    pub fn command(&self, executable: &str) -> Command {
        let mut command = self.scratch.command(self.scratch.path(executable), &[]);
        command.env("DRIVER", self.driver).env("DSN", self.dsn);
        if self.driver == "postgres" {
            command.env("FIRST", "$1").env("SECOND", "$2");
        }
        command
    }

    pub fn send(&self, requests: &[&str]) -> Finished {
        finish(&mut self.command("statements"), requests.join("\n"))
    }

    /// Each reply must hold the text beside its request.
    #[track_caller]
    pub fn expect(&self, exchanges: &[(&str, &str)]) {
        let replies = self.send(&Vec::from_iter(exchanges.iter().map(|(request, _)| *request))).succeeded();
        assert_eq!(replies.lines().count(), exchanges.len(), "{replies}");
        for ((request, expected), reply) in exchanges.iter().zip(replies.lines()) {
            assert!(reply.contains(expected), "{}: {request}\ngave {reply}\n not {expected}", self.driver);
        }
    }

    /// The database must be empty.
    pub fn passes_the_suite(&self) {
        self.init_scripts_run_in_order_and_only_warn();
        self.processors_bind_values_and_fail_alone();
        self.a_large_batch_is_split_and_stays_atomic();
        self.inputs_and_outputs_copy_a_table();
    }

    fn init_scripts_run_in_order_and_only_warn(&self) {
        let ran = self.send(&[r#"{"sql":"SELECT * FROM items"}"#]);
        assert!(ran.stderr.contains("the init file init/a.sql failed"), "{}", ran.stderr);
        assert_eq!(ran.succeeded(), "[{\"id\":0,\"name\":\"from init\"}]\n");
    }

    fn processors_bind_values_and_fail_alone(&self) {
        let hostile = r#""'); DROP TABLE items; -- \\ ? $1 :name é😀""#;
        self.expect(&[
            (&format!(r#"{{"insert":[[9223372036854775807,{hostile}],[9007199254740993,1.50]]}}"#), r#""flagged":0"#),
            (
                r#"{"above":9007199254740992}"#,
                &format!(r#"[{{"id":9007199254740993,"label":"1.50"}},{{"id":9223372036854775807,"label":{hostile}}}]"#),
            ),
            (r#"{"above":9223372036854775806}"#, r#"[{"id":9223372036854775807,"#),
            (r#"{"above":9223372036854775807}"#, "[]"),
            (r#"{"insert":[[1,"one"],[2]]}"#, r#"`columns` has 2, but `args_mapping` gave an array of 1"],"flagged":1"#),
            (r#"{"insert":[[2,{"a":1}]]}"#, "item 1 is of type object"),
            (r#"{"insert":[[2,"two"],[1,"again"]]}"#, r#""flagged":2"#),
            (r#"{"first":3,"second":1}"#, r#"{"error":"#),
            (r#"{"first":4,"second":5}"#, r#"[{"id":5}]"#),
            (r#"{"sql":"SELECT * FROM missing"}"#, r#"{"error":"#),
            (r#"{"sql":"SELECT id FROM items WHERE id < 9 ORDER BY id;"}"#, r#"[{"id":0},{"id":1},{"id":4},{"id":5}]"#),
            (r#"{"sql":"DELETE FROM items WHERE id > 0"}"#, "[]"),
        ]);
    }

    /// It has more arguments than any of the databases takes in a statement.
    fn a_large_batch_is_split_and_stays_atomic(&self) {
        let count = r#"{"sql":"SELECT count(*) AS n FROM items"}"#;
        self.expect(&[
            (r#"{"insert":{"from":-33000,"to":1,"width":1}}"#, r#""flagged":33001"#),
            (count, r#"[{"n":1}]"#),
            (r#"{"insert":{"from":1,"to":33000,"width":1}}"#, r#""flagged":0"#),
            (count, r#"[{"n":33000}]"#),
            (r#"{"sql":"DELETE FROM items WHERE id >= 3000"}"#, "[]"),
        ]);
    }

    fn inputs_and_outputs_copy_a_table(&self) {
        self.expect(&[(r#"{"sql":"UPDATE items SET name = NULL WHERE id = 8"}"#, "[]")]);
        assert_eq!(finish(&mut self.command("copy"), "").succeeded(), "{\"id\":8,\"name\":null}\n");
        self.expect(&[
            (r#"{"sql":"SELECT count(*) AS n FROM copies"}"#, r#"[{"n":2999}]"#),
            (r#"{"sql":"SELECT count(*) AS n FROM copies NATURAL JOIN items"}"#, r#"[{"n":2999}]"#),
            (r#"{"sql":"DELETE FROM copies"}"#, "[]"),
        ]);
        let said = finish(self.command("copy").env("SOURCE", "missing"), "").failed();
        assert!(said.contains("missing"), "{said}");
    }
}
