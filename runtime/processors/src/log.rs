//! `log`: writes a line to the log for each message.

use pipesmith_bloblang::{Interpolation, Mapping};
use pipesmith_core::{Arena, Concurrency, Message, Result, Site, error};
use pipesmith_host::log::{self, Level};
use pipesmith_pipeline::Processor;

use crate::observe::observer;

pub struct Settings {
    pub level: Level,
    pub fields_mapping: Option<Mapping>,
    pub message: Interpolation,
    pub fields: Option<Vec<(String, Interpolation)>>,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    let fields = settings.fields.iter().flatten().map(|(_, field)| field.concurrency());
    let mapping = settings.fields_mapping.map(|mapping| mapping.concurrency());
    let concurrency = fields.chain(mapping).fold(settings.message.concurrency(), Concurrency::max);
    Ok(observer(site, concurrency, move |batch, index| settings.write(site, batch, index)))
}

impl Settings {
    fn write(&self, site: Site, batch: &[Message], index: usize) -> Result<()> {
        let mut fields = self.mapped_fields(batch, index)?;
        for (name, field) in self.fields.iter().flatten() {
            fields.push((name.clone(), field.string(batch, index)?));
        }
        let own =
            [("label", site.label), ("path", site.path)].into_iter().filter(|(_, value)| !value.is_empty());
        let fields: Vec<_> = own.chain(fields.iter().map(|(name, value)| (&**name, &**value))).collect();
        log::write(self.level, format_args!("{}", self.message.string(batch, index)?), &fields);
        Ok(())
    }

    fn mapped_fields(&self, batch: &[Message], index: usize) -> Result<Vec<(String, String)>> {
        let Some(mapping) = self.fields_mapping else { return Ok(Vec::new()) };
        let mapped = mapping.apply(batch, index)?.ok_or_else(|| error!("the fields were deleted"))?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Arena::with(|arena| {
            let entries = mapped.document(arena)?.as_object()?.iter();
            entries.map(|entry| Ok((text(entry.key), text(entry.value.to_text(arena)?)))).collect()
        })
    }
}
