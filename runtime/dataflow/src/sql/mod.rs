//! `sql()`: SQLite over the state in memory.

mod frame;
mod sum;
#[cfg(test)]
mod tests;
mod values;
mod virtual_table;

use anyhow::{Context as _, Result, anyhow, bail};
pub use frame::{ColumnSchema, LazyDf, Rows, StateFrame, frame};
use rusqlite::Connection;
use rusqlite::config::DbConfig;

use crate::context::{self, Context};
use crate::state::{Address, Cell, ColumnType};

/// Runs a query over the service's states, as they are now.
pub fn sql(query: &str) -> Result<LazyDf> {
    run(query, None)
}

/// `shadow` stands in for the table of its name.
fn run(query: &str, shadow: Option<&LazyDf>) -> Result<LazyDf> {
    let outcome = context::read(|context| {
        let service = context.service().context("no dataflow is running on this thread")?;
        let tables: Vec<String> = service.visible.iter().map(|(name, _)| table_name(name)).collect();
        if is_show_tables(query) {
            let rows = tables.into_iter().map(|name| vec![Some(Cell::String(name.into()))]).collect();
            return LazyDf::new(None, vec![("name".to_owned(), Some(ColumnType::String))], rows);
        }
        let database = match service.database.get() {
            Some(database) => database,
            None => connect(context).map(|database| service.database.get_or_init(|| database))?,
        };
        let outcome = match shadow {
            Some(frame) => select_over(database, frame, query),
            None => select(database, query),
        };
        outcome.map_err(|cause| match cause.to_string() {
            said if said.starts_with("no such table") => {
                anyhow!("{said}; the tables are [{}]", tables.join(", "))
            }
            _ => cause,
        })
    });
    outcome.map_err(|cause| anyhow!("sql: {cause}"))
}

fn table_name(state: &str) -> String {
    state.replace('-', "_")
}

fn is_show_tables(query: &str) -> bool {
    let mut words = query.split(|c: char| c.is_whitespace() || c == ';').filter(|word| !word.is_empty());
    let mut next_is = |expected: &str| words.next().unwrap_or_default().eq_ignore_ascii_case(expected);
    next_is("show") && next_is("tables") && next_is("")
}

fn connect(context: &Context) -> rusqlite::Result<Connection> {
    let database = Connection::open_in_memory()?;
    // A misspelt "column" must be an error, and not a string.
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    database.execute_batch("PRAGMA case_sensitive_like = ON; PRAGMA temp_store = MEMORY;")?;
    sum::register(&database)?;
    for (name, address) in context.service().iter().flat_map(|service| &service.visible) {
        let schema = &context.services[address.service].layout.states[address.table];
        for alias in [name, &table_name(name)] {
            virtual_table::register(&database, alias, schema, *address)?;
        }
    }
    Ok(database)
}

fn select(database: &Connection, query: &str) -> Result<LazyDf> {
    // Some statements act as they are prepared, so they are refused before that.
    let keyword = skip_comments(query).split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    let is_query = ["select", "with", "values"].iter().any(|known| keyword.eq_ignore_ascii_case(known));
    let Some(mut statement) =
        is_query.then(|| database.prepare(query)).transpose()?.filter(|it| it.readonly())
    else {
        bail!("only SELECT is allowed: state changes through its accessor");
    };

    let describe =
        |it: rusqlite::Column| (it.name().to_owned(), it.decl_type().and_then(values::declared_type));
    let columns: Vec<_> = statement.columns().map(describe).collect();
    let read = |row: &rusqlite::Row| {
        columns.iter().enumerate().map(|(at, (_, ty))| Ok(values::from_sql(row.get_ref(at)?, *ty))).collect()
    };
    virtual_table::take_last_read();
    let rows = statement.query_map([], read)?.collect::<rusqlite::Result<_>>()?;
    LazyDf::new(virtual_table::take_last_read().and_then(visible_name), columns, rows)
}

fn visible_name(address: Address) -> Option<String> {
    context::read(|context| {
        let (name, _) = context.service()?.visible.iter().find(|visible| visible.1 == address)?;
        Some(table_name(name))
    })
}

fn skip_comments(mut query: &str) -> &str {
    loop {
        query = query.trim_start();
        let opened = |(start, end)| Some((query.strip_prefix(start)?, end));
        let Some((comment, end)) = [("--", "\n"), ("/*", "*/")].into_iter().find_map(opened) else {
            return query;
        };
        query = comment.split_once(end).map_or("", |(_, rest)| rest);
    }
}

/// Copies `frame` into a real table, which SQLite prefers to a virtual one of the same name.
fn select_over(database: &Connection, frame: &LazyDf, query: &str) -> Result<LazyDf> {
    // Dropping the transaction rolls it back, and takes the table away again.
    let transaction = database.unchecked_transaction()?;
    let table = values::quoted(&frame.name());
    let columns = frame.columns().iter().map(|column| (column.name.as_str(), column.declared()));
    transaction.execute_batch(&values::create_table(&table, columns))?;

    let slots = vec!["?"; frame.columns().len()].join(", ");
    let mut insert = transaction.prepare(&format!("INSERT INTO {table} VALUES ({slots})"))?;
    for row in frame.cells() {
        insert.execute(rusqlite::params_from_iter(row))?;
    }
    select(&transaction, query)
}
