//! How messages are framed on a program's pipes.

use std::io::{BufRead, Read};

use pipesmith_core::{Result, bail, choices, error};

use crate::binary;

choices! {
    pub enum Codec {
        Lines = "lines",
        LengthPrefixed = "length_prefixed_uint32_be",
        Netstring = "netstring",
    }
}

/// The digits of the longest length, and a colon.
const NETSTRING_HEAD_BYTES: u64 = 21;

impl Codec {
    pub(super) fn frame(self, payload: &[u8]) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Lines => [payload, b"\n"].concat(),
            Self::Netstring => [format!("{}:", payload.len()).as_bytes(), payload, b","].concat(),
            Self::LengthPrefixed => {
                let mut frame = Vec::new();
                binary::write_size(payload.len(), &mut frame)?;
                frame.extend_from_slice(payload);
                frame
            }
        })
    }

    /// The next payload, or `None` at the end of the stream.
    pub(super) fn read(self, pipe: &mut impl BufRead, limit: usize) -> Result<Option<Vec<u8>>> {
        if pipe.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let payload = match self {
            Self::Lines => read_line(pipe, limit),
            Self::Netstring => read_netstring(pipe, limit),
            Self::LengthPrefixed => {
                let mut length = [0; 4];
                pipe.read_exact(&mut length)?;
                read_sized(pipe, u32::from_be_bytes(length) as usize, limit)
            }
        };
        payload.map(Some)
    }
}

fn read_line(pipe: &mut impl BufRead, limit: usize) -> Result<Vec<u8>> {
    let mut line = Vec::new();
    pipe.take((limit as u64).saturating_add(2)).read_until(b'\n', &mut line)?;
    line.pop_if(|last| *last == b'\n');
    line.pop_if(|last| *last == b'\r');
    check_size(line.len(), limit)?;
    Ok(line)
}

fn read_netstring(pipe: &mut impl BufRead, limit: usize) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    pipe.take(NETSTRING_HEAD_BYTES).read_until(b':', &mut head)?;
    let length = head.strip_suffix(b":").and_then(|digits| str::from_utf8(digits).ok()?.parse().ok());
    let payload =
        read_sized(pipe, length.ok_or_else(|| error!("a netstring must start with its length"))?, limit)?;
    if read_sized(pipe, 1, 1)? != b"," {
        bail!("a netstring must end with a comma");
    }
    Ok(payload)
}

fn read_sized(pipe: &mut impl BufRead, size: usize, limit: usize) -> Result<Vec<u8>> {
    check_size(size, limit)?;
    let mut payload = vec![0; size];
    pipe.read_exact(&mut payload)?;
    Ok(payload)
}

fn check_size(size: usize, limit: usize) -> Result<()> {
    if size > limit {
        bail!("the program's reply is longer than {limit} bytes; raise `max_buffer`");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_are_read_back_within_the_limit() {
        for codec in [Codec::Lines, Codec::LengthPrefixed, Codec::Netstring] {
            let stream = [codec.frame(b"a:b,").unwrap(), codec.frame(b"").unwrap()].concat();
            let mut pipe = &stream[..];
            let payloads = [(); 3].map(|()| codec.read(&mut pipe, 4).unwrap());
            assert_eq!(payloads, [Some(b"a:b,".to_vec()), Some(Vec::new()), None]);
            assert!(codec.read(&mut &stream[..], 3).is_err());
        }
    }

    #[test]
    fn malformed_netstrings_are_refused() {
        for mut stream in [&b":a,"[..], b"1:ab", b"5:a", b"x"] {
            assert!(Codec::Netstring.read(&mut stream, 99).is_err());
        }
    }
}
