//! `init_files` and `init_statement`.

use std::fs::File;
use std::io::read_to_string;

use pipesmith_core::{Result, Site, error};
use pipesmith_host::{log_warn, text};
use pipesmith_io::input::file::Patterns;

use crate::{Connection, Failure};

/// The scripts that have yet to run.
pub struct Init(Vec<Script>);

struct Script {
    /// For logs.
    name: String,
    sql: String,
}

impl Init {
    pub fn read(patterns: &[String], statement: &str, site: Site) -> Result<Self> {
        let mut scripts = Vec::new();
        for path in Patterns::new(patterns).expand()? {
            let sql = File::open(&path).and_then(|file| read_to_string(text::Reader::new(file)));
            let sql = sql.map_err(|cause| error!("cannot read the init file {}: {cause}", path.display()))?;
            scripts.push(Script { name: format!("{}: the init file {}", site.path, path.display()), sql });
        }
        scripts.push(Script { name: format!("{}: init_statement", site.path), sql: statement.to_owned() });
        scripts.retain(|script| !script.sql.trim().is_empty());
        Ok(Self(scripts))
    }

    pub fn is_done(&self) -> bool {
        self.0.is_empty()
    }

    /// Runs the next script, which only an outage or a conflict leaves to run again.
    pub fn run_next(&mut self, connection: &mut dyn Connection) -> Result<(), Failure> {
        let Script { name, sql } = &self.0[0];
        match connection.script(sql) {
            Err(passing @ (Failure::Outage(_) | Failure::Conflict(_))) => return Err(passing),
            Err(failure) => log_warn!("{name} failed: {}", failure.into_cause()),
            Ok(()) => {}
        }
        self.0.remove(0);
        Ok(())
    }
}
