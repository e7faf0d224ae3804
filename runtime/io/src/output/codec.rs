//! How messages are laid out in a stream of bytes.

use std::cell::Cell;
use std::io::{self, Write};
use std::str::FromStr;

use pipesmith_core::{Error, Message, Result, bail};

/// The most that is gathered before a write.
const BUFFER_BYTES: usize = 256 << 10;

thread_local! {
    /// Threads take turns at an output, and a buffer that they shared would move between their caches.
    static BUFFER: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Codec {
    /// A file holds only the last message written to it.
    AllBytes,
    /// Each message ends with this, which may be nothing.
    Delimited(Vec<u8>),
}

impl Codec {
    pub fn lines() -> Self {
        Self::Delimited(b"\n".to_vec())
    }

    /// Writes the messages with few calls, none of which ends inside a message that fits the buffer.
    pub fn write<'a>(
        &self,
        messages: impl IntoIterator<Item = &'a Message>,
        to: &mut dyn Write,
    ) -> io::Result<()> {
        let delimiter = match self {
            Self::AllBytes => &[],
            Self::Delimited(delimiter) => delimiter.as_slice(),
        };
        let mut buffer = BUFFER.take();
        for content in messages.into_iter().map(Message::content) {
            if buffer.len() + content.len() > BUFFER_BYTES {
                to.write_all(&buffer)?;
                buffer.clear();
            }
            if content.len() > BUFFER_BYTES {
                to.write_all(content)?;
            } else {
                buffer.extend_from_slice(content);
            }
            match delimiter {
                [byte] => buffer.extend((content.last() != Some(byte)).then_some(byte)),
                _ if content.ends_with(delimiter) => {}
                _ => buffer.extend_from_slice(delimiter),
            }
        }
        to.write_all(&buffer)?;
        buffer.clear();
        BUFFER.set(buffer);
        Ok(())
    }
}

impl FromStr for Codec {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match (name, name.strip_prefix("delim:")) {
            ("all-bytes", _) => Self::AllBytes,
            ("append", _) => Self::Delimited(Vec::new()),
            ("lines", _) => Self::lines(),
            (_, Some(delimiter)) if !delimiter.is_empty() => Self::Delimited(delimiter.into()),
            _ => bail!("`codec` must be lines, append, all-bytes or delim:TEXT"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds_a_delimiter_only_where_it_is_missing() {
        let long = "x".repeat(BUFFER_BYTES + 1);
        let messages = ["a", "", "b\n", &long, "c<>"].map(|content| Message::new(content.to_owned()));
        let written = |codec: &str| {
            let mut out = Vec::new();
            codec.parse::<Codec>().unwrap().write(&messages, &mut out).unwrap();
            String::from_utf8(out).unwrap().replace(&long, "X")
        };
        assert_eq!(written("lines"), "a\n\nb\nX\nc<>\n");
        assert_eq!(written("delim:<>"), "a<><>b\n<>X<>c<>");
        assert_eq!(written("append"), "ab\nXc<>");
    }
}
