//! Handles: from a declared range, from a binding, or from a heap. Each resource is declared at its first use.

use std::collections::HashMap;

use rdc_core::state::DescriptorArray;

use super::{Call, Operand, invalid};
use crate::{
    Resource,
    d3d::{
        bitcode::Module,
        dxil::resources::{self, Declaration, Properties, kind},
    },
    ir::{Binary, Builder, Error, Handle, Result, Value},
};

/// The two kinds of feedback texture.
const FEEDBACK_TEXTURES: [u32; 2] = [17, 18];

#[derive(Clone, Copy, PartialEq)]
pub struct Binding {
    /// `None` for a descriptor in a heap, until an annotation says what it is.
    resource: Option<u32>,
    properties: Properties,
    pub element: Value,
}

/// A handle that can be used.
#[derive(Clone, Copy)]
pub struct View {
    pub handle: Handle,
    pub properties: Properties,
}

/// How a call names a range of registers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Range {
    Numbered { class: u32, id: u32 },
    Bound { class: u32, space: u32, first: u32 },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    /// An index of [`Views::declared`].
    Declared(usize),
    Heap(Properties),
}

pub struct Views {
    declared: Vec<Declaration>,
    ranges: HashMap<Range, usize>,
    /// The shader's resources so far.
    used: HashMap<Origin, u32>,
}

impl Views {
    pub fn of(module: &Module) -> Self {
        let declared = resources::declared(module);
        let mut ranges = HashMap::new();
        for (index, &Declaration { class, id, registers, .. }) in declared.iter().enumerate() {
            ranges.insert(Range::Numbered { class, id }, index);
            ranges.insert(Range::Bound { class, space: registers.space, first: registers.first }, index);
        }
        Self { declared, ranges, used: HashMap::new() }
    }

    /// `None` unless the call gives a handle.
    pub(super) fn create(&mut self, builder: &mut Builder, call: &mut Call) -> Result<Option<Binding>> {
        let range = match call.name {
            "CreateHandle" => Range::Numbered { class: call.constant()?, id: call.constant()? },
            "CreateHandleFromBinding" => {
                let [first, _last, space, class] = structure(builder, call)?;
                Range::Bound { class, space, first }
            }
            "CreateHandleFromHeap" => {
                return Ok(Some(Binding { resource: None, properties: Properties::default(), element: call.word()? }));
            }
            "AnnotateHandle" => return self.annotate(builder, call).map(Some),
            _ => return Ok(None),
        };
        let &index = self.ranges.get(&range).ok_or_else(|| invalid("it uses a resource that it does not declare"))?;
        let Declaration { registers, properties, .. } = self.declared[index];
        let element = builder.binary_with(Binary::Add, call.word()?, registers.first.wrapping_neg());
        Ok(Some(Binding {
            resource: Some(self.resource(builder, Origin::Declared(index), properties)?),
            properties,
            element,
        }))
    }

    fn annotate(&mut self, builder: &mut Builder, call: &mut Call) -> Result<Binding> {
        let binding = call.binding()?;
        if binding.resource.is_some() {
            return Ok(binding);
        }
        let properties = Properties::unpack(structure(builder, call)?);
        let resource = Some(self.resource(builder, Origin::Heap(properties), properties)?);
        Ok(Binding { resource, properties, ..binding })
    }

    fn resource(&mut self, builder: &mut Builder, origin: Origin, properties: Properties) -> Result<u32> {
        if properties.kind == kind::ACCELERATION_STRUCTURE {
            return Err(Error::Unsupported("ray queries".into()));
        }
        if FEEDBACK_TEXTURES.contains(&properties.kind) {
            return Err(Error::Unsupported("sampler feedback".into()));
        }
        let resources = &mut builder.shader.resources;
        Ok(*self.used.entry(origin).or_insert_with(|| {
            resources.push(match origin {
                Origin::Declared(index) => self.declared[index].resource(),
                Origin::Heap(_) => heap(properties),
            });
            resources.len() as u32 - 1
        }))
    }
}

fn heap(properties: Properties) -> Resource {
    let name = if properties.kind == kind::SAMPLER { "SamplerDescriptorHeap" } else { "ResourceDescriptorHeap" };
    let resource = properties.resource_type().named(name.into());
    Resource { set: DescriptorArray::HEAP, binding: Some(0), count: None, ..resource }
}

/// An argument that is a structure of constants.
fn structure<const N: usize>(builder: &Builder, call: &mut Call) -> Result<[u32; N]> {
    let numbers = call.argument()?.operand.numbers()?;
    let words: Option<Vec<u32>> = numbers.iter().map(|number| builder.known(number.word())).collect();
    words.and_then(|words| words.try_into().ok()).ok_or_else(|| invalid("a handle's description is no constant"))
}

impl Call {
    fn binding(&mut self) -> Result<Binding> {
        match self.argument()?.operand {
            Operand::Handle(binding) => Ok(binding),
            _ => Err(Error::Invalid(format!("a call of {} lacks a handle", self.name))),
        }
    }

    pub(super) fn view(&mut self) -> Result<View> {
        let Binding { resource, properties, element } = self.binding()?;
        let resource = resource.ok_or_else(|| invalid("it uses a descriptor without saying what it is"))?;
        Ok(View { handle: Handle { resource, element }, properties })
    }
}
