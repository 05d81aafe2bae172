//! Vertex array objects, constant attributes, and what the last draw said of its primitives.

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};

use super::settings::Settings;
use crate::{
    ResourceId,
    api::gl::{Call, GLRenderState, GLdrawmode, GLenum},
    meaning::gl::{self, AttributeFormat, VertexEdit, VertexSource},
    state::{Attribute, Components, IndexBuffer, Objects, Origin, Stage, State, Topology, VertexBuffer},
};

/// No driver has more attributes or bindings.
const SLOTS: u32 = 32;
/// What an attribute has until a call sets its constant.
const INITIAL_CONSTANT: Components = Components::Float([0.0, 0.0, 0.0, 1.0]);

/// An attribute of a vertex array.
#[derive(Clone, Copy)]
struct Pointer {
    is_enabled: bool,
    binding: u32,
    format: AttributeFormat,
    origin: Origin,
}

#[derive(Clone, Copy, Default)]
struct Binding {
    source: VertexSource,
    divisor: u32,
    /// The call that set `source`.
    origin: Origin,
}

#[derive(Clone, Default)]
struct Array {
    pointers: BTreeMap<u32, Pointer>,
    bindings: BTreeMap<u32, Binding>,
    indices: ResourceId,
    indices_origin: Origin,
}

impl Array {
    fn apply(&mut self, edit: VertexEdit, origin: Origin) {
        match edit {
            VertexEdit::Enable { attribute: SLOTS.., .. }
            | VertexEdit::Format { attribute: SLOTS.., .. }
            | VertexEdit::Binding { attribute: SLOTS.., .. }
            | VertexEdit::Source { binding: SLOTS.., .. }
            | VertexEdit::Divisor { binding: SLOTS.., .. } => {}
            VertexEdit::Enable { attribute, is_enabled } => self.pointer(attribute, origin).is_enabled = is_enabled,
            VertexEdit::Format { attribute, format } => self.pointer(attribute, origin).format = format,
            VertexEdit::Binding { attribute, binding } => self.pointer(attribute, origin).binding = binding,
            VertexEdit::Source { binding, source } => {
                let binding = self.bindings.entry(binding).or_default();
                binding.source = source;
                binding.origin = origin;
            }
            VertexEdit::Divisor { binding, divisor } => self.bindings.entry(binding).or_default().divisor = divisor,
            VertexEdit::Indices { buffer } => {
                self.indices = buffer;
                self.indices_origin = origin;
            }
        }
    }

    fn pointer(&mut self, location: u32, origin: Origin) -> &mut Pointer {
        let unset = Pointer { is_enabled: false, binding: location, format: AttributeFormat::default(), origin };
        let pointer = self.pointers.entry(location).or_insert(unset);
        pointer.origin = origin;
        pointer
    }
}

#[derive(Clone, Copy)]
struct Constant {
    value: Components,
    origin: Origin,
}

/// What a draw call says of its primitives.
#[derive(Clone, Copy)]
struct Primitives {
    mode: GLdrawmode,
    /// 0 if it has no indices.
    index_width: u8,
    origin: Origin,
}

#[derive(Clone, Default)]
pub struct Vertices {
    arrays: Objects<Array>,
    /// Old captures have an ID for the default array.
    default: ResourceId,
    bound: ResourceId,
    bound_by: Origin,
    /// By location, those that the program has set. They belong to the context, and not to an array.
    constants: BTreeMap<u32, Constant>,
    last_draw: Option<Primitives>,
}

impl Vertices {
    fn edit(&mut self, id: ResourceId) -> &mut Array {
        self.arrays.edit(id.non_null().unwrap_or(self.default))
    }

    pub fn apply(&mut self, call: &Call, origin: Origin) {
        match call {
            Call::DeviceInitialisation(c) => self.default = c.vao,
            Call::GlBindVertexArray(c) => self.bind(c.array, origin),
            Call::GlBindBuffer(c) if c.target == GLenum::GL_ELEMENT_ARRAY_BUFFER && origin.eid > 0 => {
                self.edit(self.bound).apply(VertexEdit::Indices { buffer: c.buffer }, origin);
            }
            Call::GlVertexAttrib(c) if c.index < SLOTS => {
                self.constants.extend(gl::constant_set_by(c).map(|value| (c.index, Constant { value, origin })));
            }
            _ => {}
        }
        if let Some((id, edits)) = gl::vertex_edits(call) {
            let array = self.edit(id);
            edits.into_iter().for_each(|edit| array.apply(edit, origin));
        }
        self.last_draw = primitives(call, origin).or(self.last_draw);
    }

    fn bind(&mut self, array: ResourceId, origin: Origin) {
        self.bound = array;
        self.bound_by = origin;
    }

    /// Whether the call that `origin` names is a draw.
    pub fn is_drawn_by(&self, origin: Origin) -> bool {
        self.last_draw.is_some_and(|draw| draw.origin == origin)
    }

    pub fn restore(&mut self, saved: &GLRenderState, origin: Origin) {
        self.bind(saved.vertex_array, origin);
        let set = gl::saved_constants(saved).filter(|(_, value)| *value != INITIAL_CONSTANT);
        self.constants = set.map(|(location, value)| (location, Constant { value, origin })).collect();
    }

    /// The state's programs and shaders must be in place: they name the attributes.
    pub fn describe(&self, settings: &Settings, state: &mut State) {
        let width = self.last_draw.map_or(0, |draw| draw.index_width);
        state.topology = self.last_draw.and_then(|it| Some((topology(it.mode, settings.patch_size())?, it.origin)));
        state.restart_index = settings.restart_index(width);

        let unedited = Array::default();
        let array = self.arrays.get(self.bound.non_null().unwrap_or(self.default)).map_or(&unedited, |array| array);
        let origin = later(array.indices_origin, self.bound_by);
        state.index_buffer =
            array.indices.non_null().map(|buffer| IndexBuffer { buffer, offset: 0, size: None, width, origin });
        state.attributes = self.attributes(array, state);

        let is_read = |slot| array.pointers.values().any(|pointer| pointer.is_enabled && pointer.binding == slot);
        let bindings = array.bindings.iter().filter(|&(&slot, it)| !it.source.buffer.is_null() && is_read(slot));
        let buffers = bindings.map(|(&slot, binding)| {
            let VertexSource { buffer, offset, stride } = binding.source;
            VertexBuffer { slot, buffer, offset, size: None, stride, origin: later(binding.origin, self.bound_by) }
        });
        state.vertex_buffers = buffers.collect();
    }

    /// Every array that is on, and the constants that the vertex shader may read. Any other input has GL's initial one.
    fn attributes(&self, array: &Array, state: &State) -> Vec<Attribute> {
        let shader = state.shaders.iter().find(|shader| shader.stage == Stage::Vertex);
        let program = shader.and_then(|shader| state.programs.iter().find(|program| program.id == shader.program));
        let is_spirv = shader.is_some_and(|shader| shader.entry_point.is_some());
        let are_inputs_unknown = is_spirv || program.is_some_and(|program| !program.is_described);

        let mut attributes = Vec::new();
        // The driver names only the first location of a matrix or an array, so the next may be part of it.
        let mut follows_constant = false;
        for location in 0..SLOTS {
            let name = program.and_then(|program| program.inputs.get(&location)).cloned();
            let may_be_read = self.constants.contains_key(&location) && (follows_constant || are_inputs_unknown);
            match array.pointers.get(&location) {
                Some(pointer) if pointer.is_enabled => {
                    attributes.push(self.fetched(array, location, name, pointer));
                    follows_constant = false;
                }
                pointer if name.is_some() || may_be_read => {
                    attributes.push(self.constant(location, name, pointer));
                    follows_constant = true;
                }
                _ => {}
            }
        }
        attributes
    }

    fn fetched(&self, array: &Array, location: u32, name: Option<Rc<str>>, pointer: &Pointer) -> Attribute {
        let divisor = array.bindings.get(&pointer.binding).map(|binding| binding.divisor);
        Attribute {
            location,
            name,
            slot: pointer.binding,
            offset: pointer.format.offset,
            format: pointer.format.format(),
            divisor: divisor.filter(|&divisor| divisor > 0),
            constant: None,
            origin: later(pointer.origin, self.bound_by),
        }
    }

    fn constant(&self, location: u32, name: Option<Rc<str>>, pointer: Option<&Pointer>) -> Attribute {
        let turned_off_by = pointer.map_or(self.bound_by, |pointer| later(pointer.origin, self.bound_by));
        let initial = Constant { value: INITIAL_CONSTANT, origin: turned_off_by };
        let Constant { value, origin } = self.constants.get(&location).copied().unwrap_or(initial);
        let origin = later(origin, turned_off_by);
        Attribute { location, name, slot: location, constant: Some(value), origin, ..Attribute::default() }
    }

    pub fn weight(&self) -> usize {
        64 * self.constants.len() + self.arrays.weight(|array| 64 * (array.pointers.len() + array.bindings.len()))
    }
}

/// `first`, unless `second` is a later event.
fn later(first: Origin, second: Origin) -> Origin {
    if first.eid < second.eid { second } else { first }
}

fn primitives(call: &Call, origin: Origin) -> Option<Primitives> {
    let drawn = |mode, index_type| Primitives { mode, index_width: gl::index_width(index_type).unwrap_or(0), origin };
    macro_rules! draws {
        ($($plain:ident)* ; $($indexed:ident)*) => {
            match call {
                $(Call::$plain(c) => Some(drawn(c.mode, GLenum::GL_NONE)),)*
                $(Call::$indexed(c) => Some(drawn(c.mode, c.index_type)),)*
                _ => None,
            }
        };
    }
    draws! {
        GlDrawArrays GlDrawArraysInstanced GlDrawArraysInstancedBaseInstance GlMultiDrawArrays
        GlDrawArraysIndirect GlMultiDrawArraysIndirect GlMultiDrawArraysIndirectCount
        GlDrawTransformFeedback GlDrawTransformFeedbackInstanced
        GlDrawTransformFeedbackStream GlDrawTransformFeedbackStreamInstanced;

        GlDrawElements GlDrawElementsBaseVertex GlDrawRangeElements GlDrawRangeElementsBaseVertex
        GlDrawElementsInstanced GlDrawElementsInstancedBaseVertex GlDrawElementsInstancedBaseInstance
        GlDrawElementsInstancedBaseVertexBaseInstance GlMultiDrawElements GlMultiDrawElementsBaseVertex
        GlDrawElementsIndirect GlMultiDrawElementsIndirect GlMultiDrawElementsIndirectCount
    }
}

fn topology(mode: GLdrawmode, patch_size: u32) -> Option<Topology> {
    Some(match mode {
        GLdrawmode::GL_POINTS => Topology::Points,
        GLdrawmode::GL_LINES => Topology::Lines,
        GLdrawmode::GL_LINE_LOOP => Topology::LineLoop,
        GLdrawmode::GL_LINE_STRIP => Topology::LineStrip,
        GLdrawmode::GL_TRIANGLES => Topology::Triangles,
        GLdrawmode::GL_TRIANGLE_STRIP => Topology::TriangleStrip,
        GLdrawmode::GL_TRIANGLE_FAN | GLdrawmode::GL_POLYGON => Topology::TriangleFan,
        GLdrawmode::GL_QUADS => Topology::Quads,
        GLdrawmode::GL_QUAD_STRIP => Topology::QuadStrip,
        GLdrawmode::GL_LINES_ADJACENCY => Topology::LinesAdjacent,
        GLdrawmode::GL_LINE_STRIP_ADJACENCY => Topology::LineStripAdjacent,
        GLdrawmode::GL_TRIANGLES_ADJACENCY => Topology::TrianglesAdjacent,
        GLdrawmode::GL_TRIANGLE_STRIP_ADJACENCY => Topology::TriangleStripAdjacent,
        GLdrawmode::GL_PATCHES => Topology::Patches(patch_size),
        _ => return None,
    })
}
