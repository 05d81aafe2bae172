//! Combines the samples of each texel.

use std::sync::Arc;

use rdc_core::{
    format::Numeric,
    state::{ResolveMode, TexelBox},
};
use rdc_shader::ir::Binary;

use super::{conversion::RowCodec, region::Pair};
use crate::{
    LANES, Lanes, Result,
    texture::{Part, Shape, Texture},
    vectorised,
};

pub fn resolve(
    from: &Texture,
    source: &TexelBox,
    to: &mut Texture,
    target: &TexelBox,
    mode: ResolveMode,
) -> Result<()> {
    for pair in Pair::all(from, source, to, target)? {
        let Some(plane) = to.part_mut(pair.part) else { continue };
        let codecs = [RowCodec::of_plane(pair.from, source.format)?, RowCodec::of_plane(plane, target.format)?];
        let keeps_format = match pair.part {
            Part::Depth => pair.from.format == plane.format,
            _ => codecs[0].codec.format == codecs[1].codec.format,
        };
        let operation = operation(mode, &codecs[0]);
        let samples = if operation.is_some() { from.shape.samples } else { 1 };
        let resolver = Resolver { codecs, keeps_format, operation: operation.unwrap_or(Binary::Or) };
        for layer in pair.source.layers() {
            let images: Vec<_> =
                (0..samples).filter_map(|sample| pair.from.image(pair.source.image(layer, sample))).collect();
            if keeps_format && images.iter().all(|image| Arc::ptr_eq(image, images[0])) {
                pair.copy_image(plane, layer, [0; 2]);
                continue;
            }
            let images: Vec<_> = images.iter().map(|image| image.bytes()).collect();
            pair.target.write(plane, pair.target.image(layer, 0), false, &|row, out| {
                let rows: Vec<_> = images.iter().map(|image| pair.source.row(image, row)).collect();
                resolver.resolve_row(&rows, out);
            });
        }
    }
    Ok(())
}

/// A texture of one sample that has a box of `from`: the average of its colours, or its first depth and stencil.
pub(super) fn resolved(from: &Texture, source: &TexelBox) -> Result<Texture> {
    let is_colour = matches!(from.viewed_part(source.aspect, None), Part::Colour(_));
    let mode = if is_colour { ResolveMode::Average } else { ResolveMode::SampleZero };
    let mut resolved = Texture::new(Shape { samples: 1, ..from.shape })?;
    resolve(from, source, &mut resolved, source, mode)?;
    Ok(resolved)
}

/// What folds the samples together. `None` takes the first, as an average of integers does.
fn operation(mode: ResolveMode, row: &RowCodec) -> Option<Binary> {
    let [least, greatest] = match row.codec.format.numeric {
        Numeric::Uint => [Binary::UnsignedMin, Binary::UnsignedMax],
        Numeric::Sint => [Binary::SignedMin, Binary::SignedMax],
        _ => [Binary::FloatMin, Binary::FloatMax],
    };
    match mode {
        ResolveMode::Average if !row.codec.format.is_integer() => Some(Binary::FloatAdd),
        ResolveMode::Min => Some(least),
        ResolveMode::Max => Some(greatest),
        _ => None,
    }
}

struct Resolver {
    /// The source's, and the target's.
    codecs: [RowCodec; 2],
    keeps_format: bool,
    operation: Binary,
}

impl Resolver {
    /// `rows` has one row of each sample.
    fn resolve_row(&self, rows: &[&[u8]], out: &mut [u8]) {
        let [from, to] = &self.codecs;
        let averages_bytes = self.keeps_format
            && self.operation == Binary::FloatAdd
            && from.codec.has_linear_bytes()
            && from.batch_bytes() <= BATCH_BYTES
            && rows.len().is_power_of_two()
            && rows.len() <= 256;
        for (index, out) in out.chunks_mut(to.batch_bytes()).enumerate() {
            let mut batches = rows.iter().filter_map(|row| row.chunks(from.batch_bytes()).nth(index));
            let Some(first) = batches.next() else { return };
            // Away from the edges of triangles, the samples agree.
            if self.keeps_format && batches.clone().all(|batch| batch == first) {
                out.copy_from_slice(first);
            } else if averages_bytes {
                average_bytes(rows, index * to.batch_bytes(), out);
            } else {
                let [mut total, mut values] = [[Lanes::ZERO; 4]; 2];
                from.decode(first, &mut total);
                for batch in batches {
                    from.decode(batch, &mut values);
                    fold(self.operation, &mut total, &values);
                }
                if self.operation == Binary::FloatAdd {
                    fold(Binary::FloatDivide, &mut total, &[Lanes::splat((rows.len() as f32).to_bits()); 4]);
                }
                to.encode(&mut total, out);
            }
        }
    }
}

const BATCH_BYTES: usize = 4 * LANES;

vectorised! {
    /// The number of rows is a power of two.
    fn average_bytes(rows: &[&[u8]], start: usize, out: &mut [u8]) {
        let mut sums = [rows.len() as u16 / 2; BATCH_BYTES];
        for row in rows {
            sums.iter_mut().zip(&row[start..]).for_each(|(sum, &byte)| *sum += u16::from(byte));
        }
        out.iter_mut().zip(sums).for_each(|(byte, sum)| *byte = (sum >> rows.len().ilog2()) as u8);
    }
}

vectorised! {
    fn fold(operation: Binary, totals: &mut [Lanes; 4], values: &[Lanes; 4]) {
        for (total, values) in totals.iter_mut().zip(values) {
            let folded = |operation: Binary, lane: usize| operation.evaluate(total[lane], values[lane]);
            *total = match operation {
                Binary::FloatAdd => Lanes::from_fn(|lane| folded(Binary::FloatAdd, lane)),
                Binary::FloatDivide => Lanes::from_fn(|lane| folded(Binary::FloatDivide, lane)),
                _ => Lanes::from_fn(|lane| folded(operation, lane)),
            };
        }
    }
}
