//! The integers and byte strings that stored batches and state changes are made of.

/// Appends a LEB128 integer.
#[inline]
pub fn put_unsigned(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Appends a zigzag integer, which is short when it is near zero.
#[inline]
pub fn put_signed(out: &mut Vec<u8>, number: i64) {
    put_unsigned(out, ((number << 1) ^ (number >> 63)) as u64);
}

/// Appends bytes after their length.
#[inline]
pub fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_unsigned(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// Reads what the `put_` functions wrote. `None` means that the input is cut short or malformed.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a>(pub &'a [u8]);

impl<'a> Input<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn unsigned(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = *self.0.split_off_first()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    #[inline]
    pub fn signed(&mut self) -> Option<i64> {
        self.unsigned().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    #[inline]
    pub fn size(&mut self) -> Option<usize> {
        self.unsigned()?.try_into().ok()
    }

    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.size()?;
        self.0.split_off(..length)
    }

    pub fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.bytes()?).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extremes_survive_and_short_input_is_refused() {
        let mut out = Vec::new();
        put_unsigned(&mut out, u64::MAX);
        put_signed(&mut out, i64::MIN);
        put_signed(&mut out, -1);
        put_bytes(&mut out, b"end");

        let mut input = Input(&out);
        assert_eq!(input.unsigned(), Some(u64::MAX));
        assert_eq!((input.signed(), input.signed()), (Some(i64::MIN), Some(-1)));
        assert_eq!(input.text(), Some("end"));
        assert_eq!(input.unsigned(), None);
        assert_eq!(Input(&[5, b'a']).bytes(), None);
        assert_eq!(Input(&[0xff; 11]).unsigned(), None);
    }
}
