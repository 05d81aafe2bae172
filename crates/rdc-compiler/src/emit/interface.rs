//! Inputs, outputs and specialisation constants. Each location, and each built-in, is a variable of its own.

use std::{collections::HashMap, ops::Range};

use rdc_shader::{
    Stage,
    ir::{self, Interpolation, Result, SamplePlace, SampledAt, Slot, Value},
};
use rspirv::spirv::{BuiltIn, Capability, Decoration, GlslStd450Op as Library, Op, StorageClass};

use super::{Kind, Word, Writer, module::Id};
use crate::{invalid, unsupported};

#[derive(Default)]
pub struct Ports {
    /// By the class, and the first slot.
    declared: HashMap<(StorageClass, usize), Port>,
    /// By slot.
    constants: HashMap<u32, Word>,
    /// The built-ins that have no slot.
    lone: HashMap<BuiltIn, Id>,
}

#[derive(Clone, Copy)]
struct Port {
    variable: Id,
    kind: Kind,
    /// The component of its first word. `None` for a scalar.
    first_component: Option<u32>,
    is_per_vertex: bool,
}

/// What a variable holds for one vertex.
#[derive(Clone, Copy)]
pub enum Form {
    Vector(usize),
    Array(u32),
}

/// The slots that share a variable with the one at `index`. Those of a built-in input need not be together, so only
/// the start of its range counts.
fn fellows(slots: &[Slot], index: usize) -> Range<usize> {
    let own = &slots[index];
    let is_fellow = |other: &&Slot| match own.location {
        Some(_) => other.location == own.location && other.name == own.name,
        None => other.built_in == own.built_in,
    };
    let start = slots.iter().position(|slot| is_fellow(&slot)).unwrap_or(index);
    start..start + slots[start..].iter().take_while(is_fellow).count()
}

impl<'a> Writer<'a> {
    /// The next stage may read an output that this one never writes.
    pub fn declare_outputs(&mut self) -> Result<()> {
        for (slot, index) in self.shader.outputs.iter().zip(0..) {
            if slot.recording.is_some() {
                return unsupported("transform feedback");
            }
            if slot.location.is_some() {
                self.port(StorageClass::Output, index)?;
            }
        }
        Ok(())
    }

    pub fn slots(&self, class: StorageClass) -> &'a [Slot] {
        if class == StorageClass::Input { &self.shader.inputs } else { &self.shader.outputs }
    }

    fn port(&mut self, class: StorageClass, index: u32) -> Result<Port> {
        let fellows = fellows(self.slots(class), index as usize);
        if let Some(&port) = self.ports.declared.get(&(class, fellows.start)) {
            return Ok(port);
        }
        let slot = &self.slots(class)[fellows.start];
        let built_in = slot.location.is_none().then(|| self.built_in(class, slot)).transpose()?;
        let (kind, form) = match &built_in {
            Some(built_in) => (built_in.kind, built_in.form),
            None if slot.scalar == rdc_shader::Scalar::Bool => return invalid("a `bool` cannot pass between stages"),
            None => (Kind::of(slot.scalar)?, Form::Vector(fellows.len().min(4))),
        };
        let vertices = self.vertices(class, slot).filter(|_| built_in.as_ref().is_none_or(|it| it.is_of_vertex));
        let variable = self.port_variable(class, kind, form, vertices);
        match &built_in {
            Some(built_in) => self.decorate_built_in(variable, class, built_in),
            None => self.decorate_location(variable, slot),
        }
        self.decorate_interpolation(variable, class, slot, kind);
        let first_component = if built_in.is_some() { 0 } else { slot.component };
        let first_component = (!matches!(form, Form::Vector(1))).then_some(first_component);
        let port = Port { variable, kind, first_component, is_per_vertex: vertices.is_some() };
        self.ports.declared.insert((class, fellows.start), port);
        Ok(port)
    }

    /// The length of the array, in a stage that sees several vertices.
    fn vertices(&self, class: StorageClass, slot: &Slot) -> Option<u32> {
        match (self.shader.stage, class) {
            _ if slot.is_patch => None,
            (Stage::TessControl, StorageClass::Output) => Some(self.shader.modes.output_vertices),
            (Stage::TessControl | Stage::TessEvaluation | Stage::Geometry, StorageClass::Input) => {
                Some(self.declarations.input_vertices)
            }
            _ => None,
        }
    }

    fn port_variable(&mut self, class: StorageClass, kind: Kind, form: Form, vertices: Option<u32>) -> Id {
        let scalar = self.module.scalar_type(kind);
        let one = match form {
            Form::Vector(components) => self.module.vector_type(kind, components),
            Form::Array(length) => self.module.array_type(scalar, length),
        };
        let of = vertices.map_or(one, |vertices| self.module.array_type(one, vertices));
        self.module.variable(class, of, None)
    }

    fn decorate_location(&mut self, variable: Id, slot: &Slot) {
        self.module.name(variable, &slot.name);
        self.module.decorate(variable, Decoration::Location, slot.location.as_slice());
        if slot.component != 0 {
            self.module.decorate(variable, Decoration::Component, &[slot.component]);
        }
        if slot.built_in == Some(ir::BuiltIn::SecondColour) {
            self.module.decorate(variable, Decoration::Index, &[1]);
        }
    }

    fn decorate_interpolation(&mut self, variable: Id, class: StorageClass, slot: &Slot, kind: Kind) {
        if slot.is_patch {
            self.module.decorate(variable, Decoration::Patch, &[]);
        }
        // Vulkan interpolates as the fragment shader says.
        if (self.shader.stage, class) != (Stage::Fragment, StorageClass::Input) || kind == Kind::Bool {
            return;
        }
        match slot.interpolation {
            Interpolation::Perspective if kind == Kind::Float => {}
            Interpolation::Linear => self.module.decorate(variable, Decoration::NoPerspective, &[]),
            _ => self.module.decorate(variable, Decoration::Flat, &[]),
        }
        match slot.sampled_at {
            SampledAt::Centre => {}
            SampledAt::Centroid => self.module.decorate(variable, Decoration::Centroid, &[]),
            SampledAt::Sample => {
                self.module.require(Capability::SampleRateShading);
                self.module.decorate(variable, Decoration::Sample, &[]);
            }
        }
    }

    /// A pointer to a slot's word.
    fn slot_pointer(&mut self, class: StorageClass, index: u32, vertex: Option<Value>) -> Result<Word> {
        let port = self.port(class, index)?;
        let slot = &self.slots(class)[index as usize];
        if port.is_per_vertex != vertex.is_some() {
            return invalid(format!("in this stage, `{}` must be an array with an element for each vertex", slot.name));
        }
        let mut indices = Vec::from_iter(vertex.map(|vertex| self.id(vertex, Kind::Uint)));
        indices.extend(port.first_component.map(|first| self.module.uint(slot.component.saturating_sub(first))));
        let of = self.module.scalar_type(port.kind);
        Ok(Word { id: self.module.part(class, of, port.variable, &indices), kind: port.kind })
    }

    pub fn input(&mut self, slot: u32, vertex: Option<Value>) -> Result<Word> {
        if let Some(constant) = self.declarations.constants.get(&slot) {
            return self.specialisation_constant(slot, constant.id, constant.default);
        }
        let pointer = self.slot_pointer(StorageClass::Input, slot, vertex)?;
        Ok(self.module.word(Op::Load, pointer.kind, &[pointer.id]))
    }

    pub fn read_output(&mut self, slot: u32, vertex: Option<Value>) -> Result<Word> {
        let pointer = self.slot_pointer(StorageClass::Output, slot, vertex)?;
        Ok(self.module.word(Op::Load, pointer.kind, &[pointer.id]))
    }

    pub fn output(&mut self, slot: u32, vertex: Option<Value>, value: Value) -> Result<()> {
        let pointer = self.slot_pointer(StorageClass::Output, slot, vertex)?;
        self.store_word(pointer.id, value, pointer.kind);
        Ok(())
    }

    pub fn interpolate(&mut self, slot: u32, at: SamplePlace) -> Result<Word> {
        let Word { id: pointer, kind: kind @ Kind::Float } = self.slot_pointer(StorageClass::Input, slot, None)? else {
            return invalid("only floats are interpolated");
        };
        let (function, operands) = match at {
            SamplePlace::Centroid => (Library::InterpolateAtCentroid, vec![pointer]),
            SamplePlace::Sample(sample) => (Library::InterpolateAtSample, vec![pointer, self.id(sample, Kind::Int)]),
            SamplePlace::Offset(offset) => (Library::InterpolateAtOffset, vec![pointer, self.vector(&offset, kind)]),
        };
        self.module.require(Capability::InterpolationFunction);
        let of = self.module.scalar_type(kind);
        Ok(Word { id: self.module.library_value(function, of, &operands), kind })
    }

    pub fn lone_input(&mut self, built_in: BuiltIn, kind: Kind) -> Word {
        let variable = *self.ports.lone.entry(built_in).or_insert_with(|| {
            let of = self.module.scalar_type(kind);
            let variable = self.module.variable(StorageClass::Input, of, None);
            self.module.decorate(variable, Decoration::BuiltIn, &[built_in as u32]);
            variable
        });
        self.module.word(Op::Load, kind, &[variable])
    }

    fn specialisation_constant(&mut self, slot: u32, number: u32, default: u32) -> Result<Word> {
        let declared = &self.shader.inputs[slot as usize];
        let kind = Kind::of(declared.scalar)?;
        Ok(*self.ports.constants.entry(slot).or_insert_with(|| {
            let of = self.module.scalar_type(kind);
            let id = match (kind, default) {
                (Kind::Bool, 0) => self.module.new_global(Op::SpecConstantFalse, of, &[]),
                (Kind::Bool, _) => self.module.new_global(Op::SpecConstantTrue, of, &[]),
                _ => self.module.new_global(Op::SpecConstant, of, &[default]),
            };
            self.module.name(id, &declared.name);
            self.module.decorate(id, Decoration::SpecId, &[number]);
            Word { id, kind }
        }))
    }
}
