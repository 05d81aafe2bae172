//! Vertex array objects, and what the last draw said of its primitives.

use alloc::collections::BTreeMap;

use crate::{
    ResourceId,
    api::gl::{Call, GLNamespace, GLRenderState, GLdrawmode, GLenum, VAOInitialData},
    format::Format,
    state::{Attribute, IndexBuffer, Objects, Origin, State, Topology, VertexBuffer, slots},
};

#[derive(Clone, Default)]
struct Array {
    /// Each with whether it is enabled.
    attributes: BTreeMap<u32, (Attribute, bool)>,
    /// Each with its divisor.
    buffers: BTreeMap<u32, (VertexBuffer, u32)>,
    indices: (ResourceId, Origin),
}

impl Array {
    fn attribute(&mut self, location: u32, origin: Origin) -> &mut (Attribute, bool) {
        let unset = || {
            let format = Format::from_gl_attribute(GLenum::GL_FLOAT.0, 4, false, false);
            (Attribute { location, slot: location, format, ..Attribute::default() }, false)
        };
        let entry = self.attributes.entry(location.min(slots(0).end)).or_insert_with(unset);
        entry.0.origin = origin;
        entry
    }

    fn buffer(&mut self, slot: u32) -> &mut (VertexBuffer, u32) {
        self.buffers.entry(slot.min(slots(0).end)).or_default()
    }

    fn bind(&mut self, slot: u32, buffer: ResourceId, offset: u64, stride: u32, origin: Origin) {
        self.buffer(slot).0 = VertexBuffer { slot, buffer, offset, size: None, stride, origin };
    }

    fn set_format(&mut self, location: u32, format: Option<Format>, offset: u32, origin: Origin) {
        let (attribute, _) = self.attribute(location, origin);
        (attribute.format, attribute.offset) = (format, offset);
    }

    /// The old calls give each attribute the buffer slot of its own number.
    fn point(&mut self, location: u32, format: Option<Format>, source: (ResourceId, u64, i32), origin: Origin) {
        let stride = if source.2 == 0 { format.map_or(0, Format::block_bytes) } else { source.2.cast_unsigned() };
        self.set_format(location, format, 0, origin);
        self.attribute(location, origin).0.slot = location;
        self.bind(location, source.0, source.1, stride, origin);
    }

    fn restore(&mut self, saved: &VAOInitialData, origin: Origin) {
        for (location, it) in slots(0).zip(&saved.attributes) {
            let format = Format::from_gl_attribute(it.type_.0, it.size, it.normalized != 0, it.integer != 0);
            self.set_format(location, format, it.offset, origin);
            let (attribute, is_enabled) = self.attribute(location, origin);
            (attribute.slot, *is_enabled) = (it.binding, it.enabled != 0);
        }
        for (slot, it) in slots(0).zip(&saved.bindings) {
            self.bind(slot, it.buffer, it.offset, it.stride as u32, origin);
            self.buffer(slot).1 = it.divisor;
        }
        self.indices = (saved.element_buffer, origin);
    }
}

#[derive(Clone, Default)]
pub struct Vertices {
    arrays: Objects<Array>,
    /// Old captures have an ID for the default array.
    default: ResourceId,
    bound: ResourceId,
    bound_by: Origin,
    last_draw: Option<(GLdrawmode, GLenum, Origin)>,
    restarts: bool,
    restarts_at_greatest: bool,
    restart_index: u32,
}

impl Vertices {
    fn edit(&mut self, id: ResourceId) -> &mut Array {
        self.arrays.edit(id.non_null().unwrap_or(self.default))
    }

    pub fn apply(&mut self, call: &Call, origin: Origin) {
        let format = |kind: GLenum, size: i32, is_normalised, is_integer| {
            Format::from_gl_attribute(kind.0, size.cast_unsigned(), is_normalised, is_integer)
        };
        macro_rules! point {
            ($c:ident, $normalised:expr, $integer:literal) => {{
                let format = format($c.type_, $c.size, $normalised, $integer);
                self.edit($c.array).point($c.index, format, ($c.buffer, $c.offset, $c.stride), origin);
            }};
        }
        macro_rules! set_format {
            ($c:ident, $normalised:expr, $integer:literal) => {
                self.edit($c.array).set_format(
                    $c.index,
                    format($c.type_, $c.size, $normalised, $integer),
                    $c.offset,
                    origin,
                )
            };
        }
        match call {
            Call::DeviceInitialisation(c) => self.default = c.vao,
            Call::InitialContents(c) if c.kind == GLNamespace::VertexArray && c.vertex_array.valid => {
                self.edit(c.id).restore(&c.vertex_array, origin);
            }
            Call::GlBindVertexArray(c) => (self.bound, self.bound_by) = (c.array, origin),
            Call::GlEnableVertexArrayAttribEXT(c) => self.edit(c.array).attribute(c.index, origin).1 = true,
            Call::GlDisableVertexArrayAttribEXT(c) => self.edit(c.array).attribute(c.index, origin).1 = false,
            Call::GlVertexArrayElementBuffer(c) => self.edit(c.array).indices = (c.buffer, origin),
            Call::GlBindBuffer(c) if c.target == GLenum::GL_ELEMENT_ARRAY_BUFFER && origin.eid > 0 => {
                self.edit(self.bound).indices = (c.buffer, origin);
            }
            Call::GlVertexArrayVertexAttribOffsetEXT(c) => point!(c, c.normalized, false),
            Call::GlVertexArrayVertexAttribIOffsetEXT(c) => point!(c, false, true),
            Call::GlVertexArrayVertexAttribLOffsetEXT(c) => point!(c, false, false),
            Call::GlVertexArrayVertexAttribFormatEXT(c) => set_format!(c, c.normalized, false),
            Call::GlVertexArrayVertexAttribIFormatEXT(c) => set_format!(c, false, true),
            Call::GlVertexArrayVertexAttribLFormatEXT(c) => set_format!(c, false, false),
            Call::GlVertexArrayVertexAttribBindingEXT(c) => {
                self.edit(c.array).attribute(c.index, origin).0.slot = c.binding
            }
            Call::GlVertexArrayVertexBindingDivisorEXT(c) => self.edit(c.array).buffer(c.binding).1 = c.divisor,
            Call::GlVertexArrayVertexAttribDivisorEXT(c) => {
                self.edit(c.array).attribute(c.index, origin).0.slot = c.index;
                self.edit(c.array).buffer(c.index).1 = c.divisor;
            }
            Call::GlVertexArrayBindVertexBufferEXT(c) => {
                self.edit(c.array).bind(c.binding, c.buffer, c.offset, c.stride.cast_unsigned(), origin);
            }
            Call::GlVertexArrayVertexBuffers(c) => {
                for (at, slot) in slots(c.first).enumerate().take(c.count.max(0) as usize) {
                    let (offset, stride) = (c.offsets.get(at).unwrap_or(&0), c.strides.get(at).unwrap_or(&0));
                    let buffer = c.buffers.get(at).copied().unwrap_or_default();
                    self.edit(c.array).bind(slot, buffer, *offset, stride.cast_unsigned(), origin);
                }
            }
            Call::GlEnable(c) => self.enable(c.cap, true),
            Call::GlDisable(c) => self.enable(c.cap, false),
            Call::GlPrimitiveRestartIndex(c) => self.restart_index = c.index,
            _ => self.last_draw = primitives(call).map(|(mode, index)| (mode, index, origin)).or(self.last_draw),
        }
    }

    fn enable(&mut self, capability: GLenum, is_on: bool) {
        match capability {
            GLenum::GL_PRIMITIVE_RESTART => self.restarts = is_on,
            GLenum::GL_PRIMITIVE_RESTART_FIXED_INDEX => self.restarts_at_greatest = is_on,
            _ => {}
        }
    }

    pub fn restore(&mut self, state: &GLRenderState, origin: Origin) {
        (self.bound, self.bound_by) = (state.vertex_array, origin);
        self.restarts = state.primitive_restart;
        self.restarts_at_greatest = state.primitive_restart_fixed_index;
        self.restart_index = state.primitive_restart_index;
    }

    /// The state's programs must be in place: they name the attributes.
    pub fn describe(&self, patch_size: u32, state: &mut State) {
        state.topology = self.last_draw.and_then(|(mode, _, origin)| Some((topology(mode, patch_size)?, origin)));
        let width = match self.last_draw.unwrap_or_default().1 {
            GLenum::GL_UNSIGNED_BYTE => 1,
            GLenum::GL_UNSIGNED_SHORT => 2,
            GLenum::GL_UNSIGNED_INT => 4,
            _ => 0,
        };
        let greatest = u32::MAX.checked_shr(32 - 8 * u32::from(width)).filter(|_| self.restarts_at_greatest);
        state.restart_index = greatest.or(self.restarts.then_some(self.restart_index));

        let Some(array) = self.arrays.get(self.bound.non_null().unwrap_or(self.default)) else { return };
        let later = |set: Origin| if set.eid < self.bound_by.eid { self.bound_by } else { set };
        let (buffer, origin) = (array.indices.0, later(array.indices.1));
        state.index_buffer =
            buffer.non_null().map(|buffer| IndexBuffer { buffer, offset: 0, size: None, width, origin });
        for (attribute, _) in array.attributes.values().filter(|(_, is_enabled)| *is_enabled) {
            let divisor =
                array.buffers.get(&attribute.slot).map(|(_, divisor)| *divisor).filter(|&divisor| divisor > 0);
            let name = state.programs.first().and_then(|program| program.inputs.get(&attribute.location)).cloned();
            state.attributes.push(Attribute { name, divisor, origin: later(attribute.origin), ..attribute.clone() });
        }
        let is_read = |it: &VertexBuffer| !it.buffer.is_null() && state.attributes.iter().any(|by| by.slot == it.slot);
        state.vertex_buffers = array
            .buffers
            .values()
            .map(|(it, _)| VertexBuffer { origin: later(it.origin), ..*it })
            .filter(is_read)
            .collect();
    }

    pub fn weight(&self) -> usize {
        self.arrays.weight(|array| 128 * (array.attributes.len() + array.buffers.len()))
    }
}

/// A draw's mode, and the type of its indices.
fn primitives(call: &Call) -> Option<(GLdrawmode, GLenum)> {
    macro_rules! draws {
        ($($plain:ident)* ; $($indexed:ident)*) => {
            match call {
                $(Call::$plain(c) => Some((c.mode, GLenum::GL_NONE)),)*
                $(Call::$indexed(c) => Some((c.mode, c.index_type)),)*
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
    use Topology::*;
    let by_value = [
        Points,
        Lines,
        LineLoop,
        LineStrip,
        Triangles,
        TriangleStrip,
        TriangleFan,
        Quads,
        QuadStrip,
        TriangleFan,
        LinesAdjacent,
        LineStripAdjacent,
        TrianglesAdjacent,
        TriangleStripAdjacent,
        Patches(patch_size),
    ];
    by_value.get(mode.0 as usize).copied()
}
