//! Resources as files.

use std::io::{self, Write};

use rdc_core::{
    Blob, Capture, ResourceId,
    contents::{Buffer, Contents},
    frame::Eid,
};

use crate::{file_name::FileName, pipeline::shader_writes};

/// What the capture lacks of a resource is written as zeros. A file may have this many.
const BLANK_BYTES: u64 = 1 << 30;
/// A buffer is read in pieces of this size.
pub const PIECE_BYTES: usize = 16 << 20;

/// `12-Shadow_map.png`: the [`FileName`] of a resource at the frame's start.
pub fn file_name(id: ResourceId, name: &str, extension: &str) -> String {
    FileName::new().resource(id, name).with_extension(extension)
}

/// A buffer as it is at the frame's start.
pub fn write_buffer(capture: &Capture, contents: &Contents, buffer: &Buffer, out: &mut impl Write) -> io::Result<()> {
    check_blanks(buffer.size, &contents.stored(buffer.id))?;
    (0..buffer.size).step_by(PIECE_BYTES).try_for_each(|offset| {
        let piece = contents.buffer_bytes(capture, buffer.id, offset, PIECE_BYTES as u64, 0);
        out.write_all(&piece.map_err(io::Error::other)?.bytes)
    })
}

/// A buffer after an event, as far as the capture tells. Gives what the user should know of its bytes.
pub fn write_buffer_after(
    capture: &Capture,
    contents: &Contents,
    buffer: &Buffer,
    eid: Eid,
    out: &mut dyn Write,
) -> io::Result<Vec<String>> {
    let mut held = contents.stored(buffer.id);
    held.extend(contents.uploads(buffer.id).map(|upload| upload.data));
    check_blanks(buffer.size, &held)?;
    let mut stale_since = None;
    let mut has_gaps = false;
    for offset in (0..buffer.size).step_by(PIECE_BYTES) {
        let range = offset..offset.saturating_add(PIECE_BYTES as u64);
        let piece = contents.reflected_buffer_bytes(capture, buffer.id, range, eid, shader_writes);
        let piece = piece.map_err(io::Error::other)?;
        stale_since = stale_since.max(piece.stale_since);
        has_gaps |= piece.has_gaps;
        out.write_all(&piece.bytes)?;
    }
    let stale =
        stale_since.map(|eid| format!("may be out of date: event {eid} can write it, which only replay can show"));
    let gaps = has_gaps.then(|| "the capture lacks some of its bytes, which are zeros".into());
    Ok(stale.into_iter().chain(gaps).collect())
}

/// A small capture must not be able to fill the disk by claiming a large `size`.
pub(crate) fn check_blanks(size: u64, stored: &[Blob]) -> io::Result<()> {
    match stored.iter().fold(size, |blank, blob| blank.saturating_sub(blob.size)) {
        ..=BLANK_BYTES => Ok(()),
        blank => {
            Err(io::Error::other(format!("the capture lacks {blank} of its bytes, and the limit is {BLANK_BYTES}")))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_in_their_folder() {
        let name = |name: &str| file_name(ResourceId(7), name, "png");
        assert_eq!(name("../../Größe 大小"), "7-Größe_大小.png");
        assert_eq!(name("C:\\a/b\0\n.."), "7-C_a_b.png");
        assert_eq!(name("Texture 7"), "7-Texture.png");
        assert_eq!(name(&"大".repeat(500)).len(), 2 + 99 + 4);
    }
}
