//! All vertex arrays, and the driver's copies of them.
//!
//! # Safety
//!
//! With no buffer, a driver would take an attribute's offset for a pointer. So an attribute is enabled on the driver
//! only while its binding holds a buffer.

use std::collections::{HashMap, hash_map::Entry};

use glow::{self as gl, HasContext};
use rdc_core::{
    ResourceId,
    api::gl::GLenum,
    meaning::gl::{AttributeFormat, Conversion},
};
use rdc_replay::Result;

use super::record::{Attribute, Binding, VertexArray};
use crate::{
    driver::{Gl, checks::fit, refused},
    objects::{Env, buffers::Buffers, store::Store},
};

pub struct VertexArrays {
    pub records: Store<VertexArray>,
    bound: ResourceId,
    /// The ID that stands for vertex array 0.
    default: ResourceId,
    on_driver: HashMap<ResourceId, DriverArray>,
}

impl VertexArrays {
    pub(in crate::objects) fn new() -> Self {
        let mut records = Store::new("vertex array");
        records.create_default(ResourceId::NULL);
        Self { records, bound: ResourceId::NULL, default: ResourceId::NULL, on_driver: HashMap::new() }
    }

    /// Says which ID the capture gives to vertex array 0.
    pub fn name_default(&mut self, id: ResourceId) {
        self.records.create_default(id);
        self.default = id;
    }

    pub(in crate::objects) fn resolve(&self, id: ResourceId) -> ResourceId {
        id.non_null().unwrap_or(self.default)
    }

    pub fn bound(&self) -> ResourceId {
        self.bound
    }

    pub fn bound_record(&self) -> Result<&VertexArray> {
        self.records.get(self.bound)
    }

    pub fn bind(&mut self, env: &Env, buffers: &Buffers, id: ResourceId) -> Result<()> {
        self.bound = self.resolve(id);
        self.records.create_default(self.bound);
        if !env.is_in_frame() {
            return Ok(());
        }
        let object = match self.on_driver.entry(self.bound) {
            Entry::Occupied(object) => object.into_mut(),
            Entry::Vacant(place) => place.insert(DriverArray::new(&env.gl)?),
        };
        object.bind_as(&env.gl, buffers, self.records.get(self.bound)?)
    }
}

/// The driver's object, and what it has been given.
struct DriverArray {
    name: gl::VertexArray,
    applied: VertexArray,
}

impl DriverArray {
    fn new(gl: &Gl) -> Result<Self> {
        let name = unsafe { gl.create_vertex_array() }.map_err(refused)?;
        Ok(Self { name, applied: VertexArray::default() })
    }

    /// Binds it, and makes it match `wanted`.
    fn bind_as(&mut self, gl: &Gl, buffers: &Buffers, wanted: &VertexArray) -> Result<()> {
        unsafe { gl.bind_vertex_array(Some(self.name)) };
        for (index, &binding) in (0..).zip(&wanted.bindings) {
            let applied = &mut self.applied.bindings[index as usize];
            if *applied != binding {
                apply_binding(gl, buffers, index, binding)?;
                *applied = binding;
            }
        }
        for (index, attribute) in (0..).zip(&wanted.attributes) {
            let is_enabled = attribute.is_enabled && buffers.name(wanted.binding_of(attribute).source.buffer).is_some();
            let attribute = Attribute { is_enabled, ..*attribute };
            let applied = &mut self.applied.attributes[index as usize];
            if *applied != attribute {
                // SAFETY: it is enabled only if its binding holds a buffer.
                unsafe { apply_attribute(gl, index, attribute) }?;
                *applied = attribute;
            }
        }
        if self.applied.index_buffer != wanted.index_buffer {
            unsafe { gl.bind_buffer(gl::ELEMENT_ARRAY_BUFFER, buffers.name(wanted.index_buffer)) };
            self.applied.index_buffer = wanted.index_buffer;
        }
        Ok(())
    }
}

fn apply_binding(gl: &Gl, buffers: &Buffers, index: u32, Binding { source, divisor }: Binding) -> Result<()> {
    let name = buffers.raw_name(source.buffer);
    unsafe {
        gl.ext.glBindVertexBuffer(index, name, fit(source.offset)?, fit(source.stride)?)?;
        gl.vertex_binding_divisor(index, divisor);
    }
    Ok(())
}

/// # Safety
/// If the attribute is enabled, its binding holds a buffer on the driver.
unsafe fn apply_attribute(gl: &Gl, index: u32, attribute: Attribute) -> Result<()> {
    let AttributeFormat { size, data_type: GLenum(data_type), conversion, offset, .. } = attribute.format;
    unsafe {
        match conversion {
            Conversion::Float => gl.vertex_attrib_format_f32(index, size, data_type, false, offset),
            Conversion::Normalised => gl.vertex_attrib_format_f32(index, size, data_type, true, offset),
            Conversion::Integer => gl.vertex_attrib_format_i32(index, size, data_type, offset),
            Conversion::Double => gl.ext.glVertexAttribLFormat(index, size, data_type, offset)?,
        }
        gl.vertex_attrib_binding(index, attribute.binding);
        if attribute.is_enabled { gl.enable_vertex_attrib_array(index) } else { gl.disable_vertex_attrib_array(index) }
    }
    Ok(())
}
