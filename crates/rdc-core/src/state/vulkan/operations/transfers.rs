//! Copies, blits, resolves, and writes through mappings.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use super::is_volume;
use crate::{
    Blob, ResourceId,
    contents::{Contents, vulkan_aspect},
    format::Format,
    meaning::vulkan::transfers::{self, Rows, Texels, Transfer},
    state::{Blit, Bytes, Operation, Packing, Place, ResolveMode, TexelBox, View},
};

impl From<transfers::Bytes> for Place {
    fn from(transfers::Bytes { resource, offset }: transfers::Bytes) -> Self {
        Self::Buffer { resource, offset }
    }
}

pub fn add(contents: &Contents, transfer: Transfer, out: &mut Vec<Operation>) {
    let boxed = |texels| texel_box(contents, &texels);
    let upload = |source, rows: Option<Rows>, target: Texels| match rows.and_then(|it| packing(contents, &target, it)) {
        Some(packing) => Operation::Upload { source, packing, target: boxed(target) },
        None => unknown_layout(target.image),
    };
    let write = |target: transfers::Bytes, data: Blob| Operation::Write {
        source: Bytes::Stored(data),
        target: target.into(),
        size: data.size,
    };
    let operation = match transfer {
        Transfer::Mapped { target, data } => {
            upload_linear_images(contents, target, data, out);
            write(target, data)
        }
        Transfer::Update { target, data } => write(target, data),
        Transfer::Fill { target, size, word } => {
            // The rest of a buffer is as many whole words as fit.
            let rest = contents.size(target.resource).unwrap_or(u64::MAX).saturating_sub(target.offset);
            Operation::Fill { target: target.into(), size: size.min(rest) / 4 * 4, pattern: word.to_le_bytes().into() }
        }
        Transfer::CopyBytes { source, target, size } => {
            Operation::Write { source: Bytes::At(source.into()), target: target.into(), size }
        }
        Transfer::CopyTexels { source, target } => Operation::Copy { source: boxed(source), target: boxed(target) },
        Transfer::Resolve { source, target } => {
            let mode = default_resolve(format_of(contents, source.image));
            Operation::Resolve { source: boxed(source), target: boxed(target), mode }
        }
        Transfer::Blit { source, target, filter } => {
            let (source, from) = blit_side(contents, &source);
            let (target, to) = blit_side(contents, &target);
            Operation::Blit(Blit { source, target, from, to, filter: filter.into() })
        }
        Transfer::Upload { source, rows, target } => upload(Bytes::At(source.into()), Some(rows), target),
        Transfer::HostUpload { data, rows, target } => upload(Bytes::Stored(data), rows, target),
        Transfer::Download { source, target, rows } => match packing(contents, &source, rows) {
            Some(packing) => Operation::Download { source: boxed(source), target: target.into(), packing },
            None => unknown_layout(target.resource),
        },
        Transfer::HostDownload { .. } => return,
    };
    out.push(operation);
}

/// Integers cannot be averaged.
pub fn default_resolve(format: Option<Format>) -> ResolveMode {
    if format.is_some_and(Format::is_integer) { ResolveMode::SampleZero } else { ResolveMode::Average }
}

/// Its third axis has a volume's slices, and any other image's layers.
pub fn texel_box(contents: &Contents, texels: &Texels) -> TexelBox {
    let [mut origin, mut size] = [texels.origin(), texels.size()];
    if !is_volume(contents, texels.image) {
        let rest = contents.texture(texels.image).map_or(u32::MAX, |it| it.layers.saturating_sub(texels.layer));
        origin[2] = texels.layer;
        size[2] = texels.layers.min(rest);
    }
    let aspect = vulkan_aspect(texels.aspects, format_of(contents, texels.image));
    TexelBox { resource: texels.image, format: None, aspect, mip: texels.mip, origin, size }
}

fn format_of(contents: &Contents, image: ResourceId) -> Option<Format> {
    contents.texture(image)?.format
}

fn packing(contents: &Contents, texels: &Texels, rows: Rows) -> Option<Packing> {
    let format = texels.copied_format(format_of(contents, texels.image)?)?;
    let row_pitch = format.row_bytes(rows.length);
    Some(Packing { format, row_pitch, slice_pitch: row_pitch.saturating_mul(format.rows(rows.per_slice).into()) })
}

fn unknown_layout(written: ResourceId) -> Operation {
    Operation::Omitted { what: "a copy of texels whose layout is not known".into(), writes: vec![written] }
}

/// What a blit can reach, and its corners. A filter reads past those, up to the edges of the image.
fn blit_side(contents: &Contents, texels: &Texels) -> (TexelBox, [[i32; 3]; 2]) {
    let mut reach = texel_box(contents, texels);
    let mut corners = texels.corners;
    let axes = if is_volume(contents, texels.image) { 3 } else { 2 };
    if axes == 2 {
        corners[0][2] = reach.origin[2].cast_signed();
        corners[1][2] = reach.origin[2].saturating_add(reach.size[2]).cast_signed();
    }
    reach.origin[..axes].fill(0);
    reach.size[..axes].fill(u32::MAX);
    (reach, corners)
}

fn upload_linear_images(contents: &Contents, target: transfers::Bytes, data: Blob, out: &mut Vec<Operation>) {
    let written = target.offset..target.offset.saturating_add(data.size);
    for (id, part) in contents.mapped(target.resource, written) {
        let Some(texture) = contents.texture(id) else { continue };
        let Some((rows, format)) = contents.linear_rows(id).zip(texture.format) else {
            out.push(unknown_layout(id));
            continue;
        };
        let packing = Packing { format, row_pitch: rows.pitch, slice_pitch: 0 };
        for area in areas(part, rows.pitch, format.block_bytes().into(), [texture.width, texture.height]) {
            let start = rows.offset.saturating_add(area.offset).saturating_sub(target.offset);
            let Some(rest) = data.slice(start, data.size.saturating_sub(start)) else { continue };
            let texels = TexelBox { origin: area.origin, size: area.size, ..TexelBox::of(&View::whole(id)) };
            out.push(Operation::Upload { source: Bytes::Stored(rest), packing, target: texels });
        }
    }
}

/// A rectangle of a linear image, and the place of its first texel.
struct Area {
    origin: [u32; 3],
    size: [u32; 3],
    offset: u64,
}

/// The whole texels in a range of a linear image's bytes: those of its first row, of the rows between, and of its last.
fn areas(bytes: Range<u64>, pitch: u64, texel_bytes: u64, [width, height]: [u32; 2]) -> impl Iterator<Item = Area> {
    let (first, last) = (bytes.start / pitch, bytes.end / pitch);
    let runs = [first..first + 1, first + 1..last, last.max(first + 1)..last + 1];
    runs.into_iter().filter_map(move |rows| {
        let count = rows.end.min(height.into()).checked_sub(rows.start).filter(|&count| count > 0)?;
        let row_start = rows.start * pitch;
        let left = bytes.start.saturating_sub(row_start).div_ceil(texel_bytes);
        let right = ((bytes.end - row_start) / texel_bytes).min(width.into());
        (left < right).then(|| Area {
            origin: [left as u32, rows.start as u32, 0],
            size: [(right - left) as u32, count as u32, 1],
            offset: row_start + left * texel_bytes,
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mapped_write_reaches_just_the_whole_texels_in_it() {
        for start in 0..40 {
            for end in start..40 {
                let texels = |area: Area| {
                    let [[x, y, _], [width, height, _]] = [area.origin, area.size];
                    assert_eq!(area.offset, u64::from(y * 8 + x * 2));
                    (y..y + height).flat_map(move |y| (x..x + width).map(move |x| u64::from(y * 8 + x * 2)))
                };
                let found: Vec<_> = areas(start..end, 8, 2, [3, 4]).flat_map(texels).collect();
                let inside = (0..32).step_by(2).filter(|&at| at % 8 < 6 && at >= start && at + 2 <= end);
                assert_eq!(found, Vec::from_iter(inside), "{start}..{end}");
            }
        }
    }
}
