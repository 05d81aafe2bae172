//! Names what lies at an offset of a block, a buffer or GL's loose uniforms.

use std::ops::Range;

use super::Listed;
use crate::{Kind, Scalar, Shape, Type, ir::Uniform};

impl Listed {
    /// The scalar, vector or matrix that holds a byte of one of the shader's resources: its name, such as
    /// `lights[2].colour`, the type of its numbers, and its bytes. `None` for padding, and where the code has no layout.
    pub fn name_of_bytes(&self, resource: u32, offset: u32) -> Option<(String, Scalar, Range<u32>)> {
        let resource = self.shader.resources.get(resource as usize)?;
        if resource.kind == Kind::Uniforms {
            let uniform = self.shader.uniforms.iter().find(|uniform| bytes_of(uniform).contains(&offset))?;
            return Some((uniform.name.clone(), uniform.scalar, bytes_of(uniform)));
        }
        let mut name = String::new();
        let mut of = resource.contents.as_ref()?;
        let mut start = 0;
        loop {
            let inside = u64::from(offset) - start;
            match &of.shape {
                Shape::Struct(members) => {
                    let before = members.iter().filter(|member| member.offset <= inside);
                    let member = before.max_by_key(|member| member.offset)?;
                    name = match &*member.name {
                        // The elements of a D3D buffer, and members that were stripped of their names.
                        own if name.is_empty() && (own.is_empty() || own.starts_with('$')) => resource.name.clone(),
                        own if name.is_empty() && own.starts_with('_') && own[1..].parse::<u32>().is_ok() => {
                            format!("{}.{own}", resource.name)
                        }
                        own if name.is_empty() => own.into(),
                        own => format!("{name}.{own}"),
                    };
                    start += member.offset;
                    of = &member.of;
                }
                Shape::Array { element, length, stride } => {
                    let index = inside.checked_div(*stride)?;
                    if length.is_some_and(|length| index >= length.into()) {
                        return None;
                    }
                    name += &format!("[{index}]");
                    start += index * stride;
                    of = element;
                }
                Shape::Numeric(numeric) if inside < of.size => return Some((name, numeric.scalar, span(start, of)?)),
                Shape::Numeric(_) | Shape::Opaque => return None,
            }
        }
    }
}

fn bytes_of(uniform: &Uniform) -> Range<u32> {
    uniform.offset..uniform.offset.saturating_add(uniform.components.saturating_mul(uniform.scalar.size().max(4)))
}

fn span(start: u64, of: &Type) -> Option<Range<u32>> {
    Some(start.try_into().ok()?..start.checked_add(of.size)?.try_into().ok()?)
}
