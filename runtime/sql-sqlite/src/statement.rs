//! A statement's arguments and rows.

use pipesmith_core::{Arena, Entry, Value, error, number};
use pipesmith_sql::time::{self, Time};
use pipesmith_sql::{Argument, EachRow, Failure, float};
use rusqlite::Statement;
use rusqlite::types::ValueRef;

use crate::failure;

pub fn bind(
    statement: &mut Statement,
    arguments: &[Argument],
    writes_sqlite_times: bool,
) -> Result<(), Failure> {
    // SQLite takes `$2` for a name, and numbers names as it meets them. Looking one up is a linear search.
    let has_numbers = statement.parameter_name(1).is_some_and(|name| name.starts_with('$'));
    for index in 1..=statement.parameter_count() {
        let name = has_numbers.then(|| statement.parameter_name(index)).flatten();
        let place = name.and_then(|name| name.strip_prefix('$')?.parse().ok()).unwrap_or(index);
        let Some(argument) = arguments.get(place.wrapping_sub(1)) else {
            return Err(error!("the query takes argument {place}, and is given {}", arguments.len()).into());
        };
        let text;
        let value = match argument {
            Argument::Null => ValueRef::Null,
            Argument::Bool(bool) => ValueRef::Integer((*bool).into()),
            Argument::Int(int) => ValueRef::Integer(*int),
            Argument::Uint(uint) => {
                text = uint.to_string();
                exact_number(text.as_bytes())
            }
            Argument::Float(float) => ValueRef::Real(*float),
            Argument::Number(text) => exact_number(text),
            Argument::Text(text) => ValueRef::Text(text),
            Argument::Bytes(bytes) => ValueRef::Blob(bytes),
            Argument::Time(time) => {
                text = time_text(time, writes_sqlite_times);
                ValueRef::Text(text.as_bytes())
            }
        };
        statement.raw_bind_parameter(index, value).map_err(failure)?;
    }
    Ok(())
}

/// A number if that gives the same digits back, and else the text, for the column's affinity to settle.
fn exact_number(text: &[u8]) -> ValueRef<'_> {
    let mut again = Vec::new();
    let number = match Value::Number(text).numeric() {
        Value::Int(int) => {
            number::write_int(int, &mut again);
            ValueRef::Integer(int)
        }
        Value::Float(float) if text.contains(&b'.') => {
            number::write_json_float(float, &mut again);
            ValueRef::Real(float)
        }
        _ => ValueRef::Null,
    };
    if again == text { number } else { ValueRef::Text(text) }
}

fn time_text(time: &Time, writes_sqlite_times: bool) -> String {
    if writes_sqlite_times {
        return time.wall_clock() + &time.offset(":");
    }
    let offset = time.offset("");
    let zone = if time.abbreviation.is_empty() { &offset } else { &time.abbreviation };
    format!("{} {offset} {zone}", time.wall_clock())
}

pub fn read(statement: &mut Statement, each: &mut EachRow) -> Result<(), Failure> {
    let (mut rows, mut known) = (statement.raw_query(), None);
    while let Some(row) = rows.next().map_err(failure)? {
        // Only after a step, which prepares the statement again if its tables have changed.
        let columns = known.get_or_insert_with(|| columns(row.as_ref()));
        Arena::with(|arena| {
            let entries = columns.iter().enumerate().map(|(index, (name, holds_times))| {
                let value = match row.get_ref(index).unwrap_or(ValueRef::Null) {
                    ValueRef::Null => Value::Null,
                    ValueRef::Integer(int) => Value::Int(int),
                    ValueRef::Real(real) => float(real),
                    ValueRef::Text(text) if *holds_times => time::value(text, arena),
                    ValueRef::Text(text) | ValueRef::Blob(text) => Value::String(text),
                };
                Entry::new(name.as_bytes(), value)
            });
            each(arena.object(entries))
        })?;
    }
    Ok(())
}

/// Each one's name, and whether it is declared to hold times.
fn columns(statement: &Statement) -> Vec<(String, bool)> {
    let is_time =
        |ty: &str| ["DATE", "DATETIME", "TIMESTAMP"].iter().any(|name| name.eq_ignore_ascii_case(ty));
    statement
        .columns()
        .map(|column| (column.name().to_owned(), column.decl_type().is_some_and(is_time)))
        .collect()
}
