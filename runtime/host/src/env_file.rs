//! `.env` files. Errors give a line's number and never its text, which may be a secret.

use std::path::Path;

use pipesmith_core::{Result, bail, error};

use crate::read_within;
use crate::text::{Encoding, Reader};

const MAX_BYTES: usize = 8 << 20;

pub fn read(path: impl AsRef<Path>) -> Result<Vec<(String, String)>> {
    let file = Reader::with_encoding(std::fs::File::open(path)?, Encoding::Utf8);
    let Some(bytes) = read_within(file, MAX_BYTES)? else {
        bail!("the file is larger than the limit of 8 MiB");
    };
    if bytes.contains(&0) {
        bail!("the file looks like UTF-16 without a byte order mark; save it as UTF-8");
    }
    let text = str::from_utf8(&bytes).map_err(|fault| {
        let line = bytes[..fault.valid_up_to()].split(|&byte| byte == b'\n').count();
        error!("line {line} is in another encoding than UTF-8, perhaps Latin-1; save it as UTF-8")
    })?;
    parse(text)
}

fn parse(text: &str) -> Result<Vec<(String, String)>> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut variables, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let start = text.len() - rest.len();
        let number = || text[..start].split('\n').count();
        if !rest.starts_with('#') {
            let assignment = rest.strip_prefix("export ").unwrap_or(rest).split_once('=');
            let named = assignment.map(|(name, value)| (name.trim_matches([' ', '\t']), value));
            let Some((name, value)) = named.filter(|(name, _)| is_name(name)) else {
                bail!("line {} is not NAME=VALUE", number());
            };
            let Some((value, after)) = take_value(value) else {
                bail!("line {} lacks a closing quote, or has text after it", number());
            };
            variables.push((name.to_owned(), value));
            rest = after;
        }
        rest = rest[first_line(rest).len()..].trim_start();
    }
    Ok(variables)
}

/// The value that `text` starts with, and what follows it. Within quotes it may span lines.
fn take_value(text: &str) -> Option<(String, &str)> {
    let mut characters = text.trim_start_matches([' ', '\t']).chars();
    let Some(quote) = characters.next().filter(|first| ['"', '\''].contains(first)) else {
        let line = first_line(text);
        let end = [" #", "\t#"].iter().filter_map(|comment| line.find(comment)).min().unwrap_or(line.len());
        return Some((line[..end].trim().to_owned(), &text[end..]));
    };
    let mut value = String::new();
    loop {
        match characters.next()? {
            closing if closing == quote => break,
            '\\' if quote == '"' => match characters.next()? {
                'n' => value.push('\n'),
                'r' => value.push('\r'),
                't' => value.push('\t'),
                escaped @ ('"' | '\\') => value.push(escaped),
                other => value.extend(['\\', other]),
            },
            other => value.push(other),
        }
    }
    let after = first_line(characters.as_str()).trim();
    (after.is_empty() || after.starts_with('#')).then_some((value, characters.as_str()))
}

fn first_line(text: &str) -> &str {
    text.split_once('\n').map_or(text, |(line, _)| line)
}

pub(crate) fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_files_as_people_write_them() {
        let text = "# note\n\nexport A = 1 # one\nB=\"x\\n#y\"\nC='$z\n\\n' # two\nD=a=b#c\nE= # none\nF=";
        for line_end in ["\n", "\r\n", "\r"] {
            let variables = parse(&text.replace('\n', line_end)).unwrap();
            let pairs: Vec<_> = variables.iter().map(|(name, value)| format!("{name}:{value}")).collect();
            assert_eq!(pairs, ["A:1", "B:x\n#y", "C:$z\n\\n", "D:a=b#c", "E:", "F:"]);
        }
    }

    #[test]
    fn a_fault_is_told_by_its_line_alone() {
        let fault = |text| parse(text).unwrap_err().to_string();
        assert_eq!(fault("A=1\nsecret\nB=2"), "line 2 is not NAME=VALUE");
        assert_eq!(fault("\nA=\"secret\nB=\"x\""), "line 2 lacks a closing quote, or has text after it");
    }
}
