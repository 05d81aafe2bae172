//! A shader's block as the text of a layout, with every offset and stride that reflection gives.

use std::fmt::Write;

use super::Layout;
use crate::{
    shader::{Member, Numeric, Shape, Type},
    text::identifier,
};

/// Types share their parts, so a small shader can declare more members than any text could list.
const MEMBERS: usize = 1024;

/// The text of a [`Layout`] for a buffer that holds `block`.
pub fn declaration(block: &Type) -> String {
    let mut writer = Writer { members_left: MEMBERS };
    let body = writer.body(block.members(), 1).unwrap_or_default();
    let rest = if writer.members_left == 0 { "\n// Further members are left out." } else { "" };
    let text = format!("buffer {} {{\n{body}}};{rest}", identifier(&block.name));
    if Layout::read(&text, None).is_ok() {
        return text;
    }
    // Of a block that is over the limits, the flat form has the first fields.
    match Layout::text_for(block) {
        (flat, 0) => flat,
        _ => String::new(),
    }
}

struct Writer {
    members_left: usize,
}

impl Writer {
    /// A line for each member. `None` if none of them can be shown.
    fn body(&mut self, members: &[Member], depth: usize) -> Option<String> {
        let indent = "    ".repeat(depth);
        let mut body = String::new();
        let mut has_values = false;
        for member in members {
            let Some(members_left) = self.members_left.checked_sub(1) else { break };
            self.members_left = members_left;
            let line = self.member(member, depth);
            has_values |= line.is_some();
            let cause = member.of.doubt().map_or("it has no values to show", |doubt| doubt.text());
            let line = line.unwrap_or_else(|| format!("// {}: {cause}", identifier(&member.name)));
            _ = writeln!(body, "{indent}{line}");
        }
        has_values.then_some(body)
    }

    fn member(&mut self, member: &Member, depth: usize) -> Option<String> {
        let mut of = &member.of;
        let mut lengths = String::new();
        let mut strides = Vec::new();
        while let Shape::Array { element, length, stride } = &of.shape {
            if *length == Some(0) {
                return None;
            }
            _ = write!(lengths, "[{}]", length.map(|length| length.to_string()).unwrap_or_default());
            strides.push(stride.to_string());
            of = element;
        }
        let type_name = match &of.shape {
            Shape::Numeric(numeric) => {
                strides.extend(numeric.matrix.map(|matrix| matrix.stride.to_string()));
                numeric_name(*numeric, &of.name)
            }
            _ => format!("struct {{\n{}{}}}", self.body(of.members(), depth + 1)?, "    ".repeat(depth)),
        };
        let strides = if strides.is_empty() { String::new() } else { format!(" stride {}", strides.join(" ")) };
        Some(format!("{type_name} {}{lengths} @{}{strides};", identifier(&member.name), member.offset))
    }
}

/// In the shader's own language, where `declared` shows that to be GLSL.
fn numeric_name(numeric: Numeric, declared: &str) -> String {
    let name = if declared == numeric.glsl_name() { declared.into() } else { numeric.hlsl_name() };
    if numeric.matrix.is_some_and(|matrix| matrix.is_row_major) { format!("row_major {name}") } else { name }
}
