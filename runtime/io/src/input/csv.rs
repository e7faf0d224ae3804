//! Reads CSV files.

use pipesmith_core::{Result, Site};
use pipesmith_host::text::Encoding;
use pipesmith_pipeline::Input;

use super::file;
use crate::scanner::csv::{self, Csv, Role};

pub struct Settings {
    pub paths: Vec<String>,
    pub parse_header_row: bool,
    pub delimiter: Option<String>,
    pub lazy_quotes: bool,
    pub skip_rows: usize,
    pub encoding: Option<Encoding>,
    pub delete_on_finish: bool,
    pub batch_count: usize,
    pub auto_replay_nacks: bool,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Input>> {
    let Settings { paths, parse_header_row, lazy_quotes, skip_rows, encoding, .. } = settings;
    let Settings { delimiter: custom_delimiter, delete_on_finish, auto_replay_nacks, batch_count, .. } =
        settings;
    let format = csv::Settings {
        custom_delimiter,
        parse_header_row,
        lazy_quotes,
        continue_on_error: false,
        skip_rows,
        encoding,
    };
    let scanner = Box::new(Csv::new(format, Role::Input { batch_count })?);
    file::build(file::Settings { paths, scanner, delete_on_finish, auto_replay_nacks }, site)
}
