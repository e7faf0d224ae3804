//! `state`: listing, querying and deleting what services have stored.

use std::io::Write;
use std::path::Path;

use pipesmith_core::error;
use pipesmith_topics::commands::lexopt::Arg::{Long, Short, Value};
use pipesmith_topics::commands::lexopt::{Parser, ValueExt};
use pipesmith_topics::commands::{Command, Exit, data_dir, value, write_table};
use pipesmith_topics::{Consumer, Store};

use crate::state::{Address, Cell, ServiceState, write_object};
use crate::{LazyDf, context, engine};

pub(crate) const COMMAND: Command = Command { name: "state", help: HELP, run };

const HELP: &str = "\
Shows the state that services last committed, also while their dataflow runs.

Usage: state [list]
       state sql QUERY       A table is a state's name with _ for -
       state delete SERVICE  Discard its state and windows; the dataflow must not be running

Options:
  -O, --output FORM      For sql: table, or json with an object on each line [table]
      --service SERVICE  Only this service's states, as NAME or NAMESPACE/DATAFLOW/NAME
      --offsets          For delete: also forget how far it has read
      --data-dir DIR     Where state lives [PIPESMITH_DATA_DIR, or .pipesmith]";

pipesmith_core::choices! {
    pub enum Output { Table = "table", Json = "json" }
}

fn run(parser: &mut Parser, out: &mut dyn Write) -> Result<(), Exit> {
    let (mut words, mut directory, mut service) = (Vec::new(), None, None);
    let (mut output, mut offsets) = (None, false);
    while let Some(argument) = parser.next()? {
        match argument {
            Short('O') | Long("output") => output = Some(value(parser, "--output")?),
            Long("service") => service = Some(parser.value()?.string()?),
            Long("offsets") => offsets = true,
            Long("data-dir") => directory = Some(parser.value()?),
            Value(word) => words.push(word.string()?),
            other => return Err(Exit::unexpected(other)),
        }
    }
    let (directory, service) = (data_dir(directory)?, service.as_deref());
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match (&words[..], output, offsets) {
        ([] | ["list"], None, false) => list(&load(&directory, service)?, out),
        (["sql", query], _, false) => {
            let frame = select(load(&directory, service)?, query)?;
            print(&frame, output.unwrap_or(Output::Table), out)
        }
        (["delete", name], None, _) if service.is_none() => delete(&directory, name, offsets),
        _ => Err(Exit::usage(
            "write `state list`, `state sql QUERY [-O json]` or `state delete SERVICE [--offsets]`",
        )),
    }
}

fn is_called(consumer: &Consumer, name: &str) -> bool {
    consumer.name == name || consumer.to_string() == name
}

fn load(directory: &Path, service: Option<&str>) -> Result<Vec<(Consumer, ServiceState)>, Exit> {
    let mut loaded = Vec::new();
    if let Some(store) = Store::open_existing(directory)? {
        for consumer in store.stateful_consumers()? {
            if service.is_none_or(|name| is_called(&consumer, name)) {
                let state = ServiceState::load(&store, &consumer)?;
                loaded.push((consumer, state));
            }
        }
    }
    match service {
        Some(name) if loaded.is_empty() => Err(unknown_service(directory, name)),
        _ => Ok(loaded),
    }
}

fn unknown_service(directory: &Path, name: &str) -> Exit {
    error!(
        "no service {name} has stored anything in {}: `state list` shows those that have",
        directory.display()
    )
    .into()
}

fn list(services: &[(Consumer, ServiceState)], out: &mut dyn Write) -> Result<(), Exit> {
    let mut rows = Vec::new();
    for (consumer, state) in services {
        let windows = state.layout.grid.map(|_| state.open_windows().len().to_string());
        let watermark = state.progress.watermark.map(|watermark| watermark.to_string());
        for (schema, table) in state.layout.states.iter().zip(state.tables(None).unwrap_or_default()) {
            let known = [
                consumer.to_string(),
                schema.name.clone(),
                schema.kind().into(),
                table.slot_count().to_string(),
            ];
            let optional =
                [windows.clone(), watermark.clone()].map(|cell| cell.unwrap_or_else(|| "-".into()));
            rows.push(known.into_iter().chain(optional).collect());
        }
    }
    Ok(write_table(out, &["SERVICE", "STATE", "KIND", "KEYS", "OPEN WINDOWS", "WATERMARK"], &rows)?)
}

/// Queries as a service that borrows every state.
fn select(services: Vec<(Consumer, ServiceState)>, query: &str) -> Result<LazyDf, Exit> {
    let mut viewer = ServiceState::default();
    for (service, (consumer, state)) in services.iter().enumerate() {
        for (table, schema) in state.layout.states.iter().enumerate() {
            let name = unique_name(&services, consumer, &schema.name);
            viewer.visible.push((name, Address { service, table }));
        }
    }
    let running = services.len();
    context::install(services.into_iter().map(|(_, state)| state).chain([viewer]).collect());
    context::write(|context| context.running = running);
    crate::sql(query).map_err(|cause| error!("{cause}").into())
}

/// The shortest of `state`, `service.state` and `namespace/dataflow/service.state` that no other has.
fn unique_name(services: &[(Consumer, ServiceState)], owner: &Consumer, state: &str) -> String {
    let rivals =
        services.iter().filter(|(other, stored)| other != owner && stored.layout.position(state).is_some());
    let rivals: Vec<_> = rivals.map(|(other, _)| &other.name).collect();
    if rivals.is_empty() {
        state.to_owned()
    } else if rivals.contains(&&owner.name) {
        format!("{owner}.{state}")
    } else {
        format!("{}.{state}", owner.name)
    }
}

fn print(frame: &LazyDf, output: Output, out: &mut dyn Write) -> Result<(), Exit> {
    let names: Vec<&str> = frame.columns().iter().map(|column| column.name.as_str()).collect();
    match output {
        Output::Table => {
            let text = |cell: &Option<Cell>| cell.as_ref().map_or("null".to_owned(), Cell::to_string);
            let rows: Vec<_> = frame.cells().iter().map(|row| row.iter().map(text).collect()).collect();
            write_table(out, &names, &rows)?;
        }
        Output::Json => {
            for row in frame.cells() {
                let mut line = Vec::new();
                write_object(&mut line, names.iter().copied().zip(row), |cell, line| match cell {
                    Some(cell) => cell.write_json(line),
                    None => line.extend_from_slice(b"null"),
                });
                line.push(b'\n');
                out.write_all(&line)?;
            }
        }
    }
    Ok(())
}

fn delete(directory: &Path, name: &str, with_offsets: bool) -> Result<(), Exit> {
    let store = Store::open_existing(directory)?.ok_or_else(|| unknown_service(directory, name))?;
    let mut found = store.stateful_consumers()?;
    found.extend(store.positions()?.into_iter().map(|position| position.consumer));
    found.retain(|consumer| is_called(consumer, name));
    let consumer = found.first().ok_or_else(|| unknown_service(directory, name))?;
    if let Some(other) = found.iter().find(|other| *other != consumer) {
        return Err(error!("{name} could be {consumer} or {other}: give the whole name").into());
    }
    let _stopped = engine::lock_dataflow(directory, &consumer.group)?;
    Ok(store.delete_consumer(consumer, with_offsets)?)
}
