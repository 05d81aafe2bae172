//! The `DXBC` container, which holds shaders and root signatures as named parts.

use alloc::vec::Vec;

use crate::{Blob, Capture, Error, Finding, Problem, limits};

/// Where the count of parts is. Their offsets follow it.
const PART_COUNT_OFFSET: u64 = 28;

/// The bytes of a container that `chunk` holds.
pub fn read(capture: &Capture, container: Blob, chunk: u32) -> Result<Vec<u8>, Finding> {
    let limit = Problem::Limit { what: "bytes in a shader or root signature", limit: limits::SECTION_BYTES };
    let too_large = limit.in_stream(container.offset, Some(chunk));
    if container.size > limits::SECTION_BYTES {
        return Err(too_large);
    }
    capture.bytes(container).map_err(|error| match error {
        Error::Unreadable(finding) => finding,
        Error::Source(error) => Problem::Source(error).in_stream(container.offset, Some(chunk)),
        _ => too_large,
    })
}

/// The contents of the first part with that name.
pub fn part<'a>(container: &'a [u8], name: &[u8; 4]) -> Option<&'a [u8]> {
    let [count] = words(container, PART_COUNT_OFFSET)?;
    let mut offsets = (1..=u64::from(count)).map_while(|index| words(container, PART_COUNT_OFFSET + 4 * index));
    offsets.find_map(|[offset]| tagged(container, offset, u32::from_le_bytes(*name)))
}

/// The bytes after a tag and a size at `offset`, if that is the tag.
pub fn tagged(bytes: &[u8], offset: u32, tag: u32) -> Option<&[u8]> {
    let [found, size] = words(bytes, offset.into())?;
    bytes.get(offset as usize + 8..)?.get(..size as usize).filter(|_| found == tag)
}

/// The little-endian words at an offset in bytes.
pub fn words<const N: usize>(bytes: &[u8], offset: u64) -> Option<[u32; N]> {
    let (all, _) = bytes.get(usize::try_from(offset).ok()?..)?.as_chunks();
    Some(all.first_chunk()?.map(u32::from_le_bytes))
}
