//! A 7z file that has lost its directory, which comes last, and with it every name, size and method.
//!
//! LZMA2, the usual method, can be decoded without them. A capture is then known by its first bytes, and is copied up to
//! the next, with whatever files lie between them.

use std::io::{self, BufRead, Read};

use lzma_rust2::Lzma2Stream;
use memchr::memmem;
use rdc_core::{container::MAGIC, limits};

use super::{decoding::Decoding, meter::Meter, picker::Picker};
use crate::archive::{Error, Flaw, Member};

/// The blocks follow it, back to back.
const HEADER_BYTES: u64 = 32;
const STEP_BYTES: usize = 256 << 10;

pub fn walk(meter: &mut Meter, picker: &mut Picker) -> Result<(), Error> {
    let lost = "this 7z archive has lost its directory, and no capture can be found without it";
    picker.add_flaw(Flaw::SizesLost, Error::Damaged(lost.into()));

    let mut input = meter.input_from(HEADER_BYTES);
    if !begins_lzma2(&mut input) {
        // Its files may be stored as they are.
        return offer_pieces(input, meter, picker).map(drop);
    }
    while begins_lzma2(&mut input) {
        // The dictionary grows only as far as it is used.
        let decoder = Lzma2Stream::new(limits::ARCHIVE_DICTIONARY_BYTES as u32);
        if !offer_pieces(Decoding::new(decoder, &mut input), meter, picker)? {
            break;
        }
    }
    Ok(())
}

/// The first chunk of a stream resets the dictionary.
fn begins_lzma2(input: &mut impl BufRead) -> bool {
    matches!(input.fill_buf(), Ok([0x01 | 0xe0.., ..]))
}

/// Gives whether the block ended soundly.
fn offer_pieces(block: impl Read, meter: &mut Meter, picker: &mut Picker) -> Result<bool, Error> {
    let mut pieces = Pieces { block, buffer: Vec::new(), taken: 0, is_at_start: true, end: None };
    while pieces.begin_next() && !picker.is_satisfied() {
        let piece = &mut meter.measure(&mut pieces);
        picker.offer(Member { name: String::new(), size: 0 }, None, piece)?;
        io::copy(piece, &mut io::sink()).err().map(Error::recover).transpose()?;
    }
    Ok(matches!(pieces.end, Some(Ok(()))))
}

/// Reads a block in pieces, each of which ends where a capture begins.
struct Pieces<R> {
    block: R,
    buffer: Vec<u8>,
    /// How much of `buffer` has been read.
    taken: usize,
    /// Nothing of this piece has been read, so a capture that begins here is its own.
    is_at_start: bool,
    /// How the block ended, once it has.
    end: Option<io::Result<()>>,
}

impl<R: Read> Pieces<R> {
    /// Gives whether there is another.
    fn begin_next(&mut self) -> bool {
        self.is_at_start = true;
        self.fill();
        self.taken < self.buffer.len()
    }

    /// Afterwards, more than a magic number lies ready, or else all that is left.
    fn fill(&mut self) {
        if self.end.is_none() && self.buffer.len() - self.taken <= MAGIC.len() {
            self.buffer.drain(..self.taken);
            self.taken = 0;
            match self.block.by_ref().take(STEP_BYTES as u64).read_to_end(&mut self.buffer) {
                Ok(STEP_BYTES) => {}
                last => self.end = Some(last.map(drop)),
            }
        }
    }
}

impl<R: Read> Read for Pieces<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.fill();
        let ready = &self.buffer[self.taken..];
        // The last bytes may turn out to begin a capture.
        let certain = if self.end.is_some() { ready.len() } else { ready.len() - MAGIC.len() };
        let most = certain.min(out.len());
        let searched = &ready[..ready.len().min(most + MAGIC.len())];
        let next_capture = memmem::find_iter(searched, MAGIC).find(|&at| at > 0 || !self.is_at_start);
        let length = next_capture.map_or(most, |at| at.min(most));

        out[..length].copy_from_slice(&ready[..length]);
        self.taken += length;
        self.is_at_start &= length == 0;
        Ok(length)
    }
}
