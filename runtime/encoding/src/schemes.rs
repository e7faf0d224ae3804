//! `encode` and `decode`.

use base64::engine::{GeneralPurpose, general_purpose};
use base64::{Engine, alphabet};
use pipesmith_core::{Arena, Result, Value, bail, error};

use crate::{Scheme, base85};

// As in Go, the spare bits of the last character are ignored.
const PADDED: general_purpose::GeneralPurposeConfig =
    general_purpose::PAD.with_decode_allow_trailing_bits(true);
static STANDARD: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, PADDED);
static URL: GeneralPurpose = GeneralPurpose::new(&alphabet::URL_SAFE, PADDED);
static RAW_URL: GeneralPurpose =
    GeneralPurpose::new(&alphabet::URL_SAFE, general_purpose::NO_PAD.with_decode_allow_trailing_bits(true));

pub fn encode<'a>(arena: &'a Arena, target: Value<'a>, scheme: &Scheme) -> Result<Value<'a>> {
    let data = target.as_text()?;
    arena.reserve(data.len() * 2)?;
    Ok(Value::String(match scheme {
        Scheme::Hex => to_hex(arena, data),
        Scheme::Base64 => arena.bytes(STANDARD.encode(data).as_bytes()),
        Scheme::Base64Url => arena.bytes(URL.encode(data).as_bytes()),
        Scheme::Base64RawUrl => arena.bytes(RAW_URL.encode(data).as_bytes()),
        Scheme::Ascii85 => arena.bytes(&base85::to_ascii85(data)),
        Scheme::Z85 => arena.bytes(&base85::to_z85(data)?),
    }))
}

pub fn decode<'a>(arena: &'a Arena, target: Value<'a>, scheme: &Scheme) -> Result<Value<'a>> {
    let text = target.as_text()?;
    let data = match scheme {
        Scheme::Hex => from_hex(text),
        Scheme::Base64 => from_base64(&STANDARD, text),
        Scheme::Base64Url => from_base64(&URL, text),
        Scheme::Base64RawUrl => from_base64(&RAW_URL, text),
        Scheme::Ascii85 => base85::from_ascii85(text),
        Scheme::Z85 => base85::from_z85(text),
    };
    let data = data.map_err(|cause| cause.context(format_args!("not valid {scheme}")))?;
    arena.reserve(data.len())?;
    Ok(Value::Bytes(arena.bytes(&data)))
}

fn to_hex<'a>(arena: &'a Arena, data: &[u8]) -> &'a [u8] {
    let pairs = arena.filled(data.len(), [0; 2]);
    for (pair, byte) in pairs.iter_mut().zip(data) {
        *pair = [byte >> 4, byte & 15].map(|nibble| b"0123456789abcdef"[usize::from(nibble)]);
    }
    pairs.as_flattened()
}

fn from_hex(text: &[u8]) -> Result<Vec<u8>> {
    let (pairs, []) = text.as_chunks() else { bail!("it has an odd number of digits") };
    let digit = |byte: u8| {
        char::from(byte).to_digit(16).ok_or_else(|| error!("`{}` is not a digit", byte.escape_ascii()))
    };
    pairs.iter().map(|&[high, low]| Ok((digit(high)? * 16 + digit(low)?) as u8)).collect()
}

fn from_base64(engine: &GeneralPurpose, text: &[u8]) -> Result<Vec<u8>> {
    let decoded = engine.decode(text).or_else(|_| {
        engine.decode(text.iter().copied().filter(|byte| !b"\r\n".contains(byte)).collect::<Vec<_>>())
    });
    decoded.map_err(|cause| error!("{cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_scheme_has_its_spelling() {
        let arena = Arena::new();
        let data = b"\0\0\0\0\xfb\xff\xfe!";
        for (scheme, text) in [
            (Scheme::Hex, "00000000fbfffe21"),
            (Scheme::Base64, "AAAAAPv//iE="),
            (Scheme::Base64Url, "AAAAAPv__iE="),
            (Scheme::Base64RawUrl, "AAAAAPv__iE"),
            (Scheme::Ascii85, "zqu?X="),
            (Scheme::Z85, "00000}#uTs"),
        ] {
            assert_eq!(
                encode(&arena, Value::Bytes(data), &scheme).unwrap().as_text().unwrap(),
                text.as_bytes()
            );
            assert_eq!(decode(&arena, Value::str(text), &scheme).unwrap().as_text().unwrap(), data);
            assert!(decode(&arena, Value::str("~"), &scheme).is_err(), "{scheme}");
        }
    }

    #[test]
    fn line_breaks_and_short_groups_are_read() {
        assert_eq!(from_base64(&STANDARD, b"aG\r\nl=").unwrap(), b"hi");
        assert_eq!(
            base85::from_ascii85(&[b" \n", &*base85::to_ascii85(b"ebbing")].concat()).unwrap(),
            b"ebbing"
        );
    }
}
