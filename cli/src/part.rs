//! What an executable links only when asked: by `--with`, or by the flags that it is about to be run with.

use std::ffi::OsString;
use std::path::Path;

use pipesmith_host::env_file;
use pipesmith_host::flags::RunFlags;

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Kafka,
    KafkaTls,
    Fluvio,
    Http,
    Ui,
}

impl Part {
    pub fn for_run(flags: &RunFlags) -> impl Iterator<Item = Self> + use<> {
        let serving = if flags.ui { Some(Self::Ui) } else { flags.http.as_ref().map(|_| Self::Http) };
        let overrides: Vec<_> = flags.env.iter().flat_map(|source| variables_of(source)).collect();
        serving.into_iter().chain(Self::for_broker(flags.broker.as_deref(), &overrides))
    }

    /// For the arguments of a command such as `consume`, which only it can parse.
    pub fn for_topic_command(args: &[OsString]) -> Option<Self> {
        let words: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
        let after_flag = words.windows(2).find(|pair| pair[0] == "--broker").map(|pair| &*pair[1]);
        let named = after_flag.or_else(|| words.iter().find_map(|word| word.strip_prefix("--broker=")));
        Self::for_broker(named, &[])
    }

    /// `overrides` go over the environment, and the last of a name wins.
    fn for_broker(named: Option<&str>, overrides: &[(String, String)]) -> Option<Self> {
        let variable = |name: &str| {
            let given = overrides.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.into());
            given.or_else(|| std::env::var_os(name)).filter(|value: &OsString| !value.is_empty())
        };
        let address = named.map(OsString::from).or_else(|| variable("PIPESMITH_BROKER"))?;
        let is_secured =
            variable("PIPESMITH_KAFKA_CONFIG").or(variable("PIPESMITH_KAFKA_SECURITY_PROTOCOL")).is_some();
        match address.to_str()?.split("://").next()? {
            "kafka" if is_secured => Some(Self::KafkaTls),
            "kafka" => Some(Self::Kafka),
            "fluvio" => Some(Self::Fluvio),
            _ => None,
        }
    }
}

/// What one `-e` sets. A pipe can be read only once, so it is left to the executable, as is any error.
fn variables_of(source: &str) -> Vec<(String, String)> {
    if Path::new(source).is_file() {
        return env_file::read(source).unwrap_or_default();
    }
    Vec::from_iter(source.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broker_is_found_in_the_variables_of_the_run_flags() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "PIPESMITH_BROKER=kafka://a:1\nPIPESMITH_KAFKA_CONFIG=tls.properties\n")
            .unwrap();
        let parts = |more: &[&str]| {
            let flags = RunFlags::parse([&["-e", file.path().to_str().unwrap()], more].concat()).unwrap();
            Part::for_run(&flags).collect::<Vec<_>>()
        };
        assert_eq!(parts(&[]), [Part::KafkaTls]);
        assert_eq!(parts(&["-e", "PIPESMITH_BROKER=fluvio://b:1"]), [Part::Fluvio]);
        assert_eq!(parts(&["-e", "PIPESMITH_BROKER="]), []);
        assert_eq!(parts(&["--broker", "fluvio://b:1"]), [Part::Fluvio]);
    }
}
