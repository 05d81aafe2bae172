//! The text of each expression that reads or writes a buffer, a texture or shared memory.

use rdc_core::contents::Dimension;

use super::{
    facts::Address,
    flow::Writer,
    pending::Place,
    text::{Kind, Precedence, Text},
};
use crate::{
    Resource, Shape,
    d3d::registers::ROW_BYTES,
    disassembly::assembly::{Block, Index},
    ir::{Atomic, AtomicOperation, Builder, Expression, Handle, Level, Memory, Sample, Texel, Value},
};

const GATHERS: [&str; 4] = ["Red", "Green", "Blue", "Alpha"];

impl<'a> Writer<'a> {
    /// `None` for an expression that is about no resource.
    pub fn resource_text(&mut self, expression: &Expression) -> Option<Text> {
        let assignment = |target: String, value: Text| Text::primary(format!("{target} = {}", value.text));
        Some(match *expression {
            Expression::Load { memory, offset, bytes } => Text::primary(self.number_at(memory, offset, bytes)),
            Expression::Store { memory, offset, bytes, value } => {
                assignment(self.number_at(memory, offset, bytes), self.take(value, Kind::Any))
            }
            Expression::Atomic { memory, offset, ref atomic } => {
                let target = self.number_at(memory, offset, 4);
                self.atomic(target, atomic)
            }
            Expression::BufferSize(buffer) => Text::primary(self.handle(buffer) + ".bytes"),
            Expression::Sample(ref sample) => self.sample(&method(sample), sample),
            Expression::LevelOfDetail(ref sample) => self.sample("CalculateLevelOfDetail", sample),
            Expression::Fetch(ref texel) => Text::primary(self.texel(texel)),
            Expression::StoreTexel(ref texel, channels) => {
                assignment(self.texel(texel), self.vector(&channels, self.facts.texel_kind(texel.texture)))
            }
            Expression::TexelAtomic(ref texel, ref atomic) => {
                let target = self.texel(texel);
                self.atomic(target, atomic)
            }
            Expression::TextureSize { texture, mip } => {
                Text::call(&(self.handle(texture) + ".GetDimensions"), &[self.take(mip, Kind::Any)])
            }
            _ => return None,
        })
    }

    fn resource(&self, handle: Handle) -> &'a Resource {
        &self.facts.shader.resources[handle.resource as usize]
    }

    fn handle(&mut self, handle: Handle) -> String {
        let resource = self.resource(handle);
        self.reads.extend(resource.is_storage.then_some(Place::Memory));
        let element = self.take(handle.element, Kind::Any).text;
        if resource.count == Some(1) { resource.name.clone() } else { format!("{}[{element}]", resource.name) }
    }

    fn vector(&mut self, components: &[Value], kind: Kind) -> Text {
        Text::vector(kind, &self.take_all(components, kind))
    }

    /// A member by its name, or failing that, a number by its offset in bytes.
    fn number_at(&mut self, memory: Memory, offset: Value, bytes: u8) -> String {
        let address = self.facts.address(offset);
        let index = address.index.map(|index| self.take(index, Kind::Any));
        let whole = match memory {
            Memory::Counter(buffer) => return self.handle(buffer) + ".counter",
            Memory::Buffer(buffer) => {
                let name = self.handle(buffer);
                if let Some(member) = self.member(self.resource(buffer), &name, address, index.as_ref()) {
                    return member;
                }
                name
            }
            Memory::Shared | Memory::Address(_) => {
                self.reads.push(Place::Memory);
                "shared".into()
            }
        };
        let offset = Index { fixed: address.constant, added: index.map(|index| scaled(&index, address.stride)) };
        format!("{whole}.{}{}", if bytes == 4 { "word_at" } else { "half_at" }, offset.subscript())
    }

    fn member(&mut self, resource: &Resource, name: &str, address: Address, index: Option<&Text>) -> Option<String> {
        let contents = resource.contents.as_ref().filter(|_| address.constant.is_multiple_of(4))?;
        let (block, offset, added) = match contents.members().first().map(|member| &member.of.shape) {
            Some(Shape::Array { element, length: None, stride }) if resource.kind == crate::Kind::Buffer => {
                let stride = u32::try_from(*stride).ok().filter(|&it| it > 0 && address.stride.is_multiple_of(it))?;
                let added = index.map(|index| scaled(index, address.stride / stride));
                let path = name.to_owned() + &Index { fixed: address.constant / stride, added }.subscript();
                (Block { path: Some(path), contents: element }, address.constant % stride, None)
            }
            _ if address.stride.is_multiple_of(ROW_BYTES) => {
                let path = (resource.count != Some(1)).then(|| name.into());
                (Block { path, contents }, address.constant, index.map(|it| scaled(it, address.stride / ROW_BYTES)))
            }
            _ => return None,
        };
        let component = (offset % ROW_BYTES / 4) as u8;
        block.name(&Index { fixed: offset / ROW_BYTES, added }, &[Some(component), None, None, None], &mut self.budget)
    }

    fn atomic(&mut self, target: String, atomic: &Atomic) -> Text {
        let words = if atomic.is_wide { 2 } else { 1 };
        let [expected, value] = [atomic.expected, atomic.value].map(|it| self.vector(&it[..words], Kind::Any));
        let mut arguments = vec![Text::primary(target), value];
        if atomic.operation == AtomicOperation::CompareExchange {
            arguments.insert(1, expected);
        }
        Text::call(&format!("Interlocked{:?}", atomic.operation), &arguments)
    }

    fn texel(&mut self, texel: &Texel) -> String {
        let declared = self.resource(texel.texture).texture;
        let [column, row, layer] = texel.coordinates;
        let coordinates: &[Value] = match declared.map(|it| it.dimension) {
            Some(None | Some(Dimension::D1)) => &[column],
            Some(Some(Dimension::D1Array)) => &[column, layer],
            Some(Some(Dimension::D2)) => &[column, row],
            _ => &[column, row, layer],
        };
        let mut text = self.handle(texel.texture);
        if declared.is_some_and(|it| it.is_multisampled) {
            text += &format!(".sample[{}]", self.take(texel.sample, Kind::Any).text);
        } else if texel.mip != Builder::ZERO {
            text += &format!(".mips[{}]", self.take(texel.mip, Kind::Any).text);
        }
        format!("{text}[{}]", self.vector(coordinates, self.facts.integer_kind(column, row)).text)
    }

    fn sample(&mut self, method: &str, sample: &Sample) -> Text {
        let (axes, is_array) = crate::axes(sample.dimension);
        let texture = self.handle(sample.texture);
        let mut coordinates = sample.coordinates[..axes].to_vec();
        coordinates.extend(is_array.then_some(sample.layer));
        let mut arguments = vec![Text::primary(self.handle(sample.sampler)), self.vector(&coordinates, Kind::Float)];
        arguments.extend(sample.reference.map(|reference| self.take(reference, Kind::Float)));
        match sample.level {
            Level::Bias(level) | Level::Explicit(level) if sample.gather.is_none() => {
                arguments.push(self.take(level, Kind::Float));
            }
            Level::Gradients { across, down } => {
                arguments.extend([across, down].map(|gradient| self.vector(&gradient[..axes], Kind::Float)));
            }
            _ => {}
        }
        if sample.offset.is_some() || sample.min_lod.is_some() {
            arguments.push(self.vector(&sample.offset.unwrap_or([Builder::ZERO; 3])[..axes], Kind::Int));
        }
        arguments.extend(sample.min_lod.map(|least| self.take(least, Kind::Float)));
        Text::call(&format!("{texture}.{method}"), &arguments)
    }
}

fn method(sample: &Sample) -> String {
    let comparing = if sample.reference.is_some() { "Cmp" } else { "" };
    match (sample.gather, sample.level) {
        (Some(channel), _) => format!("Gather{comparing}{}", GATHERS[usize::from(channel) % GATHERS.len()]),
        (_, Level::Implicit) => format!("Sample{comparing}"),
        (_, Level::Bias(_)) => format!("Sample{comparing}Bias"),
        (_, Level::Explicit(_)) => format!("Sample{comparing}Level"),
        (_, Level::Gradients { .. }) => format!("Sample{comparing}Grad"),
    }
}

fn scaled(index: &Text, factor: u32) -> String {
    let index = index.inside(Precedence::Product);
    if factor == 1 { index } else { format!("{index} * {factor}") }
}
