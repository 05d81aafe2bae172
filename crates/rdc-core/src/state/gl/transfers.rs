//! The calls that write a box of a texture, in one form.

use crate::{
    Blob, ResourceId,
    api::gl::{Call, GLenum},
    contents::{Contents, TextureKind},
    format::Format,
    meaning::gl::cube_face,
};

/// A size that reaches the edge of the mip.
const WHOLE: [u32; 3] = [u32::MAX; 3];

/// An upload, a copy from the read framebuffer, or a clear.
pub struct Transfer {
    pub region: Region,
    /// The call also gives the mip its size and format.
    pub defines_mip: bool,
    pub source: Source,
}

/// A box in one level, in the call's own order of axes.
#[derive(Clone, Copy)]
pub struct Region {
    pub texture: ResourceId,
    /// `GL_NONE` if the call has none.
    pub target: GLenum,
    pub level: u32,
    pub origin: [u32; 3],
    pub size: [u32; 3],
    /// The call is one of those for three dimensions.
    pub is_3d: bool,
}

pub enum Source {
    /// With tight rows. They are empty where the call passed none, or took a whole image from a buffer.
    Stored {
        pixels: Pixels,
        data: Blob,
    },
    UnpackBuffer {
        pixels: Pixels,
        offset: u64,
    },
    ReadFramebuffer {
        corner: [i32; 2],
    },
    /// The one texel of a clear.
    Texel {
        pixels: Pixels,
        data: [u64; 4],
    },
}

/// How a call's pixels are encoded.
#[derive(Clone, Copy)]
pub enum Pixels {
    Plain { format: GLenum, kind: GLenum },
    Compressed(GLenum),
}

impl Pixels {
    /// `None` for one that is not known.
    pub fn format(self) -> Option<Format> {
        match self {
            Self::Plain { format, kind } => Format::from_gl_pixels(format.0, kind.0),
            Self::Compressed(format) => Format::from_gl_internal(format.0),
        }
    }

    /// The call's `format`.
    pub fn name(self) -> GLenum {
        let (Self::Plain { format, .. } | Self::Compressed(format)) = self;
        format
    }
}

impl Region {
    /// `origin` and `size` have as many axes as the call.
    fn new(texture: ResourceId, target: GLenum, level: i32, origin: &[i32], size: &[i32]) -> Self {
        let padded = |given: &[i32], rest| core::array::from_fn(|axis| given.get(axis).map_or(rest, |it| *it as u32));
        let is_3d = size.len() == 3;
        Self { texture, target, level: level.cast_unsigned(), origin: padded(origin, 0), size: padded(size, 1), is_3d }
    }

    /// That of a call that names no target.
    pub fn untargeted(texture: ResourceId, level: i32, origin: [i32; 3], size: [i32; 3]) -> Self {
        Self::new(texture, GLenum::GL_NONE, level, &origin, &size)
    }

    /// Whether the call's second axis runs over layers, as that of a 1D array does.
    pub fn has_rows_for_layers(&self, contents: &Contents) -> bool {
        contents.texture(contents.resolve(self.texture)).is_some_and(|texture| texture.kind == TextureKind::D1)
    }

    /// The same box, with its layers or its face along the third axis.
    pub fn by_layer(mut self, contents: &Contents) -> Self {
        if let Some(face) = cube_face(self.target) {
            self.origin[2] = face;
        } else if self.has_rows_for_layers(contents) {
            self.origin.swap(1, 2);
            self.size.swap(1, 2);
        }
        self
    }
}

impl Transfer {
    pub fn of(call: &Call) -> Option<Self> {
        Self::of_whole_mip(call).or_else(|| Self::of_part(call))
    }

    fn of_whole_mip(call: &Call) -> Option<Self> {
        macro_rules! whole {
            ($c:ident, $size:expr, $source:expr) => {
                Self {
                    region: Region::new($c.texture, $c.target, $c.level, &[], &$size),
                    defines_mip: true,
                    source: $source,
                }
            };
        }
        let plain = |format, kind, data| Source::Stored { pixels: Pixels::Plain { format, kind }, data };
        let compressed = |format, data| Source::Stored { pixels: Pixels::Compressed(format), data };
        let read = |x, y| Source::ReadFramebuffer { corner: [x, y] };
        Some(match call {
            Call::GlTextureImage1DEXT(c) => whole!(c, [c.width], plain(c.format, c.type_, c.pixels)),
            Call::GlTextureImage2DEXT(c) => whole!(c, [c.width, c.height], plain(c.format, c.type_, c.pixels)),
            Call::GlTextureImage3DEXT(c) => whole!(c, [c.width, c.height, c.depth], plain(c.format, c.type_, c.pixels)),
            Call::GlCompressedTextureImage1DEXT(c) => whole!(c, [c.width], compressed(c.internal_format, c.pixels)),
            Call::GlCompressedTextureImage2DEXT(c) => {
                whole!(c, [c.width, c.height], compressed(c.internal_format, c.pixels))
            }
            Call::GlCompressedTextureImage3DEXT(c) => {
                whole!(c, [c.width, c.height, c.depth], compressed(c.internal_format, c.pixels))
            }
            Call::GlCopyTextureImage1DEXT(c) => whole!(c, [c.width], read(c.x, c.y)),
            Call::GlCopyTextureImage2DEXT(c) => whole!(c, [c.width, c.height], read(c.x, c.y)),
            _ => return None,
        })
    }

    fn of_part(call: &Call) -> Option<Self> {
        let part = |region, source| Self { region, defines_mip: false, source };
        macro_rules! region {
            ($c:ident, $origin:expr, $size:expr) => {
                Region::new($c.texture, $c.target, $c.level, &$origin, &$size)
            };
        }
        macro_rules! upload {
            ($c:ident, $pixels:expr, $($offset:ident $side:ident),*) => {{
                let region = Region::new($c.texture, $c.target, $c.level, &[$($c.$offset),*], &[$($c.$side),*]);
                let source = match $c.from_buffer {
                    true => Source::UnpackBuffer { pixels: $pixels, offset: $c.unpack_offset },
                    false => Source::Stored { pixels: $pixels, data: $c.pixels },
                };
                part(region, source)
            }};
        }
        let plain = |format, kind| Pixels::Plain { format, kind };
        let read = |x, y| Source::ReadFramebuffer { corner: [x, y] };
        Some(match call {
            Call::GlTextureSubImage1DEXT(c) => upload!(c, plain(c.format, c.type_), xoffset width),
            Call::GlTextureSubImage2DEXT(c) => upload!(c, plain(c.format, c.type_), xoffset width, yoffset height),
            Call::GlTextureSubImage3DEXT(c) => {
                upload!(c, plain(c.format, c.type_), xoffset width, yoffset height, zoffset depth)
            }
            Call::GlCompressedTextureSubImage1DEXT(c) => upload!(c, Pixels::Compressed(c.format), xoffset width),
            Call::GlCompressedTextureSubImage2DEXT(c) => {
                upload!(c, Pixels::Compressed(c.format), xoffset width, yoffset height)
            }
            Call::GlCompressedTextureSubImage3DEXT(c) => {
                upload!(c, Pixels::Compressed(c.format), xoffset width, yoffset height, zoffset depth)
            }
            Call::GlCopyTextureSubImage1DEXT(c) => part(region!(c, [c.xoffset], [c.width]), read(c.x, c.y)),
            Call::GlCopyTextureSubImage2DEXT(c) => {
                part(region!(c, [c.xoffset, c.yoffset], [c.width, c.height]), read(c.x, c.y))
            }
            Call::GlCopyTextureSubImage3DEXT(c) => {
                part(region!(c, [c.xoffset, c.yoffset, c.zoffset], [c.width, c.height]), read(c.x, c.y))
            }
            Call::GlClearTexImage(c) => {
                let region = Region { size: WHOLE, ..Region::new(c.texture, GLenum::GL_NONE, c.level, &[], &[]) };
                part(region, Source::Texel { pixels: plain(c.format, c.type_), data: c.data })
            }
            Call::GlClearTexSubImage(c) => {
                let origin = [c.xoffset, c.yoffset, c.zoffset];
                let region = Region::untargeted(c.texture, c.level, origin, [c.width, c.height, c.depth]);
                part(region, Source::Texel { pixels: plain(c.format, c.type_), data: c.data })
            }
            _ => return None,
        })
    }
}
