//! `parse_log`: parses syslog lines.

mod line;
mod rfc3164;
mod rfc5424;
#[cfg(test)]
mod tests;

use std::time::UNIX_EPOCH;

use line::Line;
use pipesmith_core::timestamp::date_of;
use pipesmith_core::{Arena, Result, Site, choices, error};
use pipesmith_pipeline::Processor;
use pipesmith_processors::per_message;
use pipesmith_time::Zone;

choices! {
    pub enum Format {
        Rfc5424 = "syslog_rfc5424",
        Rfc3164 = "syslog_rfc3164",
    }
}

pub struct Settings {
    pub format: Format,
    pub allow_rfc3339: bool,
    pub default_year: String,
    pub default_timezone: String,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Processor>> {
    let dates = match settings.format {
        Format::Rfc5424 => None,
        Format::Rfc3164 => Some(rfc3164::Dates {
            allow_rfc3339: settings.allow_rfc3339,
            year: match settings.default_year.as_str() {
                "current" => None,
                "" => Some(0),
                year => Some(year.parse().map_err(|_| error!("`default_year` must be a year or `current`"))?),
            },
            zone: Zone::prepare(settings.default_timezone.as_bytes())?,
        }),
    };
    Ok(per_message(move |message| {
        let content = message.content().clone();
        Arena::with(|arena| {
            let mut line = Line::new(&content, arena);
            match &dates {
                Some(dates) => rfc3164::parse(&mut line, dates)?,
                None => rfc5424::parse(&mut line)?,
            }
            message.set_document(line.into_document())
        })
    }))
}

fn current_year() -> i64 {
    let seconds = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    date_of((seconds / 86_400).cast_signed()).0
}
