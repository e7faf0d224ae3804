//! The spelling of numbers, `true`, `false` and `null`.

/// Where the scalar that begins at `start` ends, or else where it goes wrong.
#[inline(always)]
pub(in crate::json) fn end(input: &[u8], start: usize) -> Result<usize, usize> {
    match input[start..] {
        [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => Ok(start + 4),
        [b'f', b'a', b'l', b's', b'e', ..] => Ok(start + 5),
        _ => number_end(input, start),
    }
}

#[inline]
fn number_end(input: &[u8], start: usize) -> Result<usize, usize> {
    let mut at = start + usize::from(input.get(start) == Some(&b'-'));
    at = if input.get(at) == Some(&b'0') { at + 1 } else { digits_end(input, at)? };
    if input.get(at) == Some(&b'.') {
        at = digits_end(input, at + 1)?;
    }
    if let Some(b'e' | b'E') = input.get(at) {
        at = digits_end(input, at + 1 + usize::from(matches!(input.get(at + 1), Some(b'+' | b'-'))))?;
    }
    Ok(at)
}

/// The end of a run of one or more digits.
#[inline]
fn digits_end(input: &[u8], start: usize) -> Result<usize, usize> {
    let mut at = start;
    while input.get(at).is_some_and(u8::is_ascii_digit) {
        at += 1;
    }
    if at > start { Ok(at) } else { Err(at) }
}
