//! The signs that a file is not the CSV that the settings describe, each with the way out.

use std::collections::HashSet;

use pipesmith_core::{Result, bail};

pub fn check_encoding(row: &[u8], is_first: bool) -> Result<()> {
    if is_first && row.contains(&0) {
        bail!("the text looks like UTF-16 without a byte order mark; set `encoding` to utf-16le or utf-16be");
    }
    if str::from_utf8(row).is_err() {
        bail!("the text is not UTF-8; set `encoding`, as to windows-1252 or latin-1");
    }
    Ok(())
}

/// `field` is the name of the delimiter's setting.
pub fn check_start(first_row: &[u8], field: &str) -> Result<()> {
    if unquoted(first_row).trim_ascii_end().contains(&b'\r') {
        bail!("the lines end in CR alone; save the file with LF or CRLF");
    }
    if let [b's', b'e', b'p', b'=', separator] | [b'"', b's', b'e', b'p', b'=', separator, b'"'] =
        first_row.trim_ascii_end()
    {
        let separator = separator.escape_ascii();
        bail!("this line only names the separator; set `skip_rows: 1` and `{field}: \"{separator}\"`");
    }
    Ok(())
}

/// Advice, if another common separator outnumbers `delimiter`.
pub fn other_separator(first_row: &[u8], delimiter: &[u8], field: &str) -> Option<String> {
    let text = unquoted(first_row);
    let count = |separator: &[u8]| memchr::memmem::find_iter(&text, separator).count();
    let likeliest = [b"|", b"\t", b",", b";"].into_iter().max_by_key(|separator| count(*separator))?;
    let (found, expected) = (likeliest.escape_ascii(), delimiter.escape_ascii());
    (count(likeliest) > count(delimiter)).then(|| {
        format!(
            "the fields are separated by \"{found}\" and not by \"{expected}\"; set `{field}: \"{found}\"`"
        )
    })
}

/// Advice, if a header would hide or lose columns, or looks like a title that a spreadsheet has padded.
pub fn odd_names(header: &[Vec<u8>]) -> Option<String> {
    if let Some(name) = header.iter().find(|name| name.trim_ascii().len() < name.len()) {
        let name = String::from_utf8_lossy(name);
        return Some(format!("the spaces around the column name {name:?} are part of it"));
    }
    let mut seen = HashSet::new();
    let fault = match header.iter().find(|&name| !seen.insert(name)) {
        Some(name) => format!(
            "repeats the name {:?}, so only the last such column is kept",
            String::from_utf8_lossy(name)
        ),
        None if header.last()?.is_empty() => "leaves its last column unnamed".to_owned(),
        None => return None,
    };
    Some(format!("the header {fault}; if it is a title, set `skip_rows`"))
}

fn unquoted(row: &[u8]) -> Vec<u8> {
    row.split(|&byte| byte == b'"').step_by(2).flatten().copied().collect()
}
