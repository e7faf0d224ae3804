//! Compression algorithms.

mod frames;
pub mod methods;

use std::io::{BufReader, Read, Write};

use flate2::{bufread, write};
use lz4_flex::frame::{BlockSize, FrameEncoder, FrameInfo};
use pipesmith_core::{Error, Result, bail, error, limits};
pub use pipesmith_dialects::names::Compression as Algorithm;
use ruzstd::encoding::CompressionLevel;

/// Only the deflate family has levels: 0 to 9, -1 for the default and -2 for the quickest.
pub fn compress(algorithm: Algorithm, level: i64, data: &[u8]) -> Result<Vec<u8>> {
    let out = Vec::new();
    Ok(match algorithm {
        Algorithm::Gzip | Algorithm::Pgzip => {
            fed(write::GzEncoder::new(out, deflate_level(level)?), data)?.finish()?
        }
        Algorithm::Zlib => fed(write::ZlibEncoder::new(out, deflate_level(level)?), data)?.finish()?,
        Algorithm::Flate => fed(write::DeflateEncoder::new(out, deflate_level(level)?), data)?.finish()?,
        Algorithm::Lz4 => {
            let frame = FrameInfo::new().block_size(BlockSize::Max4MB).content_checksum(true);
            fed(FrameEncoder::with_frame_info(frame, out), data)?
                .finish()
                .map_err(|cause| error!("{cause}"))?
        }
        Algorithm::Snappy => {
            snap::raw::Encoder::new().compress_vec(data).map_err(|cause| error!("{cause}"))?
        }
        Algorithm::Zstd => ruzstd::encoding::compress_to_vec(data, CompressionLevel::Fastest),
        Algorithm::Bzip2 => return algorithm.check_compresses().map(|()| out),
    })
}

/// Fails as soon as the result passes the limit on a message's size. Snappy is the block format.
pub fn decompress(algorithm: Algorithm, data: &[u8]) -> Result<Vec<u8>> {
    decompress_within(algorithm, data, limits::max_message_bytes())
}

/// Decompresses a stream. Snappy is the framed format.
pub fn reader<'r>(algorithm: Algorithm, source: impl Read + Send + 'r) -> Box<dyn Read + Send + 'r> {
    let source: frames::Source<'r> = BufReader::new(Box::new(source));
    match algorithm {
        Algorithm::Gzip | Algorithm::Pgzip => Box::new(bufread::MultiGzDecoder::new(source)),
        Algorithm::Zlib => Box::new(bufread::ZlibDecoder::new(source)),
        Algorithm::Flate => Box::new(bufread::DeflateDecoder::new(source)),
        Algorithm::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(source)),
        Algorithm::Snappy => Box::new(snap::read::FrameDecoder::new(source)),
        Algorithm::Lz4 => Box::new(frames::Lz4::new(source)),
        Algorithm::Zstd => Box::new(frames::Zstd::new(source)),
    }
}

fn decompress_within(algorithm: Algorithm, data: &[u8], limit: usize) -> Result<Vec<u8>> {
    let damaged =
        |cause: std::io::Error| Error::from(cause).context(format_args!("not valid {algorithm} data"));
    let fits = |length: usize| {
        if length > limit {
            bail!("the decompressed data is over the limit of {limit} bytes; raise --max-message-bytes");
        }
        Ok(())
    };
    if algorithm == Algorithm::Snappy {
        fits(snap::raw::decompress_len(data).map_err(|cause| damaged(cause.into()))?)?;
        return snap::raw::Decoder::new().decompress_vec(data).map_err(|cause| damaged(cause.into()));
    }
    let mut out = Vec::new();
    reader(algorithm, data).take((limit as u64).saturating_add(1)).read_to_end(&mut out).map_err(damaged)?;
    fits(out.len()).map(|()| out)
}

fn fed<W: Write>(mut encoder: W, data: &[u8]) -> Result<W> {
    encoder.write_all(data)?;
    Ok(encoder)
}

fn deflate_level(level: i64) -> Result<flate2::Compression> {
    Ok(match level {
        -2 => flate2::Compression::fast(),
        -1 => flate2::Compression::default(),
        0..=9 => flate2::Compression::new(level as u32),
        _ => bail!("the compression level must be from -2 to 9, not {level}"),
    })
}

#[cfg(test)]
mod tests {
    use super::Algorithm::*;
    use super::*;

    fn sample() -> Vec<u8> {
        (0..500).flat_map(|line| format!("reading {line}\n").into_bytes()).collect()
    }

    #[test]
    fn round_trips_within_the_limit_and_notices_a_cut() {
        let data = sample();
        for algorithm in [Flate, Gzip, Lz4, Pgzip, Snappy, Zlib, Zstd] {
            let packed = compress(algorithm, -1, &data).unwrap();
            assert_eq!(decompress_within(algorithm, &packed, data.len()).unwrap(), data, "{algorithm}");
            let over = decompress_within(algorithm, &packed, data.len() - 1).unwrap_err().to_string();
            assert!(over.contains("--max-message-bytes"), "{algorithm}: {over}");
            assert!(decompress(algorithm, &packed[..packed.len() - 8]).is_err(), "{algorithm}");
            assert_eq!(
                decompress(algorithm, &compress(algorithm, -1, b"").unwrap()).unwrap(),
                b"",
                "{algorithm}"
            );
        }
    }

    #[test]
    fn reads_concatenated_frames() {
        for algorithm in [Gzip, Lz4, Zstd] {
            let packed = [b"one ", b"two."].map(|part| compress(algorithm, -1, part).unwrap()).concat();
            assert_eq!(decompress(algorithm, &packed).unwrap(), b"one two.", "{algorithm}");
        }
    }

    #[test]
    fn bzip2_only_decompresses() {
        let encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
        assert_eq!(decompress(Bzip2, &fed(encoder, b"tide").unwrap().finish().unwrap()).unwrap(), b"tide");
        assert!(compress(Bzip2, -1, b"tide").is_err());
    }
}
