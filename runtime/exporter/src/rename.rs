//! `metrics.mapping`, which is given a series's name as `this` and its labels as metadata.

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Arena, Message, Result, Value};
use pipesmith_host::log_debug;

use crate::families::{Labels, Series};

/// Gives nothing for a series that it deletes. One that it fails on stays as it is.
pub fn apply(mapping: &Mapping, series: Series) -> Option<Series> {
    match mapped(mapping, &series) {
        Ok(kept) => kept.map(|(name, labels)| Series { name, labels, ..series }),
        Err(cause) => {
            log_debug!("metrics.mapping failed on {}: {cause}", series.name);
            Some(series)
        }
    }
}

fn mapped(mapping: &Mapping, series: &Series) -> Result<Option<(String, Labels)>> {
    let (arena, mut message) = (Arena::new(), Message::default());
    message.set_document(Value::str(&series.name))?;
    series.labels.iter().for_each(|(name, text)| message.metadata.set(name.as_bytes(), Value::str(text)));
    let Some(result) = mapping.apply(&[message], 0)? else { return Ok(None) };
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let entries = result.metadata.entries(&arena).iter();
    let labels = entries.map(|entry| Ok((text(entry.key), text(entry.value.to_text(&arena)?))));
    // A name that the mapping left alone is still JSON.
    Ok(Some((text(result.content()).trim_matches('"').to_owned(), labels.collect::<Result<_>>()?)))
}
