//! The values that vertex attributes have while their arrays are off.

use alloc::vec::Vec;

use super::first_four;
use crate::{
    api::gl::{AttribType, GLRenderState, GlVertexAttrib},
    format::Format,
    state::Components,
};

/// The bits of an `AttribType` that give the type of its values. The others are flags.
const TYPE_MASK: u32 = 0xF;

/// What a `glVertexAttrib` call of any form sets. `None` if it packs its values in a type that is not known.
pub fn constant_set_by(call: &GlVertexAttrib) -> Option<Components> {
    let mut values = stored_values(call)?;
    // The components that the call leaves out are those of (0, 0, 0, 1).
    let given = call.count.clamp(0, 4) as usize;
    values[given..].copy_from_slice(&[0.0, 0.0, 0.0, 1.0][given..]);

    let is_signed = matches!(value_type(call), AttribType::Byte | AttribType::Short | AttribType::Int);
    Some(if has_flag(call, AttribType::Long) {
        Components::Double(values)
    } else if !has_flag(call, AttribType::Integer) {
        Components::Float(values.map(|value| value as f32))
    } else if is_signed {
        Components::Int(values.map(|value| value as i32))
    } else {
        Components::Uint(values.map(|value| value as u32))
    })
}

fn value_type(call: &GlVertexAttrib) -> AttribType {
    AttribType(call.form.0 & TYPE_MASK)
}

fn has_flag(call: &GlVertexAttrib, flag: AttribType) -> bool {
    call.form.0 & flag.0 != 0
}

fn stored_values(call: &GlVertexAttrib) -> Option<[f64; 4]> {
    // `one` is the stored value that normalises to 1.
    let scale = |values: [f64; 4], one: f64| {
        if has_flag(call, AttribType::Normalized) { values.map(|value| (value / one).max(-1.0)) } else { values }
    };
    Some(match value_type(call) {
        AttribType::Double => call.doubles,
        AttribType::Float => call.floats.map(f64::from),
        AttribType::Short => scale(call.shorts.map(f64::from), i16::MAX.into()),
        AttribType::UShort => scale(call.ushorts.map(f64::from), u16::MAX.into()),
        AttribType::Byte => scale(call.sbytes.map(f64::from), i8::MAX.into()),
        AttribType::Int => scale(call.ints.map(f64::from), i32::MAX.into()),
        AttribType::UInt => scale(call.uints.map(f64::from), u32::MAX.into()),
        AttribType::Packed => {
            let format = Format::from_gl_attribute(call.type_.0, 4, call.normalized, false)?;
            let word = call.uints[0].to_le_bytes();
            let unpacked: Vec<_> = format.values(&word).map(|(_, value)| value.as_f64()).collect();
            first_four(&unpacked)
        }
        _ => scale(call.ubytes.map(f64::from), u8::MAX.into()),
    })
}

/// A context's constants, by location.
///
/// GL cannot be asked for a constant's type, so RenderDoc saves the bits of each as floats. Bits that make subnormal
/// floats or NaNs, and no ordinary number, are those of integers.
pub fn saved_constants(state: &GLRenderState) -> impl Iterator<Item = (u32, Components)> {
    let constants = state.attribute_values.iter().map(|saved| {
        let values = [saved.x, saved.y, saved.z, saved.w];
        let has_odd_bits = values.iter().any(|value| value.is_subnormal() || value.is_nan());
        if has_odd_bits && !values.iter().any(|value| value.is_normal()) {
            Components::Int(values.map(|value| value.to_bits().cast_signed()))
        } else {
            Components::Float(values)
        }
    });
    (0..).zip(constants)
}
