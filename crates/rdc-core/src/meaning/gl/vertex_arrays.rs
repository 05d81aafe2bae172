//! The calls that edit a vertex array, and a saved one, as the same few edits.

use alloc::{vec, vec::Vec};

use crate::{
    ResourceId,
    api::gl::{Call, GLNamespace, GLenum, GlVertexArrayVertexBuffers, VAOInitialData, VertexAttribInitialData},
    format::Format,
};

/// RenderDoc's mark for an offset that was a pointer into the program's memory.
const CLIENT_POINTER: u64 = 0xDEAD_BEEF;
/// More bindings than any driver has.
const MOST_BINDINGS: usize = 256;

/// What a shader gets from an attribute's stored values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// Floats of the same value.
    Float,
    /// Floats from 0, or -1, to 1.
    Normalised,
    /// The integers themselves.
    Integer,
    /// The doubles themselves.
    Double,
}

impl Conversion {
    fn to_float(is_normalised: bool) -> Self {
        if is_normalised { Self::Normalised } else { Self::Float }
    }
}

/// How an attribute is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AttributeFormat {
    /// The number of components, or `GL_BGRA`.
    pub size: i32,
    /// Such as `GL_FLOAT`.
    pub data_type: GLenum,
    /// What a shader gets.
    pub conversion: Conversion,
    /// In bytes, from the start of a vertex.
    pub offset: u32,
}

impl Default for AttributeFormat {
    fn default() -> Self {
        Self::new(4, GLenum::GL_FLOAT, Conversion::Float, 0)
    }
}

impl AttributeFormat {
    fn new(size: i32, data_type: GLenum, conversion: Conversion, offset: u32) -> Self {
        let data_type = if data_type == GLenum::GL_HALF_FLOAT_OES { GLenum::GL_HALF_FLOAT } else { data_type };
        let offset = if u64::from(offset) == CLIENT_POINTER { 0 } else { offset };
        Self { size, data_type, conversion, offset }
    }

    /// `None` if an attribute cannot have this size or type.
    pub fn format(self) -> Option<Format> {
        let is_normalised = self.conversion == Conversion::Normalised;
        let is_integer = self.conversion == Conversion::Integer;
        Format::from_gl_attribute(self.data_type.0, self.size.cast_unsigned(), is_normalised, is_integer)
    }
}

/// What a binding of a vertex array holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct VertexSource {
    /// Null for none.
    pub buffer: ResourceId,
    /// Of the first vertex, in bytes.
    pub offset: u64,
    /// In bytes. A negative one keeps its bits.
    pub stride: u32,
}

impl VertexSource {
    fn new(buffer: ResourceId, offset: u64, stride: i32) -> Self {
        let is_client_memory = buffer.is_null() || offset == CLIENT_POINTER;
        Self { buffer, offset: if is_client_memory { 0 } else { offset }, stride: stride.cast_unsigned() }
    }
}

/// One change to a vertex array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields have the API's own names")]
pub enum VertexEdit {
    /// Turns an attribute's array on or off.
    Enable { attribute: u32, is_enabled: bool },
    /// Says how an attribute is stored.
    Format { attribute: u32, format: AttributeFormat },
    /// Chooses the binding that an attribute reads.
    Binding { attribute: u32, binding: u32 },
    /// Fills a binding.
    Source { binding: u32, source: VertexSource },
    /// Says how many instances share an element of a binding. With 0, each vertex has its own.
    Divisor { binding: u32, divisor: u32 },
    /// Binds the buffer of indices.
    Indices { buffer: ResourceId },
}

/// The vertex array that a call or initial contents edit, and how. `None` for any other chunk, and for `glBindBuffer`,
/// which edits whichever array is bound.
pub fn vertex_edits(call: &Call) -> Option<(ResourceId, Vec<VertexEdit>)> {
    macro_rules! pointer {
        ($c:ident, $conversion:expr) => {{
            let format = AttributeFormat::new($c.size, $c.type_, $conversion, 0);
            ($c.array, pointer($c.index, format, VertexSource::new($c.buffer, $c.offset, $c.stride)))
        }};
    }
    macro_rules! stored_as {
        ($c:ident, $conversion:expr) => {{
            let format = AttributeFormat::new($c.size, $c.type_, $conversion, $c.offset);
            ($c.array, vec![VertexEdit::Format { attribute: $c.index, format }])
        }};
    }
    let enable = |attribute, is_enabled| vec![VertexEdit::Enable { attribute, is_enabled }];
    Some(match call {
        Call::InitialContents(c) if c.kind == GLNamespace::VertexArray && c.vertex_array.valid => {
            (c.id, saved_vertex_array(&c.vertex_array))
        }
        Call::GlEnableVertexArrayAttribEXT(c) => (c.array, enable(c.index, true)),
        Call::GlDisableVertexArrayAttribEXT(c) => (c.array, enable(c.index, false)),
        Call::GlVertexArrayElementBuffer(c) => (c.array, vec![VertexEdit::Indices { buffer: c.buffer }]),

        Call::GlVertexArrayVertexAttribOffsetEXT(c) => pointer!(c, Conversion::to_float(c.normalized)),
        Call::GlVertexArrayVertexAttribIOffsetEXT(c) => pointer!(c, Conversion::Integer),
        Call::GlVertexArrayVertexAttribLOffsetEXT(c) => pointer!(c, Conversion::Double),
        Call::GlVertexArrayVertexAttribDivisorEXT(c) => {
            (c.array, vec![own_binding(c.index), VertexEdit::Divisor { binding: c.index, divisor: c.divisor }])
        }

        Call::GlVertexArrayVertexAttribFormatEXT(c) => stored_as!(c, Conversion::to_float(c.normalized)),
        Call::GlVertexArrayVertexAttribIFormatEXT(c) => stored_as!(c, Conversion::Integer),
        Call::GlVertexArrayVertexAttribLFormatEXT(c) => stored_as!(c, Conversion::Double),
        Call::GlVertexArrayVertexAttribBindingEXT(c) => {
            (c.array, vec![VertexEdit::Binding { attribute: c.index, binding: c.binding }])
        }
        Call::GlVertexArrayVertexBindingDivisorEXT(c) => {
            (c.array, vec![VertexEdit::Divisor { binding: c.binding, divisor: c.divisor }])
        }
        Call::GlVertexArrayBindVertexBufferEXT(c) => {
            let source = VertexSource::new(c.buffer, c.offset, c.stride);
            (c.array, vec![VertexEdit::Source { binding: c.binding, source }])
        }
        Call::GlVertexArrayVertexBuffers(c) => (c.array, sources(c)),
        _ => return None,
    })
}

/// The older calls give an attribute the binding of its own index.
fn own_binding(attribute: u32) -> VertexEdit {
    VertexEdit::Binding { attribute, binding: attribute }
}

/// As `glVertexAttribPointer`, whose stride of 0 means that the values are tight.
fn pointer(attribute: u32, format: AttributeFormat, mut source: VertexSource) -> Vec<VertexEdit> {
    if source.stride == 0 {
        source.stride = format.format().map_or(0, Format::block_bytes);
    }
    vec![
        VertexEdit::Format { attribute, format },
        own_binding(attribute),
        VertexEdit::Source { binding: attribute, source },
    ]
}

/// A call that unbinds stores no arrays.
fn sources(call: &GlVertexArrayVertexBuffers) -> Vec<VertexEdit> {
    fn nth<T: Copy + Default>(values: &[T], at: usize) -> T {
        values.get(at).copied().unwrap_or_default()
    }
    let count = (call.count.max(0) as usize).min(MOST_BINDINGS);
    let edits = (call.first..=u32::MAX).zip(0..count).map(|(binding, at)| {
        let source = VertexSource::new(nth(&call.buffers, at), nth(&call.offsets, at), nth(&call.strides, at));
        VertexEdit::Source { binding, source }
    });
    edits.collect()
}

/// The edits that give a vertex array its saved state.
pub fn saved_vertex_array(array: &VAOInitialData) -> Vec<VertexEdit> {
    let mut edits = vec![VertexEdit::Indices { buffer: array.element_buffer }];
    for (attribute, saved) in (0..).zip(&array.attributes) {
        edits.push(VertexEdit::Enable { attribute, is_enabled: saved.enabled != 0 });
        edits.push(VertexEdit::Binding { attribute, binding: saved.binding });
        edits.extend(saved_format(saved).map(|format| VertexEdit::Format { attribute, format }));
    }
    for (binding, saved) in (0..).zip(&array.bindings) {
        let source = VertexSource::new(saved.buffer, saved.offset, saved.stride as i32);
        edits.push(VertexEdit::Source { binding, source });
        edits.push(VertexEdit::Divisor { binding, divisor: saved.divisor });
    }
    edits
}

/// `None` for an attribute that the capturing driver lacked.
fn saved_format(saved: &VertexAttribInitialData) -> Option<AttributeFormat> {
    let conversion = match saved.type_ {
        // RenderDoc does not save whether doubles stay doubles, which they nearly always do.
        GLenum::GL_DOUBLE => Conversion::Double,
        _ if saved.integer != 0 => Conversion::Integer,
        _ => Conversion::to_float(saved.normalized != 0),
    };
    (saved.size != 0).then(|| AttributeFormat::new(saved.size.cast_signed(), saved.type_, conversion, saved.offset))
}
