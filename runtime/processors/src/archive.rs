//! `archive`: joins a batch into one message. The formats that hold files are in `pipesmith-archive`.

use pipesmith_bloblang::Interpolation;
use pipesmith_core::limits::max_message_bytes;
use pipesmith_core::{Arena, Concurrency, Message, Result, Site, bail, choices};
use pipesmith_pipeline::{Batch, Processor};

use crate::in_place::merged_origin;
use crate::{InPlace, binary};

choices! {
    pub enum Format {
        Binary = "binary",
        Concatenate = "concatenate",
        JsonArray = "json_array",
        Lines = "lines",
        Tar = "tar",
        Zip = "zip",
    }
}

pub struct Settings {
    pub format: Format,
    pub path: Interpolation,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Processor>> {
    let pack = match settings.format {
        Format::Binary => pack_binary,
        Format::Concatenate => |batch: &[Message], archive: &mut Message| join(batch, b"", archive),
        Format::JsonArray => pack_json_array,
        Format::Lines => |batch: &[Message], archive: &mut Message| join(batch, b"\n", archive),
        Format::Tar | Format::Zip => bail!("tar and zip aren't linked into this executable"),
    };
    Ok(packing(Concurrency::Parallel, pack))
}

/// The processor around `pack`, which writes a batch into a copy of its first message.
pub fn packing(
    concurrency: Concurrency,
    pack: impl Fn(&[Message], &mut Message) -> Result<()> + Send + Sync + 'static,
) -> Box<dyn Processor> {
    Archive { concurrency, pack }.boxed()
}

struct Archive<F> {
    concurrency: Concurrency,
    pack: F,
}

impl<F: Fn(&[Message], &mut Message) -> Result<()>> Archive<F> {
    fn packed(&self, batch: &[Message]) -> Result<Message> {
        let (size, limit) =
            (batch.iter().map(|message| message.content().len()).sum::<usize>(), max_message_bytes());
        if size > limit {
            bail!(
                "an archive of {size} bytes is past the limit of {limit}; split the batch or raise --max-message-bytes"
            );
        }
        let mut archive = batch[0].clone();
        archive.origin = merged_origin(batch);
        (self.pack)(batch, &mut archive)?;
        Ok(archive)
    }
}

impl<F: Fn(&[Message], &mut Message) -> Result<()> + Send + Sync + 'static> InPlace for Archive<F> {
    fn apply(&self, batch: &mut Batch) {
        match self.packed(batch) {
            Ok(archive) => {
                batch.clear();
                batch.push(archive);
            }
            Err(error) => batch.iter_mut().for_each(|message| message.fail(error.clone())),
        }
    }

    fn concurrency(&self) -> Concurrency {
        self.concurrency
    }
}

fn join(batch: &[Message], separator: &[u8], archive: &mut Message) -> Result<()> {
    let parts: Vec<&[u8]> = batch.iter().map(|message| &message.content()[..]).collect();
    archive.set_content(parts.join(separator));
    Ok(())
}

fn pack_binary(batch: &[Message], archive: &mut Message) -> Result<()> {
    let mut content = Vec::new();
    binary::write(batch, &mut content)?;
    archive.set_content(content);
    Ok(())
}

fn pack_json_array(batch: &[Message], archive: &mut Message) -> Result<()> {
    Arena::with(|arena| {
        let documents = batch.iter().map(|message| message.document(arena)).collect::<Result<Vec<_>>>();
        archive.set_document(
            arena.array(documents.map_err(|error| error.context("failed to parse message as JSON"))?),
        )
    })
}

#[cfg(test)]
mod tests {
    use pipesmith_pipeline::ack::WHOLE_BATCH;

    use super::*;
    use crate::testing::{SITE, chunk, run};

    fn archive(format: Format) -> Box<dyn Processor> {
        build(Settings { format, path: Interpolation::constant(String::new()) }, SITE).unwrap()
    }

    #[test]
    fn each_format_joins_a_batch() {
        assert_eq!(run(&*archive(Format::Lines), "a b|c"), "a\nb|c");
        assert_eq!(run(&*archive(Format::Concatenate), "a b"), "ab");
        assert_eq!(run(&*archive(Format::Binary), "a bc"), "\0\0\0\x02\0\0\0\x01a\0\0\0\x02bc");
        assert_eq!(run(&*archive(Format::JsonArray), "1.50 {}|1 x"), "[1.50,{}]|1! x!");
    }

    #[test]
    fn an_archive_answers_for_all_its_parts() {
        let mut messages = chunk("a b|c");
        archive(Format::Lines).process_chunk(&mut messages);
        assert_eq!(messages.iter().map(|message| message.origin).collect::<Vec<_>>(), [WHOLE_BATCH, 2]);
    }
}
