//! The values that an expression reads.

use super::{Atomic, Expression, Level, Memory, Sample, SamplePlace, Texel, Value};

impl Expression {
    /// Visits each value that it reads, always in the same order.
    pub fn visit_operands(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        match self {
            Self::Unary(_, value) | Self::Set(_, value) | Self::Ballot(value) => visit(value),
            Self::Derivative { value, .. } | Self::Element { index: value, .. } => visit(value),
            Self::Binary(_, left, right) => [left, right].into_iter().for_each(visit),
            Self::Select { condition, then, otherwise } => [condition, then, otherwise].into_iter().for_each(visit),
            Self::Wide(_, left, right) => left.iter_mut().chain(right).for_each(visit),
            Self::SetElement { index, value, .. } => [index, value].into_iter().for_each(visit),
            Self::Input { vertex, .. } | Self::ReadOutput { vertex, .. } => vertex.iter_mut().for_each(visit),
            Self::Interpolate { at, .. } => match at {
                SamplePlace::Centroid => {}
                SamplePlace::Sample(sample) => visit(sample),
                SamplePlace::Offset(offset) => offset.iter_mut().for_each(visit),
            },
            Self::Output { vertex, value, .. } => vertex.iter_mut().chain([value]).for_each(visit),
            Self::Load { memory, offset, .. } => {
                memory.visit_operands(visit);
                visit(offset);
            }
            Self::Store { memory, offset, value, .. } => {
                memory.visit_operands(visit);
                visit(offset);
                visit(value);
            }
            Self::Atomic { memory, offset, atomic } => {
                memory.visit_operands(visit);
                visit(offset);
                atomic.visit_operands(visit);
            }
            Self::BufferSize(buffer) => visit(&mut buffer.element),
            Self::Sample(sample) | Self::LevelOfDetail(sample) => sample.visit_operands(visit),
            Self::Fetch(texel) => texel.visit_operands(visit),
            Self::StoreTexel(texel, values) => {
                texel.visit_operands(visit);
                values.iter_mut().for_each(visit);
            }
            Self::TexelAtomic(texel, atomic) => {
                texel.visit_operands(visit);
                atomic.visit_operands(visit);
            }
            Self::TextureSize { texture, mip } => [&mut texture.element, mip].into_iter().for_each(visit),
            Self::Shuffle { value, invocation } => [value, invocation].into_iter().for_each(visit),
            Self::Get(_) | Self::IsHelper | Self::Discard | Self::Barrier => {}
            Self::EmitVertex { .. } | Self::EndPrimitive { .. } => {}
        }
    }
}

impl Memory {
    /// Visits the values that choose it.
    pub fn visit_operands(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        match self {
            Self::Buffer(handle) | Self::Counter(handle) => visit(&mut handle.element),
            Self::Shared => {}
            Self::Address(words) => words.iter_mut().for_each(visit),
        }
    }
}

impl Atomic {
    fn visit_operands(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        self.value.iter_mut().chain(&mut self.expected).for_each(visit);
    }
}

impl Sample {
    fn visit_operands(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        visit(&mut self.texture.element);
        visit(&mut self.sampler.element);
        self.coordinates.iter_mut().for_each(&mut *visit);
        visit(&mut self.layer);
        match &mut self.level {
            Level::Implicit => {}
            Level::Bias(level) | Level::Explicit(level) => visit(level),
            Level::Gradients { across, down } => across.iter_mut().chain(down).for_each(&mut *visit),
        }
        self.offset.iter_mut().flatten().for_each(&mut *visit);
        self.reference.iter_mut().chain(&mut self.min_lod).for_each(visit);
    }
}

impl Texel {
    fn visit_operands(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        visit(&mut self.texture.element);
        self.coordinates.iter_mut().for_each(&mut *visit);
        visit(&mut self.mip);
        visit(&mut self.sample);
    }
}
