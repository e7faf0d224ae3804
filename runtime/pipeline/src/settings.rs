//! The top level of a pipeline file.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use pipesmith_core::{Result, error};
use pipesmith_host::log;

use crate::{Buffer, Input, Output, Processors};

pub struct Settings {
    pub input: Box<dyn Input>,
    pub buffer: Box<dyn Buffer>,
    pub pipeline: Pipeline,
    pub output: Box<dyn Output>,
    pub error_handling: ErrorHandling,
    pub logger: Logger,
    pub shutdown_delay: Duration,
    pub shutdown_timeout: Duration,
}

pub struct Pipeline {
    /// Below 1, one for each CPU.
    pub threads: i64,
    pub processors: Processors,
}

pub struct ErrorHandling {
    pub strategy: Strategy,
}

pipesmith_core::choices! {
    /// What becomes of a flagged message on its way to an output.
    pub enum Strategy { None = "none", Reject = "reject", Retry = "retry" }
}

pub struct Logger {
    pub level: log::Level,
    pub format: log::Format,
    pub add_timestamp: bool,
    pub level_name: String,
    pub timestamp_name: String,
    pub message_name: String,
    pub static_fields: Vec<(String, String)>,
    pub file: LogFile,
}

pub struct LogFile {
    /// Empty for stderr.
    pub path: String,
}

impl Logger {
    pub(crate) fn install(self) -> Result<()> {
        let Self { level, format, level_name, message_name, static_fields, .. } = self;
        let timestamp_name = self.add_timestamp.then_some(self.timestamp_name);
        let file = self.file.open()?;
        log::configure(log::Logger {
            level,
            format,
            level_name,
            message_name,
            timestamp_name,
            static_fields,
            file,
        });
        Ok(())
    }
}

impl LogFile {
    fn open(&self) -> Result<Option<File>> {
        if self.path.is_empty() {
            return Ok(None);
        }
        let folder = Path::new(&self.path).parent().map_or(Ok(()), std::fs::create_dir_all);
        let file = folder.and_then(|()| File::options().create(true).append(true).open(&self.path));
        file.map(Some).map_err(|cause| error!("cannot open the log file {}: {cause}", self.path))
    }
}
