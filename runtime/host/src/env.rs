//! Environment variables, with those of `-e` on top.

use std::sync::OnceLock;

use base64::Engine;
use pipesmith_core::{Result, bail, error};

/// In the order given, so the last of a name wins.
static OVERRIDES: OnceLock<Vec<(String, String)>> = OnceLock::new();

/// A piece of a setting that holds `${VAR}`.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    Text(&'static str),
    Variable { name: &'static str, default: Option<&'static str>, base64: bool },
}

pub fn var(name: &str) -> Option<String> {
    match overrides().iter().rfind(|(key, _)| key == name) {
        Some((_, value)) => Some(value.clone()),
        None => std::env::var_os(name).map(|value| value.to_string_lossy().into_owned()),
    }
}

/// The variables that `-e` set, which a child process should be given too.
pub fn overrides() -> &'static [(String, String)] {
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
    let text = decoded.ok().and_then(|bytes| String::from_utf8(bytes).ok());
    text.ok_or_else(|| error!("the environment variable {name} does not hold text in base64"))
}

pub(crate) fn apply(sources: &[String]) -> Result<()> {
    let mut variables = Vec::new();
    for source in sources {
        match source.split_once('=') {
            Some((name, value)) if is_name(name) => variables.push((name.to_owned(), value.to_owned())),
            _ => variables
                .extend(read_file(source).map_err(|cause| cause.context(format_args!("-e {source}")))?),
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

fn read_file(path: &str) -> Result<Vec<(String, String)>> {
    parse_file(&std::io::read_to_string(crate::text::Reader::new(std::fs::File::open(path)?))?)
}

/// Reads the text of a `.env` file. Errors give a line's number and never its text, which may be a secret.
pub fn parse_file(text: &str) -> Result<Vec<(String, String)>> {
    let mut variables = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.trim();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let assignment = line.strip_prefix("export ").unwrap_or(line).split_once('=');
        let Some((name, value)) = assignment.filter(|(name, _)| is_name(name.trim())) else {
            bail!("line {number} is not NAME=VALUE");
        };
        let value = unquote(value.trim()).ok_or_else(|| error!("line {number} lacks a closing quote"))?;
        variables.push((name.trim().to_owned(), value));
    }
    Ok(variables)
}

fn unquote(value: &str) -> Option<String> {
    if let Some(rest) = value.strip_prefix('\'') {
        return Some(rest.split_once('\'')?.0.to_owned());
    }
    let Some(rest) = value.strip_prefix('"') else {
        return Some(value.split_once(" #").map_or(value, |(before, _)| before.trim_end()).to_owned());
    };
    let (mut text, mut characters) = (String::new(), rest.chars());
    loop {
        match characters.next()? {
            '"' => return Some(text),
            '\\' => match characters.next()? {
                'n' => text.push('\n'),
                'r' => text.push('\r'),
                't' => text.push('\t'),
                escaped @ ('"' | '\\') => text.push(escaped),
                other => text.extend(['\\', other]),
            },
            other => text.push(other),
        }
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'))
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

    #[test]
    fn reads_env_files_as_people_write_them() {
        let variables =
            parse_file("# note\r\n\r\nexport A = 1 # one\r\nB=\"x\\n#y\"\nC='$z'\nD=a=b#c\n").unwrap();
        let pairs: Vec<_> = variables.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        assert_eq!(pairs, [("A", "1"), ("B", "x\n#y"), ("C", "$z"), ("D", "a=b#c")]);
        assert_eq!(parse_file("A=1\nsecret\n").unwrap_err().to_string(), "line 2 is not NAME=VALUE");
    }
}
