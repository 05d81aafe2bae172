//! Writes a batch's colours to a target: as they are, blended, or through a logic operation.

use rdc_core::{
    Api,
    format::{Format, Numeric},
    state::{LogicOp, TargetBlending},
};

use super::{
    Draw,
    bins::BAND_ROWS,
    blend::{Blender, blend},
    interface::{ColourSlots, FragmentOutputs},
    quads::Quads,
    targets::{Band, Targets},
};
use crate::{LANES, Lanes, Mask, Result, lanes_of, texture::Codec, vectorised};

const ALL_CHANNELS: u8 = 0xF;
/// The bytes of the largest texel that can be drawn to.
const LARGEST_TEXEL: usize = 32;

/// A colour target, as one draw sees it.
pub struct ColourTarget {
    pub index: usize,
    pub codec: Codec,
    width: u32,
    texel_bytes: u32,
    samples: usize,
}

pub struct ColourOutput {
    pub target: ColourTarget,
    pub slots: ColourSlots,
    /// Those of dual-source blending, if it is used.
    pub second_slots: ColourSlots,
    pub write_mask: u8,
    combination: Combination,
}

enum Combination {
    Replace,
    Blend(Blender),
    Logic(LogicOp),
}

/// A shader's colours for one target.
pub struct Source<'a> {
    pub colour: [&'a Lanes; 4],
    pub second: [&'a Lanes; 4],
}

pub struct Scratch {
    pub destination: [Lanes; 4],
    /// The source, clamped to what the target holds.
    pub clamped: [Lanes; 4],
    pub blended: [Lanes; 4],
}

impl Scratch {
    pub const ZERO: Self = Self { destination: [Lanes::ZERO; 4], clamped: [Lanes::ZERO; 4], blended: [Lanes::ZERO; 4] };
}

impl ColourTarget {
    /// `None` if there is no such target.
    pub fn new(draw: &Draw, targets: &Targets, index: usize) -> Option<Result<Self>> {
        let target = targets.colour.get(index)?.as_ref()?;
        let mut format = target.format;
        if format.is_srgb() && !draw.fixed_function.blending.srgb_writes.value {
            format.numeric = Numeric::Unorm;
        }
        Some(Codec::new(format).map(|codec| Self {
            index,
            codec,
            width: target.width as u32,
            texel_bytes: format.block_bytes(),
            samples: target.samples,
        }))
    }

    /// What it holds at one sample of each lane's pixel.
    pub fn read(&self, quads: &Quads, sample: usize, band: &Band) -> [Lanes; 4] {
        let mut colour = [Lanes::ZERO; 4];
        if let Some(bytes) = band.colour[self.index].get(self.image(quads.shapes()[0].facet.layer, sample)) {
            self.codec.decode(bytes, &self.offsets(quads), Mask::MAX, &mut colour);
        }
        colour
    }

    /// Appends every sample of some lanes' pixels to `bytes`.
    pub fn copy_texels(&self, quads: &Quads, mask: Mask, band: &Band, bytes: &mut Vec<u8>) {
        let offsets = self.offsets(quads);
        let first = self.image(quads.shapes()[0].facet.layer, 0);
        for image in band.colour[self.index].iter().skip(first).take(self.samples) {
            for start in lanes_of(mask).map(|lane| offsets[lane] as usize) {
                bytes.extend_from_slice(image.get(start..start + self.texel_bytes as usize).unwrap_or_default());
            }
        }
    }

    /// The place of an image among a band's.
    fn image(&self, layer: u32, sample: usize) -> usize {
        layer as usize * self.samples + sample.min(self.samples - 1)
    }

    /// Of each lane's texel, in its band.
    #[inline(always)]
    fn offsets(&self, quads: &Quads) -> Lanes {
        offsets(&quads.pixels, self.width, self.texel_bytes)
    }
}

vectorised! {
    fn offsets(pixels: &[Lanes; 2], width: u32, texel_bytes: u32) -> Lanes {
        let [columns, rows] = pixels;
        Lanes::from_fn(|lane| (rows[lane] % BAND_ROWS as u32 * width + columns[lane]) * texel_bytes)
    }
}

impl ColourOutput {
    /// One for each target that a draw can change.
    pub fn all(draw: &Draw, outputs: &FragmentOutputs, targets: &Targets) -> Result<Vec<Self>> {
        let blending = &draw.fixed_function.blending;
        let mut all = Vec::new();
        for (index, &slots) in outputs.colours.iter().enumerate().filter(|(_, slots)| **slots != [None; 4]) {
            let state = blending.targets.get(index).copied().unwrap_or_else(TargetBlending::default);
            let write_mask = state.write_mask.value & ALL_CHANNELS;
            let is_writable =
                targets.colour.get(index).and_then(Option::as_ref).is_some_and(|it| !it.attachment.is_read_only);
            if write_mask == 0 || !state.writes.value || !is_writable {
                continue;
            }
            let Some(target) = ColourTarget::new(draw, targets, index).transpose()? else { continue };

            let format = target.codec.format;
            let combination = if blending.logic_test.value {
                let applies = takes_logic(format) && blending.logic_op.value != LogicOp::Copy;
                if applies { Combination::Logic(blending.logic_op.value) } else { Combination::Replace }
            } else if state.enabled.value && !format.is_integer() {
                Blender::new(&state, blending.constant.value, format)?.map_or(Combination::Replace, Combination::Blend)
            } else {
                Combination::Replace
            };
            let has_two_sources = matches!(&combination, Combination::Blend(blender) if blender.has_two_sources());
            let second_slots = match draw.api {
                _ if !has_two_sources => [None; 4],
                Api::D3d11 | Api::D3d12 => outputs.colours[1],
                _ => outputs.second_colour,
            };
            all.push(Self { target, slots, second_slots, write_mask, combination });
            if has_two_sources {
                break;
            }
        }
        Ok(all)
    }

    /// `coverage` has the lanes of each sample that is rasterised.
    pub fn write(&self, source: &Source, quads: &Quads, coverage: &[Mask], band: &mut Band, scratch: &mut Scratch) {
        let Self { target, write_mask, .. } = self;
        let offsets = target.offsets(quads);
        let layer = quads.shapes()[0].facet.layer;
        // A target with fewer samples than are rasterised takes a pixel if any of its share is covered.
        for (sample, share) in coverage.chunks((coverage.len() >> target.samples.ilog2()).max(1)).enumerate() {
            let mask = share.iter().fold(0, |mask, lanes| mask | lanes);
            let image = band.colour[target.index].get_mut(target.image(layer, sample));
            let Some(bytes) = image.filter(|_| mask != 0) else { continue };
            match &self.combination {
                Combination::Replace => target.codec.encode(source.colour, *write_mask, &offsets, mask, bytes),
                Combination::Logic(operation) => self.combine_bits(*operation, source, &offsets, mask, bytes),
                Combination::Blend(blender) => {
                    for mask in quads.waves().map(|wave| wave & mask).filter(|&mask| mask != 0) {
                        target.codec.decode(bytes, &offsets, mask, &mut scratch.destination);
                        blend(blender, source, scratch);
                        target.codec.encode(scratch.blended.each_ref(), *write_mask, &offsets, mask, bytes);
                    }
                }
            }
        }
    }

    fn combine_bits(&self, operation: LogicOp, source: &Source, offsets: &Lanes, mask: Mask, bytes: &mut [u8]) {
        let codec = &self.target.codec;
        let size = self.target.texel_bytes as usize;
        // The bits that the write mask lets through are those that come out alike on zeros and on ones.
        let places = Lanes::from_fn(|lane| (lane * LARGEST_TEXEL) as u32);
        let [on_zeros, on_ones] = [0, u8::MAX].map(|background| {
            let mut texels = [[background; LARGEST_TEXEL]; LANES];
            codec.encode(source.colour, self.write_mask, &places, mask, texels.as_flattened_mut());
            texels
        });
        for lane in lanes_of(mask) {
            let Some(texel) = bytes.get_mut(offsets[lane] as usize..).and_then(|rest| rest.get_mut(..size)) else {
                continue;
            };
            for ((stored, &incoming), &on_ones) in texel.iter_mut().zip(&on_zeros[lane]).zip(&on_ones[lane]) {
                let kept = incoming ^ on_ones;
                *stored = logic(operation, incoming, *stored) & !kept | *stored & kept;
            }
        }
    }
}

fn takes_logic(format: Format) -> bool {
    !matches!(format.numeric, Numeric::Float | Numeric::Ufloat | Numeric::Srgb)
}

fn logic(operation: LogicOp, source: u8, destination: u8) -> u8 {
    match operation {
        LogicOp::Clear => 0,
        LogicOp::And => source & destination,
        LogicOp::AndReverse => source & !destination,
        LogicOp::AndInverted => !source & destination,
        LogicOp::NoOp => destination,
        LogicOp::Xor => source ^ destination,
        LogicOp::Or => source | destination,
        LogicOp::Nor => !(source | destination),
        LogicOp::Equivalent => !(source ^ destination),
        LogicOp::Invert => !destination,
        LogicOp::OrReverse => source | !destination,
        LogicOp::CopyInverted => !source,
        LogicOp::OrInverted => !source | destination,
        LogicOp::Nand => !(source & destination),
        LogicOp::Set => u8::MAX,
        _ => source,
    }
}
