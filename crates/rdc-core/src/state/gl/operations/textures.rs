//! Uploads, clears and copies that name a texture, and the mips that they make.

use alloc::vec::Vec;

use super::{framebuffers::corners, omitted};
use crate::{
    ResourceId,
    api::gl::{Call, GLenum, GlCopyImageSubData},
    contents::Aspect,
    format::{Channel, Format, Numeric},
    meaning::gl::Unpack,
    state::{
        Aspects, Blit, Bytes, ClearValue, Components, Filter, Operation, Packing, Place, TexelBox, View,
        gl::{
            Gl,
            transfers::{Pixels, Region, Source, Transfer},
        },
    },
};

/// More layers than any driver gives a 1D array.
const MOST_LAYERS: u32 = 1 << 14;

impl Gl {
    pub(super) fn operate_on_textures(&self, call: &Call, out: &mut Vec<Operation>) {
        if let Some(transfer) = Transfer::of(call) {
            self.respecify(transfer.region.texture, out);
            return self.transfer(&transfer, out);
        }
        match call {
            Call::GlCopyImageSubData(c) => out.push(self.copy_image(c)),
            Call::GlGenerateTextureMipmapEXT(c) => {
                self.respecify(c.texture, out);
                out.extend(self.generate_mips(c.texture));
            }
            Call::WglDXLockObjectsNV(c) if c.target != GLenum::GL_NONE => {
                out.push(omitted("a texture that Direct3D hands over", c.resource));
            }
            _ => {}
        }
    }

    fn respecify(&self, texture: ResourceId, out: &mut Vec<Operation>) {
        let target = self.textures.target(texture).unwrap_or(GLenum::GL_TEXTURE_2D);
        out.extend(self.textures.reshaped.iter().map(|image| match Format::from_gl_internal(image.format.0) {
            Some(format) => Operation::Respecify { texture, mip: image.level, size: image.shape(target), format },
            None => omitted(format_args!("a texture in the format {}", image.format), texture),
        }));
    }

    /// A box whose third axis runs over layers, in the texture that holds its texels. No call here converts sRGB.
    fn boxed(&self, region: Region) -> TexelBox {
        let whole = View::of(&self.contents, region.texture);
        let view = View { mip: whole.mip.saturating_add(region.level), ..whole };
        let [x, y, layer] = region.origin;
        let [width, height, layers] = region.size;
        TexelBox {
            origin: [x, y, view.layer.saturating_add(layer)],
            // The slices of a 3D view are not its layers.
            size: [width, height, if layers == u32::MAX { self.slices_of(&view) } else { layers }],
            ..self.texels(&view, false)
        }
    }

    /// How many layers a view has, or `u32::MAX` for all that its texture has.
    fn slices_of(&self, view: &View) -> u32 {
        let is_layered = self.contents.texture(view.resource).is_some_and(|texture| texture.layers > 1);
        view.layers.filter(|_| is_layered).unwrap_or(u32::MAX)
    }

    fn transfer(&self, transfer: &Transfer, out: &mut Vec<Operation>) {
        let region = transfer.region;
        if region.size.contains(&0) {
            return;
        }
        let target = self.boxed(region.by_layer(&self.contents));
        let buffer = self.bindings.buffer(GLenum::GL_PIXEL_UNPACK_BUFFER);
        let unknown = |pixels: Pixels| omitted(format_args!("pixels in the format {}", pixels.name()), target.resource);
        match transfer.source {
            Source::Stored { data, .. } if data.is_empty() => {
                let what = "an upload of a whole image from a buffer, whose offset the capture lacks";
                out.extend(buffer.non_null().map(|_| omitted(what, target.resource)));
            }
            Source::Stored { pixels, data } => out.push(pixels.format().map_or_else(
                || unknown(pixels),
                |format| self.upload(region, format, &Unpack::default(), |_| Bytes::Stored(data)),
            )),
            Source::UnpackBuffer { pixels, .. } if self.swaps_bytes_of(pixels) => {
                out.push(omitted("an upload from a buffer with swapped bytes", target.resource));
            }
            Source::UnpackBuffer { pixels, offset } => {
                let at = |start| Bytes::At(Place::Buffer { resource: buffer, offset: offset.saturating_add(start) });
                let upload = |format| self.upload(region, format, &self.bindings.unpack, at);
                out.push(pixels.format().map_or_else(|| unknown(pixels), upload));
            }
            Source::ReadFramebuffer { corner } => self.copy_from_framebuffer(region, corner, out),
            Source::Texel { pixels, data } => match pixels.format() {
                Some(format) => clear(target, format, data.map(u64::to_le_bytes).as_flattened(), out),
                None => out.push(unknown(pixels)),
            },
        }
    }

    fn swaps_bytes_of(&self, pixels: Pixels) -> bool {
        let is_wide = |kind| !matches!(kind, GLenum::GL_BYTE | GLenum::GL_UNSIGNED_BYTE);
        self.bindings.unpack.swaps_bytes() && matches!(pixels, Pixels::Plain { kind, .. } if is_wide(kind))
    }

    /// `source` gives the bytes that start so far past the call's pointer.
    fn upload(&self, region: Region, format: Format, unpack: &Unpack, source: impl Fn(u64) -> Bytes) -> Operation {
        let footprint = unpack.footprint(format, region.size, region.is_3d);
        let row_pitch = footprint.row_stride;
        let slice_pitch = if region.has_rows_for_layers(&self.contents) { row_pitch } else { footprint.image_stride };
        let aspect = match Aspects::of_format(format) {
            Aspects::DEPTH => Aspect::Depth,
            Aspects::STENCIL => Aspect::Stencil,
            _ => Aspect::All,
        };
        Operation::Upload {
            source: source(footprint.start),
            packing: Packing { format, row_pitch, slice_pitch },
            target: TexelBox { aspect, ..self.boxed(region.by_layer(&self.contents)) },
        }
    }

    /// The texture's format chooses the buffer that is read. Each row goes to a layer of a 1D array.
    fn copy_from_framebuffer(&self, region: Region, [x, y]: [i32; 2], out: &mut Vec<Operation>) {
        let target = self.boxed(region.by_layer(&self.contents));
        let written = View { format: target.format, mip: target.mip, ..View::whole(target.resource) };
        let wanted = self.format_of(&written).map_or(Aspects::COLOUR, Aspects::of_format);
        let end =
            |[x, y]: [i32; 2]| [x.saturating_add_unsigned(target.size[0]), y.saturating_add_unsigned(target.size[1])];
        let to = [target.origin[0].cast_signed(), target.origin[1].cast_signed()];
        for source in self.read_images(self.framebuffers.read, wanted) {
            out.extend((0..target.size[2].min(MOST_LAYERS)).map(|layer| {
                let from = [x, y.saturating_add_unsigned(layer)];
                Operation::Blit(Blit {
                    source: self.texels(&source, false),
                    target: TexelBox { aspect: source.aspect, ..target },
                    from: corners(from, end(from), source.layer),
                    to: corners(to, end(to), target.origin[2].saturating_add(layer)),
                    filter: Filter::Nearest,
                })
            }));
        }
    }

    /// Its third axis runs over layers for every kind of texture.
    fn copy_image(&self, call: &GlCopyImageSubData) -> Operation {
        let size = [call.width, call.height, call.depth];
        let boxed = |texture, level, origin| self.boxed(Region::untargeted(texture, level, origin, size));
        Operation::Copy {
            source: boxed(call.source, call.src_level, [call.src_x, call.src_y, call.src_z]),
            target: boxed(call.destination, call.dst_level, [call.dst_x, call.dst_y, call.dst_z]),
        }
    }

    fn generate_mips(&self, texture: ResourceId) -> Option<Operation> {
        let view = self.textures.get(texture)?.view(&self.contents);
        let mips = view.mips.filter(|&mips| mips > 1)?;
        let layers = Some(self.slices_of(&view));
        Some(Operation::GenerateMips { base: TexelBox::of(&View { aspect: Aspect::All, layers, ..view }), mips })
    }
}

/// Fills a box with one texel, which is given as an upload's pixels are.
fn clear(target: TexelBox, format: Format, texel: &[u8], out: &mut Vec<Operation>) {
    let mut fill = |aspect, value| out.push(Operation::Clear { target: TexelBox { aspect, ..target }, value });
    let mut colour = [0.0, 0.0, 0.0, 1.0];
    for (channel, value) in format.values(texel) {
        let value = value.as_f64();
        match channel {
            Channel::Depth => fill(Aspect::Depth, ClearValue::Depth(value as f32)),
            Channel::Stencil => fill(Aspect::Stencil, ClearValue::Stencil { value: value as u8, write_mask: 0xFF }),
            Channel::Red => colour[0] = value,
            Channel::Green => colour[1] = value,
            Channel::Blue => colour[2] = value,
            Channel::Alpha => colour[3] = value,
            Channel::Luminance => colour[..3].fill(value),
            Channel::Intensity => colour.fill(value),
            _ => {}
        }
    }
    if format.has_colour() {
        let value = match format.numeric {
            Numeric::Uint => Components::Uint(colour.map(|value| value as u32)),
            Numeric::Sint => Components::Int(colour.map(|value| value as i32)),
            _ => Components::Float(colour.map(|value| value as f32)),
        };
        fill(Aspect::All, ClearValue::Colour { value, write_mask: 0xF });
    }
}
