//! One texture of the driver's: its storage and its parameters.
//!
//! # Safety
//!
//! Storage is allocated without data, so no call here passes a pointer but null. No unpack buffer is bound.

use std::{ops::Deref, ptr};

use glow::{self as gl, HasContext, PixelUnpackData::Slice};
use rdc_core::{
    ResourceId,
    api::gl::GLenum,
    meaning::gl::{BufferRange, Parameter, Parameters, SWIZZLES, UNSWIZZLED},
};
use rdc_replay::{Result, fault, require};

use super::{Level, Shape, face_count, is_multisampled, mip_size};
use crate::{
    driver::{
        Gl,
        checks::{MOST_LEVELS, fit},
        formats::{BGRA8, Transfer, image_bytes},
        refused,
    },
    objects::{buffers::Buffers, parameters::apply_to_texture},
};

/// Where a texture's texels are.
#[derive(Clone, Copy, PartialEq)]
pub enum Backing {
    Own,
    View { original: ResourceId, first_level: u32 },
    Buffer { range: BufferRange, internal: u32 },
}

#[derive(Clone)]
pub struct Texture {
    pub name: gl::Texture,
    pub shape: Shape,
    pub backing: Backing,
    pub parameters: Parameters,
    /// Something has been uploaded to it.
    pub is_filled: bool,
}

/// The bytes of a mip, if the device can hold it.
fn checked_bytes(gl: &Gl, level: &Level) -> Result<u64> {
    let most = gl.limits.texture_side;
    let fits = level.size.iter().all(|&side| side <= most);
    require!(fits, Unsupported, "{:?} texels are past this device's {most}", level.size);
    image_bytes(level.texels.format, level.size)
}

impl Texture {
    pub fn new(gl: &Gl, shape: Shape) -> Result<Self> {
        let name = unsafe { gl.create_texture() }.map_err(refused)?;
        let texture = Self { name, shape, backing: Backing::Own, parameters: Parameters::default(), is_filled: false };
        texture.allocate(gl).inspect_err(|_| texture.delete(gl))?;
        Ok(texture)
    }

    pub fn delete(&self, gl: &Gl) {
        unsafe { gl.delete_texture(self.name) };
    }

    /// Binds it to the spare unit, which leaves the frame's bindings as they are.
    pub fn bind_to_edit(&self, gl: &Gl) {
        unsafe {
            gl.active_texture(gl::TEXTURE0 + gl.limits.spare_unit);
            gl.bind_texture(self.shape.target, Some(self.name));
        }
    }

    fn allocate(&self, gl: &Gl) -> Result<()> {
        match self.shape.levels.get(&0) {
            Some(top) if self.shape.is_immutable => self.allocate_immutable(gl, top),
            _ => self.shape.levels.iter().try_for_each(|(&index, level)| self.allocate_level(gl, index, level)),
        }
    }

    fn allocate_immutable(&self, gl: &Gl, top: &Level) -> Result<()> {
        checked_bytes(gl, top)?;
        self.bind_to_edit(gl);
        if self.shape.is_refused {
            return Ok(());
        }
        let Shape { target, has_fixed_sample_locations: fixed, .. } = self.shape;
        let [width, height, depth] = self.shape.to_arguments(top.size);
        let levels = fit(self.shape.levels.len())?;
        let samples = fit(self.shape.samples)?;
        let format = top.texels.internal;
        unsafe {
            match (self.shape.dimensions(), is_multisampled(target)) {
                (1, _) if gl.is_es => return Err(fault!(Unsupported, "OpenGL ES has no 1D textures")),
                (1, _) => gl.tex_storage_1d(target, levels, format, width),
                (2, false) => gl.tex_storage_2d(target, levels, format, width, height),
                (2, true) => gl.tex_storage_2d_multisample(target, samples, format, width, height, fixed),
                (_, false) => gl.tex_storage_3d(target, levels, format, width, height, depth),
                (_, true) => gl.ext.glTexStorage3DMultisample(target, samples, format, width, height, depth, fixed)?,
            }
        }
        self.apply_format_swizzle(gl, top);
        Ok(())
    }

    /// Gives a mip of a mutable texture new storage. An empty one removes the mip.
    pub fn define_level(&mut self, gl: &Gl, index: u32, level: Level) -> Result<()> {
        self.allocate_level(gl, index, &level)?;
        if level.size.contains(&0) {
            self.shape.levels.remove(&index);
        } else {
            self.shape.levels.insert(index, level);
        }
        Ok(())
    }

    /// A cube map gets all its faces, as RenderDoc may record only one.
    fn allocate_level(&self, gl: &Gl, index: u32, level: &Level) -> Result<()> {
        let faces = face_count(self.shape.target);
        let face_bytes = checked_bytes(gl, level)? / u64::from(faces);
        let index = fit(index)?;
        let [width, height, depth] = self.shape.to_arguments(level.size);
        let internal = if level.texels.internal == BGRA8 { gl::BGRA } else { level.texels.internal };
        let signed = internal.cast_signed();
        self.bind_to_edit(gl);
        for target in (0..faces).map(|face| self.shape.target_at(face)) {
            match (self.shape.dimensions(), level.texels.transfer()) {
                (1, Some(Transfer { format, data_type })) if !gl.is_es => unsafe {
                    gl.tex_image_1d(target, index, signed, width, 0, format, data_type, Slice(None));
                },
                (1, _) => return Err(fault!(Unsupported, "this driver has no 1D textures of {}", GLenum(internal))),
                (2, Some(Transfer { format, data_type })) => unsafe {
                    gl.tex_image_2d(target, index, signed, width, height, 0, format, data_type, Slice(None));
                },
                (_, Some(Transfer { format, data_type })) => unsafe {
                    gl.tex_image_3d(target, index, signed, width, height, depth, 0, format, data_type, Slice(None));
                },
                (2, None) => unsafe {
                    let size = fit(face_bytes)?;
                    gl.ext.glCompressedTexImage2D(target, index, internal, width, height, 0, size, ptr::null())?;
                },
                (_, None) => unsafe {
                    let size = fit(face_bytes)?;
                    gl.ext.glCompressedTexImage3D(
                        target,
                        index,
                        internal,
                        width,
                        height,
                        depth,
                        0,
                        size,
                        ptr::null(),
                    )?;
                },
            }
        }
        self.apply_format_swizzle(gl, level);
        Ok(())
    }

    /// Makes a stand-in format read as the program's own.
    fn apply_format_swizzle(&self, gl: &Gl, level: &Level) {
        if level.texels.swizzle == UNSWIZZLED {
            return;
        }
        for name in SWIZZLES {
            apply_to_texture(gl, self.parameter(name), self.shape.target, level.texels.swizzle);
        }
    }

    /// Points a buffer texture at the range that its record names, or at nothing.
    pub fn apply_buffer(&self, gl: &Gl, buffers: &Buffers) -> Result<()> {
        self.bind_to_edit(gl);
        let target = gl::TEXTURE_BUFFER;
        let Backing::Buffer { range, internal } = self.backing else {
            return unsafe { gl.ext.glTexBuffer(target, gl::R8, 0) };
        };
        let name = buffers.raw_name(range.buffer);
        match buffers.records.find(range.buffer) {
            Some(buffer) if range.size > 0 && (range.offset > 0 || range.size < buffer.size) => {
                buffer.check_range(range.offset, range.size)?;
                unsafe { gl.ext.glTexBufferRange(target, internal, name, fit(range.offset)?, fit(range.size)?) }
            }
            _ => unsafe { gl.ext.glTexBuffer(target, internal, name) },
        }
    }

    /// A mutable texture gains the mips that it lacks, and so does our record.
    pub fn generate_mips(&mut self, gl: &Gl) {
        let target = self.shape.target;
        self.bind_to_edit(gl);
        unsafe { gl.generate_mipmap(target) };

        let base = self.parameter(GLenum::GL_TEXTURE_BASE_LEVEL).value.as_integer().cast_unsigned();
        let last = self.parameter(GLenum::GL_TEXTURE_MAX_LEVEL).value.as_integer().cast_unsigned();
        let Some(&top) = self.shape.levels.get(&base).filter(|_| !self.shape.is_immutable) else { return };
        let size_of = |level| mip_size(target, top.size, level - base);
        for level in base + 1..=last.min(MOST_LEVELS - 1) {
            if size_of(level) == size_of(level - 1) {
                break;
            }
            self.shape.levels.insert(level, Level { size: size_of(level), ..top });
        }
    }

    fn parameter(&self, name: GLenum) -> Parameter {
        Parameter { name, value: self.parameters.get(name, GLenum(self.shape.target)) }
    }

    /// Hands a parameter to the driver, without changing our record of it.
    pub fn apply_parameter(&self, gl: &Gl, parameter: Parameter) {
        self.bind_to_edit(gl);
        let swizzle = self.shape.levels.values().next().map_or(UNSWIZZLED, |level| level.texels.swizzle);
        apply_to_texture(gl, parameter, self.shape.target, swizzle);
    }

    /// Takes the driver's object from one set of parameters to another, without changing our record.
    pub fn apply_parameter_changes(&self, gl: &Gl, from: &Parameters, to: &Parameters) {
        for parameter in to.changes_from(from, GLenum(self.shape.target)) {
            self.apply_parameter(gl, parameter);
        }
    }

    /// Runs `work` while GL counts the texture as complete at `level`, which copies and fetches insist on.
    pub fn while_complete<T>(&self, gl: &Gl, level: u32, work: impl FnOnce() -> T) -> T {
        let mut changes = Vec::new();
        if !is_multisampled(self.shape.target) {
            changes.push(Parameter::symbol(GLenum::GL_TEXTURE_MIN_FILTER, GLenum::GL_NEAREST));
            changes.push(Parameter::symbol(GLenum::GL_TEXTURE_MAG_FILTER, GLenum::GL_NEAREST));
        }
        if !self.shape.is_immutable {
            changes.push(Parameter::integer(GLenum::GL_TEXTURE_BASE_LEVEL, level.cast_signed()));
            if level > 0 {
                changes.push(Parameter::integer(GLenum::GL_TEXTURE_MAX_LEVEL, level.cast_signed()));
            }
        }
        changes.retain(|change| self.parameter(change.name).value != change.value);

        for &change in &changes {
            self.apply_parameter(gl, change);
        }
        let outcome = work();
        for change in &changes {
            self.apply_parameter(gl, self.parameter(change.name));
        }
        outcome
    }
}

/// A texture that is deleted when it is dropped.
pub struct Scratch<'a> {
    gl: &'a Gl,
    texture: Texture,
}

impl<'a> Scratch<'a> {
    pub fn new(gl: &'a Gl, shape: Shape) -> Result<Self> {
        Ok(Self { gl, texture: Texture::new(gl, shape)? })
    }
}

impl Deref for Scratch<'_> {
    type Target = Texture;

    fn deref(&self) -> &Texture {
        &self.texture
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        self.texture.delete(self.gl);
    }
}
