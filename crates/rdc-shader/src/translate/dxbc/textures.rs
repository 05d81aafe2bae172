//! Sampling, fetches and stores of texels, and questions about textures.

use rdc_core::contents::Dimension;

use super::{
    FLOAT, INT, Translator, UINT, ZERO,
    declarations::Shape,
    instruction::{Instruction, Operand},
    invalid,
};
use crate::{
    Scalar, Stage,
    d3d::opcodes::{File, Opcode},
    ir::{Binary, BuiltIn, Expression, Level, Result, Sample, Texel, Unary, Value},
};

/// The forms in which `resinfo` can give sizes, besides floats.
const RECIPROCAL_SIZES: u32 = 1;
const INTEGER_SIZES: u32 = 2;

/// How an address's components are used: so many for the axes, and then perhaps one for the layer.
struct Addressing {
    axes: usize,
    is_layered: bool,
}

impl Addressing {
    /// A typed buffer has no dimension.
    fn of(dimension: Option<Dimension>) -> Self {
        let axes = match dimension {
            None | Some(Dimension::D1 | Dimension::D1Array) => 1,
            Some(Dimension::D3 | Dimension::Cube | Dimension::CubeArray) => 3,
            Some(_) => 2,
        };
        let is_layered = matches!(dimension, Some(Dimension::D1Array | Dimension::D2Array | Dimension::CubeArray));
        Self { axes, is_layered }
    }
}

impl Translator<'_> {
    fn dimension(&self, texture: &Operand) -> Result<Option<Dimension>> {
        match self.declarations.resource(texture)?.shape {
            Shape::Typed(dimension) => Ok(dimension),
            _ => Err(invalid("it uses a resource with no format as a texture")),
        }
    }

    fn read_axes(&mut self, operand: &Operand, axes: usize, scalar: Scalar) -> Result<[Value; 3]> {
        let [x, y, z, _] = self.read_vector(operand, axes, scalar)?;
        Ok([x, y, z])
    }

    /// Every kind of sample and gather, and `lod`.
    pub(super) fn sample(&mut self, it: &Instruction) -> Result<()> {
        use Opcode::{Gather4, Gather4C, Gather4Po, Gather4PoC, Lod, SampleB, SampleC, SampleCLz, SampleD, SampleL};
        let mut places = 1..;
        let mut next = || it.operand(places.next().unwrap_or_default());
        let address = next()?;
        let offsets = matches!(it.opcode, Gather4Po | Gather4PoC).then(&mut next).transpose()?;
        let texture = next()?;
        let sampler = next()?;
        let dimension = self.dimension(texture)?.ok_or_else(|| invalid("it samples a buffer"))?;
        let Addressing { axes, is_layered } = Addressing::of(Some(dimension));

        let is_gather = matches!(it.opcode, Gather4 | Gather4C | Gather4Po | Gather4PoC);
        let compares = matches!(it.opcode, SampleC | SampleCLz | Gather4C | Gather4PoC);
        let reference = if compares { Some(self.read(next()?, 0, FLOAT)?) } else { None };
        let level = match it.opcode {
            SampleB => Level::Bias(self.read(next()?, 0, FLOAT)?),
            SampleL => Level::Explicit(self.read(next()?, 0, FLOAT)?),
            SampleD => {
                let across = self.read_axes(next()?, axes, FLOAT)?;
                Level::Gradients { across, down: self.read_axes(next()?, axes, FLOAT)? }
            }
            _ if is_gather || it.opcode == SampleCLz => Level::Explicit(ZERO),
            _ if self.builder.shader.stage != Stage::Fragment => Level::Explicit(ZERO),
            _ => Level::Implicit,
        };
        let clamp = next().ok().filter(|clamp| clamp.file != File::Null);
        let sample = Box::new(Sample {
            texture: self.handle(texture)?,
            sampler: self.handle(sampler)?,
            dimension,
            coordinates: self.read_axes(address, axes, FLOAT)?,
            layer: if is_layered { self.read(address, axes, FLOAT)? } else { ZERO },
            level,
            offset: self.sample_offset(it, offsets)?,
            reference,
            min_lod: clamp.map(|clamp| self.read(clamp, 0, FLOAT)).transpose()?,
            gather: is_gather.then_some(sampler.swizzle[0] as u8),
        });
        if it.opcode == Lod {
            let levels = self.builder.values(Expression::LevelOfDetail(sample));
            return self.finish_read(it, texture, levels, FLOAT);
        }
        let channels = self.builder.values(Expression::Sample(sample));
        self.finish_read(it, texture, channels, self.declarations.resource(texture)?.scalar)
    }

    /// Only six bits count of the offsets that a gather finds in an `operand`.
    fn sample_offset(&mut self, it: &Instruction, operand: Option<&Operand>) -> Result<Option<[Value; 3]>> {
        Ok(match operand {
            Some(operand) => Some(self.read_axes(operand, 2, INT)?.map(|word| self.low_bits_with_sign(word, 6))),
            None if it.texel_offsets == [0; 3] => None,
            None => Some(it.texel_offsets.map(|offset| self.builder.constant(offset.cast_unsigned()))),
        })
    }

    /// In the first mip, and the first sample.
    pub(super) fn texel(&mut self, it: &Instruction, texture: &Operand, address: &Operand) -> Result<Box<Texel>> {
        let Addressing { axes, is_layered } = Addressing::of(self.dimension(texture)?);
        let mut coordinates = self.read_axes(address, axes, INT)?;
        for (coordinate, offset) in coordinates.iter_mut().zip(it.texel_offsets).take(axes) {
            *coordinate = self.builder.binary_with(Binary::Add, *coordinate, offset.cast_unsigned());
        }
        if is_layered {
            coordinates[2] = self.read(address, axes, INT)?;
        }
        Ok(Box::new(Texel { texture: self.handle(texture)?, coordinates, mip: ZERO, sample: ZERO }))
    }

    pub(super) fn fetch(&mut self, it: &Instruction) -> Result<()> {
        let address = it.operand(1)?;
        let texture = it.operand(2)?;
        let mut texel = self.texel(it, texture, address)?;
        match it.opcode {
            Opcode::Ld if self.dimension(texture)?.is_some() => texel.mip = self.read(address, 3, INT)?,
            Opcode::LdMs => texel.sample = self.read(it.operand(3)?, 0, INT)?,
            _ => {}
        }
        let channels = self.builder.values(Expression::Fetch(texel));
        self.finish_read(it, texture, channels, self.declarations.resource(texture)?.scalar)
    }

    pub(super) fn store_texel(&mut self, it: &Instruction) -> Result<()> {
        let texture = it.operand(0)?;
        let texel = self.texel(it, texture, it.operand(1)?)?;
        let channels = self.read_vector(it.operand(2)?, 4, self.declarations.resource(texture)?.scalar)?;
        self.builder.effect(Expression::StoreTexel(texel, channels));
        Ok(())
    }

    /// Gives the sizes, then any layers, and last the mips. A mip that is not there has no size.
    pub(super) fn texture_size(&mut self, it: &Instruction) -> Result<()> {
        let mip = self.read(it.operand(1)?, 0, UINT)?;
        let operand = it.operand(2)?;
        let dimension = self.dimension(operand)?;
        let Addressing { axes, is_layered } = Addressing::of(dimension);
        let sizes = if matches!(dimension, Some(Dimension::Cube | Dimension::CubeArray)) { 2 } else { axes };

        let texture = self.handle(operand)?;
        let builder = &mut self.builder;
        let [width, height, depth, layers, mips] = builder.values(Expression::TextureSize { texture, mip });
        let mut words = [width, height, depth, mips];
        words[sizes..3].fill(ZERO);
        if is_layered {
            words[sizes] = layers;
        }
        let has_mip = builder.binary(Binary::UnsignedLess, mip, mips);
        for word in &mut words[..3] {
            *word = builder.binary(Binary::And, *word, has_mip);
        }
        if it.controls & 3 == INTEGER_SIZES {
            return self.finish_read(it, operand, words, UINT);
        }
        words = words.map(|word| builder.unary(Unary::UnsignedToFloat, word));
        if it.controls & 3 == RECIPROCAL_SIZES {
            let one = builder.float(1.0);
            for word in &mut words[..sizes] {
                *word = builder.binary(Binary::FloatDivide, one, *word);
            }
        }
        self.finish_read(it, operand, words, FLOAT)
    }

    /// The number of samples in a texture or in the targets, or the place of one from the pixel's centre.
    pub(super) fn sample_pattern(&mut self, it: &Instruction) -> Result<()> {
        let operand = it.operand(1)?;
        let samples = if operand.file == File::Rasteriser {
            self.builder.built_in(BuiltIn::SampleCount, 0)
        } else {
            let texture = self.handle(operand)?;
            let [.., samples] = self.builder.values::<6>(Expression::TextureSize { texture, mip: ZERO });
            samples
        };
        if it.opcode == Opcode::SampleInfo {
            let gives_integer = it.controls & 1 != 0;
            let count = if gives_integer { samples } else { self.builder.unary(Unary::UnsignedToFloat, samples) };
            return self.finish_read(it, operand, [count, ZERO, ZERO, ZERO], if gives_integer { UINT } else { FLOAT });
        }
        let sample = self.read(it.operand(2)?, 0, UINT)?;
        let has_sample = self.builder.binary(Binary::UnsignedLess, sample, samples);
        let [x, y] = self.builder.sample_position(samples, sample).map(|from_corner| {
            let from_centre = self.builder.binary_with(Binary::FloatSubtract, from_corner, 0.5_f32.to_bits());
            self.builder.select(has_sample, from_centre, ZERO)
        });
        self.finish_read(it, operand, [x, y, ZERO, ZERO], FLOAT)
    }
}
