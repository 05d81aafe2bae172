//! Uploads to textures, copies between them, and mip generation.

use std::{borrow::Cow, ffi::c_void};

use rdc_views::texture::Surface;

use super::{
    formats::{Pixels, UNSWIZZLED, image_bytes},
    images::{Image, Level, face_of, mip_size},
    prelude::*,
};

/// The program's unpack state. The driver gets it only for uploads from a buffer: the others were repacked.
#[derive(Clone, Default)]
pub struct Unpack(pub BTreeMap<u32, i32>);

impl Unpack {
    /// How far an upload reaches into its buffer, and the bytes from one image to the next.
    fn extent(&self, pixels: Pixels, [width, height, depth]: [u32; 3], is_3d: bool) -> (u64, u64) {
        let get = |name| u128::try_from(self.0.get(&name).copied().unwrap_or(0)).unwrap_or(0);
        let or = |name, own: u32| if get(name) > 0 { get(name) } else { own.into() };
        let (texel, last) = (u128::from(pixels.layout.block_bytes()), |side: u32| u128::from(side.saturating_sub(1)));
        let row = (or(gl::UNPACK_ROW_LENGTH, width) * texel).next_multiple_of(get(gl::UNPACK_ALIGNMENT).max(1));
        let image = row * or(gl::UNPACK_IMAGE_HEIGHT, height);
        let end = (if is_3d { get(gl::UNPACK_SKIP_IMAGES) } else { 0 } + last(depth)) * image
            + (get(gl::UNPACK_SKIP_ROWS) + last(height)) * row
            + (get(gl::UNPACK_SKIP_PIXELS) + u128::from(width)) * texel;
        (end.try_into().unwrap_or(u64::MAX), image.try_into().unwrap_or(u64::MAX))
    }
}

#[derive(Clone, Copy)]
pub struct Region {
    pub level: u32,
    pub origin: [u32; 3],
    pub size: [u32; 3],
}

impl Image {
    /// `pixels` is `None` for compressed blocks.
    pub fn upload(&self, gl: &Gl, region: Region, pixels: Option<Pixels>, bytes: &[u8]) -> Result<()> {
        let level = self.shape.level(region.level)?;
        level.holds(region.origin, region.size)?;
        let layout = pixels.map(|pixels| pixels.layout).or(level.texels.blocks());
        let layout = layout.context("it uploads compressed blocks to a texture that is not compressed")?;
        let (needed, [width, height, depth]) = (image_bytes(layout, region.size)?, region.size);
        ensure!(bytes.len() as u64 >= needed, "it needs {needed} bytes, and the capture holds {}", bytes.len());
        if needed == 0 {
            return Ok(());
        }
        let stride = needed / u64::from(depth);
        if let (None, Some(format), Some((plain, kind))) = (pixels, level.texels.decoded_from, level.texels.transfer())
        {
            let mut decoded = Vec::new();
            for blocks in bytes[..needed as usize].chunks(stride as usize) {
                let surface = Surface { format, width, height, bytes: Cow::Borrowed(blocks), is_bottom_up: true };
                decoded.extend_from_slice(&surface.decompressed()?.bytes);
            }
            return self.upload(gl, region, Some(Pixels::new(plain, kind)?), &decoded);
        }
        // SAFETY: the unpack state is tight, and `bytes` holds the whole region.
        unsafe { self.transfer(gl, region, pixels, bytes.as_ptr().cast(), stride) }
    }

    /// # Safety
    /// `data` is an offset into the bound unpack buffer, or points at `stride` bytes for each z of the region.
    unsafe fn transfer(
        &self,
        gl: &Gl,
        region: Region,
        pixels: Option<Pixels>,
        data: *const c_void,
        stride: u64,
    ) -> Result<()> {
        let (internal, level) = (self.shape.level(region.level)?.texels.internal, region.level.cast_signed());
        let [[x, y, z], [w, h, d]] =
            [region.origin, region.size].map(|it| self.shape.reorder(it).map(u32::cast_signed));
        let faces = if self.shape.target == gl::TEXTURE_CUBE_MAP { region.size[2] } else { 1 };
        self.bind_to_edit(gl);
        for face in 0..faces {
            let target = self.shape.target_at(region.origin[2] + face);
            let data = data.wrapping_byte_add(fit(stride * u64::from(face))?);
            let size = || fit(stride * u64::from(region.size[2] / faces));
            let ext = &gl.ext;
            unsafe {
                match (self.shape.dimensions(), pixels) {
                    (1, Some(it)) => ext.glTexSubImage1D(target, level, x, w, it.format, it.kind, data),
                    (2, Some(it)) => ext.glTexSubImage2D(target, level, x, y, w, h, it.format, it.kind, data),
                    (_, Some(it)) => ext.glTexSubImage3D(target, level, x, y, z, w, h, d, it.format, it.kind, data),
                    (3, None) => {
                        ext.glCompressedTexSubImage3D(target, level, x, y, z, w, h, d, internal, size()?, data)
                    }
                    (_, None) => ext.glCompressedTexSubImage2D(target, level, x, y, w, h, internal, size()?, data),
                }?;
            }
        }
        Ok(())
    }
}

/// Where a call writes, in its own numbers.
pub struct Destination {
    pub texture: ResourceId,
    pub target: u32,
    pub level: i32,
    pub origin: [i32; 3],
    pub size: [i32; 3],
}

macro_rules! to {
    ($call:ident, $origin:expr, $size:expr) => {
        Destination { texture: $call.texture, target: $call.target.0, level: $call.level, origin: $origin, size: $size }
    };
}

impl Player {
    /// Checks a region that is about to be written, and saves what its mip holds.
    pub fn region_to_write(&mut self, to: &Destination) -> Result<Region> {
        let image = self.textures.typed(to.texture, to.target)?;
        let (mut origin, size) = (image.shape.reorder(fit_all(to.origin)?), image.shape.reorder(fit_all(to.size)?));
        origin[2] = face_of(to.target).unwrap_or(origin[2]);
        let region = Region { level: fit(to.level)?, origin, size };
        image.shape.level(region.level)?.holds(origin, size).with_context(|| format!("texture {}", to.texture))?;
        image.is_filled = true;
        self.save_level(to.texture, region.level)?;
        Ok(region)
    }

    fn define(&mut self, to: &Destination, format: GLenum, kind: u32) -> Result<()> {
        let texels = self.texel_format(format.0, kind)?;
        let shape = &self.textures.typed(to.texture, to.target)?.shape;
        let [width, height, depth] = shape.reorder(fit_all(to.size)?);
        let size = [width, height, if shape.target == gl::TEXTURE_CUBE_MAP { 6 } else { depth }];
        self.define_level(to.texture, fit(to.level)?, Level { size, texels })
    }

    fn upload_image(&mut self, to: Destination, format: GLenum, pixels: Option<[GLenum; 2]>, data: Blob) -> Result<()> {
        self.define(&to, format, pixels.map_or(0, |[_, kind]| kind.0))?;
        if !data.is_empty() && !to.size.contains(&0) { self.upload_part(to, pixels, data, None) } else { Ok(()) }
    }

    /// From `data`, or from an offset into the unpack buffer.
    fn upload_part(
        &mut self,
        to: Destination,
        pixels: Option<[GLenum; 2]>,
        data: Blob,
        offset: Option<u64>,
    ) -> Result<()> {
        let region = self.region_to_write(&to)?;
        let pixels = pixels.map(|[format, kind]| Pixels::new(format.0, kind.0)).transpose()?;
        let bytes = self.bytes(data, 0)?;
        let (gl, image) = (&self.gl, self.textures.objects.get(to.texture)?);
        let Some(offset) = offset else { return image.upload(gl, region, pixels, &bytes) };
        let (buffer, unpack) = (self.buffers.bound_to(gl::PIXEL_UNPACK_BUFFER)?, &self.unpack);
        let texels = image.shape.level(region.level)?.texels;
        let (extent, stride) = match pixels {
            Some(pixels) => unpack.extent(pixels, image.shape.reorder(region.size), image.shape.dimensions() == 3),
            None => {
                let size = image_bytes(texels.blocks().context("the texture is not compressed")?, region.size)?;
                (size, size / u64::from(region.size[2].max(1)))
            }
        };
        buffer.holds(offset, if region.size.contains(&0) { 0 } else { extent })?;
        if pixels.is_none() && texels.decoded_from.is_some() {
            return image.upload(gl, region, None, &buffer.read(gl, offset, extent)?);
        }
        let changed = unpack.0.iter().filter(|entry| *entry.1 != 0);
        unsafe {
            gl.bind_buffer(gl::PIXEL_UNPACK_BUFFER, Some(buffer.name));
            changed.clone().for_each(|(&name, &value)| gl.pixel_store_i32(name, value));
            let outcome = image.transfer(gl, region, pixels, std::ptr::without_provenance(offset as usize), stride);
            changed.for_each(|(&name, _)| gl.pixel_store_i32(name, (name == gl::UNPACK_ALIGNMENT).into()));
            gl.bind_buffer(gl::PIXEL_UNPACK_BUFFER, None);
            outcome
        }
    }

    fn copy_from_framebuffer(&mut self, to: Destination, format: Option<GLenum>, x: i32, y: i32) -> Result<()> {
        format.map_or(Ok(()), |format| self.define(&to, format, 0))?;
        if !self.is_in_frame() {
            return Ok(());
        }
        let region = self.region_to_write(&to)?;
        let (gl, image) = (&self.gl, self.textures.objects.get(to.texture)?);
        if ![UNSWIZZLED[3], gl::ONE].contains(&image.shape.level(region.level)?.texels.swizzle[3]) {
            self.note(NoteKind::Pixels, "a copy to an alpha or luminance-alpha texture takes red or green for alpha");
        }
        let (target, [at_x, at_y, at_z], [width, height, _]) =
            (image.shape.target_at(region.origin[2]), to.origin, to.size);
        image.bind_to_edit(gl);
        unsafe {
            match image.shape.dimensions() {
                1 => gl.ext.glCopyTexSubImage1D(target, to.level, at_x, x, y, width)?,
                2 => gl.copy_tex_sub_image_2d(target, to.level, at_x, at_y, x, y, width, height),
                _ => gl.copy_tex_sub_image_3d(target, to.level, at_x, at_y, at_z, x, y, width, height),
            }
        }
        Ok(())
    }

    fn copy_image(&mut self, c: &api::GlCopyImageSubData) -> Result<()> {
        self.textures.objects.edit(c.destination)?.is_filled = true;
        self.save_level(c.destination, fit(c.dst_level)?)?;
        let from = self.textures.objects.get(c.source)?.at(fit(c.src_level)?, fit_all([c.src_x, c.src_y, c.src_z])?);
        let to = self.textures.objects.get(c.destination)?.at(fit(c.dst_level)?, fit_all([c.dst_x, c.dst_y, c.dst_z])?);
        from.copy_to(&self.gl, to, fit_all([c.width, c.height, c.depth])?)
    }

    fn generate_mips(&mut self, id: ResourceId, target: u32) -> Result<()> {
        self.save_image(id)?;
        let image = self.textures.typed(id, target)?;
        let target = image.shape.target;
        let [base, most] = [gl::TEXTURE_BASE_LEVEL, gl::TEXTURE_MAX_LEVEL]
            .map(|name| image.parameters.get(name, target).as_integer().cast_unsigned());
        image.bind_to_edit(&self.gl);
        unsafe { self.gl.generate_mipmap(target) };
        if let (Ok(top), false) = (image.shape.level(base), image.shape.is_immutable) {
            let sizes = |level| mip_size(target, top.size, level - base);
            for level in (base + 1..=most.min(LEVELS - 1)).take_while(|&level| sizes(level) != sizes(level - 1)) {
                image.shape.levels.insert(level, Level { size: sizes(level), ..top });
            }
        }
        Ok(())
    }
}

calls! { |p, c|
    GlPixelStorei => match c.pname.0 {
        gl::UNPACK_SWAP_BYTES..=gl::UNPACK_ALIGNMENT | gl::UNPACK_SKIP_IMAGES | gl::UNPACK_IMAGE_HEIGHT
        | gl::UNPACK_COMPRESSED_BLOCK_WIDTH..=gl::UNPACK_COMPRESSED_BLOCK_SIZE => {
            p.unpack.0.insert(c.pname.0, c.param);
        }
        _ => {}
    },
    GlTextureImage1DEXT => {
        p.upload_image(to!(c, [0; 3], [c.width, 1, 1]), c.internal_format, Some([c.format, c.type_]), c.pixels)?;
    },
    GlTextureImage2DEXT => {
        p.upload_image(to!(c, [0; 3], [c.width, c.height, 1]), c.internal_format, Some([c.format, c.type_]), c.pixels)?;
    },
    GlTextureImage3DEXT => {
        let to = to!(c, [0; 3], [c.width, c.height, c.depth]);
        p.upload_image(to, c.internal_format, Some([c.format, c.type_]), c.pixels)?;
    },
    GlCompressedTextureImage1DEXT => p.upload_image(to!(c, [0; 3], [c.width, 1, 1]), c.internal_format, None, c.pixels)?,
    GlCompressedTextureImage2DEXT => {
        p.upload_image(to!(c, [0; 3], [c.width, c.height, 1]), c.internal_format, None, c.pixels)?;
    },
    GlCompressedTextureImage3DEXT => {
        p.upload_image(to!(c, [0; 3], [c.width, c.height, c.depth]), c.internal_format, None, c.pixels)?;
    },
    GlTextureSubImage1DEXT => {
        let to = to!(c, [c.xoffset, 0, 0], [c.width, 1, 1]);
        p.upload_part(to, Some([c.format, c.type_]), c.pixels, c.from_buffer.then_some(c.unpack_offset))?;
    },
    GlTextureSubImage2DEXT => {
        let to = to!(c, [c.xoffset, c.yoffset, 0], [c.width, c.height, 1]);
        p.upload_part(to, Some([c.format, c.type_]), c.pixels, c.from_buffer.then_some(c.unpack_offset))?;
    },
    GlTextureSubImage3DEXT => {
        let to = to!(c, [c.xoffset, c.yoffset, c.zoffset], [c.width, c.height, c.depth]);
        p.upload_part(to, Some([c.format, c.type_]), c.pixels, c.from_buffer.then_some(c.unpack_offset))?;
    },
    GlCompressedTextureSubImage1DEXT => {
        let to = to!(c, [c.xoffset, 0, 0], [c.width, 1, 1]);
        p.upload_part(to, None, c.pixels, c.from_buffer.then_some(c.unpack_offset))?;
    },
    GlCompressedTextureSubImage2DEXT => {
        let to = to!(c, [c.xoffset, c.yoffset, 0], [c.width, c.height, 1]);
        p.upload_part(to, None, c.pixels, c.from_buffer.then_some(c.unpack_offset))?;
    },
    GlCompressedTextureSubImage3DEXT => {
        let to = to!(c, [c.xoffset, c.yoffset, c.zoffset], [c.width, c.height, c.depth]);
        p.upload_part(to, None, c.pixels, c.from_buffer.then_some(c.unpack_offset))?;
    },
    GlCopyTextureImage1DEXT => p.copy_from_framebuffer(to!(c, [0; 3], [c.width, 1, 1]), Some(c.internal_format), c.x, c.y)?,
    GlCopyTextureImage2DEXT => {
        p.copy_from_framebuffer(to!(c, [0; 3], [c.width, c.height, 1]), Some(c.internal_format), c.x, c.y)?;
    },
    GlCopyTextureSubImage1DEXT => p.copy_from_framebuffer(to!(c, [c.xoffset, 0, 0], [c.width, 1, 1]), None, c.x, c.y)?,
    GlCopyTextureSubImage2DEXT => {
        p.copy_from_framebuffer(to!(c, [c.xoffset, c.yoffset, 0], [c.width, c.height, 1]), None, c.x, c.y)?;
    },
    GlCopyTextureSubImage3DEXT => {
        p.copy_from_framebuffer(to!(c, [c.xoffset, c.yoffset, c.zoffset], [c.width, c.height, 1]), None, c.x, c.y)?;
    },
    GlCopyImageSubData => p.copy_image(c)?,
    GlGenerateTextureMipmapEXT => p.generate_mips(c.texture, c.target.0)?,
}
