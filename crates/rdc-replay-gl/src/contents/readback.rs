//! Reads the bytes of any buffer, and the texels of any image.
//!
//! # Safety
//!
//! Texels are read in the spare context, which has tight rows and no pack buffer. Each read goes into a vector that is
//! sized for the whole image in the format that is asked for.

use glow::{self as gl, HasContext, PixelPackData::Slice};
use rdc_core::{
    ResourceId,
    format::{Format, Layout, Numeric},
};
use rdc_protocol::{Aspect, Subresource, Texels};
use rdc_replay::{Image, Result, fault, require};

use super::blitter::{Blit, Blitter};
use crate::{
    driver::{
        Gl,
        checks::fit,
        formats::{TexelFormat, Transfer, image_bytes},
    },
    objects::{
        Objects,
        render_target::RenderTarget,
        textures::{Backing, Location, Scratch, Shape, Texture, TextureKey, copy_texels},
    },
};

const DEPTH_FLOATS: Format = Format::plain("D32", Numeric::Float);
const STENCIL_BYTES: Format = Format::plain("S8", Numeric::Uint);

/// Texels as they came back.
struct Plane {
    format: Format,
    bytes: Vec<u8>,
}

impl Plane {
    fn zeroed(format: Format, [width, height]: [u32; 2]) -> Result<Self> {
        let size = image_bytes(format, [width, height, 1])?;
        Ok(Self { format, bytes: vec![0; fit(size)?] })
    }

    /// Keeps the start of each texel, as much as the narrower `format` has.
    fn narrowed(self, format: Format) -> Self {
        let kept = format.block_bytes() as usize;
        let texels = self.bytes.chunks(self.format.block_bytes() as usize);
        Self { format, bytes: texels.flat_map(|texel| &texel[..kept]).copied().collect() }
    }
}

/// Gives fewer than `size` bytes where the buffer ends sooner.
pub fn read_buffer(gl: &Gl, objects: &Objects, id: ResourceId, offset: u64, size: u64) -> Result<Vec<u8>> {
    let buffer = objects.buffers.records.get(id)?;
    let left = buffer.size.saturating_sub(offset);
    buffer.read(gl, offset, size.min(left))
}

pub fn read_texture(gl: &Gl, objects: &Objects, blitter: &mut Blitter, of: Subresource) -> Result<Image> {
    let id = of.resource;
    let texture = find_texture(objects, of)?;
    let level = texture.shape.level(of.mip)?;
    let [width, height, layers] = level.size;
    require!(of.layer < layers, BadRequest, "there is no layer {}: this mip of texture {id} has {layers}", of.layer);
    let sample = of.sample.unwrap_or(0);
    let samples = texture.shape.samples.max(1);
    require!(sample < samples, BadRequest, "there is no sample {sample}: texture {id} has {samples}");
    let aspect = choose_aspect(level.texels.format, of)?;

    let Plane { format, bytes } = if texture.shape.is_refused {
        let format = if aspect == Aspect::Depth { DEPTH_FLOATS } else { Format::RGBA8 };
        Plane::zeroed(format, [width, height])?
    } else {
        let flat = flatten(gl, texture, of)?;
        gl.in_spare_context(|| FlatImage::new(gl, &flat)?.read(blitter, aspect, of.sample))?
    };
    let format = format.to_vulkan().ok_or_else(|| fault!(Unsupported, "{format} cannot be passed on"))?;
    let is_bottom_up = !objects.framebuffers.windows.is_flipped(id);
    Ok(Image { texels: Texels { of, format, width, height, is_bottom_up }, bytes })
}

fn find_texture(objects: &Objects, of: Subresource) -> Result<&Texture> {
    let id = of.resource;
    let textures = &objects.textures.records;
    let texture = match textures.find(TextureKey::WindowDepth(id)) {
        Some(window_depth) if of.aspect != Aspect::Colour => window_depth,
        _ => textures.get(id)?,
    };
    if let Backing::Buffer { range, .. } = texture.backing {
        return Err(fault!(BadRequest, "texture {id} has no texels of its own: it shows buffer {}", range.buffer));
    }
    Ok(texture)
}

/// Colour is the default aspect, so it stands for whichever the texture has.
fn choose_aspect(format: Format, of: Subresource) -> Result<Aspect> {
    match of.aspect {
        Aspect::Colour if format.has_colour() => Ok(Aspect::Colour),
        Aspect::Colour | Aspect::Depth if format.has_depth() => Ok(Aspect::Depth),
        Aspect::Colour | Aspect::Stencil if format.has_stencil() => Ok(Aspect::Stencil),
        Aspect::Stencil => Err(fault!(BadRequest, "texture {} has no stencil", of.resource)),
        _ => Err(fault!(BadRequest, "texture {} has no depth", of.resource)),
    }
}

/// Copies one image of any kind of texture into a flat one.
fn flatten<'a>(gl: &'a Gl, texture: &Texture, of: Subresource) -> Result<Scratch<'a>> {
    let level = texture.shape.level(of.mip)?;
    let [width, height, _] = level.size;
    let mut shape = Shape::flat(level.texels.unswizzled(), [width, height], texture.shape.samples);
    shape.has_fixed_sample_locations = texture.shape.has_fixed_sample_locations;
    let flat = Scratch::new(gl, shape)?;

    unsafe { gl.memory_barrier(gl::ALL_BARRIER_BITS) };
    let from = Location { texture, level: of.mip, origin: [0, 0, of.layer] };
    copy_texels(gl, from, Location::start_of(&flat, 0), [width, height, 1])?;
    gl.check().map_err(|fault| fault.about(format!("texture {} cannot be copied", of.resource)))?;
    Ok(flat)
}

/// A 2D texture with one mip, to be read in the spare context.
struct FlatImage<'a> {
    gl: &'a Gl,
    texture: &'a Texture,
    texels: TexelFormat,
    size: [u32; 2],
}

impl<'a> FlatImage<'a> {
    fn new(gl: &'a Gl, texture: &'a Texture) -> Result<Self> {
        let level = texture.shape.level(0)?;
        let [width, height, _] = level.size;
        Ok(Self { gl, texture, texels: level.texels, size: [width, height] })
    }

    /// Reads by the most direct way that this context has. A `sample` of `None` resolves colour.
    fn read(&self, blitter: &mut Blitter, aspect: Aspect, sample: Option<u32>) -> Result<Plane> {
        let format = self.texels.format;
        let is_multisampled = self.texture.shape.samples > 0;
        // Desktop GL gives the texels as they are stored.
        let can_get_image = !is_multisampled && !self.gl.is_es;
        match aspect {
            Aspect::Colour if is_multisampled => {
                let single = self.resolve(blitter, sample)?;
                FlatImage::new(self.gl, &single)?.read(blitter, aspect, None)
            }
            Aspect::Colour if can_get_image && format.to_vulkan().is_some() => self.get_colour(),
            Aspect::Colour if fits_rgba8(format) => self.read_as_rgba8(blitter),
            Aspect::Colour => self.read_bits(blitter, 0, Blit::Bits),
            Aspect::Depth if can_get_image => self.get_depth(),
            Aspect::Depth => Ok(self.read_bits(blitter, sample.unwrap_or(0), Blit::Bits)?.narrowed(DEPTH_FLOATS)),
            Aspect::Stencil => {
                Ok(self.read_bits(blitter, sample.unwrap_or(0), Blit::StencilBits)?.narrowed(STENCIL_BYTES))
            }
        }
    }

    /// Makes a texture of one sample, or of the resolve of all.
    fn resolve(&self, blitter: &mut Blitter, sample: Option<u32>) -> Result<Scratch<'a>> {
        let gl = self.gl;
        let single = Scratch::new(gl, Shape::flat(self.texels, self.size, 0))?;
        let from = RenderTarget::new(gl, self.texture, 0)?;
        let to = RenderTarget::new(gl, &single, 0)?;
        let [width, height] = self.size.map(u32::cast_signed);
        match sample {
            Some(sample) => blitter.blit(&to, self.texture, sample, Blit::Colour)?,
            None => unsafe {
                gl.bind_framebuffer(gl::READ_FRAMEBUFFER, Some(from.name));
                gl.blit_framebuffer(0, 0, width, height, 0, 0, width, height, gl::COLOR_BUFFER_BIT, gl::NEAREST);
            },
        }
        Ok(single)
    }

    /// Only for desktop GL.
    fn get_colour(&self) -> Result<Plane> {
        let gl = self.gl;
        let mut plane = Plane::zeroed(self.texels.format, self.size)?;
        self.texture.bind_to_edit(gl);
        match self.texels.transfer() {
            Some(Transfer { format, data_type }) => unsafe {
                gl.get_tex_image(gl::TEXTURE_2D, 0, format, data_type, Slice(Some(&mut plane.bytes)));
            },
            None => unsafe { gl.ext.glGetCompressedTexImage(gl::TEXTURE_2D, 0, plane.bytes.as_mut_ptr().cast()) }?,
        }
        Ok(plane)
    }

    /// Only for desktop GL.
    fn get_depth(&self) -> Result<Plane> {
        let gl = self.gl;
        let mut plane = Plane::zeroed(DEPTH_FLOATS, self.size)?;
        self.texture.bind_to_edit(gl);
        unsafe { gl.get_tex_image(gl::TEXTURE_2D, 0, gl::DEPTH_COMPONENT, gl::FLOAT, Slice(Some(&mut plane.bytes))) };
        Ok(plane)
    }

    fn read_as_rgba8(&self, blitter: &mut Blitter) -> Result<Plane> {
        let stored = self.texels.format;
        let format = Format { numeric: stored.numeric, ..Format::RGBA8 };
        let transfer = Transfer { format: gl::RGBA, data_type: gl::UNSIGNED_BYTE };
        // A format that the driver cannot draw into is drawn into one that it can.
        if let Ok(target) = RenderTarget::new(self.gl, self.texture, 0) {
            return unsafe { self.read_pixels(&target, format, transfer) };
        }
        let copy = self.scratch(if stored.is_srgb() { gl::SRGB8_ALPHA8 } else { gl::RGBA8 })?;
        let target = RenderTarget::new(self.gl, &copy, 0)?;
        blitter.blit(&target, self.texture, 0, Blit::Colour)?;
        unsafe { self.read_pixels(&target, format, transfer) }
    }

    /// Fetches each texel, and draws its bits into the one wide format that every context can read.
    fn read_bits(&self, blitter: &mut Blitter, sample: u32, blit: Blit) -> Result<Plane> {
        let copy = self.scratch(gl::RGBA32UI)?;
        let target = RenderTarget::new(self.gl, &copy, 0)?;
        blitter.blit(&target, self.texture, sample, blit)?;
        let stored = self.texels.format;
        let format = Format::plain("R32G32B32A32", if stored.is_integer() { stored.numeric } else { Numeric::Float });
        let transfer = Transfer { format: gl::RGBA_INTEGER, data_type: gl::UNSIGNED_INT };
        unsafe { self.read_pixels(&target, format, transfer) }
    }

    /// A texture of the same size.
    fn scratch(&self, internal: u32) -> Result<Scratch<'a>> {
        let texels = TexelFormat::new(self.gl, internal, None)?;
        Scratch::new(self.gl, Shape::flat(texels, self.size, 0))
    }

    /// # Safety
    /// A texel of `transfer` is no larger than one of `format`.
    unsafe fn read_pixels(&self, target: &RenderTarget, format: Format, transfer: Transfer) -> Result<Plane> {
        let mut plane = Plane::zeroed(format, self.size)?;
        let [width, height] = self.size.map(u32::cast_signed);
        let bytes = Slice(Some(&mut plane.bytes[..]));
        unsafe { target.gl.read_pixels(0, 0, width, height, transfer.format, transfer.data_type, bytes) };
        Ok(plane)
    }
}

/// Whether four normalised bytes hold a format's texels without loss.
fn fits_rgba8(format: Format) -> bool {
    let is_narrow = match format.decompressed().layout {
        Layout::Plain(fields) => fields.iter().all(|field| field.bits <= 8),
        _ => false,
    };
    is_narrow && matches!(format.numeric, Numeric::Unorm | Numeric::Srgb)
}
