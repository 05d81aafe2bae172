//! The bytes that a clear or a fill repeats.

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
pub enum ClearValue<'a> {
    Bits(&'a [u32]),
    Floats(&'a [f32]),
}

impl ClearValue<'_> {
    /// A structured buffer has no format, and takes the first value in every word, as a raw one does.
    fn pattern(self, format: Option<Format>) -> Option<Pattern> {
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

impl Writes {
    /// Clears a D3D view of a buffer: the elements from the left to the right of each area, or with none all of them.
    pub(super) fn clear_view(&mut self, view: &View, value: ClearValue, areas: &[RECT]) {
        let pattern = value.pattern(view.format);
        if areas.is_empty() {
            return self.fill(view.resource, view.offset, view.size, pattern);
        }
        // What an area means in a structured buffer is not specified.
        let Some(format) = view.format else { return self.fill(view.resource, view.offset, view.size, None) };
        for area in areas {
            let at = |element: i32| (element.max(0) as u64 * u64::from(format.block_bytes())).min(view.size);
            let size = at(area.right).saturating_sub(at(area.left));
            self.fill(view.resource, view.offset.saturating_add(at(area.left)), size, pattern);
        }
    }
}
