//! The portable kernel is the measure of the others: the widest that this processor has, and AVX2.

use super::*;
use crate::json::tests::samples;

/// Everything that decoding relies on.
fn outcome(input: &[u8], scan: impl FnOnce(&[u8], &mut Tape) -> Result<()>) -> Result<String> {
    let mut tape = Tape::default();
    scan(input, &mut tape)?;
    let Tape { len, kinds, starts, closers, has_escapes, has_non_ascii, .. } = tape;
    Ok(format!("{:?}", (&kinds[..len], &starts[..=len], &closers[..len], has_escapes, has_non_ascii)))
}

#[test]
fn every_kernel_lists_the_same_tokens() {
    let every_byte =
        (0..=255).flat_map(|byte| [vec![b'[', byte, b']'], vec![b'"', byte, b'"'], vec![b'1', byte]]);
    for input in samples(1, 2_000).chain(every_byte) {
        let expected = outcome(&input, |input, tape| tape.scan_portably(input));
        assert_eq!(outcome(&input, |input, tape| tape.scan(input)), expected);
        #[cfg(target_arch = "x86_64")]
        if let Some(kernel) = x86::Avx2::detect() {
            assert_eq!(outcome(&input, |input, tape| kernel.scan(input, tape)), expected);
        }
    }
}
