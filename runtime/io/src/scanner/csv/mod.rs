//! A message for each row of CSV.

mod misreading;
mod row;

use std::io::Read;

use pipesmith_core::{Arena, Entry, Message, Metadata, Result, Site, Value, bail, error};
use pipesmith_host::log_warn;
use pipesmith_host::text::{self, Encoding};

use self::row::{Dialect, Row};
use super::{Limit, Scanned, Scanner, Window};

/// A wider row further down than this is only ragged.
const MAX_TITLE_ROWS: usize = 20;

pub struct Settings {
    pub custom_delimiter: Option<String>,
    pub parse_header_row: bool,
    pub lazy_quotes: bool,
    pub continue_on_error: bool,
    pub skip_rows: usize,
    pub encoding: Option<Encoding>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Scanner>> {
    Ok(Box::new(Csv::new(settings, Role::Scanner)?))
}

/// The scanner sets `@csv_row`; the input sets `@header`, and makes batches.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Scanner,
    Input { batch_count: usize },
}

impl Role {
    fn delimiter_field(self) -> &'static str {
        match self {
            Self::Scanner => "custom_delimiter",
            Self::Input { .. } => "delimiter",
        }
    }
}

pub(crate) struct Csv {
    settings: Settings,
    dialect: Dialect,
    role: Role,
}

impl Csv {
    pub(crate) fn new(mut settings: Settings, role: Role) -> Result<Self> {
        settings.custom_delimiter.take_if(|delimiter| delimiter.is_empty());
        let delimiter = settings.custom_delimiter.as_deref().unwrap_or(",");
        if delimiter.chars().count() != 1 || delimiter.contains(['"', '\r', '\n']) {
            bail!("`{}` must be one character, and not a quote or a line break", role.delimiter_field());
        }
        let dialect = Dialect { delimiter: delimiter.into(), lazy_quotes: settings.lazy_quotes };
        Ok(Self { settings, dialect, role })
    }
}

impl Scanner for Csv {
    fn scan(&self, source: &mut (dyn Read + Send), name: &str, out: &mut Scanned) -> Result<()> {
        let encoding = self.settings.encoding.unwrap_or(Encoding::Utf8);
        let mut window = Window::new(text::Reader::with_encoding(source, encoding));
        let mut table = Table {
            csv: self,
            name,
            row: Row::default(),
            line: 1,
            header: None,
            metadata: Metadata::default(),
            width: None,
            rows: 0,
            warned_of_title: false,
        };
        loop {
            let all = !window.fill_for_rereading(Limit::general(), out)?;
            let bytes = window.bytes();
            let lines =
                if all { bytes } else { &bytes[..memchr::memrchr(b'\n', bytes).map_or(0, |last| last + 1)] };
            let read = table
                .read_rows(lines, all, out)
                .map_err(|cause| cause.context(format_args!("line {}", table.line)))?;
            window.skip(read);
            Limit::general().check(window.bytes().len(), "a CSV row")?;
            if all {
                return Ok(());
            }
        }
    }
}

/// One file as it is read.
struct Table<'a> {
    csv: &'a Csv,
    name: &'a str,
    row: Row,
    line: usize,
    header: Option<Vec<Vec<u8>>>,
    /// What every row carries.
    metadata: Metadata,
    /// How many fields the first row has.
    width: Option<usize>,
    /// How many rows have become messages.
    rows: usize,
    warned_of_title: bool,
}

impl Table<'_> {
    /// Gives how much of `lines` it has read.
    fn read_rows(&mut self, lines: &[u8], all: bool, out: &mut Scanned) -> Result<usize> {
        let mut rest = lines;
        while !rest.is_empty() {
            let mut length = memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1);
            if self.line > self.csv.settings.skip_rows && !matches!(&rest[..length], b"\n" | b"\r\n" | b"\r")
            {
                let Some(row_length) = self.row.read(rest, all, &self.csv.dialect) else { break };
                length = row_length;
                Limit::general().check(rest[..length].trim_ascii_end().len(), "a CSV row")?;
                if self.csv.settings.encoding.is_none() {
                    misreading::check_encoding(&rest[..length], self.width.is_none())?;
                }
                self.take_row(&rest[..length], out)?;
            }
            self.line += memchr::memchr_iter(b'\n', &rest[..length]).count();
            rest = &rest[length..];
        }
        Ok(lines.len() - rest.len())
    }

    fn take_row(&mut self, source: &[u8], out: &mut Scanned) -> Result<()> {
        let Settings { parse_header_row, continue_on_error, .. } = self.csv.settings;
        let is_header = parse_header_row && self.header.is_none();
        if self.width.is_none() {
            self.check_first_row(source)?;
        }
        if let Some(fault) = self.row.fault.filter(|_| is_header || !continue_on_error) {
            bail!("{fault}");
        }
        let (found, width) = (self.row.fields().len(), *self.width.get_or_insert(self.row.fields().len()));
        if is_header {
            return self.take_header();
        }
        if parse_header_row && self.rows == 0 && width == 1 && found > 1 && !continue_on_error {
            bail!(
                "this row has {found} fields and the header has one; if a title stands above the header, set `skip_rows`"
            );
        }
        if found > width && self.rows < MAX_TITLE_ROWS && !std::mem::replace(&mut self.warned_of_title, true)
        {
            self.warn("this row is wider than the first; if a title stands above the table, set `skip_rows`");
        }
        let mut message = self.message()?;
        if let Some(fault) = self.row.fault {
            message.fail(error!("line {}: {fault}", self.line));
        } else if found != width {
            message.fail(error!(
                "line {}: wrong number of fields: {found}, where the first row has {width}",
                self.line
            ));
        }
        self.rows += 1;
        match self.csv.role {
            Role::Input { batch_count } if !self.rows.is_multiple_of(batch_count.max(1)) => {
                out.push_part(message)
            }
            _ => out.push(message),
        }
        Ok(())
    }

    fn take_header(&mut self) -> Result<()> {
        let header: Vec<Vec<u8>> = self.row.fields().map(<[u8]>::to_vec).collect();
        // Spreadsheets pad a title to the width of the table.
        if header.len() > 2 && header[1..].iter().all(Vec::is_empty) {
            bail!("the header names only its first column; if that is a title, set `skip_rows`");
        }
        if let Some(advice) = misreading::odd_names(&header) {
            self.warn(&advice);
        }
        if let Role::Input { .. } = self.csv.role {
            let names: Vec<Value> = header.iter().map(|name| Value::String(name)).collect();
            self.metadata.set(b"header", Value::Array(&names));
        }
        self.header = Some(header);
        Ok(())
    }

    fn message(&self) -> Result<Message> {
        let mut message = Message::default();
        Arena::with(|arena| {
            let fields = self.row.fields().map(Value::String);
            message.set_document(match &self.header {
                Some(header) => {
                    arena.object(header.iter().zip(fields).map(|(name, field)| Entry::new(name, field)))
                }
                None => arena.array(fields),
            })
        })?;
        message.metadata = match self.csv.role {
            Role::Scanner => Metadata::from_entries(&[Entry::new(b"csv_row", Value::Int(self.rows as i64))]),
            Role::Input { .. } => self.metadata.clone(),
        };
        Ok(message)
    }

    fn warn(&self, advice: &str) {
        log_warn!(
            "line {} of {}: {advice}",
            self.line,
            if self.name.is_empty() { "the CSV" } else { self.name }
        );
    }

    /// Stops at what is surely misread, and warns of what may be meant.
    fn check_first_row(&self, source: &[u8]) -> Result<()> {
        let Settings { parse_header_row, ref custom_delimiter, .. } = self.csv.settings;
        let field = self.csv.role.delimiter_field();
        misreading::check_start(source, field)?;
        match misreading::other_separator(source, &self.csv.dialect.delimiter, field) {
            Some(advice) if parse_header_row && custom_delimiter.is_none() => bail!("{advice}"),
            Some(advice) if self.row.fields().len() == 1 => self.warn(&advice),
            _ => {}
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scanner::scan_both_ways;

    fn scan(input: &[u8], adjust: fn(&mut Settings)) -> (Vec<String>, Result<(), String>) {
        let mut settings = Settings {
            custom_delimiter: None,
            parse_header_row: true,
            lazy_quotes: false,
            continue_on_error: false,
            skip_rows: 0,
            encoding: None,
        };
        adjust(&mut settings);
        scan_both_ways(&Csv::new(settings, Role::Scanner).unwrap(), input)
    }

    #[test]
    fn reads_quotes_and_flags_ragged_rows() {
        let (rows, outcome) = scan(b"\xEF\xBB\xBFa,b\r\n\r\n\"x\"\"\r\n,\",\r\n1\n2,\"3\"", |_| {});
        assert_eq!(rows, [r#"{"a":"x\"\n,","b":""}"#, r#"!{"a":"1"}"#, r#"{"a":"2","b":"3"}"#]);
        assert_eq!(outcome, Ok(()));
    }

    #[test]
    fn a_row_of_countless_fields_is_refused() {
        let mut row = Row::default();
        row.read(&vec![b','; 3 << 20], true, &Dialect { delimiter: vec![b','], lazy_quotes: false });
        assert!(row.fault.unwrap().contains("1,048,576 fields") && row.fields().len() == 1 << 20);
    }

    #[test]
    fn each_misreading_names_the_setting_that_mends_it() {
        let check = |input: &[u8], named: &str, mend: fn(&mut Settings), row: &str| {
            let error = scan(input, |_| {}).1.unwrap_err();
            assert!(error.contains(named), "{error}");
            assert_eq!(scan(input, mend), (vec![row.to_owned()], Ok(())));
        };
        let plain = r#"{"a":"1","b":"2"}"#;
        check(
            b"\"a\";b\n1;2\n",
            "custom_delimiter: \";\"",
            |csv| csv.custom_delimiter = Some(";".into()),
            plain,
        );
        check(
            b"a,x;b;c\n1;2;3\n",
            "custom_delimiter: \";\"",
            |csv| csv.custom_delimiter = Some(";".into()),
            r#"{"a,x":"1","b":"2","c":"3"}"#,
        );
        check(b"sep=,\na,b\n1,2\n", "skip_rows: 1", |csv| csv.skip_rows = 1, plain);
        check(b"Report\n\na,b\n1,2\n", "skip_rows", |csv| csv.skip_rows = 1, plain);
        check(
            b"a\n\xE9\n",
            "line 2: the text is not UTF-8",
            |csv| csv.encoding = Some(Encoding::Latin1),
            r#"{"a":"é"}"#,
        );
        check(b"a\n5\" x\n", "lazy_quotes", |csv| csv.lazy_quotes = true, r#"{"a":"5\" x"}"#);
    }
}
