//! The calls that name a texture's images.

use crate::{
    ResourceId,
    api::gl::{Call, GLenum},
    contents::TextureKind,
    meaning::gl::cube_face,
    state::{
        Aspects, Images, Role,
        gl::Gl,
        usage::{REST, Recorder},
    },
};

/// A stretch along one of a call's axes.
#[derive(Clone, Copy)]
struct Axis {
    offset: i32,
    size: i32,
}

const FIRST: Axis = Axis { offset: 0, size: 1 };

/// A box in one level, as far as it chooses images.
#[derive(Clone, Copy)]
struct Part {
    texture: ResourceId,
    target: GLenum,
    level: i32,
    y: Axis,
    z: Axis,
}

/// The part that a call with so many dimensions names.
macro_rules! part {
    ($c:ident, 1) => {
        Part { texture: $c.texture, target: $c.target, level: $c.level, y: FIRST, z: FIRST }
    };
    ($c:ident, 2) => {
        Part { y: Axis { offset: $c.yoffset, size: $c.height }, ..part!($c, 1) }
    };
    ($c:ident, 3) => {
        Part { z: Axis { offset: $c.zoffset, size: $c.depth }, ..part!($c, 2) }
    };
    ($c:ident, untargeted) => {
        Part {
            texture: $c.texture,
            target: GLenum::GL_NONE,
            level: $c.level,
            y: Axis { offset: $c.yoffset, size: $c.height },
            z: Axis { offset: $c.zoffset, size: $c.depth },
        }
    };
}

impl Gl {
    pub(super) fn touch_textures(&self, call: &Call, out: &mut Recorder) {
        self.touch_uploads(call, out);
        let mut copy = |texture, images| {
            self.touch_read_buffer(texture, out);
            out.images(texture, images, Role::CopyDestination);
        };
        match call {
            Call::GlCopyTextureImage1DEXT(c) => copy(c.texture, level(c.target, c.level)),
            Call::GlCopyTextureImage2DEXT(c) => copy(c.texture, level(c.target, c.level)),
            Call::GlCopyTextureSubImage1DEXT(c) => copy(c.texture, self.images(part!(c, 1))),
            Call::GlCopyTextureSubImage2DEXT(c) => copy(c.texture, self.images(part!(c, 2))),
            Call::GlCopyTextureSubImage3DEXT(c) => {
                copy(c.texture, self.images(Part { z: Axis { offset: c.zoffset, size: 1 }, ..part!(c, 2) }));
            }
            Call::GlCopyImageSubData(c) => {
                let slices = |level, offset| layers(level, Axis { offset, size: c.depth });
                out.images(c.source, slices(c.src_level, c.src_z), Role::CopySource);
                out.images(c.destination, slices(c.dst_level, c.dst_z), Role::CopyDestination);
            }
            Call::GlGenerateTextureMipmapEXT(c) => self.touch_mips(c.texture, out),
            Call::GlClearTexImage(c) => out.images(c.texture, level(GLenum::GL_NONE, c.level), Role::Clear),
            Call::GlClearTexSubImage(c) => out.images(c.texture, self.images(part!(c, untargeted)), Role::Clear),
            Call::GlInvalidateTexImage(c) => out.images(c.texture, level(GLenum::GL_NONE, c.level), Role::Discard),
            Call::GlInvalidateTexSubImage(c) => out.images(c.texture, self.images(part!(c, untargeted)), Role::Discard),
            _ => {}
        }
    }

    /// The base level fills those after it, as far as the greatest level.
    fn touch_mips(&self, texture: ResourceId, out: &mut Recorder) {
        let (base, greatest) = self.textures.get(texture).map_or(0..=u32::MAX, |it| it.levels()).into_inner();
        out.images(texture, Images::in_mip(base), Role::CopySource);
        if base < greatest {
            out.images(texture, Images { mip: base + 1, mips: greatest - base, ..Images::ALL }, Role::CopyDestination);
        }
    }

    fn touch_uploads(&self, call: &Call, out: &mut Recorder) {
        let unpack_buffer = || self.bindings.buffer(GLenum::GL_PIXEL_UNPACK_BUFFER);
        // The capture keeps no offset for a whole image that comes from a buffer.
        macro_rules! whole {
            ($c:ident) => {{
                let role = if unpack_buffer().is_null() { Role::Upload } else { Role::CopyDestination };
                out.whole(unpack_buffer(), Role::CopySource);
                out.images($c.texture, level($c.target, $c.level), role);
            }};
        }
        macro_rules! partial {
            ($c:ident, $dimensions:tt) => {{
                let images = Images { aspects: aspects($c.format), ..self.images(part!($c, $dimensions)) };
                if $c.from_buffer {
                    out.bytes(unpack_buffer(), $c.unpack_offset, REST, Role::CopySource);
                }
                out.images($c.texture, images, if $c.from_buffer { Role::CopyDestination } else { Role::Upload });
            }};
        }
        match call {
            Call::GlTextureImage1DEXT(c) => whole!(c),
            Call::GlTextureImage2DEXT(c) => whole!(c),
            Call::GlTextureImage3DEXT(c) => whole!(c),
            Call::GlCompressedTextureImage1DEXT(c) => whole!(c),
            Call::GlCompressedTextureImage2DEXT(c) => whole!(c),
            Call::GlCompressedTextureImage3DEXT(c) => whole!(c),
            Call::GlTextureSubImage1DEXT(c) => partial!(c, 1),
            Call::GlTextureSubImage2DEXT(c) => partial!(c, 2),
            Call::GlTextureSubImage3DEXT(c) => partial!(c, 3),
            Call::GlCompressedTextureSubImage1DEXT(c) => partial!(c, 1),
            Call::GlCompressedTextureSubImage2DEXT(c) => partial!(c, 2),
            Call::GlCompressedTextureSubImage3DEXT(c) => partial!(c, 3),
            _ => {}
        }
    }

    /// The layers of a 1D array are its rows.
    fn images(&self, part: Part) -> Images {
        if cube_face(part.target).is_some() {
            return level(part.target, part.level);
        }
        let texture = self.contents.texture(self.contents.resolve(part.texture));
        let is_row = texture.is_some_and(|texture| texture.kind == TextureKind::D1);
        layers(part.level, if is_row { part.y } else { part.z })
    }
}

/// A whole level, or one face of it.
fn level(target: GLenum, level: i32) -> Images {
    let all = Images::in_mip(level.cast_unsigned());
    cube_face(target).map_or(all, |layer| Images { layer, layers: 1, ..all })
}

fn layers(level: i32, axis: Axis) -> Images {
    Images {
        layer: axis.offset.cast_unsigned(),
        layers: axis.size.cast_unsigned(),
        ..Images::in_mip(level.cast_unsigned())
    }
}

/// What pixels of a format can fill.
fn aspects(format: GLenum) -> Aspects {
    match format {
        GLenum::GL_DEPTH_COMPONENT => Aspects::DEPTH,
        GLenum::GL_STENCIL_INDEX => Aspects::STENCIL,
        _ => Aspects::ALL,
    }
}
