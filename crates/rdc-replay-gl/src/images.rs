//! One texture and its storage. Renderbuffers and windows are textures too, so that one path saves and reads them all.
//!
//! Sizes and places are `[x, y, z]`, where z counts layers, cube faces or slices, in a 1D array too.

use std::ptr;

use glow::PixelUnpackData::Slice;

use super::{
    formats::{BGRA8, TexelFormat, UNSWIZZLED, image_bytes},
    parameters::{Parameter, Parameters},
    prelude::*,
};

#[derive(Clone, Copy, PartialEq)]
pub struct Level {
    pub size: [u32; 3],
    pub texels: TexelFormat,
}

#[derive(Clone, Default, PartialEq)]
pub struct Shape {
    /// 0 until the first call that gives it one.
    pub target: u32,
    pub levels: BTreeMap<u32, Level>,
    pub samples: u32,
    pub has_fixed_sample_locations: bool,
    pub is_immutable: bool,
    /// The driver refuses it storage, as it refused the program.
    pub is_void: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Backing {
    #[default]
    Own,
    View {
        of: ResourceId,
        first_level: u32,
    },
    Buffer {
        range: super::buffers::BufferRange,
        internal: u32,
    },
}

#[derive(Clone)]
pub struct Image {
    pub name: gl::Texture,
    pub shape: Shape,
    pub backing: Backing,
    pub parameters: Parameters,
    /// Something has been uploaded to it.
    pub is_filled: bool,
}

pub fn is_multisampled(target: u32) -> bool {
    matches!(target, gl::TEXTURE_2D_MULTISAMPLE | gl::TEXTURE_2D_MULTISAMPLE_ARRAY)
}

/// The face that a call's target names, if it is one.
pub fn face_of(target: u32) -> Option<u32> {
    target.checked_sub(gl::TEXTURE_CUBE_MAP_POSITIVE_X).filter(|&face| face < 6)
}

impl Shape {
    /// Immutable storage, from the size of its largest mip.
    pub fn chain(target: u32, texels: TexelFormat, size: [u32; 3], levels: u32) -> Result<Self> {
        ensure!((1..=LEVELS).contains(&levels), "a texture cannot have {levels} mips");
        let levels = (0..levels).map(|level| (level, Level { size: mip_size(target, size, level), texels }));
        Ok(Self { target, levels: levels.collect(), is_immutable: true, ..Self::default() })
    }

    /// A 2D texture with one mip.
    pub fn flat(texels: TexelFormat, [width, height]: [u32; 2], samples: u32) -> Self {
        Self {
            target: if samples > 0 { gl::TEXTURE_2D_MULTISAMPLE } else { gl::TEXTURE_2D },
            levels: [(0, Level { size: [width, height, 1], texels })].into(),
            samples,
            has_fixed_sample_locations: true,
            is_immutable: samples > 0,
            is_void: false,
        }
    }

    pub fn level(&self, level: u32) -> Result<Level> {
        self.levels.get(&level).copied().with_context(|| format!("the texture has no mip {level}"))
    }

    /// Between our order and that of GL's uploads, where a 1D array has its layers down y.
    pub fn reorder<T>(&self, [x, y, z]: [T; 3]) -> [T; 3] {
        if self.target == gl::TEXTURE_1D_ARRAY { [x, z, y] } else { [x, y, z] }
    }

    /// How many of the three an upload gives.
    pub fn dimensions(&self) -> u32 {
        match self.target {
            gl::TEXTURE_1D => 1,
            gl::TEXTURE_3D | gl::TEXTURE_2D_ARRAY | gl::TEXTURE_CUBE_MAP_ARRAY | gl::TEXTURE_2D_MULTISAMPLE_ARRAY => 3,
            _ => 2,
        }
    }

    /// The target through which a 2D call reaches `z`.
    pub fn target_at(&self, z: u32) -> u32 {
        if self.target == gl::TEXTURE_CUBE_MAP { gl::TEXTURE_CUBE_MAP_POSITIVE_X + z.min(5) } else { self.target }
    }
}

pub fn mip_size(target: u32, [width, height, depth]: [u32; 3], level: u32) -> [u32; 3] {
    let shrink = |side: u32| side.checked_shr(level).unwrap_or(0).max(1);
    let depth = match target {
        gl::TEXTURE_3D => shrink(depth),
        gl::TEXTURE_CUBE_MAP => 6,
        _ => depth.max(1),
    };
    [shrink(width), shrink(height), depth]
}

impl Level {
    /// Checks a region, which may run to the end of a compressed block.
    pub fn holds(&self, origin: [u32; 3], size: [u32; 3]) -> Result<()> {
        let [across, down] = self.texels.blocks().map_or([1, 1], |format| format.block_size());
        let room = [self.size[0].next_multiple_of(across), self.size[1].next_multiple_of(down), self.size[2]];
        let fits = (0..3).all(|axis| origin[axis].checked_add(size[axis]).is_some_and(|end| end <= room[axis]));
        ensure!(fits, "{size:?} texels at {origin:?} do not fit in a mip of {:?}", self.size);
        Ok(())
    }

    fn check(&self, gl: &Gl) -> Result<u64> {
        let most = gl.limits.texture_side;
        ensure!(self.size.iter().all(|&side| side <= most), "{:?} texels are past this device's {most}", self.size);
        image_bytes(self.texels.format, self.size)
    }
}

impl Image {
    pub fn new(gl: &Gl, shape: Shape) -> Result<Self> {
        let name = unsafe { gl.create_texture() }.map_err(Error::msg)?;
        let (backing, parameters) = Default::default();
        let image = Self { name, shape, backing, parameters, is_filled: false };
        image.allocate(gl).inspect_err(|_| image.delete(gl))?;
        Ok(image)
    }

    pub fn delete(&self, gl: &Gl) {
        unsafe { gl.delete_texture(self.name) };
    }

    pub fn bind_to_edit(&self, gl: &Gl) {
        unsafe {
            gl.active_texture(gl::TEXTURE0 + gl.limits.spare_unit);
            gl.bind_texture(self.shape.target, Some(self.name));
        }
    }

    fn allocate(&self, gl: &Gl) -> Result<()> {
        let Shape { target, ref levels, samples, has_fixed_sample_locations: fixed, is_immutable, is_void } =
            self.shape;
        let Some(top) = levels.get(&0).filter(|_| is_immutable) else {
            return levels.iter().try_for_each(|(&index, level)| self.allocate_level(gl, index, level));
        };
        top.check(gl)?;
        self.bind_to_edit(gl);
        if is_void {
            return Ok(());
        }
        let [width, height, depth] = self.shape.reorder(top.size).map(u32::cast_signed);
        let (count, format, samples) = (levels.len() as i32, top.texels.internal, fit(samples)?);
        unsafe {
            match (self.shape.dimensions(), is_multisampled(target)) {
                (1, _) if gl.is_es => bail!("OpenGL ES has no 1D textures"),
                (1, _) => gl.tex_storage_1d(target, count, format, width),
                (2, false) => gl.tex_storage_2d(target, count, format, width, height),
                (2, true) => gl.tex_storage_2d_multisample(target, samples, format, width, height, fixed),
                (_, false) => gl.tex_storage_3d(target, count, format, width, height, depth),
                (_, true) => gl.ext.glTexStorage3DMultisample(target, samples, format, width, height, depth, fixed)?,
            }
        }
        self.apply_stand_in_swizzle(gl, top);
        Ok(())
    }

    /// Gives a mip of a mutable texture new storage. A cube map gets all its faces, as RenderDoc may record only one.
    pub fn allocate_level(&self, gl: &Gl, index: u32, level: &Level) -> Result<()> {
        let bytes = level.check(gl)?;
        self.bind_to_edit(gl);
        let faces = if self.shape.target == gl::TEXTURE_CUBE_MAP { 6 } else { 1 };
        let (index, [width, height, depth]) = (fit(index)?, self.shape.reorder(level.size).map(u32::cast_signed));
        let internal = if level.texels.internal == BGRA8 { gl::BGRA } else { level.texels.internal };
        let (signed, none) = (internal.cast_signed(), ptr::null());
        for target in (0..faces).map(|face| self.shape.target_at(face)) {
            unsafe {
                match (self.shape.dimensions(), level.texels.transfer()) {
                    (1, Some((format, kind))) if !gl.is_es => {
                        gl.tex_image_1d(target, index, signed, width, 0, format, kind, Slice(None));
                    }
                    (1, _) => bail!("this driver has no 1D textures of {}", GLenum(internal)),
                    (2, Some((format, kind))) => {
                        gl.tex_image_2d(target, index, signed, width, height, 0, format, kind, Slice(None));
                    }
                    (_, Some((format, kind))) => {
                        gl.tex_image_3d(target, index, signed, width, height, depth, 0, format, kind, Slice(None));
                    }
                    (2, None) => {
                        let size = fit(bytes / u64::from(faces))?;
                        gl.ext.glCompressedTexImage2D(target, index, internal, width, height, 0, size, none)?;
                    }
                    (_, None) => {
                        let size = fit(bytes)?;
                        gl.ext.glCompressedTexImage3D(target, index, internal, width, height, depth, 0, size, none)?;
                    }
                }
            }
        }
        self.apply_stand_in_swizzle(gl, level);
        Ok(())
    }

    fn apply_stand_in_swizzle(&self, gl: &Gl, level: &Level) {
        if level.texels.swizzle != UNSWIZZLED {
            for name in gl::TEXTURE_SWIZZLE_R..=gl::TEXTURE_SWIZZLE_A {
                self.parameters.get(name, self.shape.target).give_texture(
                    gl,
                    self.shape.target,
                    name,
                    level.texels.swizzle,
                );
            }
        }
    }

    /// Hands a parameter to the driver, without changing our record of it.
    pub fn give_parameter(&self, gl: &Gl, name: u32, value: Parameter) {
        self.bind_to_edit(gl);
        let swizzle = self.shape.levels.values().next().map_or(UNSWIZZLED, |level| level.texels.swizzle);
        value.give_texture(gl, self.shape.target, name, swizzle);
    }

    /// Runs `work` while GL counts the texture as complete at `level`, which copies and fetches insist on.
    pub fn while_complete<T>(&self, gl: &Gl, level: u32, work: impl FnOnce() -> T) -> T {
        let (nearest, level) = (gl::NEAREST.cast_signed(), level.cast_signed());
        let mut changes = Vec::new();
        if !is_multisampled(self.shape.target) {
            changes.extend([(gl::TEXTURE_MIN_FILTER, nearest), (gl::TEXTURE_MAG_FILTER, nearest)]);
        }
        if !self.shape.is_immutable {
            changes.push((gl::TEXTURE_BASE_LEVEL, level));
            changes.extend((level > 0).then_some((gl::TEXTURE_MAX_LEVEL, level)));
        }
        let own = |name| self.parameters.get(name, self.shape.target);
        changes.retain(|&(name, value)| own(name) != Parameter::Integer(value));
        changes.iter().for_each(|&(name, value)| self.give_parameter(gl, name, Parameter::Integer(value)));
        let outcome = work();
        changes.iter().for_each(|&(name, _)| self.give_parameter(gl, name, own(name)));
        outcome
    }

    pub fn at(&self, level: u32, origin: [u32; 3]) -> Place<'_> {
        Place { image: self, level, origin }
    }
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    image: &'a Image,
    level: u32,
    origin: [u32; 3],
}

impl Place<'_> {
    /// Copies texels as they are. No state affects it, and no query counts it.
    pub fn copy_to(self, gl: &Gl, to: Self, size: [u32; 3]) -> Result<()> {
        let (from_level, to_level) = (self.image.shape.level(self.level)?, to.image.shape.level(to.level)?);
        from_level.holds(self.origin, size)?;
        // Between a compressed format and a plain one, a block stands for a texel.
        let [from_block, to_block] = [from_level, to_level].map(|level| level.texels.format.block_size());
        let scaled = |axis: usize| size[axis].div_ceil(from_block[axis]) * to_block[axis];
        to_level.holds(to.origin, [scaled(0), scaled(1), size[2]])?;
        let parts = |place: Self| {
            let Place { image, level, origin } = place;
            (image.name.0.get(), image.shape.target, level.cast_signed(), origin.map(u32::cast_signed))
        };
        let ((a, a_target, a_level, [ax, ay, az]), (b, b_target, b_level, [bx, by, bz])) = (parts(self), parts(to));
        let [w, h, d] = size.map(u32::cast_signed);
        let copy = || unsafe {
            gl.ext.glCopyImageSubData(a, a_target, a_level, ax, ay, az, b, b_target, b_level, bx, by, bz, w, h, d)
        };
        if a == b {
            return Ok(copy()?);
        }
        Ok(self.image.while_complete(gl, self.level, || to.image.while_complete(gl, to.level, copy))?)
    }
}
