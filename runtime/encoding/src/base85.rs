//! Ascii85 and Z85, which both write four bytes as five digits.

use pipesmith_core::{Error, Result, bail, error};

const Z85: &[u8; 85] =
    b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";

/// A short group is filled out with zeros.
fn digits_of(group: &[u8]) -> [u8; 5] {
    let mut bytes = [0; 4];
    bytes[..group.len()].copy_from_slice(group);
    [4, 3, 2, 1, 0].map(|place| (u32::from_be_bytes(bytes) / 85_u32.pow(place) % 85) as u8)
}

/// A short group is filled out with the highest digit, and gives one byte fewer than it has digits.
fn bytes_of(digits: &[u8]) -> impl Iterator<Item = u8> + use<> {
    let filled = digits.iter().chain(&[84; 4]).take(5);
    let number = filled.fold(0_u32, |number, &digit| number.wrapping_mul(85).wrapping_add(digit.into()));
    number.to_be_bytes().into_iter().take(digits.len() - 1)
}

fn not_a_digit(byte: u8) -> Error {
    error!("`{}` is not a digit", byte.escape_ascii())
}

pub fn to_ascii85(data: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    for group in data.chunks(4) {
        match group {
            [0, 0, 0, 0] => text.push(b'z'),
            _ => text.extend(digits_of(group)[..=group.len()].iter().map(|digit| b'!' + digit)),
        }
    }
    text
}

pub fn from_ascii85(text: &[u8]) -> Result<Vec<u8>> {
    let mut digits = Vec::with_capacity(text.len());
    for &byte in text {
        match byte {
            ..=b' ' => {}
            b'z' if digits.len() % 5 == 0 => digits.extend([0; 5]),
            b'!'..=b'u' => digits.push(byte - b'!'),
            _ => return Err(not_a_digit(byte)),
        }
    }
    if digits.len() % 5 == 1 {
        bail!("its last group has only one digit");
    }
    Ok(digits.chunks(5).flat_map(bytes_of).collect())
}

pub fn to_z85(data: &[u8]) -> Result<Vec<u8>> {
    if !data.len().is_multiple_of(4) {
        bail!("z85 needs a multiple of 4 bytes, not {}; ascii85 takes any length", data.len());
    }
    Ok(data.chunks(4).flat_map(digits_of).map(|digit| Z85[usize::from(digit)]).collect())
}

pub fn from_z85(text: &[u8]) -> Result<Vec<u8>> {
    if !text.len().is_multiple_of(5) {
        bail!("its length is not a multiple of 5");
    }
    let digit = |&byte| {
        Z85.iter().position(|&digit| digit == byte).map(|digit| digit as u8).ok_or_else(|| not_a_digit(byte))
    };
    Ok(text.iter().map(digit).collect::<Result<Vec<_>>>()?.chunks(5).flat_map(bytes_of).collect())
}
