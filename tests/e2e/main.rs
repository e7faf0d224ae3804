//! End-to-end tests: the `pipesmith` command and the executables that it builds, as users run them.

mod authoring;
mod bloblang;
mod broker_checks;
mod cargo_way;
mod command;
mod crashes;
mod dataflow;
mod differential;
mod examples;
mod http;
mod limits;
mod manual;
mod readers;
mod reference;
#[cfg(feature = "server-tests")]
mod servers;
mod sql;
mod stopping;
mod storage;
mod summary;
mod support;
mod typing;
mod verbatim;
mod watch;
