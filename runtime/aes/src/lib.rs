//! Bloblang's AES methods.

use aes::cipher::consts::{U12, U16};
use aes::cipher::{
    BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, InnerIvInit, KeyInit,
    StreamCipher,
};
use aes::{Aes128, Aes192, Aes256, Block};
use aes_gcm::AesGcm;
use aes_gcm::aead::Aead;
use pipesmith_core::{Arena, Result, Value, bail, error};
pub use pipesmith_dialects::names::AesMode as Mode;

/// A key, expanded.
pub struct Key(Box<dyn Cipher + Send + Sync>);

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Encrypt,
    Decrypt,
}

impl Key {
    pub fn prepare(key: &[u8]) -> Result<Self> {
        Self::sized::<Aes128>(key)
            .or_else(|| Self::sized::<Aes192>(key))
            .or_else(|| Self::sized::<Aes256>(key))
            .ok_or_else(|| error!("an AES key has 16, 24 or 32 bytes, not {}", key.len()))
    }

    fn sized<C: Cipher + KeyInit + Send + Sync + 'static>(key: &[u8]) -> Option<Self> {
        Some(Self(Box::new(C::new_from_slice(key).ok()?)))
    }
}

pub fn encrypt<'a>(
    arena: &'a Arena,
    target: Value<'a>,
    mode: &Mode,
    key: &Key,
    iv: &[u8],
) -> Result<Value<'a>> {
    Ok(arena.string(&key.0.apply(Direction::Encrypt, *mode, iv, target.as_text()?)?))
}

pub fn decrypt<'a>(
    arena: &'a Arena,
    target: Value<'a>,
    mode: &Mode,
    key: &Key,
    iv: &[u8],
) -> Result<Value<'a>> {
    Ok(Value::Bytes(arena.bytes(&key.0.apply(Direction::Decrypt, *mode, iv, target.as_text()?)?)))
}

/// AES with a key of any size.
trait Cipher {
    fn apply(&self, direction: Direction, mode: Mode, iv: &[u8], data: &[u8]) -> Result<Vec<u8>>;
}

impl<C: BlockCipherEncrypt<BlockSize = U16> + BlockCipherDecrypt + Clone> Cipher for C {
    fn apply(&self, direction: Direction, mode: Mode, iv: &[u8], data: &[u8]) -> Result<Vec<u8>> {
        let wrong_iv = |bytes: usize| error!("the iv for {mode} has {bytes} bytes, not {}", iv.len());
        let block_iv = || <&Block>::try_from(iv).map_err(|_| wrong_iv(16));
        let mut out = data.to_vec();
        match mode {
            Mode::Ctr => {
                ctr::Ctr128BE::from_core(ctr::CtrCore::inner_iv_init(self.clone(), block_iv()?))
                    .apply_keystream(&mut out);
            }
            Mode::Ofb => ofb::Ofb::from_core(ofb::OfbCore::inner_iv_init(self.clone(), block_iv()?))
                .apply_keystream(&mut out),
            Mode::Cbc => {
                let (blocks, []) = Block::slice_as_chunks_mut(&mut out) else {
                    bail!("cbc needs a multiple of 16 bytes, not {}; pad the data or use gcm", data.len());
                };
                match direction {
                    Direction::Encrypt => {
                        cbc::Encryptor::inner_iv_init(self.clone(), block_iv()?).encrypt_blocks(blocks)
                    }
                    Direction::Decrypt => {
                        cbc::Decryptor::inner_iv_init(self.clone(), block_iv()?).decrypt_blocks(blocks)
                    }
                }
            }
            Mode::Gcm => {
                let (gcm, nonce) =
                    (AesGcm::<C, U12>::from(self.clone()), iv.try_into().map_err(|_| wrong_iv(12))?);
                let sealed = if direction == Direction::Encrypt {
                    gcm.encrypt(nonce, data)
                } else {
                    gcm.decrypt(nonce, data)
                };
                out = sealed.map_err(|_| error!("the data was altered, or the key or iv is wrong"))?;
            }
        }
        Ok(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mode_gives_the_known_blocks_for_zeros() {
        let (arena, key) = (Arena::new(), Key::prepare(&[0; 16]).unwrap());
        let zeros = Value::Bytes(&[0; 32]);
        for (mode, iv, second_block) in [
            (Mode::Ctr, 16, 0x58e2_fcce_u32),
            (Mode::Ofb, 16, 0xf795_bd4a),
            (Mode::Cbc, 16, 0xf795_bd4a),
            (Mode::Gcm, 12, 0xf795_aaab),
        ] {
            let iv = vec![0; iv];
            let sealed = encrypt(&arena, zeros, &mode, &key, &iv).unwrap();
            assert_eq!(sealed.as_text().unwrap()[16..20], second_block.to_be_bytes(), "{mode}");
            assert!(decrypt(&arena, sealed, &mode, &key, &iv).unwrap().equals(zeros), "{mode}");
            assert!(encrypt(&arena, zeros, &mode, &key, &iv[1..]).is_err(), "{mode}");
        }
    }

    #[test]
    fn refuses_bad_keys_lengths_and_tags() {
        let (arena, key) = (Arena::new(), Key::prepare(&[1; 24]).unwrap());
        assert!(Key::prepare(&[1; 20]).is_err());
        assert!(encrypt(&arena, Value::str("short"), &Mode::Cbc, &key, &[0; 16]).is_err());
        assert!(decrypt(&arena, Value::Bytes(&[0; 20]), &Mode::Gcm, &key, &[0; 12]).is_err());
    }
}
