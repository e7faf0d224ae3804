//! The forms in which `consume` prints a record.

use std::io::Write;
use std::str::FromStr;

use pipesmith_core::json::{self, Style};
use pipesmith_core::{Arena, Result, Timestamp};

use super::{Exit, write_table};
use crate::Record;

/// A table is printed, and another begun, at this many rows.
const TABLE_ROWS: usize = 10_000;

pipesmith_core::choices! {
    pub enum Output {
        Dynamic = "dynamic",
        Text = "text",
        Raw = "raw",
        Binary = "binary",
        Json = "json",
        Table = "table",
        FullTable = "full-table",
    }
}

pub(super) enum Printer {
    Lines { write: fn(&[u8], &mut Vec<u8>) -> Result<()>, with_key: bool, line: Vec<u8> },
    Template(Template),
    Table { columns: Vec<String>, rows: Vec<Vec<String>> },
}

impl Printer {
    pub fn new(output: Output, with_key: bool) -> Self {
        let write = match output {
            Output::Dynamic | Output::Text | Output::Raw => write_unchanged,
            Output::Binary => write_hex,
            Output::Json => write_indented,
            Output::Table | Output::FullTable => {
                return Self::Table { columns: Vec::new(), rows: Vec::new() };
            }
        };
        Self::Lines { write, with_key, line: Vec::new() }
    }

    pub fn print(
        &mut self,
        record: &Record,
        partition: i32,
        offset: u64,
        out: &mut dyn Write,
    ) -> Result<(), Exit> {
        let unfit =
            |cause: pipesmith_core::Error| cause.context(format_args!("--output can't show offset {offset}"));
        match self {
            Self::Lines { write, with_key, line } => {
                line.clear();
                if *with_key {
                    line.extend([b"[", key_of(record), b"] "].into_iter().flatten());
                }
                write(record.value, line).map_err(unfit)?;
                line.push(b'\n');
                out.write_all(line)?;
            }
            Self::Template(template) => template.print(record, partition, offset, out)?,
            Self::Table { columns, rows } => {
                rows.push(table_row(record.value, columns).map_err(unfit)?);
                if rows.len() >= TABLE_ROWS {
                    self.flush(out)?;
                }
            }
        }
        Ok(())
    }

    pub fn flush(&mut self, out: &mut dyn Write) -> std::io::Result<()> {
        if let Self::Table { columns, rows } = self
            && !rows.is_empty()
        {
            write_table(out, columns, &std::mem::take(rows))?;
        }
        out.flush()
    }
}

fn key_of<'a>(record: &Record<'a>) -> &'a [u8] {
    record.key.unwrap_or(b"null")
}

fn write_unchanged(value: &[u8], line: &mut Vec<u8>) -> Result<()> {
    line.extend_from_slice(value);
    Ok(())
}

fn write_hex(value: &[u8], line: &mut Vec<u8>) -> Result<()> {
    for (index, byte) in value.iter().enumerate() {
        write!(line, "{}{byte:02x}", if index == 0 { "" } else { " " })?;
    }
    Ok(())
}

fn write_indented(value: &[u8], line: &mut Vec<u8>) -> Result<()> {
    let style = Style { escape_html: false, indent: Some(b"  ") };
    Arena::with(|arena| json::write_styled(json::parse(value, arena)?, style, line))
}

/// The fields of a JSON object under `columns`, which gains those that it lacks.
fn table_row(value: &[u8], columns: &mut Vec<String>) -> Result<Vec<String>> {
    Arena::with(|arena| {
        let mut row = vec![String::new(); columns.len()];
        for entry in json::parse(value, arena)?.as_object()? {
            let name = String::from_utf8_lossy(entry.key);
            let cell = String::from_utf8_lossy(entry.value.to_text(arena)?).into_owned();
            match columns.iter().position(|column| *column == name) {
                Some(column) => row[column] = cell,
                None => {
                    columns.push(name.into_owned());
                    row.push(cell);
                }
            }
        }
        Ok(row)
    })
}

pub(super) struct Template(Vec<Piece>);

enum Piece {
    Text(String),
    Key,
    Value,
    Partition,
    Offset,
    Time,
    Metadata(String),
}

impl FromStr for Template {
    type Err = String;

    fn from_str(mut rest: &str) -> Result<Self, String> {
        let mut pieces = Vec::new();
        while let Some((text, opened)) = rest.split_once("{{") {
            // In `{{{value}}` the first brace is text, as when a template writes JSON.
            let inner = opened.trim_start_matches('{');
            pieces.push(Piece::Text(format!("{text}{}", &opened[..opened.len() - inner.len()])));
            let (name, after) = inner.split_once("}}").ok_or("a {{ is never closed")?;
            pieces.push(match name.trim() {
                "key" => Piece::Key,
                "value" => Piece::Value,
                "offset" => Piece::Offset,
                "partition" => Piece::Partition,
                "time" => Piece::Time,
                other => {
                    Piece::Metadata(other.strip_prefix("metadata.").map(str::to_owned).ok_or_else(|| {
                        format!("{other} is none of key, value, offset, partition, time and metadata.NAME")
                    })?)
                }
            });
            rest = after;
        }
        pieces.push(Piece::Text(format!("{rest}\n")));
        Ok(Self(pieces))
    }
}

impl Template {
    fn print(
        &self,
        record: &Record,
        partition: i32,
        offset: u64,
        out: &mut dyn Write,
    ) -> std::io::Result<()> {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Text(text) => out.write_all(text.as_bytes()),
            Piece::Key => out.write_all(key_of(record)),
            Piece::Value => out.write_all(record.value),
            Piece::Partition => write!(out, "{partition}"),
            Piece::Offset => write!(out, "{offset}"),
            Piece::Time => out.write_all(&rfc3339(record.timestamp)),
            Piece::Metadata(name) => out.write_all(record.headers.get(name.as_bytes()).unwrap_or_default()),
        })
    }
}

fn rfc3339(millis: i64) -> Vec<u8> {
    let mut text = Vec::new();
    Timestamp::utc(millis.div_euclid(1000), millis.rem_euclid(1000) as u32 * 1_000_000)
        .write_rfc3339(&mut text);
    text
}
