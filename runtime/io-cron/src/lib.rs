//! Cron schedules for the generate input.

use chrono::DateTime;
use croner::Cron;
use pipesmith_core::{Result, error};
use pipesmith_io::input::generate::Schedule;
use pipesmith_time::Zone;

/// Reads five fields, six with seconds first, or a name such as `@hourly`. `TZ=ZONE ` may come first.
pub fn schedule(text: &str) -> Result<Schedule> {
    let (zone, text) =
        text.strip_prefix("TZ=").and_then(|rest| rest.split_once(' ')).unwrap_or(("UTC", text));
    let zone = Zone::prepare(zone.as_bytes())?;
    let cron = Cron::new(&text.replace("@midnight", "@daily")).with_seconds_optional().parse();
    let cron = cron.map_err(|_| error!("`interval` must be a duration or a cron expression"))?;
    Ok(Box::new(move |now| {
        let wall_clock = DateTime::from_timestamp(now + i64::from(zone.at(now, 0).offset), 0)?;
        let mut ticks =
            cron.iter_after(wall_clock).map(|tick| zone.at_wall_clock(tick.timestamp(), 0).seconds);
        ticks.find(|&tick| tick > now)
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_follow_seconds_names_and_zones() {
        let midnight = 1_750_464_000;
        let delay = |text| schedule(text).unwrap()(midnight).unwrap() - midnight;
        assert_eq!(
            ["*/15 * * * * *", "@hourly", "TZ=Europe/Oslo 0 9 * * *"].map(delay),
            [15, 3600, 7 * 3600]
        );
    }
}
