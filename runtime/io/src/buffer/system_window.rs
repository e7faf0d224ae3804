//! Gathers messages into windows that the system clock closes.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Arena, Message, Result, Site, Timestamp, Value, bail, duration, error};
use pipesmith_pipeline::retry::replaying;
use pipesmith_pipeline::{Ack, Buffer, Cause, Context, Monitor, Output, Sink, chunk};

/// Since the Unix epoch.
type Nanos = i128;

const SECOND: Nanos = 1_000_000_000;
/// Windows are counted from here, so that those of a week start on a Monday.
const YEAR_ONE: Nanos = -62_135_596_800 * SECOND;
/// The input waits while this much is held.
const MAX_BYTES: usize = 512 << 20;

pub struct Settings {
    pub timestamp_mapping: Option<Mapping>,
    pub size: Duration,
    pub slide: Option<Duration>,
    /// A duration that may be negative.
    pub offset: String,
    pub allowed_lateness: Option<Duration>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Buffer>> {
    let nanos = |duration: Option<Duration>| duration.unwrap_or_default().as_nanos().cast_signed();
    let (size, slide, lateness) =
        (nanos(Some(settings.size)), nanos(settings.slide), nanos(settings.allowed_lateness));
    let offset = match settings.offset.as_str() {
        "" => 0,
        text => duration::parse(text).map_err(|_| error!("`offset` must be a duration, such as -8h"))?.into(),
    };
    if size <= slide.max(offset).max(lateness) {
        bail!("`size` must be more than 0, and more than `slide`, `offset` and `allowed_lateness`");
    }
    let grid = Grid { size, step: if slide > 0 { slide } else { size }, offset, lateness };
    Ok(Box::new(Plan { grid, timestamp: settings.timestamp_mapping }))
}

/// A window holds the times after its start, up to and including its end, by which it is known.
#[derive(Clone, Copy)]
struct Grid {
    size: Nanos,
    step: Nanos,
    offset: Nanos,
    lateness: Nanos,
}

impl Grid {
    /// The earliest window that holds `time` and is still open at `now`.
    fn first_open(self, time: Nanos, now: Nanos) -> Option<Nanos> {
        let earliest = time.max(now - self.lateness);
        let end = earliest + (YEAR_ONE + self.offset - earliest).rem_euclid(self.step);
        self.holds(end, time).then_some(end)
    }

    fn holds(self, end: Nanos, time: Nanos) -> bool {
        end - self.size < time && time <= end
    }
}

struct Plan {
    grid: Grid,
    timestamp: Option<Mapping>,
}

impl Buffer for Plan {
    fn connect(self: Box<Self>, to: Sink, context: &Context) -> Result<Sink> {
        // Its state can't be asked, being locked while a window is written.
        context.measure_buffer_with(|| MAX_BYTES);
        let (to, context) = (replaying(&to, true), context.clone());
        let windows = Arc::new(Windows { plan: *self, to, context, state: Monitor::default() });
        let clock = Arc::clone(&windows);
        pipesmith_host::spawn("windows", move || clock.close_on_time())?;
        Ok(windows)
    }
}

struct Windows {
    plan: Plan,
    to: Sink,
    context: Context,
    state: Monitor<State>,
}

#[derive(Default)]
struct State {
    /// Each message waits in the next window that holds it.
    open: BTreeMap<Nanos, Vec<Held>>,
    arrivals: u64,
    bytes: usize,
    draining: bool,
}

struct Held {
    arrival: u64,
    time: Nanos,
    message: Message,
    ack: Ack,
}

impl Windows {
    fn close_on_time(&self) {
        let mut state = self.state.lock();
        while !state.draining {
            let left =
                state.open.keys().next().map_or(Nanos::MAX, |end| end + self.plan.grid.lateness - now());
            if left < 0 {
                self.close_first(&mut state);
            } else {
                state = self.state.wait(state, Duration::from_nanos(left.min(SECOND) as u64));
            }
        }
    }

    fn close_all(&self, state: &mut State) {
        while !state.open.is_empty() {
            self.close_first(state);
        }
    }

    fn close_first(&self, state: &mut State) {
        let Some((end, mut members)) = state.open.pop_first() else { return };
        members.sort_by_key(|held| held.arrival);
        let mut stamp = Vec::new();
        Timestamp::utc(end.div_euclid(SECOND) as i64, end.rem_euclid(SECOND) as u32)
            .write_rfc3339(&mut stamp);
        let (mut batch, mut acks, next) = (Vec::new(), Vec::new(), end + self.plan.grid.step);
        for held in members {
            let mut message = held.message.clone();
            message.batch = 0;
            message.metadata.set(b"window_end_timestamp", Value::String(&stamp));
            batch.push(message);
            acks.push((held.message.origin, held.ack.share()));
            if self.plan.grid.holds(next, held.time) {
                state.open.entry(next).or_default().push(held);
            } else {
                state.bytes -= chunk::weight(&[held.message]);
                held.ack.done();
            }
        }
        self.state.notify();
        self.context.send_then(&*self.to, batch, move |written| {
            for (origin, ack) in acks {
                if !written {
                    ack.refuse(origin, Cause::Unwanted);
                }
                ack.done();
            }
        });
    }

    fn time_of(&self, batch: &[Message], index: usize, now: Nanos) -> Result<Nanos> {
        let Some(mapping) = self.plan.timestamp else { return Ok(now) };
        let nanos = |time: &Timestamp| Nanos::from(time.seconds) * SECOND + Nanos::from(time.nanos);
        let from_seconds = |seconds: f64| {
            Nanos::from(seconds.trunc() as i64) * SECOND + Nanos::from((seconds.fract() * 1e9) as i64)
        };
        Arena::with(|arena| match mapping.query(batch, index, arena)? {
            Value::Timestamp(time) => Ok(nanos(time)),
            Value::String(text) | Value::Bytes(text) => (Timestamp::parse_rfc3339(text)
                .map(|time| nanos(&time)))
            .or_else(|| str::from_utf8(text).ok()?.parse().ok().map(from_seconds))
            .ok_or_else(|| error!("the result is neither an RFC 3339 time nor Unix seconds")),
            other => other.as_float().map(from_seconds),
        })
    }
}

impl Output for Windows {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        let mut state = self.state.wait_until(|state| state.bytes < MAX_BYTES);
        let now = now();
        for (batch, index) in chunk::positions(&messages) {
            let mut message = batch[index].clone();
            match self.time_of(batch, index, now) {
                Ok(time) => {
                    let Some(end) = self.plan.grid.first_open(time, now) else { continue };
                    chunk::detach(&mut message);
                    state.bytes += chunk::weight(&batch[index..=index]);
                    state.arrivals += 1;
                    let held = Held { arrival: state.arrivals, time, message, ack: ack.share() };
                    state.open.entry(end).or_default().push(held);
                }
                Err(error) => {
                    ack.refuse(message.origin, Cause::Transient(error.context("timestamp_mapping")))
                }
            }
        }
        if state.draining {
            self.close_all(&mut state);
        }
        drop(state);
        self.state.notify();
        ack.done();
    }

    fn drain(&self) {
        let mut state = self.state.lock();
        state.draining = true;
        self.close_all(&mut state);
        drop(state);
        self.to.drain();
    }

    fn close(&self) -> Result<()> {
        self.to.close()
    }
}

fn now() -> Nanos {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos().cast_signed()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_starts_in_its_earliest_open_window() {
        let tumbling = Grid { size: 10, step: 10, offset: 0, lateness: 2 };
        assert_eq!([20, 21].map(|time| tumbling.first_open(time, 15)), [Some(20), Some(30)]);
        assert_eq!([22, 23].map(|now| tumbling.first_open(15, now)), [Some(20), None]);
        let sliding = Grid { size: 30, step: 10, offset: -3, lateness: 0 };
        assert_eq!([15, 30, 38].map(|now| sliding.first_open(15, now)), [Some(17), Some(37), None]);
    }
}
