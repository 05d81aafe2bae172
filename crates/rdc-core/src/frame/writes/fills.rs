//! The bytes that a clear or a fill repeats.

use alloc::vec::Vec;
use core::{iter, ops::Range};

use crate::{
    api::dxgi::RECT,
    contents::View,
    format::{Channel, Format, Layout, Numeric},
    frame::writes::Writes,
};

/// The largest texel that a buffer can have.
const TEXEL_BYTES: usize = 16;

#[derive(Clone, Copy)]
pub struct Pattern {
    bytes: [u8; TEXEL_BYTES],
    /// From 1.
    length: u8,
}

impl Pattern {
    pub fn word(word: u32) -> Self {
        Self { bytes: u128::from(word).to_le_bytes(), length: 4 }
    }

    /// A texel of `format` that has the value of one in another. `None` where there is no such conversion.
    pub fn converted(format: Format, from: Format, texel: &[u8]) -> Option<Self> {
        let mut pattern = Self::blank(format)?;
        format.convert(from, texel, &mut pattern.bytes)?;
        Some(pattern)
    }

    /// A texel whose channels have the low bits of some integers, with no conversion.
    fn bits(format: Format, values: &[u32]) -> Option<Self> {
        let Layout::Plain(fields) = format.layout else { return None };
        let blank = Self::blank(format)?;
        let mut texel = 0;
        for (channel, &value) in [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha].into_iter().zip(values) {
            if let Some(field) = fields.find(channel) {
                texel |= (u128::from(value) & ((1 << field.bits) - 1)) << field.offset;
            }
        }
        Some(Self { bytes: texel.to_le_bytes(), ..blank })
    }

    fn blank(format: Format) -> Option<Self> {
        let length = u8::try_from(format.block_bytes()).ok().filter(|&length| usize::from(length) <= TEXEL_BYTES)?;
        Some(Self { bytes: [0; TEXEL_BYTES], length })
    }

    /// The bytes of one repeat.
    pub fn texel(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }

    /// Fills `out`, which starts `skip` bytes into the fill.
    pub fn repeat(&self, skip: u64, out: &mut [u8]) {
        let texel = self.texel().iter().cycle().skip((skip % u64::from(self.length)) as usize);
        out.iter_mut().zip(texel).for_each(|(byte, value)| *byte = *value);
    }
}

/// The value of one of D3D's clears.
#[derive(Clone, Copy)]
pub enum ClearColour<'a> {
    Bits(&'a [u32]),
    Floats(&'a [f32]),
}

impl ClearColour<'_> {
    /// A structured buffer has no format, and takes the first value in every word, as a raw one does.
    pub fn pattern(self, format: Option<Format>) -> Option<Pattern> {
        const FLOATS: Format = Format::plain("R32G32B32A32", Numeric::Float);
        match (self, format) {
            (Self::Bits(values), None) => Some(Pattern::word(*values.first()?)),
            (Self::Bits(values), Some(format)) => Pattern::bits(format, values),
            (Self::Floats(values), format) => {
                let texel = values.first_chunk::<4>()?.map(f32::to_le_bytes);
                Pattern::converted(format?, FLOATS, texel.as_flattened())
            }
        }
    }
}

/// The bytes that a clear changes in a D3D view of `size` bytes: the elements from the left to the right of each area, or
/// with none all of them. `None` for areas of a structured buffer, whose meaning is not specified.
pub fn cleared_ranges(format: Option<Format>, size: u64, areas: &[RECT]) -> Option<Vec<Range<u64>>> {
    if areas.is_empty() {
        return Some(iter::once(0..size).collect());
    }
    let element_bytes = u64::from(format?.block_bytes());
    let at = |element: i32| (element.max(0) as u64 * element_bytes).min(size);
    Some(areas.iter().map(|area| at(area.left)..at(area.right.max(area.left))).collect())
}

impl Writes {
    pub(super) fn clear_view(&mut self, view: &View, value: ClearColour, areas: &[RECT]) {
        let Some(ranges) = cleared_ranges(view.format, view.size, areas) else {
            return self.fill(view.resource, view.offset, view.size, None);
        };
        let pattern = value.pattern(view.format);
        for range in ranges {
            self.fill(view.resource, view.offset.saturating_add(range.start), range.end - range.start, pattern);
        }
    }
}
