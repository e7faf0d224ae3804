//! `unarchive`: makes a message of each part of a message. Tar, zip and CSV are in `pipesmith-archive`.

use std::mem;

use pipesmith_core::limits::max_message_bytes;
use pipesmith_core::{Arena, Bytes, Message, Result, Site, Value, bail, json};
use pipesmith_pipeline::{Batch, Processor};

use crate::{InPlace, binary};

/// A part costs memory even when it is empty, so their number is bounded as well as their size.
const MAX_PARTS: usize = 1 << 23;

pub struct Settings {
    pub format: String,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Processor>> {
    let unpack: fn(&Message, &mut Parts) -> Result<()> = match settings.format.as_str() {
        "binary" => {
            |archive, parts| binary::read(archive.content().clone(), |part| parts.push(part).map(drop))
        }
        "json_array" => unpack_json_array,
        "json_documents" => unpack_json_documents,
        "json_map" => unpack_json_map,
        "lines" => unpack_lines,
        _ => bail!("`format` isn't one that `unarchive` knows"),
    };
    Ok(unpacking(unpack))
}

/// The processor around `unpack`. If that fails, the message goes on whole, and flagged.
pub fn unpacking(
    unpack: impl Fn(&Message, &mut Parts) -> Result<()> + Send + Sync + 'static,
) -> Box<dyn Processor> {
    Unarchive(unpack).boxed()
}

/// Collects the parts of one archive, each a copy of it with new content.
pub struct Parts<'a> {
    archive: &'a Message,
    out: &'a mut Batch,
    count: usize,
    room: usize,
}

impl Parts<'_> {
    /// How many more bytes the parts may hold.
    pub fn room(&self) -> usize {
        self.room
    }

    pub fn push(&mut self, content: impl Into<Bytes>) -> Result<&mut Message> {
        let mut part = self.archive.clone();
        part.set_content(content);
        self.admit(part)
    }

    pub fn push_document(&mut self, document: Value) -> Result<&mut Message> {
        let mut part = self.archive.clone();
        part.set_document(document)?;
        self.admit(part)
    }

    fn admit(&mut self, part: Message) -> Result<&mut Message> {
        let Some(room) = self.room.checked_sub(part.content().len()) else {
            bail!("the archive holds more than {} bytes; raise --max-message-bytes", max_message_bytes());
        };
        if self.count == MAX_PARTS {
            bail!("the archive has more than {MAX_PARTS} parts; read it with a scanner instead");
        }
        (self.room, self.count) = (room, self.count + 1);
        Ok(self.out.push_mut(part))
    }
}

struct Unarchive<F>(F);

impl<F: Fn(&Message, &mut Parts) -> Result<()> + Send + Sync + 'static> InPlace for Unarchive<F> {
    fn apply(&self, batch: &mut Batch) {
        let archives = batch.len();
        for index in 0..archives {
            let mut archive = mem::take(&mut batch[index]);
            let start = batch.len();
            let mut parts = Parts { archive: &archive, out: batch, count: 0, room: max_message_bytes() };
            if let Err(error) = (self.0)(&archive, &mut parts) {
                archive.fail(error);
                batch.truncate(start);
                batch.push(archive);
            }
        }
        batch.drain(..archives);
    }
}

fn unpack_lines(archive: &Message, parts: &mut Parts) -> Result<()> {
    let content = archive.content();
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', content).chain([content.len()]) {
        parts.push(content.slice(start..end))?;
        start = end + 1;
    }
    Ok(())
}

fn unpack_json_array(archive: &Message, parts: &mut Parts) -> Result<()> {
    Arena::with(|arena| {
        let items = archive.document(arena).and_then(|document| document.as_array());
        let items = items.map_err(|error| error.context("failed to parse message into JSON array"))?;
        items.iter().try_for_each(|&item| parts.push_document(item).map(drop))
    })
}

fn unpack_json_map(archive: &Message, parts: &mut Parts) -> Result<()> {
    Arena::with(|arena| {
        let entries = archive.document(arena).and_then(|document| document.as_object());
        for entry in entries.map_err(|error| error.context("failed to parse message into JSON map"))? {
            parts.push_document(entry.value)?.metadata.set(b"archive_key", Value::String(entry.key));
        }
        Ok(())
    })
}

fn unpack_json_documents(archive: &Message, parts: &mut Parts) -> Result<()> {
    let mut rest = archive.content().trim_ascii_start();
    while !rest.is_empty() {
        let length = Arena::with(|arena| {
            let (document, length) = json::parse_prefix(rest, arena)?;
            parts.push_document(with_float_numbers(document, arena)?).map(|_| length)
        })?;
        rest = rest[length..].trim_ascii_start();
    }
    Ok(())
}

/// Benthos reads this one format without keeping the text of numbers.
fn with_float_numbers<'a>(value: Value<'a>, arena: &'a Arena) -> Result<Value<'a>> {
    Ok(match value {
        Value::Number(_) => Value::Float(value.as_float()?),
        Value::Array(items) => {
            let items = arena.slice(items);
            for item in items.iter_mut() {
                *item = with_float_numbers(*item, arena)?;
            }
            Value::Array(items)
        }
        Value::Object(entries) => {
            let entries = arena.slice(entries);
            for entry in entries.iter_mut() {
                entry.value = with_float_numbers(entry.value, arena)?;
            }
            Value::Object(entries)
        }
        other => other,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{SITE, run};

    fn unarchived(format: &str, input: &str) -> String {
        run(&*build(Settings { format: format.to_owned() }, SITE).unwrap(), input)
    }

    #[test]
    fn parts_take_the_place_of_their_archive() {
        assert_eq!(unarchived("lines", "a\nb c|d\n"), "a b c|d ");
        assert_eq!(unarchived("json_array", r#"[1.50,"s"] []|[]|[2]"#), r#"1.50 "s"|2"#);
        assert_eq!(unarchived("json_map", r#"{"b":1,"a":2}"#), "2 1");
        assert_eq!(unarchived("json_documents", "[1.50]{}\n"), "[1.5] {}");
        assert_eq!(unarchived("binary", "\0\0\0\x02\0\0\0\x01a\0\0\0\x02bc"), "a bc");
    }

    #[test]
    fn a_damaged_archive_goes_on_whole() {
        assert_eq!(unarchived("json_documents", "1 {}{ 2"), "1 {}{! 2");
        assert_eq!(unarchived("binary", "\x7f\0\0\0\0\0\0\x01a"), "\x7f\0\0\0\0\0\0\x01a!");
    }
}
