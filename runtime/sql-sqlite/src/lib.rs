//! The SQL driver for SQLite.

mod statement;

use std::time::Duration;

use pipesmith_core::{Arena, Result, error, packed};
use pipesmith_dsn::sqlite::Dsn;
use pipesmith_host::stop;
use pipesmith_sql::{Argument, Capacity, Connection, Database, EachRow, Failure, holds_several};
use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::{Batch, ErrorCode, ffi};

/// How long a lock is waited for before that is logged.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
/// `SQLITE_MAX_VARIABLE_NUMBER`.
const MAX_ARGUMENTS: usize = 32_766;

pub fn open(dsn: &str) -> Result<Box<dyn Database>> {
    Ok(Box::new(File(Dsn::parse(dsn)?)))
}

struct File(Dsn);

impl Database for File {
    fn name(&self) -> String {
        format!("the SQLite database {}", self.0.path)
    }

    fn connect(&self) -> Result<Box<dyn Connection>, Failure> {
        let database = rusqlite::Connection::open(&self.0.location).map_err(failure)?;
        database.busy_timeout(BUSY_TIMEOUT).map_err(failure)?;
        let mut connection = SqliteConnection { database, writes_sqlite_times: self.0.writes_sqlite_times };
        // SQLite's own default, which the bundled build changes.
        connection.script("PRAGMA foreign_keys = OFF")?;
        self.0.pragmas.iter().try_for_each(|pragma| connection.script(&format!("PRAGMA {pragma}")))?;
        // The file is not read until a statement needs it.
        connection.script("PRAGMA schema_version")?;
        Ok(Box::new(connection))
    }

    fn is_embedded(&self) -> bool {
        true
    }
}

struct SqliteConnection {
    database: rusqlite::Connection,
    writes_sqlite_times: bool,
}

impl Connection for SqliteConnection {
    fn query(&mut self, sql: &str, arguments: &[Argument], each: &mut EachRow) -> Result<(), Failure> {
        let mut run = |statement: &mut rusqlite::Statement| {
            statement::bind(statement, arguments, self.writes_sqlite_times)?;
            statement::read(statement, each)
        };
        if !holds_several(sql) {
            return match self.database.prepare_cached(sql) {
                Err(rusqlite::Error::Empty) => Ok(()),
                prepared => run(&mut *prepared.map_err(failure)?),
            };
        }
        let mut statements = Batch::new(&self.database, sql);
        while let Some(mut statement) = statements.next().map_err(failure)? {
            run(&mut statement)?;
        }
        Ok(())
    }

    /// Without a write-ahead log a reader locks writers out, so one that waited for this pipeline's own
    /// output would wait for good. The rows go to a temporary database first.
    fn stream(&mut self, sql: &str, arguments: &[Argument], each: &mut EachRow) -> Result<(), Failure> {
        let journal = self.database.query_row("PRAGMA journal_mode", [], |row| row.get::<_, String>(0));
        if journal.map_err(failure)? == "wal" || self.database.path().is_none_or(str::is_empty) {
            return self.query(sql, arguments, each);
        }
        let spool = rusqlite::Connection::open("").map_err(failure)?;
        spool
            .execute_batch("PRAGMA journal_mode = OFF; CREATE TABLE spool (packed); BEGIN")
            .map_err(failure)?;
        let mut insert = spool.prepare("INSERT INTO spool VALUES (?)").map_err(failure)?;
        let mut bytes = Vec::new();
        self.query(sql, arguments, &mut |row| {
            bytes.clear();
            packed::write(row, &mut bytes);
            insert
                .execute([&bytes])
                .map_err(|cause| error!("cannot keep the rows in a temporary file: {cause}"))?;
            if stop::requested() { Err(error!("a stop was requested")) } else { Ok(()) }
        })?;
        let mut select = spool.prepare("SELECT packed FROM spool ORDER BY rowid").map_err(failure)?;
        let mut rows = select.raw_query();
        while let Some(row) = rows.next().map_err(failure)? {
            let bytes: Vec<u8> = row.get(0).map_err(failure)?;
            Arena::with(|arena| each(packed::read(&bytes, arena)))?;
        }
        Ok(())
    }

    fn begin(&mut self) -> Result<(), Failure> {
        self.script("BEGIN IMMEDIATE")
    }

    /// Some errors roll back by themselves.
    fn roll_back(&mut self) -> Result<(), Failure> {
        if self.database.is_autocommit() { Ok(()) } else { self.script("ROLLBACK") }
    }

    fn capacity(&self) -> Capacity {
        Capacity { arguments: MAX_ARGUMENTS, bytes: usize::MAX }
    }

    fn is_reusable(&self) -> bool {
        self.database.is_autocommit()
    }
}

fn failure(cause: rusqlite::Error) -> Failure {
    let (code, message) = match &cause {
        rusqlite::Error::SqlInputError { error, msg, .. } => (Some(*error), error!("{msg}")),
        other => (other.sqlite_error().copied(), error!("{other}")),
    };
    let awaits_a_row = code.is_some_and(|code| code.extended_code.get() == ffi::SQLITE_CONSTRAINT_FOREIGNKEY);
    match code.map(|code| code.code) {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Failure::Outage(message),
        _ if awaits_a_row || message.as_str().starts_with("no such table") => Failure::Refused(message),
        _ => Failure::Unfit(message),
    }
}
