//! Creating a store, and refusing a file that isn't one that this release can read.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use pipesmith_core::{Result, bail, error};
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite::types::FromSql;

use super::{Store, fault};
use crate::batch::Batch;

pub(super) const FILE_NAME: &str = "topics.db";
/// "PIPE", in SQLite's `application_id`.
const APPLICATION: i32 = 0x5049_5045;
/// In SQLite's `user_version`. It covers the tables, the batches and the changelogs.
const VERSION: i32 = 1;
const WRITE_LOCK_WAIT: Duration = Duration::from_secs(300);
/// Reading a larger file whole would delay every start. Its damage is found where it is read.
const MAX_EXAMINED_BYTES: u64 = 16 << 20;

/// These are fixed when the file is made, and can't be set inside a transaction.
const FILE_SETTINGS: &str =
    "PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;";
const CONNECTION_SETTINGS: &str = "PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 33554432;";

const TABLES: &str = "
    CREATE TABLE sequence (next INTEGER NOT NULL) STRICT;
    INSERT INTO sequence VALUES (0);

    CREATE TABLE topics (
        name TEXT PRIMARY KEY,
        first_offset INTEGER NOT NULL DEFAULT 0,
        next_offset INTEGER NOT NULL DEFAULT 0,
        bytes INTEGER NOT NULL DEFAULT 0,
        retain_millis INTEGER,
        retain_bytes INTEGER
    ) STRICT, WITHOUT ROWID;

    CREATE TABLE batches (
        sequence INTEGER PRIMARY KEY,
        topic TEXT NOT NULL,
        end_offset INTEGER NOT NULL,
        records INTEGER NOT NULL,
        written INTEGER NOT NULL,
        data BLOB NOT NULL
    ) STRICT;
    CREATE UNIQUE INDEX batches_by_offset ON batches (topic, end_offset);

    CREATE TABLE positions (
        consumer_group TEXT,
        consumer TEXT,
        topic TEXT,
        next_offset INTEGER NOT NULL,
        failed INTEGER NOT NULL,
        holds INTEGER NOT NULL,
        PRIMARY KEY (consumer_group, consumer, topic)
    ) STRICT, WITHOUT ROWID;

    CREATE TABLE changes (
        id INTEGER PRIMARY KEY,
        consumer_group TEXT NOT NULL,
        consumer TEXT NOT NULL,
        data BLOB NOT NULL
    ) STRICT;
    CREATE INDEX changes_by_consumer ON changes (consumer_group, consumer);
";

impl Store {
    /// Opens the store in `directory`, making both if they are missing.
    pub fn open(directory: &Path) -> Result<Self> {
        // One process at a time, since SQLite doesn't wait its turn to switch a new file to WAL.
        let _turn = fs::create_dir_all(directory)
            .and_then(|()| File::open(directory))
            .and_then(|folder| folder.lock().map(|()| folder))
            .map_err(|cause| error!("cannot use the data directory {}: {cause}", directory.display()))?;

        // An absolute path can't be mistaken for a `file:` URI.
        let path = std::path::absolute(directory.join(FILE_NAME))?;
        let connection = Connection::open(&path).map_err(|cause| fault(&path, cause))?;
        let store = Self { connection, path, examined: false.into() };
        store.connection.busy_timeout(WRITE_LOCK_WAIT).map_err(|cause| store.fault(cause))?;

        store.checkpoint_on_close(false)?;
        let is_new = store.check_format()?;
        store.checkpoint_on_close(true)?;
        store.connection.execute_batch(CONNECTION_SETTINGS).map_err(|cause| store.fault(cause))?;
        if is_new {
            store.create()?;
        }
        Ok(store)
    }

    /// Opens the store in `directory` if there is one.
    pub fn open_existing(directory: &Path) -> Result<Option<Self>> {
        directory.join(FILE_NAME).exists().then(|| Self::open(directory)).transpose()
    }

    /// Closing normally folds the log into the file, which must not happen to one that we refuse.
    fn checkpoint_on_close(&self, on: bool) -> Result<()> {
        let set = self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !on);
        set.map(drop).map_err(|cause| self.fault(cause))
    }

    fn number<T: FromSql + Default>(&self, query: &str) -> Result<T> {
        Ok(self.row(query, [], |row| row.get(0))?.unwrap_or_default())
    }

    /// Returns whether the file is still empty.
    fn check_format(&self) -> Result<bool> {
        let tables: i32 = self.number("SELECT count(*) FROM sqlite_schema")?;
        let path = self.path.display();
        match (
            tables,
            self.number::<i32>("PRAGMA application_id")?,
            self.number::<i32>("PRAGMA user_version")?,
        ) {
            (0, 0, 0) => Ok(true),
            (_, APPLICATION, VERSION) => self.horizon().map(|_| false),
            (_, APPLICATION, version) if version > VERSION => bail!(
                "the store {path} has format version {version}, and this release reads version {VERSION}: \
                 use the newer Pipesmith that wrote it, or another --data-dir"
            ),
            _ => bail!("{path} is not a Pipesmith store: move it away, or use another --data-dir"),
        }
    }

    /// Fails if a page or a batch is damaged, so that nothing is written on top of the damage.
    pub(super) fn examine(&self) -> Result<()> {
        if self.number::<u64>("PRAGMA page_count")? * self.number::<u64>("PRAGMA page_size")?
            > MAX_EXAMINED_BYTES
        {
            return Ok(());
        }
        let verdict = self.row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0))?;
        if let Some(fault) = verdict.filter(|verdict| verdict != "ok") {
            return Err(self.damaged(fault.lines().last().unwrap_or_default()));
        }
        let batches = "SELECT data, 'a batch of topic ' || topic FROM batches
                       UNION ALL SELECT data, 'the state of ' || consumer_group || '/' || consumer FROM changes";
        let unsound = self.rows(batches, [], |row| {
            (!Batch::is_intact(row.get_ref(0)?.as_blob()?)).then(|| row.get::<_, String>(1)).transpose()
        })?;
        let first = unsound.into_iter().flatten().next();
        first.map_or(Ok(()), |what| Err(self.damaged(format_args!("{what} is unreadable"))))
    }

    fn create(&self) -> Result<()> {
        self.examined.set(true);
        self.connection.execute_batch(FILE_SETTINGS).map_err(|cause| self.fault(cause))?;
        self.write(|connection| {
            connection.execute_batch(TABLES)?;
            connection.pragma_update(None, "application_id", APPLICATION)?;
            connection.pragma_update(None, "user_version", VERSION)
        })
    }
}
