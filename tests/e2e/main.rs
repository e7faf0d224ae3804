//! End-to-end tests: the `pipesmith` command and the executables that it builds, as users run them.

mod authoring;
mod cargo_way;
mod command;
mod examples;
mod reference;
mod support;
