//! The verbs for integers and floats. Each printer gives `None` for a verb that isn't its own.

use super::Printer;

/// A float has no more digits than this, and Rust's formatter refuses a great precision.
const MAX_DIGITS: usize = 1100;
const MANTISSA_BITS: u32 = f64::MANTISSA_DIGITS - 1;

impl Printer<'_> {
    pub(super) fn integer(&mut self, negative: bool, magnitude: u64, verb: char) -> Option<()> {
        let code = u32::try_from(magnitude).ok().filter(|_| !negative);
        let character = code.and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER);
        let (prefix, digits) = match verb {
            'd' | 'v' => ("", magnitude.to_string()),
            'b' => ("0b", format!("{magnitude:b}")),
            'o' => ("0", format!("{magnitude:o}")),
            'O' => ("0o", format!("{magnitude:o}")),
            'x' => ("0x", format!("{magnitude:x}")),
            'X' => ("0X", format!("{magnitude:X}")),
            'c' | 'q' | 'U' => {
                self.spec.zeros &= verb != 'U';
                let bits = if negative { magnitude.wrapping_neg() } else { magnitude };
                self.pad(self.code_point(character, bits, verb).as_bytes());
                return Some(());
            }
            _ => return None,
        };
        if self.spec.precision == Some(0) && magnitude == 0 {
            self.pad_with(b"", b' ');
            return Some(());
        }
        let sign = self.sign(negative);
        let filled = if self.spec.zeros { self.spec.width.saturating_sub(sign.len()) } else { 0 };
        let zeros = "0".repeat(self.spec.precision.unwrap_or(filled).saturating_sub(digits.len()));
        let prefixed =
            verb == 'O' || (self.spec.sharp && (verb != 'o' || (zeros.is_empty() && magnitude != 0)));
        self.pad_with([sign, if prefixed { prefix } else { "" }, &zeros, &digits].concat().as_bytes(), b' ');
        Some(())
    }

    fn code_point(&self, character: char, code: u64, verb: char) -> String {
        let digits = self.spec.precision.unwrap_or(0).clamp(4, MAX_DIGITS);
        match (verb, character) {
            ('c', _) => character.into(),
            ('U', _) if self.spec.sharp && !character.is_control() => {
                format!("U+{code:0digits$X} '{character}'")
            }
            ('U', _) => format!("U+{code:0digits$X}"),
            (_, '"') => "'\"'".into(),
            (_, '\'') => r"'\''".into(),
            _ => self.quoted(character.to_string().as_bytes()).replace('"', "'"),
        }
    }

    pub(super) fn float(&mut self, float: f64, verb: char) -> Option<()> {
        let (magnitude, precision) =
            (float.abs(), self.spec.precision.map(|precision| precision.min(MAX_DIGITS)));
        let mut digits = match verb {
            _ if !"beEfFgGvxX".contains(verb) => return None,
            _ if !float.is_finite() => {
                let sign =
                    if float == f64::INFINITY && !self.spec.space { "+" } else { self.sign(float < 0.0) };
                self.pad_with([sign, if float.is_nan() { "NaN" } else { "Inf" }].concat().as_bytes(), b' ');
                return Some(());
            }
            'f' | 'F' => format!("{magnitude:.*}", precision.unwrap_or(6)),
            'e' | 'E' => {
                let (mantissa, exponent) = scientific(magnitude, precision.or(Some(6)));
                format!("{mantissa}e{exponent:+03}")
            }
            'b' => {
                let (mantissa, exponent) = binary(magnitude);
                format!("{mantissa}p{:+}", exponent - MANTISSA_BITS as i32)
            }
            'x' | 'X' => hexadecimal(magnitude, precision),
            _ => general(magnitude, precision),
        };
        if self.spec.sharp && verb != 'b' {
            digits = with_point(&digits, if "gGvx".contains(verb) { precision.unwrap_or(6) } else { 0 });
        }
        if verb.is_ascii_uppercase() {
            digits.make_ascii_uppercase();
        }
        let sign = self.sign(float.is_sign_negative());
        let zeros =
            if self.spec.zeros { self.spec.width.saturating_sub(sign.len() + digits.len()) } else { 0 };
        self.pad([sign, &"0".repeat(zeros), &digits].concat().as_bytes());
        Some(())
    }

    fn sign(&self, negative: bool) -> &'static str {
        match (negative, self.spec.plus, self.spec.space) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (.., true) => " ",
            _ => "",
        }
    }
}

/// The mantissa, with this many decimals or else the fewest that are exact, and the exponent.
fn scientific(magnitude: f64, decimals: Option<usize>) -> (String, i32) {
    let text =
        decimals.map_or_else(|| format!("{magnitude:e}"), |decimals| format!("{magnitude:.decimals$e}"));
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.to_owned(), exponent.parse().unwrap_or(0))
}

/// `%g`: so many significant digits, with no trailing zeros, and an exponent only if it is far from 0.
fn general(magnitude: f64, significant: Option<usize>) -> String {
    let significant = significant.map(|digits| digits.max(1));
    let (mantissa, exponent) = scientific(magnitude, significant.map(|digits| digits - 1));
    let mantissa =
        if mantissa.contains('.') { mantissa.trim_end_matches('0').trim_end_matches('.') } else { &mantissa };
    if exponent < -4 || exponent >= significant.unwrap_or(6) as i32 {
        return format!("{mantissa}e{exponent:+03}");
    }
    let digits = mantissa.bytes().filter(u8::is_ascii_digit).count() as i32;
    format!("{magnitude:.*}", (digits - 1 - exponent).max(0) as usize)
}

/// The mantissa with its leading bit, and the power of two of that bit.
fn binary(magnitude: f64) -> (u64, i32) {
    let (biased, fraction) =
        (magnitude.to_bits() >> MANTISSA_BITS, magnitude.to_bits() % (1 << MANTISSA_BITS));
    (fraction | biased.min(1) << MANTISSA_BITS, biased.max(1) as i32 - 1023)
}

fn hexadecimal(magnitude: f64, decimals: Option<usize>) -> String {
    let (mut mantissa, mut exponent) = if magnitude == 0.0 { (0, 0) } else { binary(magnitude) };
    if let Some(decimals @ ..13) = decimals {
        let unit = (1_u64 << (MANTISSA_BITS as usize - 4 * decimals)) as f64;
        mantissa = ((mantissa as f64 / unit).round_ties_even() * unit) as u64;
        if mantissa >> MANTISSA_BITS > 1 {
            (mantissa, exponent) = (mantissa / 2, exponent + 1);
        }
    }
    let digits = format!("{mantissa:014x}");
    let fraction = format!("{:0<1$}", digits[1..].trim_end_matches('0'), decimals.unwrap_or(0));
    format!("0x{}{}{fraction}p{exponent:+03}", &digits[..1], if fraction.is_empty() { "" } else { "." })
}

/// The `#` flag: always a point, and trailing zeros up to so many significant digits.
fn with_point(number: &str, significant: usize) -> String {
    let exponent_mark = if number.starts_with("0x") { 'p' } else { 'e' };
    let (mantissa, exponent) = number.split_at(number.find(exponent_mark).unwrap_or(number.len()));
    let present = mantissa.replace('.', "").trim_start_matches('0').len().max(1);
    let point = if mantissa.contains('.') { "" } else { "." };
    [mantissa, point, &"0".repeat(significant.saturating_sub(present)), exponent].concat()
}
