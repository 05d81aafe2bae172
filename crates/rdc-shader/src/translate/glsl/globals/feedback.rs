//! The `xfb_` qualifiers, with which a shader lays out its own transform feedback.

use std::collections::BTreeMap;

use crate::{
    glsl::qualifiers::Qualifiers,
    ir::Slot,
    placement::{Extent, Rules},
    translate::glsl::places::WORD_BYTES,
};

#[derive(Default)]
pub struct Feedback {
    pub default_buffer: u32,
    stated_strides: BTreeMap<u32, u32>,
}

impl Feedback {
    pub fn set_defaults(&mut self, qualifiers: &Qualifiers) {
        self.default_buffer = self.buffer(qualifiers, self.default_buffer);
    }

    /// The buffer that a declaration is for. It notes any stride that is stated there.
    pub fn buffer(&mut self, qualifiers: &Qualifiers, inherited: u32) -> u32 {
        let buffer = qualifiers.value("xfb_buffer").unwrap_or(inherited);
        self.stated_strides.extend(qualifiers.value("xfb_stride").map(|stride| (buffer, stride)));
        buffer
    }

    /// Gives each recorded output its buffer's stride: the stated one, or else the least that holds them all.
    pub fn set_strides(&self, outputs: &mut [Slot]) {
        let mut extents = BTreeMap::new();
        for slot in outputs.iter() {
            let Some(recording) = slot.recording else { continue };
            let extent = extents.entry(recording.buffer).or_insert(Extent { size: 0, alignment: WORD_BYTES.into() });
            extent.size = extent.size.max(u64::from(recording.offset) + u64::from(WORD_BYTES));
            extent.alignment = extent.alignment.max(slot.scalar.size().into());
        }
        for recording in outputs.iter_mut().filter_map(|slot| slot.recording.as_mut()) {
            let least = Rules::Structured.stride(extents[&recording.buffer]) as u32;
            recording.stride = self.stated_strides.get(&recording.buffer).copied().unwrap_or(least);
        }
    }
}
