//! Whether an input or output can reach its service.

use std::sync::atomic::Ordering::Relaxed;

use pipesmith_core::Error;

use crate::{Measure, Meter};

/// Nothing was reported, as by a component that needs no connection.
const UNKNOWN: u8 = 0;
const UP: u8 = 1;
const DOWN: u8 = 2;

/// How a connector reports on its connection. The latest report for a component stands.
#[derive(Clone, Copy)]
pub struct Connection(Option<&'static Meter>);

impl Connection {
    /// That of the input or output that this thread works for. Those of others are not followed.
    pub fn of_owner() -> Self {
        Self(pipesmith_host::owner::current().and_then(|site| Meter::find(&site)))
    }

    /// The component isn't ready until it has connected for the first time.
    pub fn expect(self) {
        if let Some(meter) = self.0 {
            _ = meter.link.compare_exchange(UNKNOWN, DOWN, Relaxed, Relaxed);
        }
    }

    pub fn up(self) {
        if let Some(meter) = self.0
            && meter.link.swap(UP, Relaxed) != UP
        {
            meter.add(Measure::Connections, 1);
        }
    }

    pub fn down(self, cause: &Error) {
        let Some(meter) = self.0 else { return };
        meter.note(cause);
        let was_up = meter.link.swap(DOWN, Relaxed) == UP;
        meter.add(if was_up { Measure::LostConnections } else { Measure::FailedConnections }, 1);
    }

    /// The component has ended, and needs its service no more.
    pub fn give_up(self) {
        if let Some(meter) = self.0 {
            meter.link.store(UNKNOWN, Relaxed);
        }
    }
}

impl Meter {
    pub fn is_connected(&self) -> bool {
        self.link.load(Relaxed) != DOWN
    }

    /// How often it has connected. Like Benthos, this counts one for a file too.
    pub fn connections(&self) -> i64 {
        self.get(Measure::Connections).max(self.is_connected().into())
    }
}

#[cfg(test)]
mod tests {
    use pipesmith_core::Site;

    use super::*;
    use crate::Role;

    #[test]
    fn a_thread_reports_for_the_component_that_started_it() {
        let site = Site { name: "socket", label: "", path: "reporting" };
        let meter = Meter::at(Role::Input, site);
        let started =
            pipesmith_host::owner::within(Some(site), || pipesmith_host::spawn("", Connection::of_owner));
        let connection = started.unwrap().join().unwrap();
        connection.expect();
        assert!(!meter.is_connected());
        connection.down(&Error::new("refused"));
        connection.up();
        connection.expect();
        connection.up();
        Connection::of_owner().down(&Error::new("another's"));
        assert!(meter.is_connected());
        connection.down(&Error::new("reset"));
        let counts = [Measure::Connections, Measure::FailedConnections, Measure::LostConnections];
        assert_eq!((meter.is_connected(), counts.map(|measure| meter.get(measure))), (false, [1; 3]));
    }
}
