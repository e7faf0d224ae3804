//! The connectors, against real servers on loopback. Run them with `tests/servers`.

mod brokers;
mod cluster;
mod fluvio;
mod kafka;
mod operations;
mod sql;
mod support;
