//! Numbers to and from text, by Go's rules.

use std::ops::Range;

use crate::object;

/// The magnitudes that `string()` shows without an exponent.
pub(crate) const PLAIN_POSITIONAL: Range<f64> = 1e-4..1e6;

#[inline]
pub fn write_int(int: i64, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(int).as_bytes());
}

#[inline]
pub fn write_uint(uint: u64, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(uint).as_bytes());
}

/// The shortest text that reads back, with an exponent below 1e-6 and from 1e21.
pub fn write_json_float(float: f64, out: &mut Vec<u8>) {
    write_float(float, 1e-6..1e21, 1, out);
}

/// As `string()` shows a float: with an exponent, of two digits or more, below 1e-4 and from 1e6.
pub(crate) fn write_plain_float(float: f64, out: &mut Vec<u8>) {
    write_float(float, PLAIN_POSITIONAL, 2, out);
}

fn write_float(float: f64, positional: Range<f64>, exponent_digits: usize, out: &mut Vec<u8>) {
    if !float.is_finite() {
        let name = if float.is_nan() {
            "NaN"
        } else if float > 0.0 {
            "+Inf"
        } else {
            "-Inf"
        };
        return out.extend_from_slice(name.as_bytes());
    }
    if float == 0.0 || positional.contains(&float.abs()) {
        // Arithmetic gives floats, and most of them are whole.
        if float != 0.0 && float == f64::from(float as i32) {
            return write_int(float as i64, out);
        }
        let mut buffer = zmij::Buffer::new();
        let text = buffer.format_finite(float);
        if text.as_bytes().contains(&b'e') {
            return out.extend_from_slice(float.to_string().as_bytes());
        }
        return out.extend_from_slice(text.strip_suffix(".0").unwrap_or(text).as_bytes());
    }
    let text = format!("{float:e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let (sign, digits) = exponent.strip_prefix('-').map_or(('+', exponent), |digits| ('-', digits));
    out.extend_from_slice(format!("{mantissa}e{sign}{digits:0>exponent_digits$}").as_bytes());
}

/// A number that was read. A `Float` holds its bits: with an integer in both kinds, this is returned in registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Parsed {
    Int(i64),
    Float(u64),
}

/// The value of a JSON number: an `Int` if it is written as one and fits, else a finite `Float`.
pub(crate) fn parse_json(text: &[u8]) -> Option<Parsed> {
    match text {
        [b'-', digits @ ..] => match parse_short_decimal(digits) {
            Some(Parsed::Int(int)) => Some(Parsed::Int(-int)),
            Some(Parsed::Float(bits)) => Some(Parsed::Float((-f64::from_bits(bits)).to_bits())),
            None => parse_long_decimal(text),
        },
        _ => parse_short_decimal(text).or_else(|| parse_long_decimal(text)),
    }
}

/// Up to 15 digits and a power of ten are both exact as floats, so their quotient is rounded correctly.
#[inline(always)]
fn parse_short_decimal(text: &[u8]) -> Option<Parsed> {
    const POWERS: [f64; 15] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    let (mantissa, decimals) = match text.len() {
        1..=8 => digits_in_word(text)?,
        9..=15 => digits_one_by_one(text)?,
        _ => return None,
    };
    Some(match decimals {
        None => Parsed::Int(mantissa),
        Some(decimals) => Parsed::Float((mantissa as f64 / POWERS[decimals]).to_bits()),
    })
}

/// The digits as one integer, and how many of them follow a point.
#[inline(always)]
fn digits_one_by_one(text: &[u8]) -> Option<(i64, Option<usize>)> {
    let (mut mantissa, mut decimals) = (0, None);
    for (index, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => mantissa = mantissa * 10 + i64::from(byte - b'0'),
            b'.' if decimals.is_none() => decimals = Some(text.len() - index - 1),
            _ => return None,
        }
    }
    Some((mantissa, decimals))
}

/// The same for one to eight bytes, without a loop whose end the processor would have to guess.
#[inline(always)]
fn digits_in_word(text: &[u8]) -> Option<(i64, Option<usize>)> {
    const EACH: u64 = u64::from_be_bytes([1; 8]);
    // A digit in each byte, with the last in the lowest.
    let mut digits = (object::prefix(text) ^ (EACH * u64::from(b'0'))) >> (64 - 8 * text.len());
    let others = (digits | digits.wrapping_add(EACH * (0x80 - 10))) & (EACH * 0x80);
    let mut decimals = None;
    if others != 0 {
        let point = others.trailing_zeros() - 7;
        if !others.is_power_of_two() || (digits >> point) as u8 != b'.' ^ b'0' {
            return None;
        }
        let fraction = (1 << point) - 1;
        digits = digits & fraction | digits >> 8 & !fraction;
        decimals = Some(point as usize / 8);
    }
    let pairs = (digits + (digits >> 8) * 10) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs + (pairs >> 16) * 100) & 0x0000_ffff_0000_ffff;
    Some((((fours & 0xffff) + (fours >> 32) * 10_000).cast_signed(), decimals))
}

#[inline(never)]
fn parse_long_decimal(text: &[u8]) -> Option<Parsed> {
    let text = str::from_utf8(text).ok()?;
    let float = || text.parse().ok().filter(|float: &f64| float.is_finite()).map(f64::to_bits);
    text.parse().ok().map(Parsed::Int).or_else(|| float().map(Parsed::Float))
}

/// As Go's `ParseFloat`: decimal, hexadecimal with a `p` exponent, `inf` or `nan`. Overflow is a failure.
pub fn parse_float(text: &[u8]) -> Option<f64> {
    match parse_short_decimal(text) {
        Some(Parsed::Int(int)) => Some(int as f64),
        Some(Parsed::Float(bits)) if text != b"." => Some(f64::from_bits(bits)),
        _ => parse_any_float(text),
    }
}

fn parse_any_float(text: &[u8]) -> Option<f64> {
    let (negative, unsigned) = split_sign(str::from_utf8(text).ok()?);
    let magnitude = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => parse_hex_float(&without_underscores(unsigned, 16)?[2..])?,
        [b'0'..=b'9' | b'.', ..] => without_underscores(unsigned, 10)?.parse().ok()?,
        [b'i' | b'I', ..] => return str::from_utf8(text).ok()?.parse().ok(),
        _ => return text.eq_ignore_ascii_case(b"nan").then_some(f64::NAN),
    };
    magnitude.is_finite().then_some(if negative { -magnitude } else { magnitude })
}

fn parse_hex_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits that don't fit matter only for which way to round.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    // Two factors, because one could overflow where the product doesn't.
    let exponent = exponent.clamp(-2000, 2000) as i32;
    Some(mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

/// As Go reads an integer literal: `0x1F`, `0b11`, `0o17`, `017` and `1_000`, with an optional sign.
pub fn parse_int(text: &[u8]) -> Option<i64> {
    let (negative, unsigned) = split_sign(str::from_utf8(text).ok()?);
    let magnitude = parse_uint(unsigned.as_bytes())?;
    if negative { 0i64.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
}

/// As [`parse_int`], without a sign.
pub fn parse_uint(text: &[u8]) -> Option<u64> {
    let (radix, prefix) = match text {
        [b'0', b'x' | b'X', ..] => (16, 2),
        [b'0', b'o' | b'O', ..] => (8, 2),
        [b'0', b'b' | b'B', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let digits = &without_underscores(str::from_utf8(text).ok()?, radix)?[prefix..];
    if digits.starts_with('+') { None } else { u64::from_str_radix(digits, radix).ok() }
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

/// An underscore may stand between digits, or between a base prefix and a digit.
fn without_underscores(text: &str, radix: u32) -> Option<std::borrow::Cow<'_, str>> {
    if !text.contains('_') {
        return Some(text.into());
    }
    let is_digit = |character: char| character.is_digit(radix);
    let well_placed = text.match_indices('_').all(|(index, _)| {
        let after_prefix = radix != 10 && index == 2 && !text[..index].ends_with('_');
        (after_prefix || text[..index].ends_with(is_digit)) && text[index + 1..].starts_with(is_digit)
    });
    well_placed.then(|| text.replace('_', "").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_have_two_formats() {
        for (float, json, plain) in [
            (-0.0, "-0", "-0"),
            (42.0, "42", "42"),
            (0.00025, "0.00025", "0.00025"),
            (2.5e-6, "0.0000025", "2.5e-06"),
            (9e-7, "9e-7", "9e-07"),
            (-3e6, "-3000000", "-3e+06"),
            (7e20, "700000000000000000000", "7e+20"),
            (1.5e21, "1.5e+21", "1.5e+21"),
            (f64::NEG_INFINITY, "-Inf", "-Inf"),
        ] {
            let mut out = Vec::new();
            write_json_float(float, &mut out);
            out.push(b' ');
            write_plain_float(float, &mut out);
            assert_eq!(String::from_utf8(out).unwrap(), format!("{json} {plain}"));
        }
    }

    #[test]
    fn short_decimals_round_as_long_ones_do() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5_000 {
            let (whole, fraction) = (rng.i64(..) >> rng.u32(20..64), rng.u64(..) >> rng.u32(30..64));
            for text in
                [format!("{whole}e{}", fraction % 9), format!("{whole}"), format!("{whole}.{fraction}")]
            {
                let (short, long) = (parse_json(text.as_bytes()), parse_long_decimal(text.as_bytes()));
                assert_eq!(format!("{short:?}"), format!("{long:?}"));
            }
        }
    }

    #[test]
    fn reads_go_literals() {
        for (text, int) in
            [("-0x_ff", -255), ("017", 15), ("+0b1_0", 2), ("0", 0), ("-9223372036854775808", i64::MIN)]
        {
            assert_eq!(parse_int(text.as_bytes()), Some(int), "{text}");
        }
        for text in ["", "09", "1__0", "_1", "1_", "0x", "-+1", "0x+1", "9223372036854775808"] {
            assert_eq!(parse_int(text.as_bytes()), None, "{text}");
        }
        for (text, float) in
            [("-.25", -0.25), ("0x1.8p1", 3.0), ("2_500.5", 2500.5), ("-Inf", f64::NEG_INFINITY)]
        {
            assert_eq!(parse_float(text.as_bytes()), Some(float), "{text}");
        }
        for text in ["", ".", "0xff", "2e400", "1_.5", "--1", "-nan", "1 ", "1..2", "1/2", "1:", "é1"] {
            assert_eq!(parse_float(text.as_bytes()), None, "{text}");
        }
    }
}
