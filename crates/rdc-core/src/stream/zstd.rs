//! Decodes a zstd record with `ruzstd`, in bounded memory.

use ruzstd::{
    decoding::{BlockDecodingStrategy, FrameDecoder},
    io::Read,
};

/// What every record but the last decodes to.
pub const BLOCK_BYTES: usize = 128 << 10;
pub const MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

const LONGEST_FRAME_HEADER: usize = 18;
/// In the byte after the magic number. Without this flag, the next byte is the window's size.
const SINGLE_SEGMENT: u8 = 0x20;
/// That byte, for a window of [`BLOCK_BYTES`].
const BLOCK_WINDOW: u8 = ((BLOCK_BYTES.ilog2() - 10) << 3) as u8;

/// Its tables and buffers serve one record after another.
pub struct Zstd(FrameDecoder);

impl Zstd {
    pub fn new() -> Self {
        let mut decoder = FrameDecoder::new();
        decoder.set_max_window_size(BLOCK_BYTES as u64);
        Self(decoder)
    }

    /// How many bytes of `out` the record fills. `None` unless all of `input` is sound frames that fit.
    pub fn decode(&mut self, mut input: &[u8], out: &mut [u8]) -> Option<usize> {
        let mut filled = 0;
        while !input.is_empty() {
            self.begin_frame(&mut input)?;
            // This stops at the first block that overflows `out`.
            let room = &mut out[filled..];
            let is_finished =
                self.0.decode_blocks(&mut input, BlockDecodingStrategy::UptoBytes(room.len() + 1)).ok()?;
            let length = self.0.can_collect();
            let declared = self.0.content_size();
            if !is_finished || declared != 0 && declared != length as u64 {
                return None;
            }
            self.0.read_exact(room.get_mut(..length)?).ok()?;
            filled += length;
        }
        Some(filled)
    }

    /// `ruzstd` allocates whatever window a frame declares, which is 2 MiB in RenderDoc's. No match can reach further
    /// back than the block is long, so it is shown a header that declares no more.
    fn begin_frame(&mut self, input: &mut &[u8]) -> Option<()> {
        let mut header = [0; LONGEST_FRAME_HEADER];
        let length = input.len().min(header.len());
        header[..length].copy_from_slice(&input[..length]);
        let [_, _, _, _, flags, window, ..] = &mut header;
        if *flags & SINGLE_SEGMENT == 0 {
            *window = BLOCK_WINDOW.min(*window);
        }
        self.0.reset(&header[..length]).ok()?;
        *input = input.get(self.0.bytes_read_from_source() as usize..)?;
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use alloc::{vec, vec::Vec};

    use super::*;

    /// A frame of run-length blocks, after the header fields given.
    fn frame(fields: &[u8], runs: &[usize]) -> Vec<u8> {
        let mut frame = [&MAGIC, fields].concat();
        for (number, length) in (1..).zip(runs) {
            let header = length << 3 | 2 | usize::from(number == runs.len());
            frame.extend(&header.to_le_bytes()[..3]);
            frame.push(7);
        }
        frame
    }

    fn decode(input: &[u8]) -> Option<usize> {
        let mut out = vec![0; BLOCK_BYTES];
        let length = Zstd::new().decode(input, &mut out)?;
        assert!(out[..length].iter().all(|&byte| byte == 7));
        Some(length)
    }

    #[test]
    fn a_huge_window_is_not_allocated() {
        assert_eq!(decode(&frame(&[0, 0xff], &[BLOCK_BYTES])), Some(BLOCK_BYTES));
        let single_segment = [&[0xe0], &(1_u64 << 40).to_le_bytes()[..]].concat();
        assert_eq!(decode(&frame(&single_segment, &[BLOCK_BYTES])), None);
    }

    #[test]
    fn a_record_that_is_too_long_is_refused_early() {
        assert_eq!(decode(&frame(&[0, 0x58], &[BLOCK_BYTES, 0])), Some(BLOCK_BYTES));
        assert_eq!(decode(&frame(&[0, 0x58], &[BLOCK_BYTES, 1])), None);

        let mut zstd = Zstd::new();
        assert_eq!(zstd.decode(&frame(&[0, 0x58], &[BLOCK_BYTES; 1000]), &mut vec![0; BLOCK_BYTES]), None);
        assert_eq!(zstd.0.blocks_decoded(), 2);
    }

    #[test]
    fn a_record_must_end_with_its_frame_and_have_its_declared_size() {
        let sound = frame(&[SINGLE_SEGMENT, 200], &[200]);
        assert_eq!(decode(&sound), Some(200));
        assert_eq!(decode(&sound.repeat(2)), Some(400));
        assert_eq!(decode(&sound[..sound.len() - 1]), None);
        assert_eq!(decode(&[&sound[..], &[0]].concat()), None);
        assert_eq!(decode(&frame(&[SINGLE_SEGMENT, 200], &[199])), None);
    }
}
