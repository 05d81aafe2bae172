//! Sampling, gathering, texels and sizes.

use std::array;

use rdc_core::contents::Dimension;

use super::{Call, Translator, UINT, handles::View, register_word, stages::sample_offset, unsigned, wrong_resource};
use crate::{
    Scalar, Stage,
    ir::{Binary, Builder, Expression, Level, Result, Sample, Texel, Value, library::Number},
};

impl View {
    fn dimension(self) -> Option<Dimension> {
        self.properties.resource_type().dimension
    }

    fn is_multisampled(self) -> bool {
        self.properties.resource_type().is_multisampled
    }

    /// How many coordinates come before any layer.
    fn axes(self) -> usize {
        match self.dimension() {
            None | Some(Dimension::D1 | Dimension::D1Array) => 1,
            Some(Dimension::D3 | Dimension::Cube | Dimension::CubeArray) => 3,
            _ => 2,
        }
    }

    fn is_array(self) -> bool {
        matches!(self.dimension(), Some(Dimension::D1Array | Dimension::D2Array | Dimension::CubeArray))
    }

    /// The first of `words` for each axis, and zeros after them.
    fn along_axes(self, words: &[Value]) -> [Value; 3] {
        array::from_fn(|axis| words.get(axis).filter(|_| axis < self.axes()).copied().unwrap_or(Builder::ZERO))
    }

    fn layer(self, coordinates: &[Value]) -> Option<Value> {
        coordinates.get(self.axes()).filter(|_| self.is_array()).copied()
    }

    pub fn texel(self, coordinates: &[Value]) -> Texel {
        let [column, row, slice] = self.along_axes(coordinates);
        let coordinates = [column, row, self.layer(coordinates).unwrap_or(slice)];
        Texel { texture: self.handle, coordinates, mip: Builder::ZERO, sample: Builder::ZERO }
    }
}

impl Translator<'_> {
    pub(super) fn texture_operation(&mut self, call: &mut Call) -> Result<Vec<Number>> {
        let builder = &mut self.builder;
        match call.name {
            name if name.starts_with("Sample") => sample(builder, call),
            name if name.starts_with("TextureGather") => gather(builder, call),
            "CalculateLOD" => {
                let (_, sample) = begin_sample(call, 3, 0)?;
                let [clamped, unclamped] = builder.values(Expression::LevelOfDetail(Box::new(sample)));
                let level = builder.select(call.word()?, clamped, unclamped);
                Ok(call.typed(&[level]))
            }
            "TextureLoad" => load(builder, call),
            "TextureStore" | "TextureStoreSample" => {
                let mut texel = call.view()?.texel(&call.words::<3>()?);
                let numbers = call.numbers(4)?;
                if call.name == "TextureStoreSample" {
                    [_, texel.sample] = call.words()?;
                }
                store(builder, texel, &numbers);
                Ok(Vec::new())
            }
            "GetDimensions" => dimensions(builder, call),
            "Texture2DMSGetSamplePosition" => {
                let size = Expression::TextureSize { texture: call.view()?.handle, mip: Builder::ZERO };
                let [.., samples] = builder.values::<6>(size);
                Ok(sample_offset(builder, samples, call.word()?))
            }
            _ => self.wave_operation(call),
        }
    }
}

/// Takes a texture, a sampler, and so many coordinates and offsets.
fn begin_sample(call: &mut Call, coordinates: usize, offsets: usize) -> Result<(View, Sample)> {
    let view = call.view()?;
    let sampler = call.view()?.handle;
    let words: Vec<Value> = call.numbers(coordinates + offsets)?.into_iter().map(Number::word).collect();
    let (coordinates, offsets) = words.split_at(coordinates);
    let sample = Sample {
        texture: view.handle,
        sampler,
        dimension: view.dimension().ok_or_else(wrong_resource)?,
        coordinates: view.along_axes(coordinates),
        layer: view.layer(coordinates).unwrap_or(Builder::ZERO),
        level: Level::Implicit,
        offset: Some(view.along_axes(offsets)).filter(|&offset| offset != [Builder::ZERO; 3]),
        reference: None,
        min_lod: None,
        gather: None,
    };
    Ok((view, sample))
}

/// The name says which arguments follow the offsets: `Sample`, then `Cmp` or not, then how the level is found.
fn sample(builder: &mut Builder, call: &mut Call) -> Result<Vec<Number>> {
    let (view, mut sample) = begin_sample(call, 4, 3)?;
    if call.name.starts_with("SampleCmp") {
        sample.reference = Some(call.word()?);
    }
    let has_derivatives = matches!(builder.shader.stage, Stage::Fragment | Stage::Compute);
    let method = call.name.trim_start_matches("Sample").trim_start_matches("Cmp");
    sample.level = match method {
        "" if has_derivatives => Level::Implicit,
        "Bias" if has_derivatives => Level::Bias(call.word()?),
        "Bias" | "Level" => Level::Explicit(call.word()?),
        "Grad" => {
            let across = view.along_axes(&call.words::<3>()?);
            Level::Gradients { across, down: view.along_axes(&call.words::<3>()?) }
        }
        _ => Level::Explicit(Builder::ZERO),
    };
    if !method.starts_with("Level") {
        sample.min_lod = call.optional()?;
    }
    Ok(call.typed(&builder.values::<4>(Expression::Sample(Box::new(sample)))))
}

fn gather(builder: &mut Builder, call: &mut Call) -> Result<Vec<Number>> {
    let (_, mut sample) = begin_sample(call, 4, 2)?;
    sample.level = Level::Explicit(Builder::ZERO);
    let channel = if call.name == "TextureGatherRaw" { 0 } else { call.choice(&[0, 1, 2, 3])? };
    if call.name == "TextureGatherCmp" {
        sample.reference = Some(call.word()?);
    }
    let mut gather =
        |channel| builder.values::<4>(Expression::Sample(Box::new(Sample { gather: Some(channel), ..sample })));
    let low = gather(channel);
    if call.scalar().size() < 8 {
        return Ok(call.typed(&low));
    }
    // A raw gather of 64 bits is of a view with two channels.
    Ok(low.into_iter().zip(gather(1)).map(|words| Number { scalar: Scalar::Uint(8), words: words.into() }).collect())
}

fn load(builder: &mut Builder, call: &mut Call) -> Result<Vec<Number>> {
    let view = call.view()?;
    let level = call.word()?;
    let mut texel = view.texel(&call.words::<3>()?);
    for (coordinate, offset) in texel.coordinates.iter_mut().zip(view.along_axes(&call.words::<3>()?)) {
        *coordinate = builder.binary(Binary::Add, *coordinate, offset);
    }
    if view.is_multisampled() {
        texel.sample = level;
    } else {
        texel.mip = level;
    }
    Ok(fetch(builder, call, texel))
}

pub fn fetch(builder: &mut Builder, call: &Call, texel: Texel) -> Vec<Number> {
    call.typed(&builder.values::<4>(Expression::Fetch(Box::new(texel))))
}

/// `numbers` has all four channels.
pub fn store(builder: &mut Builder, texel: Texel, numbers: &[Number]) {
    let declared = builder.shader.resources[texel.texture.resource as usize].texture.map_or(UINT, |it| it.scalar);
    let channels = array::from_fn(|channel| register_word(builder, numbers[channel], declared));
    builder.effect(Expression::StoreTexel(Box::new(texel), channels));
}

fn dimensions(builder: &mut Builder, call: &mut Call) -> Result<Vec<Number>> {
    let view = call.view()?;
    if !view.is_typed() {
        let bytes = builder.value(Expression::BufferSize(view.handle));
        return Ok(unsigned(&[builder.binary_with(Binary::UnsignedDivide, bytes, view.stride())]));
    }
    let size = Expression::TextureSize { texture: view.handle, mip: call.word()? };
    let [width, height, depth, layers, mips, samples] = builder.values(size);
    let second = if view.dimension() == Some(Dimension::D1Array) { layers } else { height };
    let third = if view.is_array() { layers } else { depth };
    Ok(unsigned(&[width, second, third, if view.is_multisampled() { samples } else { mips }]))
}
