//! Samples, gathers, and queries of the level of detail.

use ::spirv::Op;

use super::{
    Translator,
    images::{Options, axes},
    items::Descriptor,
    wrong_type,
};
use crate::{
    ir::{Binary, Builder, Expression, Level, Result, Sample, Value},
    spirv::binary::{Id, Instruction},
};

impl Translator<'_> {
    /// `operands` begin with the coordinates.
    pub fn sample(&mut self, op: Op, descriptor: Descriptor, operands: Instruction) -> Result<[Value; 4]> {
        let image = descriptor.image()?;
        let is_projective = (Op::ImageSampleProjImplicitLod..=Op::ImageSampleProjDrefExplicitLod).contains(&op);
        let compares = matches!(
            op,
            Op::ImageSampleDrefImplicitLod
                | Op::ImageSampleDrefExplicitLod
                | Op::ImageSampleProjDrefImplicitLod
                | Op::ImageSampleProjDrefExplicitLod
                | Op::ImageDrefGather
        );
        let gather = match op {
            Op::ImageGather => Some(self.constant(operands.operand(1))?.min(3) as u8),
            Op::ImageDrefGather => Some(0),
            _ => None,
        };
        let options = Options::read(operands.skip(if compares || gather.is_some() { 2 } else { 1 }));

        let axes = axes(image);
        let given: [Value; 4] = self.words(operands.operand(0))?;
        let mut coordinates = [Builder::ZERO; 3];
        coordinates[..axes].copy_from_slice(&given[..axes]);
        let mut reference = compares.then(|| self.word(operands.operand(1))).transpose()?;
        if is_projective {
            for value in coordinates[..axes].iter_mut().chain(&mut reference) {
                *value = self.builder.binary(Binary::FloatDivide, *value, given[axes]);
            }
        }
        let sample = Sample {
            texture: descriptor.texture,
            sampler: descriptor.sampler,
            dimension: image.dimension().ok_or_else(wrong_type)?,
            coordinates,
            layer: if image.is_array { given[axes] } else { Builder::ZERO },
            level: self.level(&options, gather.is_some())?,
            offset: options.offset.map(|id| self.words(id)).transpose()?,
            reference,
            min_lod: options.min_lod.map(|id| self.word(id)).transpose()?,
            gather,
        };
        match options.offsets {
            _ if op == Op::ImageQueryLod => Ok(self.builder.values(Expression::LevelOfDetail(Box::new(sample)))),
            Some(offsets) => self.gather_apart(sample, offsets),
            None => Ok(self.builder.values(Expression::Sample(Box::new(sample)))),
        }
    }

    fn level(&mut self, options: &Options, is_gather: bool) -> Result<Level> {
        Ok(match *options {
            Options { level: Some(level), .. } => Level::Explicit(self.word(level)?),
            Options { gradients: Some([across, down]), .. } => {
                Level::Gradients { across: self.words(across)?, down: self.words(down)? }
            }
            _ if !self.conventions.has_derivatives => Level::Explicit(Builder::ZERO),
            Options { bias: Some(bias), .. } => Level::Bias(self.word(bias)?),
            _ if is_gather => Level::Explicit(Builder::ZERO),
            _ => Level::Implicit,
        })
    }

    /// Each texel is the corner of a gather at its own offset.
    fn gather_apart(&mut self, sample: Sample, offsets: Id) -> Result<[Value; 4]> {
        let offsets: [Value; 8] = self.words(offsets)?;
        Ok(std::array::from_fn(|texel| {
            let offset = Some([offsets[2 * texel], offsets[2 * texel + 1], Builder::ZERO]);
            let [_, _, _, corner] = self.builder.values(Expression::Sample(Box::new(Sample { offset, ..sample })));
            corner
        }))
    }
}
