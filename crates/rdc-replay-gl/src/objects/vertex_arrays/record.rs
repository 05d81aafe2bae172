//! Our record of one vertex array, and the checks of what a draw fetches through it.

use glow as gl;
use rdc_core::{ResourceId, api::gl::GLenum, format::Format};
use rdc_replay::{Result, fault, require};

use crate::{
    driver::{
        Gl,
        checks::{check_range, fit},
    },
    objects::buffers::Buffers,
};

/// As many as a mask of attributes has bits.
const SLOTS: usize = u32::BITS as usize;
/// RenderDoc's mark for an offset that was a pointer into the program's memory.
const CLIENT_POINTER: u64 = 0xDEAD_BEEF;

/// The index of an attribute, or of a binding, that this device has.
#[derive(Clone, Copy, PartialEq)]
pub struct Slot(pub(super) u32);

impl Slot {
    pub fn new(gl: &Gl, index: u32) -> Result<Self> {
        let most = gl.limits.attributes;
        require!(index < most, Unsupported, "this device has only {most} vertex attributes and bindings");
        Ok(Self(index))
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a shader gets from an attribute's stored values.
#[derive(Clone, Copy, PartialEq)]
pub enum Conversion {
    Float,
    Normalised,
    Integer,
    Double,
}

impl Conversion {
    pub fn to_float(is_normalised: bool) -> Self {
        if is_normalised { Self::Normalised } else { Self::Float }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct AttributeFormat {
    /// The number of components, or `GL_BGRA`.
    pub(super) size: i32,
    pub(super) data_type: u32,
    pub(super) conversion: Conversion,
    pub(super) relative_offset: u32,
    bytes: u32,
}

impl AttributeFormat {
    const DEFAULT: Self =
        Self { size: 4, data_type: gl::FLOAT, conversion: Conversion::Float, relative_offset: 0, bytes: 16 };

    pub fn new(size: i32, data_type: GLenum, conversion: Conversion, relative_offset: u32) -> Result<Self> {
        let format = Format::from_gl_attribute(data_type.0, size.cast_unsigned(), false, false)
            .ok_or_else(|| fault!(Invalid, "an attribute cannot be {size} of {data_type}"))?;
        let data_type = if data_type == GLenum::GL_HALF_FLOAT_OES { gl::HALF_FLOAT } else { data_type.0 };
        let relative_offset = if u64::from(relative_offset) == CLIENT_POINTER { 0 } else { relative_offset };
        Ok(Self { size, data_type, conversion, relative_offset, bytes: format.block_bytes() })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Attribute {
    pub is_enabled: bool,
    pub binding: Slot,
    pub format: AttributeFormat,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct VertexBuffer {
    pub(super) buffer: ResourceId,
    pub(super) offset: u64,
    pub(super) stride: u32,
}

impl VertexBuffer {
    pub fn new(buffer: ResourceId, offset: u64, stride: i32) -> Result<Self> {
        let is_client_memory = buffer.is_null() || offset == CLIENT_POINTER;
        Ok(Self { buffer, offset: if is_client_memory { 0 } else { offset }, stride: fit(stride)? })
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Binding {
    pub source: VertexBuffer,
    pub divisor: u32,
}

/// The last vertex and instance that a draw fetches, as far as its arguments tell.
#[derive(Clone, Copy)]
pub struct Reach {
    /// `None` where indices decide it.
    pub last_vertex: Option<u64>,
    pub base_instance: u64,
    /// Counted from the base instance.
    pub last_instance: u64,
}

#[derive(Clone, PartialEq)]
pub struct VertexArray {
    pub(super) attributes: [Attribute; SLOTS],
    pub(super) bindings: [Binding; SLOTS],
    pub index_buffer: ResourceId,
}

impl Default for VertexArray {
    fn default() -> Self {
        let attribute =
            |index| Attribute { is_enabled: false, binding: Slot(index as u32), format: AttributeFormat::DEFAULT };
        Self {
            attributes: std::array::from_fn(attribute),
            bindings: [Binding::default(); SLOTS],
            index_buffer: ResourceId::NULL,
        }
    }
}

/// An attribute that a draw reads from an array.
struct Fetch {
    index: usize,
    format: AttributeFormat,
    binding: Binding,
}

impl VertexArray {
    pub fn attribute(&mut self, slot: Slot) -> &mut Attribute {
        &mut self.attributes[slot.index()]
    }

    pub fn binding(&mut self, slot: Slot) -> &mut Binding {
        &mut self.bindings[slot.index()]
    }

    /// As `glVertexAttribPointer`, which gives an attribute the binding of its own index.
    pub fn set_pointer(&mut self, slot: Slot, format: AttributeFormat, source: VertexBuffer) {
        self.attribute(slot).format = format;
        self.attribute(slot).binding = slot;
        let stride = if source.stride == 0 { format.bytes } else { source.stride };
        self.binding(slot).source = VertexBuffer { stride, ..source };
    }

    pub(super) fn binding_of(&self, attribute: &Attribute) -> Binding {
        self.bindings[attribute.binding.index()]
    }

    /// `used` has a bit for each attribute that the program reads.
    fn fetches(&self, used: u32) -> impl Iterator<Item = Fetch> {
        self.attributes.iter().enumerate().filter_map(move |(index, attribute)| {
            let is_fetched = attribute.is_enabled && used & (1 << index) != 0;
            is_fetched.then(|| Fetch { index, format: attribute.format, binding: self.binding_of(attribute) })
        })
    }

    /// Checks that each attribute in the mask `used` has data to fetch.
    pub fn check_sources(&self, buffers: &Buffers, used: u32) -> Result<()> {
        for Fetch { index, binding, .. } in self.fetches(used) {
            let has_data = buffers.size(binding.source.buffer) > 0;
            require!(has_data, Invalid, "attribute {index} is enabled, but has no buffer with data");
        }
        Ok(())
    }

    /// Checks that the attributes in the mask `used` stay inside their buffers.
    pub fn check_reach(&self, buffers: &Buffers, used: u32, reach: Reach) -> Result<()> {
        for Fetch { index, format, binding } in self.fetches(used) {
            let last = match binding.divisor {
                0 => reach.last_vertex,
                divisor => Some(reach.base_instance + reach.last_instance / u64::from(divisor)),
            };
            let Some(last) = last else { continue };
            let VertexBuffer { buffer, offset, stride } = binding.source;
            let size = last * u64::from(stride) + u64::from(format.relative_offset) + u64::from(format.bytes);
            let capacity = buffers.size(buffer);
            check_range(offset, size, capacity, format_args!("buffer {buffer}, the source of attribute {index}"))?;
        }
        Ok(())
    }
}
