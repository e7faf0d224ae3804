//! MariaDB and PostgreSQL, each with TLS, a database `foodb` and a user `foouser`, and their own clients.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::servers::support::{free_port, start_server};
use crate::support::{Finished, Running, Scratch, eventually, finish, write_certificates};

pub const PASSWORD: &str = "foopassword";
/// Neither server wants to run as root.
const NOBODY: u32 = 65534;

pub struct Server {
    pub driver: &'static str,
    pub port: u16,
    /// It holds `ca.pem`, and `cert.pem` with `key.pem`.
    pub scratch: Scratch,
    is_root: bool,
    process: Option<Running>,
}

impl Server {
    pub fn mariadb() -> Self {
        let mut server = Self::new("mysql");
        let mut install = server.command("mariadb-install-db --no-defaults --datadir=./data --skip-test-db");
        finish(install.arg("--auth-root-authentication-method=normal").args(SMALL_INNODB.split(' ')), "")
            .succeeded();
        server.resume();
        let grant = format!(
            "CREATE DATABASE foodb CHARSET utf8mb4; GRANT ALL ON foodb.* TO foouser@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'"
        );
        server.client("mysql", &grant).succeeded();
        server
    }

    pub fn postgres() -> Self {
        let mut server = Self::new("postgres");
        finish(&mut server.command("initdb -D data -U postgres -A trust -E UTF8 --no-locale --no-sync"), "")
            .succeeded();
        let rules = "host all postgres 127.0.0.1/32 trust\nhost all old 127.0.0.1/32 md5\n\
            hostssl all localhost 127.0.0.1/32 cert\nhost all foouser 127.0.0.1/32 scram-sha-256\n";
        server.scratch.write("data/pg_hba.conf", rules);
        server.resume();
        let users = format!(
            "CREATE USER foouser PASSWORD '{PASSWORD}'; CREATE USER localhost;
            SET password_encryption = md5; CREATE USER old PASSWORD '{PASSWORD}'"
        );
        server.client("postgres", &users).succeeded();
        server.client("postgres", "CREATE DATABASE foodb OWNER foouser").succeeded();
        server
    }

    fn new(driver: &'static str) -> Self {
        let scratch = Scratch::with(&[]);
        write_certificates(&scratch);
        let is_root = fs::metadata(scratch.path("")).unwrap().uid() == 0;
        if is_root {
            finish(&mut scratch.command("chown", &["-R", &NOBODY.to_string(), "."]), "").succeeded();
        }
        Self { driver, port: free_port(), scratch, is_root, process: None }
    }

    /// With a DSN's options, each after `&`.
    pub fn dsn(&self, options: &str) -> String {
        match self.driver {
            "mysql" => format!("foouser:{PASSWORD}@tcp(127.0.0.1:{})/foodb?{options}", self.port),
            _ => format!("postgres://foouser:{PASSWORD}@127.0.0.1:{}/foodb?{options}", self.port),
        }
    }

    /// Starts it on its data, and waits until it answers.
    pub fn resume(&mut self) {
        let port = self.port;
        let mut command = self.command(&match self.driver {
            "mysql" => format!(
                "mariadbd --no-defaults --datadir=./data --bind-address=127.0.0.1 --port={port} --socket=socket \
                --skip-name-resolve --max-allowed-packet=2M --ssl-cert=../cert.pem --ssl-key=../key.pem {SMALL_INNODB}"
            ),
            _ => format!(
                "postgres -D data -h 127.0.0.1 -p {port} -F -c unix_socket_directories= -c timezone=UTC -c ssl=on \
                -c ssl_cert_file=../cert.pem -c ssl_key_file=../key.pem -c ssl_ca_file=../ca.pem \
                -c dynamic_shared_memory_type=mmap"
            ),
        });
        self.process = Some(start_server(&self.scratch, "server.log", &mut command, port));
        eventually("the database answers", || self.client(self.driver, "SELECT 1").code == Some(0));
    }

    /// Ends it with no chance to finish anything.
    pub fn crash(&mut self) {
        let Some(mut process) = self.process.take() else { return };
        // PostgreSQL must pass the signal on to its children.
        if self.driver == "postgres" {
            process.signal("QUIT");
            let _ = process.0.wait();
        }
    }

    /// The rows, with `|` between their values.
    #[track_caller]
    pub fn query(&self, sql: &str) -> String {
        self.client("foodb", sql).succeeded().trim_end().replace('\t', "|")
    }

    /// As [`Self::query`], but empty while a table is missing.
    pub fn peek(&self, sql: &str) -> String {
        self.client("foodb", sql).stdout.trim_end().replace('\t', "|")
    }

    fn client(&self, database: &str, sql: &str) -> Finished {
        let mut client = self.command(&match self.driver {
            "mysql" => {
                format!("mariadb --no-defaults -h 127.0.0.1 -P {} -u root -BN {database} -e", self.port)
            }
            _ => format!("psql -XAt -h 127.0.0.1 -p {} -U postgres -d {database} -c", self.port),
        });
        finish(client.arg(sql), "")
    }

    fn command(&self, line: &str) -> Command {
        let words = Vec::from_iter(line.split_whitespace());
        let mut command = self.scratch.command(words[0], &words[1..]);
        command.env("HOME", self.scratch.path("")).env("LC_ALL", "C");
        if self.is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }
}

/// What it has committed outlives the process, though not the machine.
const SMALL_INNODB: &str =
    "--innodb-log-file-size=16M --innodb-flush-log-at-trx-commit=2 --innodb-use-native-aio=0";

impl Drop for Server {
    fn drop(&mut self) {
        self.crash();
    }
}
