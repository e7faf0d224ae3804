//! The second pass: checks the order of the tokens.
//!
//! Only brackets are visited one by one. Once it is known which commas are an object's, each rule of the grammar
//! relates a token to the one before it, and so is a shift and a comparison of masks.

use super::kernel::{Kernel, LANES};
use super::{Carry, Tape, first, invalid, lowest, unexpected};
use crate::Result;
use crate::limits::MAX_JSON_DEPTH;

#[inline(always)]
pub(super) fn check<K: Kernel>(kernel: K, input: &[u8], tape: &mut Tape) -> Result<()> {
    let Tape { len, ref kinds, ref starts, ref mut closers, .. } = *tape;
    let mut nesting = Nesting { kinds, closers, innermost: 0, depth: 0 };
    let (mut braces, mut brackets, mut object_commas, mut keys) = <(Carry, Carry, Carry, Carry)>::default();
    // The document itself is a value.
    let mut before_values = Carry(1);

    for (index, block) in kinds.as_chunks().0[..len.div_ceil(LANES)].iter().enumerate() {
        let (base, block) = (index * LANES, kernel.load(block));
        let live = lowest(len - base);
        let (open_brace, close_brace) = (kernel.equal(block, b'{'), kernel.equal(block, b'}'));
        let (open_bracket, close_bracket) = (kernel.equal(block, b'['), kernel.equal(block, b']'));
        let (comma, colon) = (kernel.equal(block, b','), kernel.equal(block, b':'));
        let (opening, closing) = (open_brace | open_bracket, close_brace | close_bracket);

        let (in_object, unpaired) = nesting.follow(base, opening & live, closing & live);
        let key = braces.after(open_brace) & !close_brace | object_commas.after(comma & in_object);
        let value =
            brackets.after(open_bracket) & !close_bracket | before_values.after(colon | comma & !in_object);

        let misplaced_keys = key & !kernel.equal(block, b'"');
        let misplaced_colons = keys.after(key) ^ colon;
        let misplaced_values = value ^ !(key | comma | colon | closing);
        let wrong = (misplaced_keys | misplaced_colons | misplaced_values | unpaired) & live;
        if wrong != 0 {
            let offset = starts[base + first(wrong)] as usize;
            return Err(if nesting.depth > MAX_JSON_DEPTH && first(wrong) == first(unpaired) {
                invalid(offset, &format!("nested more than {MAX_JSON_DEPTH} levels deep"))
            } else {
                unexpected(input, offset)
            });
        }
    }

    if len == 0 || nesting.depth > 0 {
        return Err(unexpected(input, input.len()));
    }
    let last = if matches!(kinds[0], b'{' | b'[') { closers[0] as usize } else { 0 };
    if last + 1 == len { Ok(()) } else { Err(unexpected(input, starts[last + 1] as usize)) }
}

/// The stack of open brackets. It lives in `closers`: until a bracket is closed, its entry names its parent.
struct Nesting<'t> {
    kinds: &'t [u8],
    closers: &'t mut [u32],
    innermost: usize,
    depth: usize,
}

impl Nesting<'_> {
    /// Pairs a block's brackets. Gives the tokens directly within an object, and any bracket that it stopped at.
    #[inline(always)]
    fn follow(&mut self, base: usize, opening: u64, closing: u64) -> (u64, u64) {
        let mut in_object = self.in_object();
        let mut pending = opening | closing;
        while pending != 0 {
            let place = first(pending);
            let (token, bit) = (base + place, 1 << place);
            if opening & bit != 0 {
                self.closers[token] = self.innermost as u32;
                self.innermost = token;
                self.depth += 1;
                if self.depth > MAX_JSON_DEPTH {
                    return (in_object, bit);
                }
            } else {
                // In ASCII, each closing bracket comes two after its opening one.
                if self.depth == 0 || self.kinds[token] - 2 != self.kinds[self.innermost] {
                    return (in_object, bit);
                }
                self.innermost = std::mem::replace(&mut self.closers[self.innermost], token as u32) as usize;
                self.depth -= 1;
            }
            in_object = in_object & (bit - 1) | self.in_object() << place;
            pending &= pending - 1;
        }
        (in_object, 0)
    }

    /// All ones or all zeros.
    #[inline(always)]
    fn in_object(&self) -> u64 {
        u64::from(self.kinds[self.innermost] == b'{').wrapping_neg()
    }
}
