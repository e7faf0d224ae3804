//! The `%` codes of `strftime` and `strptime`.

use pipesmith_core::{Result, bail};

const MAX_WIDTH: usize = 1024;
const FIELDS: &[u8] = b"YyCgGmBbhAawuVUWedjkHlIPpMSsfZztn%";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    Literal(u8),
    Field(Field),
    /// A `%` that starts no known code, with what followed it.
    Unknown(Vec<u8>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Field {
    pub code: u8,
    pub padding: Padding,
    pub width: usize,
    pub upper_case: bool,
    pub swap_case: bool,
    /// How many colons came before a `z`.
    pub colons: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Padding {
    #[default]
    Natural,
    None,
    With(u8),
}

/// Splits a format into items, with shorthands such as `%F` spelt out.
pub fn items(mut format: &[u8]) -> Vec<Item> {
    let mut found = Vec::new();
    while let Some((&first, rest)) = format.split_first() {
        if first != b'%' {
            found.push(Item::Literal(first));
            format = rest;
            continue;
        }
        let (field, after) = field(rest);
        let colons_fit = field.colons == 0 || (field.code == b'z' && field.colons <= 3);
        match shorthand(field.code) {
            Some(spelt) if colons_fit => found.extend(items(spelt).into_iter().map(|item| match item {
                Item::Field(part) => Item::Field(Field { upper_case: field.upper_case, ..part }),
                other => other,
            })),
            None if colons_fit && FIELDS.contains(&field.code) => found.push(Item::Field(field)),
            _ => found.push(Item::Unknown(format[..format.len() - after.len()].to_vec())),
        }
        format = after;
    }
    found
}

/// The items of a format for parsing, where every code must be known and bare.
pub fn parsing_items(format: &[u8]) -> Result<Vec<Item>> {
    let items = items(format);
    for item in &items {
        match *item {
            Item::Unknown(ref text) => bail!("`{}` is not a strptime code", String::from_utf8_lossy(text)),
            Item::Field(field @ Field { code, colons, .. })
                if field != (Field { code, colons, ..Field::default() }) =>
            {
                bail!("strptime takes no flags or widths; write `%{}`", char::from(code));
            }
            _ => {}
        }
    }
    Ok(items)
}

/// Reads flags, a width and a code, which is 0 if the text ends first.
fn field(mut text: &[u8]) -> (Field, &[u8]) {
    let mut field = Field::default();
    while let Some((&byte, rest)) = text.split_first() {
        text = rest;
        match byte {
            b'-' => field.padding = Padding::None,
            b'_' => field.padding = Padding::With(b' '),
            b'0' if field.width == 0 => field.padding = Padding::With(b'0'),
            b'0'..=b'9' => field.width = MAX_WIDTH.min(field.width * 10 + usize::from(byte - b'0')),
            b'^' => field.upper_case = true,
            b'#' => field.swap_case = true,
            b':' => field.colons += 1,
            code => {
                field.code = code;
                break;
            }
        }
    }
    if field.width > 0 && field.padding == Padding::None {
        field.padding = Padding::With(b' ');
    }
    (field, text)
}

fn shorthand(code: u8) -> Option<&'static [u8]> {
    Some(match code {
        b'c' => b"%a %b %e %H:%M:%S %Y",
        b'+' => b"%a %b %e %H:%M:%S %Z %Y",
        b'F' => b"%Y-%m-%d",
        b'D' | b'x' => b"%m/%d/%y",
        b'v' => b"%e-%b-%Y",
        b'T' | b'X' => b"%H:%M:%S",
        b'r' => b"%I:%M:%S %p",
        b'R' => b"%H:%M",
        _ => return None,
    })
}
