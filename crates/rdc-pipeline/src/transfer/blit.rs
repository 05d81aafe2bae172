//! Copies that scale and convert, and the mips that are made with them.

use std::sync::Arc;

use rdc_core::{
    contents::{Aspect, Dimension, TextureKind},
    state::{AddressMode, Blit, Filter, Sampling, TexelBox},
};

use super::{
    conversion::RowCodec,
    region::{Pair, Region},
    resolve::resolved,
};
use crate::{
    Backing, Descriptor, Error, LANES, Lanes, Result, Storage, first_lanes,
    texture::{Level, Lookup, Part, Plane, Texture, TextureView},
    vectorised,
};

/// How one axis of the target lies on the source.
#[derive(Clone, Copy)]
struct Mapping {
    /// The source's coordinate at the centre of the region's first texel.
    first: f64,
    step: f64,
}

impl Mapping {
    /// Narrows the target to the texels that are between the corners, and whose centres fall in the source.
    fn clip(blit: &Blit, axis: usize, source: &Region, target: &mut Region) -> Self {
        let [from, to] = [blit.from, blit.to].map(|corners| corners.map(|corner| f64::from(corner[axis])));
        let step = (from[1] - from[0]) / (to[1] - to[0]);
        let in_source = |texel: u32| from[0] + (f64::from(texel) + 0.5 - to[0]) * step;
        let readable = f64::from(source.origin[axis])..f64::from(source.origin[axis] + source.size[axis]);
        let covered = to[0].min(to[1])..to[0].max(to[1]);
        let texels = target.origin[axis]..target.origin[axis] + target.size[axis];
        let mut kept = texels.filter(|&texel| covered.contains(&texel.into()) && readable.contains(&in_source(texel)));
        let first = kept.next();
        target.origin[axis] = first.unwrap_or(0);
        target.size[axis] = first.map_or(0, |first| kept.next_back().unwrap_or(first) + 1 - first);
        Self { first: in_source(target.origin[axis]), step }
    }

    fn at(self, texel: usize) -> f64 {
        self.first + texel as f64 * self.step
    }
}

pub fn blit(from: &Texture, to: &mut Texture, blit: &Blit) -> Result<()> {
    if from.shape.samples > 1 && from.shape.samples != to.shape.samples {
        return self::blit(&resolved(from, &blit.source)?, to, blit);
    }
    let targets = Region::all(to, &blit.target)?;
    for (part, source) in Region::all(from, &blit.source)? {
        let Some(&(_, mut target)) = targets.iter().find(|(own, _)| *own == part) else { continue };
        let Some(read) = from.part(part) else { continue };
        // The sampler counts texels, and not blocks.
        let source = source.in_texels(read);
        let mappings = [0, 1, 2].map(|axis| Mapping::clip(blit, axis, &source, &mut target));
        let samples = to.shape.samples;
        let Some(plane) = to.part_mut(part) else { continue };
        let codec = RowCodec::of_plane(plane, blit.target.format)?;
        let keeps_format = read.format_under(blit.source.format)? == codec.codec.format
            && [read, plane].iter().all(|plane| plane.format.block_size() == [1, 1])
            && (part != Part::Depth || read.format == plane.format);
        let job = Job { from, read, part, blit, source, target, mappings, codec, keeps_format };
        for layer in target.layers() {
            (0..samples).try_for_each(|sample| job.run(plane, layer, sample))?;
        }
    }
    Ok(())
}

/// One plane's share of a blit.
struct Job<'a> {
    from: &'a Texture,
    read: &'a Plane,
    part: Part,
    blit: &'a Blit,
    source: Region,
    target: Region,
    mappings: [Mapping; 3],
    /// The target's.
    codec: RowCodec,
    keeps_format: bool,
}

impl Job<'_> {
    fn run(&self, plane: &mut Plane, layer: u32, sample: u32) -> Result<()> {
        let [x, y, z] = self.mappings;
        let Self { target, .. } = self;
        let index = target.image(layer, sample);
        let own_sample = sample.min(self.from.shape.samples - 1);
        let is_flat = self.keeps_format && (z.step.abs() == 1.0 || self.from.shape.kind != TextureKind::D3);
        let [columns, rows, _] = target.size;
        let slice = z.at(layer as usize) as u32;
        let block = |origin: [f64; 2], size: [u32; 2]| {
            let mut region = self.source;
            region.origin = [origin[0] as u32, origin[1] as u32, slice];
            region.size = [size[0], size[1], 1];
            region
        };

        if is_flat && x.step == 1.0 && y.step.abs() == 1.0 {
            let source = block([x.first, y.first.min(y.at(rows as usize - 1))], [columns, rows]);
            if y.step > 0.0 {
                let mut target = *target;
                target.origin[2] = index.layer;
                Pair { from: self.read, source, part: self.part, target }.copy_image(plane, 0, [own_sample, sample]);
            } else {
                let image = source.bytes(self.read, 0, own_sample);
                target.write(plane, index, false, &|row, out| {
                    out.copy_from_slice(source.row(image, rows as usize - 1 - row))
                });
            }
            return Ok(());
        }
        let halves = |mapping: Mapping, axis: usize| {
            let end = self.source.origin[axis] + self.source.size[axis];
            mapping.step == 2.0 && mapping.first >= 1.0 && mapping.at(target.size[axis] as usize - 1) < end.into()
        };
        let blends_bytes =
            self.blit.filter == Filter::Linear && self.codec.codec.has_linear_bytes() && self.source.block_bytes == 4;
        if is_flat && blends_bytes && halves(x, 0) && halves(y, 1) {
            let source = block([x.first - 1.0, y.first - 1.0], [2 * columns, 2 * rows]);
            let image = source.bytes(self.read, 0, own_sample);
            target.write(plane, index, false, &|row, out| {
                halve(source.row(image, 2 * row), source.row(image, 2 * row + 1), out)
            });
            return Ok(());
        }
        self.sample(plane, layer, sample)
    }

    fn sample(&self, plane: &mut Plane, layer: u32, sample: u32) -> Result<()> {
        if self.from.shape.samples > 1 {
            return Err(Error::Unsupported("a blit that scales or converts each sample".into()));
        }
        let mut sampling = Sampling::default();
        sampling.min_filter = self.blit.filter;
        sampling.mag_filter = self.blit.filter;
        sampling.address = [AddressMode::ClampToEdge; 3];
        sampling.is_unnormalised = true;
        let view = TextureView {
            backing: Backing::Shared(Arc::new(self.from.clone())),
            format: self.blit.source.format.filter(|_| matches!(self.part, Part::Colour(_))),
            aspect: match self.part {
                Part::Colour(plane) => Aspect::Plane(plane as u8),
                Part::Depth => Aspect::Depth,
                Part::Stencil => Aspect::Stencil,
            },
            dimension: None,
            mips: self.source.mip..self.source.mip + 1,
            layers: 0..u32::MAX,
            swizzle: Default::default(),
            min_lod: 0.0,
        };
        let descriptor = Descriptor { texture: Some(view), sampling: Some(sampling), ..Default::default() };
        let storage = Storage::default();
        descriptor.check(&storage)?;

        let [x, y, z] = self.mappings;
        let splat = |coordinate: f64| Lanes::splat((coordinate as f32).to_bits());
        let batches = (0..self.target.size[0] as usize).step_by(LANES);
        let columns: Vec<_> = batches.map(|first| Lanes::from_floats(|lane| x.at(first + lane) as f32)).collect();
        let slice = splat(z.at(layer as usize));
        let whole_slice = splat(z.at(layer as usize).floor());
        self.target.write(plane, self.target.image(layer, sample), false, &|row, out| {
            let row = splat(y.at(row));
            let mut values = [Lanes::ZERO; 4];
            for (columns, batch) in columns.iter().zip(out.chunks_mut(self.codec.batch_bytes())) {
                let lookup = Lookup {
                    dimension: if self.from.shape.kind == TextureKind::D3 { Dimension::D3 } else { Dimension::D2Array },
                    coordinates: [columns, &row, &slice],
                    layer: &whole_slice,
                    level: Level::Explicit(&Lanes::ZERO),
                    offset: None,
                    reference: None,
                    min_lod: None,
                    gather: None,
                    channels: 0xF,
                };
                let mask = first_lanes(batch.len() / self.target.block_bytes);
                descriptor.sample(&sampling, &lookup, mask, &storage, &mut values);
                self.codec.encode(&mut values, batch);
            }
        });
        Ok(())
    }
}

vectorised! {
    /// Averages each two by two texels of four bytes, two bytes at a time.
    fn halve(first: &[u8], second: &[u8], out: &mut [u8]) {
        const EVEN_BYTES: u64 = 0x00FF_00FF_00FF_00FF;
        for ((first, second), out) in first.as_chunks().0.iter().zip(second.as_chunks().0).zip(out.as_chunks_mut().0) {
            let average = |shift: u32| {
                let columns = (u64::from_le_bytes(*first) >> shift & EVEN_BYTES) + (u64::from_le_bytes(*second) >> shift & EVEN_BYTES);
                ((columns + (columns >> 32) + 0x0002_0002) >> 2 & EVEN_BYTES) as u32
            };
            *out = (average(0) | average(8) << 8).to_le_bytes();
        }
    }
}

pub fn generate_mips(texture: &mut Texture, base: &TexelBox, mips: u32) -> Result<()> {
    if texture.shape.format.is_compressed() {
        return Err(Error::Unsupported("mips that are made from compressed ones".into()));
    }
    let shape = texture.shape;
    let is_volume = shape.kind == TextureKind::D3;
    let [first_layer, layers] = if is_volume { [0, u32::MAX] } else { [base.origin[2], base.size[2]] };
    let whole = |mip| TexelBox { mip, origin: [0, 0, first_layer], size: [u32::MAX, u32::MAX, layers], ..*base };
    let corners = |mip| [[0; 3], shape.extent(mip).map(u32::cast_signed)];
    for mip in base.mip.saturating_add(1)..base.mip.saturating_add(mips).min(shape.mips) {
        let halving = Blit {
            source: whole(mip - 1),
            target: whole(mip),
            from: corners(mip - 1),
            to: corners(mip),
            filter: Filter::Linear,
        };
        blit(&texture.clone(), texture, &halving)?;
    }
    Ok(())
}
