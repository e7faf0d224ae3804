//! `parse_csv`.

use pipesmith_core::{Arena, Entry, Result, Value, bail};

pub fn parse_csv<'a>(
    arena: &'a Arena,
    target: Value<'a>,
    has_header: bool,
    delimiter: &[u8],
    lazy_quotes: bool,
) -> Result<Value<'a>> {
    if str::from_utf8(delimiter).map(|text| text.chars().count()) != Ok(1)
        || b"\"\r\n\0".contains(&delimiter[0])
    {
        bail!("the delimiter must be exactly one character, and not a quote or a line break");
    }
    let text = target.as_text()?;
    let mut reader = Reader { arena, rest: text.strip_suffix(b"\r").unwrap_or(text), delimiter, lazy_quotes };
    let mut rows: Vec<&[Value]> = Vec::new();
    while let Some(row) =
        reader.row().map_err(|cause| cause.context(format_args!("CSV row {}", rows.len() + 1)))?
    {
        if let Some(first) = rows.first().filter(|first| first.len() != row.len()) {
            bail!("CSV row {} has {} fields, and the first has {}", rows.len() + 1, row.len(), first.len());
        }
        rows.push(row);
    }
    let [header, records @ ..] = &rows[..] else { bail!("the CSV has no rows") };
    if !has_header {
        return Ok(arena.array(rows.into_iter().map(Value::Array)));
    }
    let keys = header.iter().map(|key| key.as_text()).collect::<Result<Vec<_>>>()?;
    arena.reserve(records.len() * keys.len() * size_of::<Entry>())?;
    Ok(arena.array(
        records
            .iter()
            .map(|row| arena.object(keys.iter().zip(*row).map(|(key, &value)| Entry::new(key, value)))),
    ))
}

struct Reader<'a, 'd> {
    arena: &'a Arena,
    rest: &'a [u8],
    delimiter: &'d [u8],
    lazy_quotes: bool,
}

impl<'a> Reader<'a, '_> {
    fn eat(&mut self, prefix: &[u8]) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn ends_field(&self, text: &[u8]) -> bool {
        matches!(text, [] | [b'\n', ..] | [b'\r', b'\n', ..]) || text.starts_with(self.delimiter)
    }

    fn row(&mut self) -> Result<Option<&'a [Value<'a>]>> {
        while self.eat(b"\n") || self.eat(b"\r\n") {}
        if self.rest.is_empty() {
            return Ok(None);
        }
        let mut fields = self.arena.vec(0);
        loop {
            self.arena.check()?;
            fields.push(Value::String(if self.eat(b"\"") { self.quoted()? } else { self.bare()? }));
            if !self.eat(self.delimiter) {
                return Ok(Some(fields.into_bump_slice()));
            }
        }
    }

    fn bare(&mut self) -> Result<&'a [u8]> {
        let field;
        (field, self.rest) =
            self.rest.split_at((0..).take_while(|&at| !self.ends_field(&self.rest[at..])).count());
        if !self.lazy_quotes && field.contains(&b'"') {
            bail!("an unquoted field holds a quote; lazy_quotes allows that");
        }
        Ok(field)
    }

    fn quoted(&mut self) -> Result<&'a [u8]> {
        let mut field = self.arena.vec(0);
        while let Some(&byte) = self.rest.split_off_first() {
            match byte {
                b'\r' if self.rest.starts_with(b"\n") => {}
                b'"' if self.ends_field(self.rest) => return Ok(field.into_bump_slice()),
                b'"' if !self.eat(b"\"") && !self.lazy_quotes => {
                    bail!("a quote within quotes is not doubled; lazy_quotes allows that")
                }
                _ => field.push(byte),
            }
        }
        if self.lazy_quotes { Ok(field.into_bump_slice()) } else { bail!("a quote is not closed") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::shown;

    #[test]
    fn reads_quotes_blank_lines_and_any_delimiter() {
        let arena = Arena::new();
        let csv = Value::str("a§b\r\n\r\n\"x\"\"\r\n§\"§\r");
        assert_eq!(shown(parse_csv(&arena, csv, true, "§".as_bytes(), false)), r#"[{"a":"x\"\n§","b":""}]"#);
    }

    #[test]
    fn stray_quotes_need_leniency_and_rows_one_length() {
        let arena = Arena::new();
        let parse = |csv, lazy| shown(parse_csv(&arena, Value::str(csv), false, b",", lazy));
        assert_eq!(parse(r#"5",  "a,"b"c"#, true), r#"[["5\"","  \"a","b\"c"]]"#);
        assert!(parse(r#"5""#, false).contains("lazy_quotes"));
        assert_eq!(parse("a,b\nc", false), "CSV row 2 has 1 fields, and the first has 2");
    }
}
