//! The first pass: finds the tokens, and checks each on its own.

use super::kernel::{ByteSet, Kernel, LANES};
use super::{Carry, Tape, first, invalid, lowest, scalar, unexpected};
use crate::Result;
use crate::json::text;

const PUNCTUATION: ByteSet<6> = ByteSet::new(*b"[]{},:");
const WHITESPACE: ByteSet<4> = ByteSet::new(*b" \n\r\t");

#[inline(always)]
pub(super) fn list_tokens<K: Kernel>(kernel: K, input: &[u8], tape: &mut Tape) -> Result<()> {
    let mut lexer = Lexer { input, ..Lexer::default() };
    let mut len = 0;
    (tape.has_escapes, tape.has_non_ascii) = (false, false);
    tape.make_room(len)?;
    let mut base = 0;
    while base < input.len() {
        let block = match input[base..].first_chunk() {
            Some(bytes) => kernel.load(bytes),
            None => kernel.load_partial(&input[base..]),
        };
        let tokens = lexer.tokens(kernel, block, base, tape)?;
        let (Some(kinds), Some(starts)) =
            (tape.kinds[len..].first_chunk_mut(), tape.starts[len..].first_chunk_mut())
        else {
            unreachable!("the tape has room for a block");
        };
        kernel.compress(block, tokens, base as u32, kinds, starts);
        len += tokens.count_ones() as usize;
        tape.make_room(len)?;
        base += LANES;
    }
    if lexer.in_string != 0 {
        return Err(unexpected(input, input.len()));
    }
    tape.starts[len] = input.len() as u32;
    tape.len = len;
    Ok(())
}

/// What one block leaves for the next.
#[derive(Default)]
struct Lexer<'a> {
    input: &'a [u8],
    /// All ones within a string.
    in_string: u64,
    /// One if the next byte follows the backslash of an escape.
    escaped: u64,
    scalars: Carry,
    leading_zeros: Carry,
    /// The end of the last scalar that was checked byte by byte.
    checked: usize,
}

impl Lexer<'_> {
    /// The first byte of each token in the block at `base`.
    #[inline(always)]
    fn tokens<K: Kernel>(&mut self, kernel: K, block: K::Block, base: usize, tape: &mut Tape) -> Result<u64> {
        let mut quotes = kernel.equal(block, b'"');
        let backslashes = kernel.equal(block, b'\\');
        if backslashes | self.escaped != 0 {
            tape.has_escapes = true;
            quotes &= !self.escaped_bytes(backslashes, base)?;
        }
        // Opening quotes count as inside, and closing ones don't.
        let strings = kernel.running_parity(quotes) ^ self.in_string;
        self.in_string = (strings >> 63).wrapping_neg();

        let unprintable = kernel.less(block, b' ');
        if unprintable != 0 {
            let non_ascii = kernel.non_ascii(block);
            tape.has_non_ascii |= non_ascii != 0;
            let controls = unprintable & !non_ascii & strings;
            if controls != 0 {
                return Err(invalid(
                    base + first(controls),
                    "a control character in a string must be escaped",
                ));
            }
        }

        let punctuation = kernel.any_of(block, &PUNCTUATION) & !strings;
        let scalars = !(strings | quotes | punctuation | kernel.any_of(block, &WHITESPACE));
        let scalar_starts = scalars & !self.scalars.after(scalars);

        let mut doubtful = self.doubtful_bytes(kernel, block, scalars, scalar_starts);
        while doubtful != 0 {
            let place = first(doubtful);
            if base + place >= self.checked {
                let start = (scalar_starts & lowest(place + 1)).checked_ilog2();
                self.checked = check_scalar(self.input, base, start)?;
            }
            doubtful &= !lowest(self.checked - base);
        }
        Ok(punctuation | quotes & strings | scalar_starts)
    }

    /// The bytes of scalars that need a closer look: all but those of numbers such as `12` and `-0.5`.
    #[inline(always)]
    fn doubtful_bytes<K: Kernel>(&mut self, kernel: K, block: K::Block, scalars: u64, starts: u64) -> u64 {
        let digits = kernel.less(block, b'9' + 1) & !kernel.less(block, b'0');
        let (mut others, mut first_digits) = (scalars & !digits, starts & digits);
        if others != 0 {
            let before_digits = digits >> 1;
            let signs = kernel.equal(block, b'-') & starts & before_digits;
            first_digits |= signs << 1;
            // Adding a bit to the start of a run of digits carries it to just past the end.
            let points = kernel.equal(block, b'.') & digits.wrapping_add(first_digits) & before_digits;
            others &= !(signs | points);
        }
        others | digits & self.leading_zeros.after(first_digits & kernel.equal(block, b'0'))
    }

    /// Checks each escape, and gives the bytes that follow their backslashes.
    #[inline(always)]
    fn escaped_bytes(&mut self, backslashes: u64, base: usize) -> Result<u64> {
        let mut escaped = std::mem::take(&mut self.escaped);
        let mut pending = backslashes & !escaped;
        while pending != 0 {
            let place = first(pending);
            if !text::starts_with_escape(&self.input[base + place..]) {
                return Err(invalid(base + place, "unknown escape"));
            }
            escaped |= 2 << place;
            self.escaped = u64::from(place == LANES - 1);
            pending &= !(3 << place);
        }
        Ok(escaped)
    }
}

/// The end of the scalar that starts at `place` in the block at `base`, or else as a number before that block.
#[inline(always)]
fn check_scalar(input: &[u8], base: usize, place: Option<u32>) -> Result<usize> {
    let start = match place {
        Some(place) => base + place as usize,
        None => {
            base - input[..base]
                .iter()
                .rev()
                .take_while(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'.'))
                .count()
        }
    };
    let is_delimiter = |byte| matches!(byte, b',' | b'}' | b']' | b' ' | b'\n' | b'\r' | b'\t');
    match scalar::end(input, start) {
        Ok(end) if input.get(end).copied().is_none_or(is_delimiter) => Ok(end),
        Ok(offset) | Err(offset) => Err(unexpected(input, offset)),
    }
}
