//! Copies of bits.

use rdc_core::{
    contents::Aspect,
    state::{Packing, TexelBox},
};

use super::{
    conversion::{Conversion, RowCodec},
    packed::{download_sample, upload_sample},
    region::{Pair, Region},
};
use crate::{
    Error, Result,
    texture::{Part, Texture},
};

pub fn copy(from: &Texture, source: &TexelBox, to: &mut Texture, target: &TexelBox) -> Result<()> {
    let samples = from.shape.samples;
    if samples != to.shape.samples {
        return Err(Error::Invalid(format!("it copies {samples} samples a texel to {}", to.shape.samples)));
    }
    let is_colour = |texture: &Texture, of: &TexelBox| matches!(texture.viewed_part(of.aspect, None), Part::Colour(_));
    if is_colour(from, source) != is_colour(to, target) {
        return through_native_bits(from, source, to, target);
    }
    for pair in Pair::all(from, source, to, target)? {
        let Some(plane) = to.part_mut(pair.part) else { continue };
        if pair.source.block_bytes != pair.target.block_bytes {
            return Err(Error::Invalid(format!("it copies {} to {}", pair.from.format, plane.format)));
        }
        let rounds = pair.part == Part::Depth && pair.from.format != plane.format;
        for (layer, sample) in pair.source.layers().flat_map(|layer| (0..samples).map(move |sample| (layer, sample))) {
            if rounds {
                let conversion =
                    Conversion::between(RowCodec::of_plane(pair.from, None)?, RowCodec::of_plane(plane, None)?);
                let image = pair.source.bytes(pair.from, layer, sample);
                let convert = |row, out: &mut [u8]| conversion.convert(pair.source.row(image, row), out);
                pair.target.write(plane, pair.target.image(layer, sample), false, &convert);
            } else {
                pair.copy_image(plane, layer, [sample; 2]);
            }
        }
    }
    Ok(())
}

/// Between colour, and depth or stencil as the texture's format lays them out.
fn through_native_bits(from: &Texture, source: &TexelBox, to: &mut Texture, target: &TexelBox) -> Result<()> {
    let native = |texture: &Texture, of: &TexelBox| match of.aspect {
        Aspect::All => Some(texture.shape.format),
        aspect => texture.plane(aspect).map(|plane| plane.format),
    };
    let Some((read, written)) = native(from, source).zip(native(to, target)) else { return Ok(()) };
    if read.block_bytes() != written.block_bytes() || read.block_size() != written.block_size() {
        return Err(Error::Invalid(format!("it copies {read} to {written}")));
    }
    let Some(&(_, region)) = Region::all(from, source)?.first() else { return Ok(()) };
    let [width, height, _] = region.size;
    let packing = |format| Packing { format, row_pitch: read.row_bytes(width), slice_pitch: 0 };
    let mut bytes = vec![0; read.row_bytes(width) as usize * height as usize];
    for layer in region.layers() {
        let one_layer = |of: &TexelBox| {
            let [x, y, first] = of.origin;
            TexelBox { origin: [x, y, first.saturating_add(layer)], size: [width, height, 1], ..*of }
        };
        for sample in 0..from.shape.samples {
            download_sample(from, &one_layer(source), sample, &mut bytes, packing(read))?;
            upload_sample(&bytes, packing(written), to, &one_layer(target), sample)?;
        }
    }
    Ok(())
}
