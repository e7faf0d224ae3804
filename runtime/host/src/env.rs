//! Environment variables, with those of `-e` on top.

use std::sync::OnceLock;

use base64::Engine;
use pipesmith_core::{Result, bail, error};

use crate::env_file::{self, is_name};
use crate::secrets;

/// In the order given, so the last of a name wins.
static OVERRIDES: OnceLock<Vec<(String, String)>> = OnceLock::new();

/// A piece of a setting that holds `${VAR}`.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    Text(&'static str),
    Variable { name: &'static str, default: Option<&'static str>, base64: bool },
}

pub fn var(name: &str) -> Option<String> {
    let value = match overrides().iter().rfind(|(key, _)| key == name) {
        Some((_, value)) => value.clone(),
        None => std::env::var_os(name)?.to_string_lossy().into_owned(),
    };
    secrets::note(name, &value);
    Some(value)
}

/// The variables that `-e` set. They are in the environment too, so a child process inherits them.
fn overrides() -> &'static [(String, String)] {
    OVERRIDES.get().map_or(&[], Vec::as_slice)
}

/// Joins the parts. A default stands in for a variable that is unset or empty.
pub fn expand(parts: &[Part]) -> Result<String> {
    let mut text = String::new();
    for part in parts {
        match *part {
            Part::Text(literal) => text.push_str(literal),
            Part::Variable { name, default, base64 } => {
                let value = match (var(name), default) {
                    (Some(value), _) if !value.is_empty() => value,
                    (_, Some(default)) => default.to_owned(),
                    (Some(empty), None) => empty,
                    (None, None) => {
                        bail!(
                            "the environment variable {name} is not set: export it, or pass -e {name}=VALUE"
                        )
                    }
                };
                text.push_str(&if base64 { decode(name, &value)? } else { value });
            }
        }
    }
    Ok(text)
}

fn decode(name: &str, value: &str) -> Result<String> {
    let decoded = base64::engine::general_purpose::STANDARD.decode(value.replace(['\r', '\n'], ""));
    let text = decoded
        .ok()
        .and_then(|bytes| String::from_utf8(bytes).ok())
        .inspect(|text| secrets::note(name, text));
    text.ok_or_else(|| error!("the environment variable {name} does not hold text in base64"))
}

pub(crate) fn apply(sources: &[String]) -> Result<()> {
    let mut variables = Vec::new();
    for source in sources {
        match source.split_once('=') {
            Some((name, value)) if is_name(name) => variables.push((name.to_owned(), value.to_owned())),
            _ => variables
                .extend(env_file::read(source).map_err(|cause| cause.context(format_args!("-e {source}")))?),
        }
    }
    OVERRIDES.get_or_init(|| variables);
    Ok(())
}

/// Puts the variables of `-e` in the process's environment, where a user's Rust looks for them.
#[allow(unsafe_code, reason = "std has no safe way to set a variable")]
pub(crate) fn export() -> Result<()> {
    for (name, value) in overrides() {
        if name.is_empty() || name.contains(['=', '\0']) || value.contains('\0') {
            bail!("-e can't set {name:?}: a variable needs a name without `=`, and can't hold a NUL");
        }
        // SAFETY: this runs at the start of `main`, before any other thread exists to read the environment.
        unsafe { std::env::set_var(name, value) };
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expands_defaults_and_names_what_is_unset() {
        let variable = |default, base64| Part::Variable { name: "PIPESMITH_TEST_UNSET", default, base64 };
        assert_eq!(expand(&[Part::Text("a="), variable(Some("aGk="), true)]).unwrap(), "a=hi");
        assert!(
            expand(&[variable(None, false)])
                .unwrap_err()
                .to_string()
                .contains("PIPESMITH_TEST_UNSET is not set")
        );
    }
}
