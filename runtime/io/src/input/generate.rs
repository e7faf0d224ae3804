//! Makes messages with a mapping, at an interval or on a schedule.

use std::time::{Duration, Instant, UNIX_EPOCH};

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Message, Result, Site, duration, error};
use pipesmith_host::log_error;
use pipesmith_host::stop::Stop;
use pipesmith_pipeline::retry::replaying;
use pipesmith_pipeline::{Batch, Context, Input, Sink, chunk};

/// Without an interval, chunks grow for as long as they pass this quickly.
const CHUNK_TIME: Duration = Duration::from_millis(2);
const CHUNK_BYTES: usize = 256 << 10;
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(100);

/// Gives the first tick after a time, both in Unix seconds.
pub type Schedule = Box<dyn Fn(i64) -> Option<i64> + Send>;

pub struct Settings {
    pub mapping: Mapping,
    pub interval: String,
    pub count: usize,
    pub batch_size: usize,
    pub auto_replay_nacks: bool,
    /// Reads a cron expression. It is linked only where `interval` may be one.
    pub cron: Option<fn(&str) -> Result<Schedule>>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    let period = |text| duration::parse_clamped(text).ok();
    let interval = settings.interval.trim();
    let pace = match (period(interval), interval.strip_prefix("@every ").and_then(period), settings.cron) {
        (Some(Duration::ZERO), ..) => Pace::Unlimited,
        _ if interval.is_empty() => Pace::Unlimited,
        (Some(period), ..) => Pace::Every { period, first: Duration::ZERO },
        (_, Some(period), _) => {
            let period = Duration::from_secs(period.as_secs().max(1));
            Pace::Every { period, first: period }
        }
        (.., Some(cron)) => Pace::On(cron(interval)?),
        _ => return Err(error!("`interval` must be a duration or a cron expression")),
    };
    Ok(Box::new(Generate { settings, pace }))
}

enum Pace {
    Unlimited,
    Every { period: Duration, first: Duration },
    On(Schedule),
}

impl Pace {
    /// Waits for the next tick, and returns false if there is none. Missed ticks are not made up for.
    fn wait(&self, last_tick: &mut Option<Instant>, stop: &Stop) -> bool {
        match self {
            Self::Unlimited => !stop.requested(),
            Self::Every { period, first } => {
                let now = Instant::now();
                let tick = last_tick.map_or(now + *first, |last| now.max(last + *period));
                *last_tick = Some(tick);
                stop.sleep(tick - now)
            }
            Self::On(schedule) => {
                let now = || UNIX_EPOCH.elapsed().unwrap_or_default();
                let Some(tick) = schedule(now().as_secs().cast_signed()) else { return false };
                let tick = Duration::from_secs(tick.cast_unsigned());
                while now() < tick && stop.sleep(tick.saturating_sub(now())) {}
                !stop.requested()
            }
        }
    }
}

struct Generate {
    settings: Settings,
    pace: Pace,
}

impl Generate {
    fn batch(&self, size: usize) -> Result<Batch> {
        let (blank, mut batch) = ([Message::default()], Vec::new());
        for _ in 0..size {
            batch.extend(self.settings.mapping.apply(&blank, 0)?);
        }
        Ok(batch)
    }

    /// Adds up to `batches` batches, counting their messages off `remaining`.
    fn fill(&self, messages: &mut Vec<Message>, batches: usize, remaining: &mut usize) -> Result<()> {
        let mut bytes = 0;
        for _ in 0..batches {
            let batch = self.batch(self.settings.batch_size.max(1).min(*remaining))?;
            *remaining -= batch.len();
            bytes += chunk::weight(&batch);
            chunk::push_batch(messages, batch);
            if *remaining == 0 || bytes >= CHUNK_BYTES {
                break;
            }
        }
        Ok(())
    }
}

impl Input for Generate {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let to = replaying(to, self.settings.auto_replay_nacks);
        let mut remaining = if self.settings.count == 0 { usize::MAX } else { self.settings.count };
        let (mut last_tick, mut batches) = (None, 1);
        while remaining > 0 && self.pace.wait(&mut last_tick, context.stop()) {
            let (started, mut messages) = (Instant::now(), Vec::new());
            let filled = self.fill(&mut messages, batches, &mut remaining);
            if !messages.is_empty() {
                context.send(&*to, messages);
            }
            if let Err(error) = filled {
                log_error!("the mapping of generate failed: {error}");
                context.stop().sleep(PAUSE_AFTER_FAILURE);
            }
            if matches!(self.pace, Pace::Unlimited) {
                batches = if started.elapsed() < CHUNK_TIME { batches * 2 } else { batches / 2 };
                batches = batches.clamp(1, chunk::MAX_MESSAGES);
            }
        }
        Ok(())
    }
}
