//! The connectors, against real servers on loopback. Run them with `tests/servers`.

mod kafka_broker;
mod support;
