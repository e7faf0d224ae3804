//! Reads files, one after another.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use pipesmith_core::{Entry, Message, Metadata, Result, Site, Timestamp, Value, error};
use pipesmith_host::log_warn;
use pipesmith_metrics::progress;
use pipesmith_pipeline::retry::replaying;
use pipesmith_pipeline::{Ack, Cause, Context, Input, Sink, Trail};

use super::add_metadata;
use crate::scanner::{Scanner, scan_until};

pub struct Settings {
    pub paths: Vec<String>,
    pub scanner: Box<dyn Scanner>,
    pub delete_on_finish: bool,
    pub auto_replay_nacks: bool,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    Ok(Box::new(settings))
}

impl Input for Settings {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let to = replaying(to, self.auto_replay_nacks);
        let paths = expand(&self.paths)?;
        progress::expect(paths.iter().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum());
        for path in paths.iter().take_while(|_| !context.stop().requested()) {
            let read = self.read(path, &to, context);
            read.map_err(|cause| cause.context(format_args!("cannot read {}", path.display())))?;
        }
        Ok(())
    }
}

impl Settings {
    fn read(&self, path: &Path, to: &Sink, context: &Context) -> Result<()> {
        let (file, name) = (File::open(path)?, path.to_string_lossy());
        let modified = file.metadata()?.mtime();
        let deletion = self.delete_on_finish.then(|| deletion(path.to_owned(), context));
        let ended = scan_until(context, &*self.scanner, file, &name, &|mut messages, turn| {
            // Made for each chunk, so that threads don't contend for one reference count.
            let metadata = describe(&name, modified);
            messages.iter_mut().for_each(|message| add_metadata(message, &metadata));
            let deletion = deletion.as_ref().map(Ack::share);
            context.send_in_turn(&**to, messages, turn, move |written| allow(deletion, written));
        })?;
        allow(deletion, ended);
        Ok(())
    }
}

/// Deletes the file once every share allows it: when all of it is read and written.
fn deletion(path: PathBuf, context: &Context) -> Ack {
    let run = context.clone();
    context.ack(Trail::default(), move |objections| {
        if objections.is_empty()
            && let Err(cause) = std::fs::remove_file(&path)
        {
            run.fail(error!("cannot delete {}: {cause}", path.display()));
        }
    })
}

fn allow(deletion: Option<Ack>, allowed: bool) {
    let Some(deletion) = deletion else { return };
    if !allowed {
        deletion.refuse(Message::MANY, Cause::Unwanted);
    }
    deletion.done();
}

fn describe(path: &str, modified: i64) -> Metadata {
    let mut time = Vec::new();
    Timestamp::utc(modified, 0).write_rfc3339(&mut time);
    Metadata::from_entries(&[
        Entry::new(b"mod_time", Value::String(&time)),
        Entry::new(b"mod_time_unix", Value::Int(modified)),
        Entry::new(b"path", Value::str(path)),
    ])
}

/// The files in the order listed, each pattern's sorted, and none twice.
pub fn expand(patterns: &[String]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for pattern in patterns {
        if !pattern.contains(['*', '?', '[']) || Path::new(pattern).exists() {
            paths.push(PathBuf::from(pattern));
            continue;
        }
        let found =
            matches(pattern).map_err(|cause| cause.context(format_args!("cannot expand {pattern}")))?;
        if found.is_empty() {
            log_warn!("no file matches {pattern}");
        }
        paths.extend(found);
    }
    let mut seen = std::collections::HashSet::new();
    paths.retain(|path| seen.insert(path.clone()));
    Ok(paths)
}

fn matches(pattern: &str) -> Result<Vec<PathBuf>> {
    // To the `glob` crate, `**` stands alone, names only folders, and a class is negated by `!`.
    let segments = pattern.split('/').map(|segment| match segment.strip_prefix("**") {
        Some(rest) if !rest.is_empty() => format!("**/*{rest}"),
        _ => segment.to_owned(),
    });
    let mut pattern = segments.collect::<Vec<_>>().join("/").replace("[^", "[!");
    if pattern.ends_with("**") {
        pattern.push_str("/*");
    }
    let found = glob::glob(&pattern).map_err(|cause| error!("{}", cause.msg))?;
    let mut paths = found.collect::<Result<Vec<_>, _>>().map_err(|cause| error!("{cause}"))?;
    paths.retain(|path| !path.is_dir());
    paths.sort();
    Ok(paths)
}
