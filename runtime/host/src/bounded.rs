//! Reading a source whose size can't be trusted.

use std::io::{self, Read};

/// All of `source`, or `None` as soon as it has given more than `limit` bytes.
pub fn read_within(source: impl Read, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    source.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limit).then_some(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_itself_fits_and_an_endless_source_does_not() {
        assert_eq!(read_within(&b"abc"[..], 3).unwrap().unwrap(), b"abc");
        assert_eq!(read_within(io::repeat(0), 3).unwrap(), None);
    }
}
