//! The calls that name a texture's images.

use crate::{
    ResourceId,
    api::gl::{Call, GLenum},
    meaning::gl::cube_face,
    state::{
        Aspects, Images, Role,
        gl::{
            Gl,
            transfers::{Region, Source, Transfer},
        },
        usage::{REST, Recorder},
    },
};

impl Gl {
    pub(super) fn touch_textures(&self, call: &Call, out: &mut Recorder) {
        if let Some(transfer) = Transfer::of(call) {
            return self.touch_transfer(&transfer, out);
        }
        match call {
            Call::GlCopyImageSubData(c) => {
                let slices = |level: i32, offset: i32| Images {
                    layer: offset.cast_unsigned(),
                    layers: c.depth.cast_unsigned(),
                    ..Images::in_mip(level.cast_unsigned())
                };
                out.images(c.source, slices(c.src_level, c.src_z), Role::CopySource);
                out.images(c.destination, slices(c.dst_level, c.dst_z), Role::CopyDestination);
            }
            Call::GlGenerateTextureMipmapEXT(c) => self.touch_mips(c.texture, out),
            Call::GlInvalidateTexImage(c) => {
                out.images(c.texture, Images::in_mip(c.level.cast_unsigned()), Role::Discard);
            }
            Call::GlInvalidateTexSubImage(c) => {
                let origin = [c.xoffset, c.yoffset, c.zoffset];
                let region = Region::untargeted(c.texture, c.level, origin, [c.width, c.height, c.depth]);
                out.images(c.texture, self.images(region), Role::Discard);
            }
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

    fn touch_transfer(&self, &Transfer { region, defines_mip, ref source }: &Transfer, out: &mut Recorder) {
        let unpack_buffer = self.bindings.buffer(GLenum::GL_PIXEL_UNPACK_BUFFER);
        let is_whole = defines_mip && cube_face(region.target).is_none();
        let mut images = if is_whole { Images::in_mip(region.level) } else { self.images(region) };
        let role = match *source {
            // The capture keeps no offset for a whole image that comes from a buffer.
            Source::Stored { .. } if defines_mip => {
                out.whole(unpack_buffer, Role::CopySource);
                if unpack_buffer.is_null() { Role::Upload } else { Role::CopyDestination }
            }
            Source::Stored { pixels, .. } => {
                images.aspects = aspects(pixels.name());
                Role::Upload
            }
            Source::UnpackBuffer { pixels, offset } => {
                images.aspects = aspects(pixels.name());
                out.bytes(unpack_buffer, offset, REST, Role::CopySource);
                Role::CopyDestination
            }
            Source::ReadFramebuffer { .. } => {
                self.touch_read_buffer(region.texture, out);
                Role::CopyDestination
            }
            Source::Texel { .. } => Role::Clear,
        };
        out.images(region.texture, images, role);
    }

    fn images(&self, region: Region) -> Images {
        let Region { level, origin: [.., layer], size: [.., layers], .. } = region.by_layer(&self.contents);
        Images { layer, layers, ..Images::in_mip(level) }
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
