//! Vertex arrays, and the values of attributes whose array is off.
//!
//! # Safety
//!
//! A constant attribute goes to the driver as four values.

use glow::HasContext;
use rdc_core::{
    api::gl::{AttribType, GlVertexAttrib, Layout},
    format::Format,
};
use rdc_replay::{Result, fault};

use super::Handler;
use crate::{
    commands::state::State,
    driver::{
        Gl,
        checks::{binding_points, padded},
    },
    objects::vertex_arrays::{AttributeFormat, Conversion, Slot, VertexBuffer},
    plan::calls,
};

/// The bits of an `AttribType` that give the type of its values. The others are flags.
const ATTRIB_TYPE_MASK: u32 = 0xF;

pub fn handler(layout: Layout) -> Option<Handler> {
    calls!(|call, State { env, objects, .. }| match layout {
        GlGenVertexArrays | GlCreateVertexArrays => objects.vertex_arrays.records.create_default(call.array),
        GlBindVertexArray => objects.vertex_arrays.bind(env, &objects.buffers, call.array)?,
        GlVertexArrayElementBuffer => {
            objects.edit_vertex_array(env, call.array, |array| array.index_buffer = call.buffer)?
        }
        GlEnableVertexArrayAttribEXT => {
            let slot = Slot::new(&env.gl, call.index)?;
            objects.edit_vertex_array(env, call.array, |array| array.attribute(slot).is_enabled = true)?;
        }
        GlDisableVertexArrayAttribEXT => {
            let slot = Slot::new(&env.gl, call.index)?;
            objects.edit_vertex_array(env, call.array, |array| array.attribute(slot).is_enabled = false)?;
        }

        // The older calls, which set an attribute and the binding of the same index.
        GlVertexArrayVertexAttribOffsetEXT => {
            let format = AttributeFormat::new(call.size, call.type_, Conversion::to_float(call.normalized), 0)?;
            let slot = Slot::new(&env.gl, call.index)?;
            let source = VertexBuffer::new(call.buffer, call.offset, call.stride)?;
            objects.edit_vertex_array(env, call.array, |array| array.set_pointer(slot, format, source))?;
        }
        GlVertexArrayVertexAttribIOffsetEXT => {
            let format = AttributeFormat::new(call.size, call.type_, Conversion::Integer, 0)?;
            let slot = Slot::new(&env.gl, call.index)?;
            let source = VertexBuffer::new(call.buffer, call.offset, call.stride)?;
            objects.edit_vertex_array(env, call.array, |array| array.set_pointer(slot, format, source))?;
        }
        GlVertexArrayVertexAttribLOffsetEXT => {
            let format = AttributeFormat::new(call.size, call.type_, Conversion::Double, 0)?;
            let slot = Slot::new(&env.gl, call.index)?;
            let source = VertexBuffer::new(call.buffer, call.offset, call.stride)?;
            objects.edit_vertex_array(env, call.array, |array| array.set_pointer(slot, format, source))?;
        }
        GlVertexArrayVertexAttribDivisorEXT => {
            let slot = Slot::new(&env.gl, call.index)?;
            objects.edit_vertex_array(env, call.array, |array| {
                array.attribute(slot).binding = slot;
                array.binding(slot).divisor = call.divisor;
            })?;
        }

        GlVertexArrayVertexAttribFormatEXT => {
            let conversion = Conversion::to_float(call.normalized);
            let format = AttributeFormat::new(call.size, call.type_, conversion, call.offset)?;
            let slot = Slot::new(&env.gl, call.index)?;
            objects.edit_vertex_array(env, call.array, |array| array.attribute(slot).format = format)?;
        }
        GlVertexArrayVertexAttribIFormatEXT => {
            let format = AttributeFormat::new(call.size, call.type_, Conversion::Integer, call.offset)?;
            let slot = Slot::new(&env.gl, call.index)?;
            objects.edit_vertex_array(env, call.array, |array| array.attribute(slot).format = format)?;
        }
        GlVertexArrayVertexAttribLFormatEXT => {
            let format = AttributeFormat::new(call.size, call.type_, Conversion::Double, call.offset)?;
            let slot = Slot::new(&env.gl, call.index)?;
            objects.edit_vertex_array(env, call.array, |array| array.attribute(slot).format = format)?;
        }
        GlVertexArrayVertexAttribBindingEXT => {
            let slot = Slot::new(&env.gl, call.index)?;
            let binding = Slot::new(&env.gl, call.binding)?;
            objects.edit_vertex_array(env, call.array, |array| array.attribute(slot).binding = binding)?;
        }
        GlVertexArrayVertexBindingDivisorEXT => {
            let slot = Slot::new(&env.gl, call.binding)?;
            objects.edit_vertex_array(env, call.array, |array| array.binding(slot).divisor = call.divisor)?;
        }
        GlVertexArrayBindVertexBufferEXT => {
            let source = VertexBuffer::new(call.buffer, call.offset, call.stride)?;
            let slot = Slot::new(&env.gl, call.binding)?;
            objects.edit_vertex_array(env, call.array, |array| array.binding(slot).source = source)?;
        }
        GlVertexArrayVertexBuffers => {
            for point in binding_points(call.first, call.count)? {
                let source =
                    VertexBuffer::new(point.of(&call.buffers), point.of(&call.offsets), point.of(&call.strides))?;
                let slot = Slot::new(&env.gl, point.index)?;
                objects.edit_vertex_array(env, call.array, |array| array.binding(slot).source = source)?;
            }
        }

        GlVertexAttrib => set_constant(&env.gl, call)?,
    })
}

fn has_flag(call: &GlVertexAttrib, flag: AttribType) -> bool {
    call.form.0 & flag.0 != 0
}

fn set_constant(gl: &Gl, call: &GlVertexAttrib) -> Result<()> {
    let mut values = constant_values(call)?;
    // The components that the call leaves out are those of (0, 0, 0, 1).
    let given = call.count.clamp(0, 4) as usize;
    values[given..].copy_from_slice(&[0.0, 0.0, 0.0, 1.0][given..]);

    if has_flag(call, AttribType::Long) {
        unsafe { gl.ext.glVertexAttribL4dv(call.index, values.as_ptr())? };
    } else if has_flag(call, AttribType::Integer) {
        // Unsigned values keep their bits.
        let [x, y, z, w] = values.map(|value| value as i64 as i32);
        unsafe { gl.vertex_attrib_4_i32(call.index, x, y, z, w) };
    } else {
        unsafe { gl.vertex_attrib_4_f32_slice(call.index, &values.map(|value| value as f32)) };
    }
    Ok(())
}

fn constant_values(call: &GlVertexAttrib) -> Result<[f64; 4]> {
    // `one` is the stored value that normalises to 1.
    let scale = |values: [f64; 4], one: f64| {
        if has_flag(call, AttribType::Normalized) { values.map(|value| (value / one).max(-1.0)) } else { values }
    };
    Ok(match AttribType(call.form.0 & ATTRIB_TYPE_MASK) {
        AttribType::Double => scale(call.doubles, 1.0),
        AttribType::Float => scale(call.floats.map(f64::from), 1.0),
        AttribType::Short => scale(call.shorts.map(f64::from), i16::MAX.into()),
        AttribType::UShort => scale(call.ushorts.map(f64::from), u16::MAX.into()),
        AttribType::Byte => scale(call.sbytes.map(f64::from), i8::MAX.into()),
        AttribType::Int => scale(call.ints.map(f64::from), i32::MAX.into()),
        AttribType::UInt => scale(call.uints.map(f64::from), u32::MAX.into()),
        AttribType::Packed => {
            let format = Format::from_gl_attribute(call.type_.0, 4, call.normalized, false);
            let format = format.ok_or_else(|| fault!(Invalid, "its type is unknown"))?;
            let word = call.uints[0].to_le_bytes();
            let unpacked: Vec<_> = format.values(&word).map(|(_, value)| value.as_f64()).collect();
            scale(padded(&unpacked), 1.0)
        }
        _ => scale(call.ubytes.map(f64::from), u8::MAX.into()),
    })
}
