//! Reads files, one after another.

use std::collections::HashSet;
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use pipesmith_core::{Entry, Message, Metadata, Result, Site, Timestamp, Value, error};
use pipesmith_host::lock;
use pipesmith_metrics::progress;
use pipesmith_pipeline::retry::replaying;
use pipesmith_pipeline::{Ack, Cause, Context, Input, Sink, Trail};

use super::add_metadata;
pub use super::paths::Patterns;
use super::scanning::scan_until;
use crate::scanner::Scanner;

pub struct Settings {
    pub paths: Vec<String>,
    pub scanner: Box<dyn Scanner>,
    pub delete_on_finish: bool,
    pub auto_replay_nacks: bool,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    Ok(Box::new(Files {
        patterns: Patterns::new(&settings.paths),
        settings,
        awaiting_deletion: Arc::default(),
    }))
}

struct Files {
    settings: Settings,
    patterns: Patterns,
    /// Read, and not yet written. A run that `read_until` starts meanwhile must not read them again.
    awaiting_deletion: Arc<Mutex<HashSet<PathBuf>>>,
}

impl Input for Files {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let to = replaying(to, self.settings.auto_replay_nacks);
        // Noted before the listing, since a file may be deleted just after it is listed.
        let already_read = lock(&self.awaiting_deletion).clone();
        let mut paths = self.patterns.expand()?;
        paths.retain(|path| !already_read.contains(path));
        progress::expect(paths.iter().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum());
        for path in paths.iter().take_while(|_| !context.stop().requested()) {
            let read = self.read(path, &to, context);
            read.map_err(|cause| cause.context(format_args!("cannot read {}", path.display())))?;
        }
        Ok(())
    }
}

impl Files {
    fn read(&self, path: &Path, to: &Sink, context: &Context) -> Result<()> {
        let (file, name) = (File::open(path)?, path.to_string_lossy());
        let modified = file.metadata()?.mtime();
        let deletion = self.settings.delete_on_finish.then(|| self.deletion(path.to_owned(), context));
        let ended = scan_until(context, &*self.settings.scanner, file, &name, &|mut messages, turn| {
            // Made for each chunk, so that threads don't contend for one reference count.
            let metadata = describe(&name, modified);
            messages.iter_mut().for_each(|message| add_metadata(message, &metadata));
            let deletion = deletion.as_ref().map(Ack::share);
            context.send_in_turn(&**to, messages, turn, move |written| allow(deletion, written));
        })?;
        allow(deletion, ended);
        Ok(())
    }

    /// Deletes the file once every share allows it: when all of it is read and written.
    fn deletion(&self, path: PathBuf, context: &Context) -> Ack {
        let (run, awaiting) = (context.clone(), Arc::clone(&self.awaiting_deletion));
        lock(&awaiting).insert(path.clone());
        context.ack(Trail::default(), move |objections| {
            if objections.is_empty()
                && let Err(cause) = std::fs::remove_file(&path)
            {
                run.fail(error!("cannot delete {}: {cause}", path.display()));
            }
            lock(&awaiting).remove(&path);
        })
    }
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

#[cfg(test)]
mod tests {
    use pipesmith_pipeline::Output;

    use super::*;
    use crate::scanner::to_the_end;

    /// Leaves every chunk unsettled.
    #[derive(Default)]
    struct Holding(Mutex<Vec<Ack>>);

    impl Output for Holding {
        fn write(&self, _: Vec<Message>, ack: Ack) {
            lock(&self.0).push(ack);
        }
    }

    #[test]
    fn a_restart_skips_a_file_until_it_is_deleted_and_then_reads_its_successor() {
        let (folder, site) = (tempfile::tempdir().unwrap(), Site::default());
        let (path, pattern) = (folder.path().join("a"), format!("{}/*", folder.path().display()));
        let scanner = to_the_end::build((), site).unwrap();
        let settings =
            Settings { paths: vec![pattern], scanner, delete_on_finish: true, auto_replay_nacks: false };
        let mut input = build(settings, site).unwrap();
        let (output, context) = (Arc::new(Holding::default()), Context::new(1));
        for content in ["first", "second"] {
            std::fs::write(&path, content).unwrap();
            for _ in 0..2 {
                input.run(&(output.clone() as Sink), &context).unwrap();
            }
            let held = std::mem::take(&mut *lock(&output.0));
            assert_eq!(held.len(), 1);
            held.into_iter().for_each(Ack::done);
            assert!(!path.exists());
        }
        context.outcome().unwrap();
    }
}
