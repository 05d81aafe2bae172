//! The calls that write to a range of a buffer.

use crate::{
    Blob, ResourceId,
    api::gl::{Call, GLenum, Layout},
    format::Format,
    frame::Pattern,
};

/// What one call writes.
pub(crate) struct BufferWrite {
    pub buffer: ResourceId,
    pub offset: u64,
    /// `u64::MAX` for the rest of the buffer.
    pub size: u64,
    pub content: BufferContent,
}

pub(crate) enum BufferContent {
    Stored(Blob),
    Copied {
        buffer: ResourceId,
        offset: u64,
    },
    /// `None` if the call's texel cannot be converted.
    Filled(Option<Pattern>),
    /// A parameter of a query, such as its result.
    Queried {
        query: ResourceId,
        parameter: GLenum,
    },
}

impl BufferWrite {
    /// Whether calls of a layout write part of a buffer that they do not allocate.
    pub fn is_made_by(layout: Layout) -> bool {
        use Layout::*;
        matches!(
            layout,
            GlNamedBufferSubDataEXT
                | GlUnmapNamedBufferEXT
                | GlFlushMappedNamedBufferRangeEXT
                | GlNamedCopyBufferSubDataEXT
                | GlClearNamedBufferDataEXT
                | GlClearNamedBufferSubDataEXT
                | GlGetQueryBufferObjectiv
                | GlGetQueryBufferObjectuiv
                | GlGetQueryBufferObjecti64v
                | GlGetQueryBufferObjectui64v
        )
    }

    pub fn of(call: &Call) -> Option<Self> {
        let stored =
            |buffer, offset, data: Blob| Self { buffer, offset, size: data.size, content: BufferContent::Stored(data) };
        macro_rules! queried {
            ($c:ident, $size:expr) => {{
                let content = BufferContent::Queried { query: $c.query, parameter: $c.pname };
                Self { buffer: $c.buffer, offset: $c.offset, size: $size, content }
            }};
        }
        Some(match call {
            Call::GlNamedBufferDataEXT(c) => stored(c.buffer, 0, c.data),
            Call::GlNamedBufferStorageEXT(c) => stored(c.buffer, 0, c.data),
            Call::GlNamedBufferSubDataEXT(c) => stored(c.buffer, c.offset, c.data),
            Call::GlUnmapNamedBufferEXT(c) => {
                let changed = c.data.slice(0, c.diff_end.checked_sub(c.diff_start)?)?;
                stored(c.buffer, c.offset.checked_add(c.diff_start)?, changed)
            }
            Call::GlFlushMappedNamedBufferRangeEXT(c) => stored(c.buffer, c.map_offset.checked_add(c.offset)?, c.data),
            Call::WglDXLockObjectsNV(c) if c.target == GLenum::GL_NONE => stored(c.resource, 0, c.contents),
            Call::GlNamedCopyBufferSubDataEXT(c) => {
                let content = BufferContent::Copied { buffer: c.read_buffer, offset: c.read_offset };
                Self { buffer: c.write_buffer, offset: c.write_offset, size: c.size, content }
            }
            Call::GlClearNamedBufferDataEXT(c) => {
                let content = BufferContent::Filled(cleared(c.internal_format, c.format, c.type_, c.data));
                Self { buffer: c.buffer, offset: 0, size: u64::MAX, content }
            }
            Call::GlClearNamedBufferSubDataEXT(c) => {
                let content = BufferContent::Filled(cleared(c.internal_format, c.format, c.type_, c.data));
                Self { buffer: c.buffer, offset: c.offset, size: c.size, content }
            }
            Call::GlGetQueryBufferObjectiv(c) => queried!(c, 4),
            Call::GlGetQueryBufferObjectuiv(c) => queried!(c, 4),
            Call::GlGetQueryBufferObjecti64v(c) => queried!(c, 8),
            Call::GlGetQueryBufferObjectui64v(c) => queried!(c, 8),
            _ => return None,
        })
    }
}

/// The texel, given as pixels are, in the buffer's format. Zero is the same in every format.
fn cleared(internal_format: GLenum, format: GLenum, kind: GLenum, texel: [u64; 4]) -> Option<Pattern> {
    let converted = || {
        let given = Format::from_gl_pixels(format.0, kind.0)?;
        let bytes = texel.map(u64::to_le_bytes);
        Pattern::converted(Format::from_gl_internal(internal_format.0)?, given, bytes.as_flattened())
    };
    if texel == [0; 4] { Some(Pattern::word(0)) } else { converted() }
}
