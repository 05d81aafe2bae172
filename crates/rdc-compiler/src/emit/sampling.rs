//! Samples, gathers, and queries of the level of detail.

use rdc_shader::ir::{Level, Result, Sample};
use rspirv::spirv::{Capability, ImageOperands, Op};

use super::{
    Kind::{Float, Int},
    Word, Writer,
    images::Image,
    module::Id,
};
use crate::invalid;

impl Writer<'_> {
    pub fn sample(&mut self, sample: &Sample) -> Result<Vec<Word>> {
        let image = self.image(sample.texture.resource)?;
        let mut place = sample.coordinates[..image.axes].to_vec();
        place.extend(image.is_array.then_some(sample.layer));
        let mut operands = vec![self.sampled_image(sample, image)?, self.vector(&place, Float)];
        let reference = sample.reference.map(|reference| self.id(reference, Float));
        operands.extend(reference.or_else(|| Some(self.module.constant(Int, sample.gather?.into()))));
        operands.extend(self.options(sample, image)?);

        let is_implicit = matches!(sample.level, Level::Implicit | Level::Bias(_));
        let (op, channels) = match (sample.gather, reference) {
            (Some(_), Some(_)) => (Op::ImageDrefGather, 4),
            (Some(_), None) => (Op::ImageGather, 4),
            (None, Some(_)) if is_implicit => (Op::ImageSampleDrefImplicitLod, 1),
            (None, Some(_)) => (Op::ImageSampleDrefExplicitLod, 1),
            (None, None) if is_implicit => (Op::ImageSampleImplicitLod, 4),
            (None, None) => (Op::ImageSampleExplicitLod, 4),
        };
        let of = self.module.vector_type(image.kind, channels);
        let result = self.module.value(op, of, &operands);
        Ok(self.module.split(result, image.kind, channels).repeat(4 / channels))
    }

    pub fn level_of_detail(&mut self, sample: &Sample) -> Result<Vec<Word>> {
        if sample.level != Level::Implicit {
            return invalid("only a fragment has a level of detail");
        }
        self.module.require(Capability::ImageQuery);
        let image = self.image(sample.texture.resource)?;
        let operands = [self.sampled_image(sample, image)?, self.vector(&sample.coordinates[..image.axes], Float)];
        let of = self.module.vector_type(Float, 2);
        let levels = self.module.value(Op::ImageQueryLod, of, &operands);
        Ok(self.module.split(levels, Float, 2))
    }

    fn sampled_image(&mut self, sample: &Sample, image: Image) -> Result<Id> {
        let texture = self.load_descriptor(sample.texture, false)?;
        if image.is_combined() {
            return Ok(texture);
        }
        if sample.sampler == sample.texture {
            let name = &self.shader.resources[sample.texture.resource as usize].name;
            return invalid(format!("`{name}` has no sampler, so it cannot be sampled"));
        }
        let sampler = self.load_descriptor(sample.sampler, false)?;
        let of = self.module.declare_type(Op::TypeSampledImage, &[image.image_type]);
        let combined = self.module.value(Op::SampledImage, of, &[texture, sampler]);
        self.mark_nonuniform(combined, &[sample.texture, sample.sampler]);
        Ok(combined)
    }

    /// The mask of the optional operands, and then those in the order of its bits.
    fn options(&mut self, sample: &Sample, image: Image) -> Result<Vec<u32>> {
        let (mut mask, mut operands) = match sample.level {
            _ if sample.gather.is_some() => (ImageOperands::NONE, Vec::new()),
            Level::Implicit => (ImageOperands::NONE, Vec::new()),
            Level::Bias(bias) => (ImageOperands::BIAS, vec![self.id(bias, Float)]),
            Level::Explicit(level) => (ImageOperands::LOD, vec![self.id(level, Float)]),
            Level::Gradients { across, down } => {
                (ImageOperands::GRAD, [across, down].map(|it| self.vector(&it[..image.axes], Float)).into())
            }
        };
        if let Some(offset) = &sample.offset {
            if offset.iter().all(|&axis| self.known(axis).is_some()) {
                mask |= ImageOperands::CONST_OFFSET;
            } else if sample.gather.is_some() {
                mask |= ImageOperands::OFFSET;
                self.module.require(Capability::ImageGatherExtended);
            } else {
                return invalid("a sample's offset must be constant");
            }
            operands.push(self.vector(&offset[..image.axes], Int));
        }
        if let Some(least) = sample.min_lod {
            mask |= ImageOperands::MIN_LOD;
            self.module.require(Capability::MinLod);
            operands.push(self.id(least, Float));
        }
        Ok(if mask.is_empty() { operands } else { [vec![mask.bits()], operands].concat() })
    }
}
