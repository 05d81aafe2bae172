//! Tells one capture from another, however each is compressed. Links store the result, so it must never change.

use std::hash::Hasher;

use rdc_core::{Blob, Capture};
use twox_hash::XxHash64;

/// So many chunks are read at each end of the frame, and so many bytes of each.
const CHUNKS: u32 = 32;
const BYTES: u64 = 32;

/// Sixteen hex digits. It reads a few blocks, whatever the capture's size: the calls' timestamps set captures apart.
pub fn fingerprint(capture: &Capture) -> String {
    let mut hash = XxHash64::with_seed(0);
    hash.write(&capture.container().header.driver.0.to_le_bytes());
    hash.write(&capture.chunk_ids().iter().flat_map(|id| id.to_le_bytes()).collect::<Vec<_>>());

    let frame = capture.frame_chunks();
    let first = frame.clone().take(CHUNKS as usize);
    for chunk in first.chain(frame.end.saturating_sub(CHUNKS)..frame.end).map(|index| capture.chunk(index)) {
        let (header, payload) = (&chunk.header, &chunk.header.payload);
        hash.write(&header.timestamp.unwrap_or(0).to_le_bytes());
        hash.write(&header.thread.unwrap_or(0).to_le_bytes());
        let start = Blob { offset: payload.start, size: BYTES.min(payload.end - payload.start) };
        // What can be read of a damaged chunk is the same each time.
        _ = capture.pieces(start, &mut |bytes| hash.write(bytes));
    }
    format!("{:016x}", hash.finish())
}
