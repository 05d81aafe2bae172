//! Our record of one vertex array, and the checks of what a draw fetches through it.

use rdc_core::{
    ResourceId,
    format::Format,
    meaning::gl::{AttributeFormat, VertexEdit, VertexSource},
};
use rdc_replay::{Result, require};

use crate::{
    driver::{Gl, checks::check_range},
    objects::buffers::Buffers,
};

/// As many as a mask of attributes has bits.
const SLOTS: usize = u32::BITS as usize;

/// Checks that this device can take an edit.
pub fn check_edit(gl: &Gl, edit: VertexEdit) -> Result<()> {
    let slot = match edit {
        VertexEdit::Enable { attribute, .. } => attribute,
        VertexEdit::Format { attribute, format } => {
            let AttributeFormat { size, data_type, .. } = format;
            require!(format.format().is_some(), Invalid, "an attribute cannot be {size} of {data_type}");
            attribute
        }
        VertexEdit::Binding { attribute, binding } => attribute.max(binding),
        VertexEdit::Source { binding, source } => {
            require!(source.stride.cast_signed() >= 0, Invalid, "its stride is negative");
            binding
        }
        VertexEdit::Divisor { binding, .. } => binding,
        VertexEdit::Indices { .. } => return Ok(()),
    };
    let most = gl.limits.attributes.min(SLOTS as u32);
    require!(slot < most, Unsupported, "this device has only {most} vertex attributes and bindings");
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
pub struct Attribute {
    pub is_enabled: bool,
    pub binding: u32,
    pub format: AttributeFormat,
    /// Of one vertex's value.
    pub bytes: u32,
}

impl Attribute {
    fn set_format(&mut self, format: AttributeFormat) {
        self.format = format;
        self.bytes = format.format().map_or(0, Format::block_bytes);
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Binding {
    pub source: VertexSource,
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
        let format = AttributeFormat::default();
        let attribute = |index| Attribute { is_enabled: false, binding: index as u32, format, bytes: 16 };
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
    attribute: Attribute,
    binding: Binding,
}

impl VertexArray {
    /// The edit has passed [`check_edit`].
    pub fn apply(&mut self, edit: VertexEdit) {
        let Self { attributes, bindings, index_buffer } = self;
        match edit {
            VertexEdit::Enable { attribute, is_enabled } => attributes[attribute as usize].is_enabled = is_enabled,
            VertexEdit::Format { attribute, format } => attributes[attribute as usize].set_format(format),
            VertexEdit::Binding { attribute, binding } => attributes[attribute as usize].binding = binding,
            VertexEdit::Source { binding, source } => bindings[binding as usize].source = source,
            VertexEdit::Divisor { binding, divisor } => bindings[binding as usize].divisor = divisor,
            VertexEdit::Indices { buffer } => *index_buffer = buffer,
        }
    }

    pub(super) fn binding_of(&self, attribute: &Attribute) -> Binding {
        self.bindings[attribute.binding as usize]
    }

    /// `used` has a bit for each attribute that the program reads.
    fn fetches(&self, used: u32) -> impl Iterator<Item = Fetch> {
        self.attributes.iter().enumerate().filter_map(move |(index, attribute)| {
            let is_fetched = attribute.is_enabled && used & (1 << index) != 0;
            is_fetched.then(|| Fetch { index, attribute: *attribute, binding: self.binding_of(attribute) })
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
        for Fetch { index, attribute, binding } in self.fetches(used) {
            let last = match binding.divisor {
                0 => reach.last_vertex,
                divisor => Some(reach.base_instance + reach.last_instance / u64::from(divisor)),
            };
            let Some(last) = last else { continue };
            let VertexSource { buffer, offset, stride, .. } = binding.source;
            let size = last * u64::from(stride) + u64::from(attribute.format.offset) + u64::from(attribute.bytes);
            let capacity = buffers.size(buffer);
            check_range(offset, size, capacity, format_args!("buffer {buffer}, the source of attribute {index}"))?;
        }
        Ok(())
    }
}
