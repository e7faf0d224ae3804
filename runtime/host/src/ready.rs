//! The log line `ready`, after which a script may start to send.

use std::sync::Mutex;

use crate::{lock, log_info, stop};

static STATE: Mutex<State> = Mutex::new(State { is_announced: false, delays: 0 });

struct State {
    is_announced: bool,
    delays: usize,
}

/// Says that every source has fixed its start position, but for those that hold a [`ReadyDelay`].
pub fn announce_ready() {
    let mut state = lock(&STATE);
    state.is_announced = true;
    if state.delays == 0 {
        log_info!("ready");
    }
}

pub fn is_ready() -> bool {
    lock(&STATE).is_announced
}

/// Whether a source still holds the line back.
pub fn is_ready_delayed() -> bool {
    lock(&STATE).delays > 0
}

/// Keeps the line back until it is dropped: for a source that fixes its position only once it runs.
pub struct ReadyDelay(());

pub fn delay_ready() -> ReadyDelay {
    lock(&STATE).delays += 1;
    ReadyDelay(())
}

impl Drop for ReadyDelay {
    fn drop(&mut self) {
        let mut state = lock(&STATE);
        state.delays -= 1;
        if state.delays == 0 && state.is_announced && !stop::requested() {
            log_info!("ready");
        }
    }
}
