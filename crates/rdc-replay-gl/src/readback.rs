//! What an event draws into, and the texels of any image.

use glow::PixelPackData::Slice;
use rdc_core::format::{Format, Layout as Bits, Numeric};
use rdc_protocol::{Aspect, Subresource, Targets, Texels};

use super::{
    formats::{TexelFormat, UNSWIZZLED, image_bytes},
    framebuffers::{Attachment, DEPTH, Layers, STENCIL},
    images::{Backing, Image, Shape},
    painter::{Canvas, Painter, Stroke},
    plan::Operation,
    prelude::*,
    windows::{depth_of, public_id},
};

const DEPTH_FLOATS: Format = Format::plain("D32", Numeric::Float);

/// A flat texture that is deleted after use.
pub struct Scratch<'a>(&'a Gl, pub Image);

impl<'a> Scratch<'a> {
    pub fn new(gl: &'a Gl, shape: Shape) -> Result<Self> {
        Ok(Self(gl, Image::new(gl, shape)?))
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        self.1.delete(self.0);
    }
}

impl Player {
    pub fn current_targets(&mut self) -> Targets {
        let whole = |image, level: i32, layer: i32| {
            vec![Attachment { image, level: level.cast_unsigned(), layers: Layers::One(layer.cast_unsigned()) }]
        };
        let chunk = self.frame.event(self.at).map(|event| event.chunk);
        let layout = chunk.and_then(|chunk| Layout::of(self.capture.chunk_ids()[chunk as usize]));
        let operation = chunk.map_or(Rc::new(Operation::Nothing), |chunk| self.operation(chunk));
        let attachments = match &*operation {
            _ if matches!(layout, Some(Layout::Present | Layout::CaptureEnd)) => self.attachments(ResourceId::NULL),
            Operation::Run(_, Call::GlBlitNamedFramebuffer(c)) => self.attachments(c.draw_framebuffer),
            Operation::Run(_, Call::GlClearNamedFramebufferfv(c)) => self.attachments(c.framebuffer),
            Operation::Run(_, Call::GlClearNamedFramebufferiv(c)) => self.attachments(c.framebuffer),
            Operation::Run(_, Call::GlClearNamedFramebufferuiv(c)) => self.attachments(c.framebuffer),
            Operation::Run(_, Call::GlClearNamedFramebufferfi(c)) => self.attachments(c.framebuffer),
            Operation::Run(_, Call::GlClearTexImage(c)) => whole(c.texture, c.level, 0),
            Operation::Run(_, Call::GlClearTexSubImage(c)) => whole(c.texture, c.level, c.zoffset),
            Operation::Run(_, Call::GlCopyImageSubData(c)) => whole(c.destination, c.dst_level, c.dst_z),
            Operation::Run(_, Call::GlGenerateTextureMipmapEXT(c)) => whole(c.texture, 0, 0),
            _ => self.attachments(self.framebuffers.draw),
        };
        let mut targets = Targets::default();
        for Attachment { image, level: mip, layers } in attachments {
            let Some(Ok(level)) = self.textures.objects.find(image).map(|image| image.shape.level(mip)) else {
                continue;
            };
            let layer = if let Layers::One(first) | Layers::Views(first, _) = layers { first } else { 0 };
            let of = Subresource { resource: public_id(image), mip, layer, ..Subresource::default() };
            match level.texels.format {
                format if format.has_colour() => targets.colour.push(of),
                format => {
                    let aspect = if format.has_depth() { Aspect::Depth } else { Aspect::Stencil };
                    targets.depth.get_or_insert(Subresource { aspect, ..of });
                }
            }
        }
        targets
    }

    /// In the order of the draw buffers, then depth and stencil.
    fn attachments(&self, id: ResourceId) -> Vec<Attachment> {
        let Ok(framebuffer) = self.framebuffer(id) else { return Vec::new() };
        let colours = (0..DEPTH).filter_map(|index| framebuffer.colour(index));
        colours.chain([DEPTH, STENCIL].map(|slot| framebuffer.attachments[slot])).collect()
    }

    pub fn read_image(&mut self, of: Subresource) -> Result<(Texels, Vec<u8>)> {
        let (gl, id) = (&*self.gl, of.resource);
        let window_depth = self.textures.objects.find(depth_of(id)).filter(|_| of.aspect != Aspect::Colour);
        let image = window_depth.map_or_else(|| self.textures.objects.get(id), Ok)?;
        if let Backing::Buffer { range, .. } = image.backing {
            bail!("texture {id} has no texels of its own: it shows buffer {}", range.buffer);
        }
        let level = image.shape.level(of.mip)?;
        let ([width, height, layers], format, samples) = (level.size, level.texels.format, image.shape.samples);
        ensure!(of.layer < layers, "there is no layer {}: this mip of texture {id} has {layers}", of.layer);
        let sample = of.sample.unwrap_or(0);
        ensure!(sample < samples.max(1), "there is no sample {sample}: texture {id} has {}", samples.max(1));
        let is_bottom_up = !self.windows.is_flipped(id);
        let texels = |format: Format, bytes| {
            let format = format.to_vulkan().with_context(|| format!("{format} cannot be passed on"))?;
            Ok((Texels { of, format, width, height, is_bottom_up }, bytes))
        };
        let aspect = match of.aspect {
            Aspect::Colour if format.has_colour() => Aspect::Colour,
            Aspect::Colour | Aspect::Depth if format.has_depth() => Aspect::Depth,
            Aspect::Colour | Aspect::Stencil if format.has_stencil() => Aspect::Stencil,
            Aspect::Stencil => bail!("texture {id} has no stencil"),
            _ => bail!("texture {id} has no depth"),
        };

        if image.shape.is_void {
            let format = if aspect == Aspect::Depth { DEPTH_FLOATS } else { Format::RGBA8 };
            return texels(format, vec![0; fit(image_bytes(format, [width, height, 1])?)?]);
        }

        // Whatever kind of texture it is, one image of it can be copied into a flat one.
        let shape = Shape::flat(TexelFormat { swizzle: UNSWIZZLED, ..level.texels }, [width, height], samples);
        let flat =
            Scratch::new(gl, Shape { has_fixed_sample_locations: image.shape.has_fixed_sample_locations, ..shape })?;
        unsafe { gl.memory_barrier(gl::ALL_BARRIER_BITS) };
        image.at(of.mip, [0, 0, of.layer]).copy_to(gl, flat.1.at(0, [0; 3]), [width, height, 1])?;
        gl.check().with_context(|| format!("texture {id} cannot be copied"))?;
        let (format, bytes) = gl.aside(|| read_flat(gl, &mut self.painter, &flat.1, aspect, of.sample))?;
        texels(format, bytes)
    }
}

fn read_flat(
    gl: &Gl,
    painter: &mut Painter,
    image: &Image,
    aspect: Aspect,
    sample: Option<u32>,
) -> Result<(Format, Vec<u8>)> {
    let level = image.shape.level(0)?;
    let (texels, format, size) = (level.texels, level.texels.format, [level.size[0], level.size[1]]);
    let [width, height] = size.map(u32::cast_signed);
    let room = |format| Ok::<_, Error>(vec![0; fit(image_bytes(format, level.size)?)?]);
    let read_canvas = |as_format, pixels, kind| {
        let mut bytes = room(as_format)?;
        unsafe { gl.read_pixels(0, 0, width, height, pixels, kind, Slice(Some(&mut bytes))) };
        Ok::<_, Error>((as_format, bytes))
    };
    let is_single = image.shape.samples == 0;

    if aspect == Aspect::Colour && !is_single {
        let single = Scratch::new(gl, Shape::flat(texels, size, 0))?;
        let (from, to) = (Canvas::new(gl, image, 0)?, Canvas::new(gl, &single.1, 0)?);
        match sample {
            Some(sample) => painter.paint(&to, image, sample, Stroke::Colour)?,
            None => unsafe {
                gl.bind_framebuffer(gl::READ_FRAMEBUFFER, Some(from.name));
                gl.blit_framebuffer(0, 0, width, height, 0, 0, width, height, gl::COLOR_BUFFER_BIT, gl::NEAREST);
            },
        }
        return read_flat(gl, painter, &single.1, aspect, None);
    }

    // Desktop GL gives the texels as they are stored.
    let stored = match aspect {
        Aspect::Colour => format.to_vulkan().map(|_| (format, texels.transfer())),
        Aspect::Depth => Some((DEPTH_FLOATS, Some((gl::DEPTH_COMPONENT, gl::FLOAT)))),
        Aspect::Stencil => None,
    };
    if let Some((format, transfer)) = stored.filter(|_| is_single && !gl.is_es) {
        let mut bytes = room(format)?;
        image.bind_to_edit(gl);
        match transfer {
            Some((pixels, kind)) => unsafe {
                gl.get_tex_image(gl::TEXTURE_2D, 0, pixels, kind, Slice(Some(&mut bytes)))
            },
            None => unsafe { gl.ext.glGetCompressedTexImage(gl::TEXTURE_2D, 0, bytes.as_mut_ptr().cast())? },
        }
        return Ok((format, bytes));
    }

    let fits_bytes =
        matches!(format.decompressed().layout, Bits::Plain(fields) if fields.iter().all(|field| field.bits <= 8));
    if aspect == Aspect::Colour && fits_bytes && matches!(format.numeric, Numeric::Unorm | Numeric::Srgb) {
        let as_bytes = Format { numeric: format.numeric, ..Format::RGBA8 };
        if let Ok(_canvas) = Canvas::new(gl, image, 0) {
            return read_canvas(as_bytes, gl::RGBA, gl::UNSIGNED_BYTE);
        }
        let internal = if format.is_srgb() { gl::SRGB8_ALPHA8 } else { gl::RGBA8 };
        let target = Scratch::new(gl, Shape::flat(TexelFormat::new(gl, internal, 0)?, size, 0))?;
        let canvas = Canvas::new(gl, &target.1, 0)?;
        painter.paint(&canvas, image, 0, Stroke::Colour)?;
        return read_canvas(as_bytes, gl::RGBA, gl::UNSIGNED_BYTE);
    }

    // Everything else is fetched, and its bits drawn into the one wide format that every context can read.
    let target = Scratch::new(gl, Shape::flat(TexelFormat::new(gl, gl::RGBA32UI, 0)?, size, 0))?;
    let canvas = Canvas::new(gl, &target.1, 0)?;
    let stroke = if aspect == Aspect::Stencil { Stroke::StencilBits } else { Stroke::Bits };
    painter.paint(&canvas, image, sample.unwrap_or(0), stroke)?;
    let wide = Format::plain("R32G32B32A32", if format.is_integer() { format.numeric } else { Numeric::Float });
    let (wide, bytes) = read_canvas(wide, gl::RGBA_INTEGER, gl::UNSIGNED_INT)?;
    let narrowed = |size: usize| bytes.chunks(16).flat_map(|texel| &texel[..size]).copied().collect();
    Ok(match aspect {
        Aspect::Colour => (wide, bytes),
        Aspect::Depth => (DEPTH_FLOATS, narrowed(4)),
        Aspect::Stencil => (Format::plain("S8", Numeric::Uint), narrowed(1)),
    })
}
