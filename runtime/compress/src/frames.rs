//! LZ4 and Zstandard streams of any number of frames. Their decoders stop after one.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

pub(crate) type Source<'r> = BufReader<Box<dyn Read + Send + 'r>>;

/// A source within a frame, which must not end. The LZ4 decoder would take that for a clean finish.
struct Unending<'r>(Source<'r>);

impl Read for Unending<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() => Err(io::Error::new(ErrorKind::InvalidData, "it ends inside a frame")),
            count => Ok(count),
        }
    }
}

pub(crate) struct Lz4<'r> {
    decoder: lz4_flex::frame::FrameDecoder<Unending<'r>>,
    in_frame: bool,
}

impl<'r> Lz4<'r> {
    pub fn new(source: Source<'r>) -> Self {
        Self { decoder: lz4_flex::frame::FrameDecoder::new(Unending(source)), in_frame: false }
    }
}

impl Read for Lz4<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !buffer.is_empty() && (self.in_frame || !self.decoder.get_mut().0.fill_buf()?.is_empty()) {
            let count = self.decoder.read(buffer)?;
            self.in_frame = count > 0;
            if self.in_frame {
                return Ok(count);
            }
        }
        Ok(0)
    }
}

pub(crate) struct Zstd<'r> {
    source: Unending<'r>,
    decoder: FrameDecoder,
    in_frame: bool,
}

impl<'r> Zstd<'r> {
    pub fn new(source: Source<'r>) -> Self {
        Self { source: Unending(source), decoder: FrameDecoder::new(), in_frame: false }
    }

    fn start_frame(&mut self) -> io::Result<()> {
        match self.decoder.reset(&mut self.source) {
            Ok(()) => self.in_frame = true,
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length, ..
            })) => {
                io::copy(&mut self.source.by_ref().take(length.into()), &mut io::sink())?;
            }
            Err(cause) => return Err(io::Error::other(cause)),
        }
        Ok(())
    }

    fn end_frame(&mut self) -> io::Result<()> {
        self.in_frame = false;
        match self.decoder.get_checksum_from_data() {
            Some(stated) if Some(stated) != self.decoder.get_calculated_checksum() => {
                Err(io::Error::new(ErrorKind::InvalidData, "a frame's checksum is wrong"))
            }
            _ => Ok(()),
        }
    }
}

impl Read for Zstd<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if !self.in_frame {
                if self.source.0.fill_buf()?.is_empty() {
                    return Ok(0);
                }
                self.start_frame()?;
            } else if self.decoder.can_collect() > 0 {
                return self.decoder.read(buffer);
            } else if self.decoder.is_finished() {
                self.end_frame()?;
            } else {
                let one_block = BlockDecodingStrategy::UptoBlocks(1);
                self.decoder.decode_blocks(&mut self.source, one_block).map_err(io::Error::other)?;
            }
        }
    }
}
