//! Arguments and rows, with the types that Go's driver gives them.

use mysql::consts::ColumnType::{self, *};
use mysql::{Column, Row};
use pipesmith_core::{Arena, Entry, Result, Timestamp, Value};
use pipesmith_dsn::mysql::Options;
use pipesmith_sql::time::{self, Time};
use pipesmith_sql::{Argument, float};
use pipesmith_time::Zone;

/// What Go makes of `0000-00-00`: the start of the year 1.
const ZERO_TIME: Timestamp = Timestamp::utc(-62_135_596_800, 0);

pub struct Conversions {
    zone: Zone,
    parse_time: bool,
    columns_with_alias: bool,
}

impl Conversions {
    pub fn new(options: &Options) -> Result<Self> {
        Ok(Self {
            zone: Zone::prepare(options.location.as_bytes()).map_err(|cause| cause.context("`loc`"))?,
            parse_time: options.parse_time,
            columns_with_alias: options.columns_with_alias,
        })
    }

    pub fn bound(&self, argument: &Argument) -> mysql::Value {
        match argument {
            Argument::Null => mysql::Value::NULL,
            Argument::Bool(bool) => mysql::Value::Int((*bool).into()),
            Argument::Int(int) => mysql::Value::Int(*int),
            Argument::Uint(uint) => mysql::Value::UInt(*uint),
            Argument::Float(float) => mysql::Value::Double(*float),
            Argument::Number(bytes) | Argument::Text(bytes) | Argument::Bytes(bytes) => bytes.clone().into(),
            Argument::Time(time) => Time::from(&self.zone.at(time.seconds, time.nanos)).wall_clock().into(),
        }
    }

    pub fn names(&self, columns: &[Column]) -> Vec<Vec<u8>> {
        let name = |column: &Column| match column.table_ref() {
            table if self.columns_with_alias && !table.is_empty() => {
                [table, b".", column.name_ref()].concat()
            }
            _ => column.name_ref().to_vec(),
        };
        columns.iter().map(name).collect()
    }

    pub fn object<'a>(&self, names: &'a [Vec<u8>], row: &'a Row, arena: &'a Arena) -> Value<'a> {
        let entries = names.iter().zip(row.columns_ref()).enumerate().map(|(index, (name, column))| {
            Entry::new(name, row.as_ref(index).map_or(Value::Null, |value| self.value(value, column, arena)))
        });
        arena.object(entries)
    }

    /// A prepared statement's values have types, and a text query's are all text.
    fn value<'a>(&self, value: &'a mysql::Value, column: &Column, arena: &'a Arena) -> Value<'a> {
        let text = match *value {
            mysql::Value::NULL => return Value::Null,
            mysql::Value::Int(int) => return Value::Int(int),
            mysql::Value::UInt(uint) => return uint.try_into().map_or(Value::Uint(uint), Value::Int),
            mysql::Value::Double(double) => return float(double),
            // Widening it would turn 0.1 into 0.10000000149011612.
            mysql::Value::Float(single) => single.to_string(),
            mysql::Value::Bytes(ref text) => return self.typed(text, column.column_type(), arena),
            mysql::Value::Date(year, month, day, ..) if is_date(column.column_type()) => {
                format!("{year:04}-{month:02}-{day:02}")
            }
            mysql::Value::Date(year, month, day, hour, minute, second, micros) => {
                format!(
                    "{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}{}",
                    fraction(micros, column)
                )
            }
            mysql::Value::Time(is_negative, days, hours, minute, second, micros) => {
                let sign = if is_negative { "-" } else { "" };
                let hours = u64::from(days) * 24 + u64::from(hours);
                format!("{sign}{hours:02}:{minute:02}:{second:02}{}", fraction(micros, column))
            }
        };
        self.typed(arena.bytes(text.as_bytes()), column.column_type(), arena)
    }

    fn typed<'a>(&self, text: &'a [u8], ty: ColumnType, arena: &'a Arena) -> Value<'a> {
        let digits = || str::from_utf8(text).unwrap_or_default();
        let is_time = is_date(ty) || matches!(ty, MYSQL_TYPE_DATETIME | MYSQL_TYPE_TIMESTAMP);
        let typed = match ty {
            MYSQL_TYPE_TINY | MYSQL_TYPE_SHORT | MYSQL_TYPE_INT24 | MYSQL_TYPE_LONG | MYSQL_TYPE_LONGLONG
            | MYSQL_TYPE_YEAR => {
                digits().parse().map(Value::Int).or_else(|_| digits().parse().map(Value::Uint)).ok()
            }
            MYSQL_TYPE_FLOAT | MYSQL_TYPE_DOUBLE => digits().parse().ok().map(float),
            _ if is_time && self.parse_time => {
                self.timestamp(text).map(|time| Value::Timestamp(arena.alloc(time)))
            }
            _ => None,
        };
        typed.unwrap_or(Value::String(text))
    }

    fn timestamp(&self, text: &[u8]) -> Option<Timestamp<'static>> {
        if text.starts_with(b"0000-00-00") {
            return Some(ZERO_TIME);
        }
        time::parse(text).map(|wall| self.zone.at_wall_clock(wall.seconds, wall.nanos))
    }
}

fn is_date(ty: ColumnType) -> bool {
    matches!(ty, MYSQL_TYPE_DATE | MYSQL_TYPE_NEWDATE)
}

/// With as many digits as the column has. An expression's count may be unknown.
fn fraction(micros: u32, column: &Column) -> String {
    match usize::from(column.decimals()) {
        digits @ 1..=6 => format!(".{micros:06}")[..=digits].to_owned(),
        _ if micros == 0 => String::new(),
        _ => format!(".{micros:06}"),
    }
}
