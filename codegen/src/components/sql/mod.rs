//! The SQL inputs, processors and outputs.

mod checks;

pub use checks::keeps_no_rows;

use super::batching::BATCHING;
use super::inputs::AUTO_REPLAY_NACKS;
use super::network::STRINGS;
use super::{Component, Field, Kind, Type};

/// The fields that say how to reach the database, around a component's own.
macro_rules! connected {
    ($($own:expr),* $(,)?) => {
        &[DRIVER, LINKED, DSN, $($own,)* INIT_FILES, INIT_STATEMENT, IDLE_TIME, LIFE_TIME, MAX_IDLE, MAX_OPEN]
    };
}

const DRIVER: Field = Field::new(
    "driver",
    Type::Choice(&["mysql", "postgres", "sqlite"]),
    "The kind of database. Only its driver is linked, or all three if a variable names it.",
);
const LINKED: Field = Field::new("linked", Type::Derived, "");
const DSN: Field =
    Field::new("dsn", Type::String, "Where the database is, in the form that Go's driver takes.");
const INIT_FILES: Field = Field::new(
    "init_files",
    STRINGS,
    "Files of SQL, or globs, to run once on connecting. A failure only warns.",
)
.or("[]");
const INIT_STATEMENT: Field =
    Field::new("init_statement", Type::String, "SQL to run once, after `init_files`.").or("''");
const IDLE_TIME: Field =
    Field::new("conn_max_idle_time", Type::Duration, "How long a connection may lie unused.").optional();
const LIFE_TIME: Field =
    Field::new("conn_max_life_time", Type::Duration, "How long a connection may be reused.").optional();
const MAX_IDLE: Field =
    Field::new("conn_max_idle", Type::Int, "How many unused connections are kept.").or("2");
const MAX_OPEN: Field =
    Field::new("conn_max_open", Type::Int, "The most connections; 0 is no limit.").or("0");

const TABLE: Field = Field::new("table", Type::String, "The table, as it is written in SQL.");
const COLUMNS: Field = Field::new("columns", STRINGS, "The columns, as they are written in SQL.");
const WHERE: Field =
    Field::new("where", Type::String, "A condition, with `?` for each argument on every driver.").or("''");
const PREFIX: Field = Field::new("prefix", Type::String, "SQL to put before the statement.").or("''");
const SUFFIX: Field = Field::new("suffix", Type::String, "SQL to put after the statement.").or("''");
const OPTIONS: Field =
    Field::new("options", STRINGS, "Words between `INSERT` and `INTO`, such as `IGNORE`.").or("[]");
const ROW: Field = Field::new("args_mapping", Type::Mapping, "Gives an array with a value for each column.");
const ARGUMENTS: Field =
    Field::new("args_mapping", Type::Mapping, "Gives an array with a value for each placeholder.").optional();
const MAX_IN_FLIGHT: Field =
    Field::new("max_in_flight", Type::Count, "How many batches are written at once; 1 keeps their order.")
        .or("64");

const STATEMENT: &str = "The SQL. Its placeholders are `$1`, `$2` on PostgreSQL, and otherwise `?`.";
/// It is read once `unsafe_dynamic_query` is known.
const QUERY: Field = Field::new("query", Type::Raw, STATEMENT);
const DYNAMIC: Field = Field::new(
    "unsafe_dynamic_query",
    Type::Bool,
    "Interpolate each query. A message can then inject SQL, unless you escape it.",
)
.or("false")
.compile_time();
const EXEC_ONLY: Field = Field::new(
    "exec_only",
    Type::Bool,
    "Discard the rows and keep the message. By default, true for every query but the last.",
)
.optional();

const fn queries(item: &'static Type) -> Field {
    Field::new("queries", Type::List(item), "More to run after `query`, in one transaction for each message.")
        .or("[]")
}

pub const ALL: &[Component] = &[
    Component::new(Kind::Input, "sql_raw", "sql::input::raw", "Runs a query, reads a message for each row, and ends.")
        .fields(connected![Field::new("query", Type::String, STATEMENT), ARGUMENTS, AUTO_REPLAY_NACKS])
        .finish(checks::connection)
        .example("driver: postgres\ndsn: ${DATABASE}\nquery: SELECT * FROM orders WHERE status = $1\nargs_mapping: root = [\"open\"]"),
    Component::new(Kind::Input, "sql_select", "sql::input::select", "Reads a message for each row of a table, and ends.")
        .fields(connected![TABLE, COLUMNS, WHERE, ARGUMENTS, PREFIX, SUFFIX, AUTO_REPLAY_NACKS])
        .finish(checks::select)
        .example("driver: sqlite\ndsn: file:shop.db\ntable: orders\ncolumns: [id, total]\nsuffix: ORDER BY id"),
    Component::new(Kind::Processor, "sql_insert", "sql::processor::insert", "Inserts a row for each message, and leaves the message as it is.")
        .fields(connected![TABLE, COLUMNS, ROW, PREFIX, SUFFIX, OPTIONS])
        .finish(checks::insert)
        .example("driver: mysql\ndsn: ${DATABASE}\ntable: orders\ncolumns: [id, total]\nargs_mapping: root = [this.id, this.total]"),
    Component::new(Kind::Processor, "sql_raw", "sql::processor::raw", "Runs queries for each message, which becomes the array of rows.")
        .fields(connected![
            QUERY.optional(),
            DYNAMIC,
            ARGUMENTS,
            EXEC_ONLY,
            queries(&Type::Object("Item", &[QUERY, ARGUMENTS, EXEC_ONLY])),
        ])
        .finish(checks::raw)
        .example("driver: postgres\ndsn: ${DATABASE}\nquery: SELECT sum(total) FROM orders WHERE customer = $1\nargs_mapping: root = [this.customer]"),
    Component::new(Kind::Processor, "sql_select", "sql::processor::select", "Replaces each message with the array of rows that it selects.")
        .fields(connected![TABLE, COLUMNS, WHERE, ARGUMENTS, PREFIX, SUFFIX])
        .finish(checks::select)
        .example("driver: sqlite\ndsn: file:shop.db\ntable: customers\ncolumns: [name]\nwhere: id = ?\nargs_mapping: root = [this.customer]"),
    Component::new(Kind::Output, "sql_insert", "sql::output::insert", "Inserts a row for each message, with one statement for each batch.")
        .fields(connected![TABLE, COLUMNS, ROW, PREFIX, SUFFIX, OPTIONS, MAX_IN_FLIGHT, BATCHING])
        .finish(checks::insert)
        .example("driver: postgres\ndsn: ${DATABASE}\ntable: orders\ncolumns: [id, total]\nargs_mapping: root = [this.id, this.total]\nsuffix: ON CONFLICT DO NOTHING\nbatching: {count: 500, period: 1s}"),
    Component::new(Kind::Output, "sql_raw", "sql::output::raw", "Runs statements for each message.")
        .fields(connected![
            QUERY.optional(),
            DYNAMIC,
            ARGUMENTS,
            queries(&Type::Object("Item", &[QUERY, ARGUMENTS])),
            MAX_IN_FLIGHT,
            BATCHING,
        ])
        .finish(checks::raw)
        .example("driver: mysql\ndsn: ${DATABASE}\nquery: UPDATE orders SET status = ? WHERE id = ?\nargs_mapping: root = [this.status, this.id]"),
];
