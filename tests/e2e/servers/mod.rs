//! The connectors, against real servers on loopback. Run them with `tests/servers`.

mod support;
