//! The values of attributes whose array is off.
//!
//! # Safety
//!
//! A constant goes to the driver as four values.

use glow::HasContext;
use rdc_core::state::Components;
use rdc_replay::Result;

use crate::driver::Gl;

pub fn set_constant(gl: &Gl, index: u32, constant: Components) -> Result<()> {
    match constant {
        Components::Double(values) => unsafe { gl.ext.glVertexAttribL4dv(index, values.as_ptr())? },
        Components::Int([x, y, z, w]) => unsafe { gl.vertex_attrib_4_i32(index, x, y, z, w) },
        Components::Uint([x, y, z, w]) => unsafe { gl.vertex_attrib_4_u32(index, x, y, z, w) },
        floats => unsafe { gl.vertex_attrib_4_f32_slice(index, &floats.to_f32()) },
    }
    Ok(())
}
