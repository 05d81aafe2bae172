//! Declares inputs and outputs: a slot for each word, with its location and its qualifiers.

use std::{collections::BTreeMap, rc::Rc};

use ::spirv::{BuiltIn, Decoration};

use super::{
    Translator, built_ins,
    pointers::{Pointer, Root},
    ports::{Port, Ports, Vertex},
    types::{List, ListKind, Shape, Type},
    unsupported, wrong_type,
};
use crate::{
    Scalar, Stage,
    ir::{self, Error, Interpolation, Recording, Result, SampledAt, Slot},
    limits,
    locations::Direction,
    names,
    spirv::{Target, binary::Id, built_in_name},
};

/// What a variable or a member passes on to its parts.
#[derive(Clone)]
struct Qualifiers {
    /// All but the place of each word.
    slot: Slot,
    built_in: Option<u32>,
    feedback_buffer: Option<u32>,
    feedback_stride: u32,
}

/// Where the next word of a variable goes.
#[derive(Default)]
struct Cursor {
    is_output: bool,
    is_per_vertex: bool,
    location: Option<u32>,
    /// Its place in a built-in.
    component: u32,
    feedback_offset: Option<u32>,
    ports: Vec<Port>,
}

impl Translator<'_> {
    pub fn declare_ports(&mut self, id: Id, of: Rc<Type>, is_output: bool) -> Result<Pointer> {
        let variable = Target::whole(id);
        if self.declarations.has_decoration(variable, Decoration::PerVertexKHR) {
            return Err(unsupported("a fragment's inputs from each vertex"));
        }
        let block = match of.innermost().shape {
            Shape::Struct { id, .. } => Some(id),
            _ => None,
        };
        let is_per_vertex = self.is_per_vertex(variable, block, is_output);
        let own = if is_per_vertex { &of.as_array().ok_or_else(wrong_type)?.element } else { &of };

        // GL's linker knows a block by the name of its type.
        let block = block.map(Target::whole).filter(|&it| self.declarations.has_decoration(it, Decoration::Block));
        let slot = Slot::new(self.declarations.name_or_number(block.unwrap_or(variable)), Scalar::Bool, 0);
        let mut qualifiers = Qualifiers { slot, built_in: None, feedback_buffer: None, feedback_stride: 0 };
        let mut cursor = Cursor { is_output, is_per_vertex, ..Cursor::default() };
        self.qualify(variable, &mut qualifiers, &mut cursor);
        self.declare_parts(own, &qualifiers, &mut cursor)?;

        let vertex = if is_per_vertex { Vertex::Pending } else { Vertex::None };
        let name = is_output.then(|| {
            let name = self.shown_name(id).or(qualifiers.built_in.map(built_in_name));
            name.unwrap_or_else(|| if block.is_some() { String::new() } else { qualifiers.slot.name }).into()
        });
        Ok(Pointer { name, ..Pointer::new(Root::Ports(Ports::new(cursor.ports, is_output, vertex)), of) })
    }

    fn is_per_vertex(&self, variable: Target, block: Option<Id>, is_output: bool) -> bool {
        let direction = if is_output { Direction::Out } else { Direction::In };
        let is_patch = |target| self.declarations.has_decoration(target, Decoration::Patch);
        let of_vertices = [BuiltIn::Position, BuiltIn::PointSize, BuiltIn::ClipDistance, BuiltIn::CullDistance];
        let built_in = self.declarations.decoration(variable, Decoration::BuiltIn);
        direction.is_per_vertex(Some(self.builder.shader.stage))
            && !is_patch(variable)
            && !block.is_some_and(|block| is_patch(Target::member(block, 0)))
            && built_in.is_none_or(|built_in| of_vertices.iter().any(|&it| it as u32 == built_in))
    }

    fn qualify(&self, target: Target, qualifiers: &mut Qualifiers, cursor: &mut Cursor) {
        for (decoration, operand) in self.declarations.decorations_of(target) {
            let slot = &mut qualifiers.slot;
            match decoration {
                Decoration::Location => cursor.location = Some(operand),
                Decoration::Component => slot.component = operand.min(3),
                Decoration::Index if operand == 1 => slot.built_in = Some(ir::BuiltIn::SecondColour),
                Decoration::Flat => slot.interpolation = Interpolation::Flat,
                Decoration::NoPerspective => slot.interpolation = Interpolation::Linear,
                Decoration::Centroid => slot.sampled_at = SampledAt::Centroid,
                Decoration::Sample => slot.sampled_at = SampledAt::Sample,
                Decoration::Patch => slot.is_patch = true,
                Decoration::Stream => slot.stream = operand,
                Decoration::XfbBuffer => qualifiers.feedback_buffer = Some(operand),
                Decoration::XfbStride => qualifiers.feedback_stride = operand,
                Decoration::Offset => cursor.feedback_offset = Some(operand),
                Decoration::BuiltIn => {
                    qualifiers.built_in = Some(operand);
                    slot.name = built_in_name(operand);
                    cursor.component = 0;
                }
                _ => {}
            }
        }
    }

    fn declare_parts(&mut self, of: &Type, qualifiers: &Qualifiers, cursor: &mut Cursor) -> Result<()> {
        if matches!(of.shape, Shape::List(List { kind: ListKind::Vector, .. })) || of.as_number().is_some() {
            return self.declare_vector(of, qualifiers, cursor);
        }
        let name = &qualifiers.slot.name;
        let is_recorded_whole = cursor.feedback_offset.is_some();
        for index in 0..of.parts() {
            self.spend(name.len() + 1)?;
            let mut inner = qualifiers.clone();
            if let Shape::Struct { id, .. } = of.shape {
                let member = Target::member(id, index);
                inner.slot.name = format!("{name}.{}", self.declarations.name_or_number(member));
                cursor.feedback_offset.take_if(|_| !is_recorded_whole);
                self.qualify(member, &mut inner, cursor);
            } else if qualifiers.built_in.is_none() {
                inner.slot.name = format!("{name}[{index}]");
            }
            inner.slot.name.truncate(names::truncated(&inner.slot.name).len());
            self.declare_parts(of.part(index)?.0, &inner, cursor)?;
        }
        Ok(())
    }

    fn declare_vector(&mut self, of: &Type, qualifiers: &Qualifiers, cursor: &mut Cursor) -> Result<()> {
        let scalar = of.numeric_scalar()?;
        let is_attribute = self.builder.shader.stage == Stage::Vertex && !cursor.is_output;
        let first = qualifiers.slot.component;
        for word in first..first + of.words {
            let mut slot =
                Slot { scalar, recording: self.record(qualifiers, scalar, cursor), ..qualifiers.slot.clone() };
            if !matches!(scalar, Scalar::Float(2 | 4)) {
                slot.interpolation = Interpolation::Flat;
            }
            let port = if let Some(built_in) = qualifiers.built_in {
                slot.component = cursor.component;
                cursor.component += 1;
                let needs_slot = cursor.is_output || cursor.is_per_vertex;
                built_ins::qualify(built_in, &mut slot, needs_slot)
            } else {
                let further = if is_attribute { 0 } else { word / 4 };
                slot.location = cursor.location.map(|location| location.saturating_add(further));
                slot.component = word - 4 * further;
                None
            };
            let port = port.map_or_else(|| self.add_slot(slot, cursor.is_output), Ok)?;
            cursor.ports.push(port);
            if cursor.ports.len() > limits::DECLARATIONS {
                return Err(too_many_words());
            }
        }
        cursor.location = cursor.location.map(|location| location.saturating_add((first + of.words).div_ceil(4)));
        Ok(())
    }

    fn record(&self, qualifiers: &Qualifiers, scalar: Scalar, cursor: &mut Cursor) -> Option<Recording> {
        let buffer = qualifiers.feedback_buffer.filter(|_| self.conventions.has_feedback && cursor.is_output)?;
        let offset = cursor.feedback_offset?;
        cursor.feedback_offset = offset.checked_add(scalar.size().min(4));
        Some(Recording { buffer, offset, stride: qualifiers.feedback_stride })
    }

    fn add_slot(&mut self, slot: Slot, is_output: bool) -> Result<Port> {
        let is_shadowed = is_output && self.builder.shader.stage != Stage::TessControl;
        let shadow = is_shadowed.then(|| self.builder.variable(&*slot.name));
        let shader = &mut self.builder.shader;
        let slots = if is_output { &mut shader.outputs } else { &mut shader.inputs };
        if slots.len() >= limits::DECLARATIONS {
            return Err(too_many_words());
        }
        slots.push(slot);
        Ok(Port::Slot { slot: slots.len() as u32 - 1, shadow })
    }

    /// It is enough for one output to state the stride of a buffer of transform feedback.
    pub fn share_strides(&mut self) {
        let outputs = &mut self.builder.shader.outputs;
        let stated = outputs.iter().filter_map(|slot| slot.recording).filter(|recording| recording.stride != 0);
        let strides: BTreeMap<_, _> = stated.map(|recording| (recording.buffer, recording.stride)).collect();
        for recording in outputs.iter_mut().filter_map(|slot| slot.recording.as_mut()) {
            recording.stride = strides.get(&recording.buffer).copied().unwrap_or(0);
        }
    }
}

fn too_many_words() -> Error {
    Error::TooLarge { what: "words of inputs or outputs", limit: limits::DECLARATIONS }
}
