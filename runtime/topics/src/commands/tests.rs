use tempfile::TempDir;

use super::*;

struct Shell(TempDir);

impl Shell {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn attempt(&self, command: &Command, line: &str, more: &[OsString]) -> Result<String, Exit> {
        let mut args: Vec<OsString> = line.split_whitespace().map(OsString::from).collect();
        args.extend_from_slice(more);
        args.extend(["--data-dir".into(), self.0.path().join("data").into()]);
        let mut out = Vec::new();
        (command.run)(&mut Parser::from_args(args), &mut out)?;
        Ok(String::from_utf8(out).unwrap())
    }

    fn produce(&self, line: &str, input: impl AsRef<[u8]>) {
        let file = self.0.path().join("input");
        std::fs::write(&file, input).unwrap();
        self.attempt(&produce::COMMAND, line, &["-f".into(), file.into()]).unwrap();
    }

    fn consume(&self, line: &str) -> String {
        self.attempt(&consume::COMMAND, line, &[]).unwrap()
    }

    fn topics(&self, line: &str) -> String {
        self.attempt(&topics::COMMAND, line, &[]).unwrap()
    }
}

#[test]
fn lines_become_records_however_the_file_was_saved() {
    let shell = Shell::new();
    let long = "x".repeat(200_000);
    shell.produce("t", format!("\u{feff}one\r\n\n{long}\r\nlast"));
    assert_eq!(shell.consume("t -Bd"), format!("one\n\n{long}\nlast\n"));

    shell.produce("keyed --key-separator ::", "a::1::2\nskipped\n::3\n");
    shell.produce("keyed --raw --key k", "4\n5");
    shell.produce("keyed", "6\n");
    assert_eq!(shell.consume("keyed -Bdk"), "[a] 1::2\n[] 3\n[k] 4\n5\n[null] 6\n");
}

#[test]
fn consume_starts_and_stops_where_it_is_told() {
    let shell = Shell::new();
    shell.produce("t", "0\n1\n2\n3\n");
    for (flags, expected) in [
        ("-d", ""),
        ("-d -H 3", "3\n"),
        ("-d -T 2", "2\n3\n"),
        ("--start 1 --end 2", "1\n2\n"),
        ("-B --end 1 -c me", "0\n1\n"),
        ("-Bd -c me", "2\n3\n"),
    ] {
        assert_eq!(shell.consume(&format!("t {flags}")), expected, "{flags}");
    }
}

#[test]
fn consume_has_several_forms() {
    let shell = Shell::new();
    shell.produce("t --key k", "{\"a\":1}\n{\"a\":\"x\\ny\",\"b\":[2]}\n");
    assert_eq!(shell.consume("t -Bd -F {{{key}}:{{partition}}.{{offset}}}"), "{k:0.0}\n{k:0.1}\n");
    assert_eq!(shell.consume("t -B --end 0 -O json"), "{\n  \"a\": 1\n}\n");
    assert_eq!(shell.consume("t -B --end 0 -O binary"), "7b 22 61 22 3a 31 7d\n");
    assert_eq!(shell.consume("t -Bd -O table"), "a     b\n1\nx\\ny  [2]\n");
}

#[test]
fn topics_shows_lag_and_retention_and_deletes() {
    let shell = Shell::new();
    shell.topics("create empty gone");
    shell.produce("gone", "0\n1\n2\n");
    shell.consume("gone -B --end 0 -c me");
    assert!(
        shell
            .topics("")
            .ends_with("READER       TOPIC  NEXT  LAG  FAILED\nconsumer/me  gone   1     2    0\n")
    );

    shell.topics("delete gone");
    shell.topics("retain empty --age 7d --size 1.5GB");
    let expected =
        "TOPIC  RECORDS  SIZE  FIRST  NEXT  RETENTION\nempty  0        0 B   0      0     7days, 1.5 GB\n";
    assert_eq!(shell.topics("list"), expected);
}

#[test]
fn mistakes_are_named() {
    let shell = Shell::new();
    shell.produce("people", "");
    for (command, line, complaint) in [
        (&consume::COMMAND, "peple -Bd", "it has people"),
        (&consume::COMMAND, "people -d -p 1", "only partition 0"),
        (&consume::COMMAND, "people -d -F {{vale}}", "vale is none of"),
        (&topics::COMMAND, "create Bad_Name", "can't name a topic"),
        (&topics::COMMAND, "retain people --size lots", "such as 4096"),
        (&produce::COMMAND, "people -f missing.txt", "cannot read missing.txt"),
    ] {
        let said = match shell.attempt(command, line, &[]) {
            Err(Exit::Usage(problem)) => problem,
            Err(Exit::Failed(cause)) => cause.to_string(),
            other => panic!("{line}: {other:?}"),
        };
        assert!(said.contains(complaint), "{said}");
    }
}
