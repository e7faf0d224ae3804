//! Logs, as logfmt or JSON lines on stderr.

use std::fmt;
use std::fs::File;
use std::io::Write;
use std::str::FromStr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::UNIX_EPOCH;

use pipesmith_core::{Error, Result, Timestamp, error, json};

use crate::secrets;

static FORCED_LEVEL: OnceLock<Level> = OnceLock::new();
static LOGGER: OnceLock<Logger> = OnceLock::new();
static SHOWS_STATUS: AtomicBool = AtomicBool::new(false);

const CLEAR_LINE: &str = "\r\x1b[K";

/// From the quietest to the most talkative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Off,
    Fatal,
    Error,
    Warn,
    Info,
    Debug,
    Trace,
}

pipesmith_core::choices! {
    pub enum Format { Logfmt = "logfmt", Json = "json" }
}

/// How lines are written.
pub struct Logger {
    pub level: Level,
    pub format: Format,
    pub level_name: String,
    pub message_name: String,
    /// The key of the time, if lines have one.
    pub timestamp_name: Option<String>,
    pub static_fields: Vec<(String, String)>,
    /// Written in place of stderr.
    pub file: Option<File>,
}

/// Sets the logger for the rest of the process. `--log-level` wins over its level.
pub fn configure(logger: Logger) {
    LOGGER.get_or_init(|| logger);
}

pub(crate) fn force_level(level: Level) {
    FORCED_LEVEL.get_or_init(|| level);
}

pub fn enabled(level: Level) -> bool {
    let threshold = FORCED_LEVEL.get().or(LOGGER.get().map(|logger| &logger.level));
    level != Level::Off && level <= *threshold.unwrap_or(&Level::Info)
}

/// Logs a line, if its level is enabled.
pub fn write(level: Level, message: fmt::Arguments, fields: &[(&str, &str)]) {
    if !enabled(level) {
        return;
    }
    let default = Logger::default();
    let logger = LOGGER.get().unwrap_or(&default);
    let line = logger.line(level, &message.to_string(), fields);
    // A log that can't be written has nowhere to say so.
    let _ = match logger.file.as_ref() {
        Some(mut file) => file.write_all(&line),
        None if SHOWS_STATUS.load(Relaxed) => {
            std::io::stderr().write_all(&[CLEAR_LINE.as_bytes(), &line].concat())
        }
        None => std::io::stderr().write_all(&line),
    };
}

/// Draws or clears a line on a terminal, which the next log line replaces.
pub fn show_status(status: Option<&str>) {
    if SHOWS_STATUS.swap(status.is_some(), Relaxed) || status.is_some() {
        // Wrapping is off meanwhile, or a narrow terminal would scroll.
        let line = format!("{CLEAR_LINE}\x1b[?7l{}\x1b[?7h\r", status.unwrap_or_default());
        let _ = std::io::stderr().write_all(line.as_bytes());
    }
}

/// Reports what ended the run. It reaches stderr even when logs are off or go to a file.
pub fn fatal(cause: &Error) {
    write(Level::Error, format_args!("{cause}"), &[]);
    if !enabled(Level::Error) || LOGGER.get().is_some_and(|logger| logger.file.is_some()) {
        let _ = writeln!(std::io::stderr(), "error: {}", secrets::hide(cause.as_str()));
    }
}

impl Logger {
    fn line(&self, level: Level, message: &str, fields: &[(&str, &str)]) -> Vec<u8> {
        let time = self.timestamp_name.as_deref().map(|name| (name, now()));
        let time = time.as_ref().map(|(name, time)| (*name, time.as_str()));
        let own = [(self.level_name.as_str(), level.name()), (self.message_name.as_str(), message)];
        let fixed = self.static_fields.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        let mut line = Vec::new();
        for (key, value) in time.into_iter().chain(own).chain(fixed).chain(fields.iter().copied()) {
            let value = &*secrets::hide(value);
            match self.format {
                Format::Logfmt => {
                    line.extend((!line.is_empty()).then_some(b' '));
                    write_logfmt(key, &mut line);
                    line.push(b'=');
                    write_logfmt(value, &mut line);
                }
                Format::Json => {
                    line.push(if line.is_empty() { b'{' } else { b',' });
                    json::write_string(key.as_bytes(), &mut line);
                    line.push(b':');
                    json::write_string(value.as_bytes(), &mut line);
                }
            }
        }
        line.extend(matches!(self.format, Format::Json).then_some(b'}'));
        line.push(b'\n');
        line
    }
}

impl Default for Logger {
    fn default() -> Self {
        Self {
            level: Level::Info,
            format: Format::Logfmt,
            level_name: "level".to_owned(),
            message_name: "msg".to_owned(),
            timestamp_name: None,
            static_fields: Vec::new(),
            file: None,
        }
    }
}

fn write_logfmt(text: &str, line: &mut Vec<u8>) {
    if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._/@^+".contains(&byte))
    {
        line.extend_from_slice(text.as_bytes());
    } else {
        json::write_string(text.as_bytes(), line);
    }
}

fn now() -> String {
    let seconds = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let mut text = Vec::new();
    Timestamp::utc(seconds.cast_signed(), 0).write_rfc3339(&mut text);
    String::from_utf8_lossy(&text).into_owned()
}

impl Level {
    fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Fatal => "fatal",
            Self::Error => "error",
            Self::Warn => "warning",
            Self::Info => "info",
            Self::Debug => "debug",
            Self::Trace => "trace",
        }
    }
}

impl FromStr for Level {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "off" | "none" => Ok(Self::Off),
            "fatal" => Ok(Self::Fatal),
            "error" => Ok(Self::Error),
            "warn" | "warning" => Ok(Self::Warn),
            "info" => Ok(Self::Info),
            "debug" => Ok(Self::Debug),
            "trace" | "all" => Ok(Self::Trace),
            _ => Err(error!("a log level is off, fatal, error, warn, info, debug or trace")),
        }
    }
}

#[macro_export]
macro_rules! log_error {
    ($($format:tt)*) => { $crate::log::write($crate::log::Level::Error, format_args!($($format)*), &[]) };
}

#[macro_export]
macro_rules! log_warn {
    ($($format:tt)*) => { $crate::log::write($crate::log::Level::Warn, format_args!($($format)*), &[]) };
}

#[macro_export]
macro_rules! log_info {
    ($($format:tt)*) => { $crate::log::write($crate::log::Level::Info, format_args!($($format)*), &[]) };
}

#[macro_export]
macro_rules! log_debug {
    ($($format:tt)*) => { $crate::log::write($crate::log::Level::Debug, format_args!($($format)*), &[]) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_cannot_forge_a_line() {
        let line = |format| {
            let logger =
                Logger { format, static_fields: vec![("app".into(), "a".into())], ..Logger::default() };
            String::from_utf8(logger.line(Level::Warn, "x\nlevel=error", &[("n", "1")])).unwrap()
        };
        assert_eq!(line(Format::Logfmt), "level=warning msg=\"x\\nlevel=error\" app=a n=1\n");
        assert_eq!(
            line(Format::Json),
            "{\"level\":\"warning\",\"msg\":\"x\\nlevel=error\",\"app\":\"a\",\"n\":\"1\"}\n"
        );
    }
}
