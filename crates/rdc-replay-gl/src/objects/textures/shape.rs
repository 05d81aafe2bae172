//! The size, format and mips of a texture's storage.

use std::collections::BTreeMap;

use glow as gl;
use rdc_core::{api::gl::GLenum, meaning};
use rdc_replay::{Result, fault, require};

use crate::driver::{checks::MOST_LEVELS, formats::TexelFormat};

const CUBE_FACES: u32 = 6;

/// One mip.
#[derive(Clone, Copy, PartialEq)]
pub struct Level {
    pub size: [u32; 3],
    pub texels: TexelFormat,
}

/// A box of texels in one mip.
#[derive(Clone, Copy)]
pub struct Region {
    pub level: u32,
    pub origin: [u32; 3],
    pub size: [u32; 3],
}

#[derive(Clone, Default, PartialEq)]
pub struct Shape {
    /// `GL_NONE` until the first call that gives it one.
    pub target: u32,
    pub levels: BTreeMap<u32, Level>,
    /// 0 unless it is multisampled.
    pub samples: u32,
    pub has_fixed_sample_locations: bool,
    pub is_immutable: bool,
    /// The driver refuses it storage, as it refused the program.
    pub is_refused: bool,
}

pub fn is_multisampled(target: u32) -> bool {
    meaning::gl::is_multisampled(GLenum(target))
}

/// The cube face that a call's target names, if it is one.
pub fn face_of(target: u32) -> Option<u32> {
    meaning::gl::cube_face(GLenum(target))
}

/// The number of 2D calls that it takes to reach a whole mip.
pub fn face_count(target: u32) -> u32 {
    if target == gl::TEXTURE_CUBE_MAP { CUBE_FACES } else { 1 }
}

/// The kind of texture that a call's target means.
pub fn texture_target(call_target: u32) -> u32 {
    meaning::gl::texture_target(GLenum(call_target)).0
}

pub fn mip_size(target: u32, [width, height, depth]: [u32; 3], level: u32) -> [u32; 3] {
    let shrink = |side: u32| side.checked_shr(level).unwrap_or(0).max(1);
    let depth = match target {
        gl::TEXTURE_3D => shrink(depth),
        gl::TEXTURE_CUBE_MAP => CUBE_FACES,
        _ => depth.max(1),
    };
    [shrink(width), shrink(height), depth]
}

impl Shape {
    /// Immutable storage, from the size of its largest mip.
    pub fn mip_chain(target: u32, texels: TexelFormat, size: [u32; 3], levels: u32) -> Result<Self> {
        require!((1..=MOST_LEVELS).contains(&levels), Invalid, "a texture cannot have {levels} mips");
        let levels = (0..levels).map(|level| (level, Level { size: mip_size(target, size, level), texels }));
        Ok(Self { target, levels: levels.collect(), is_immutable: true, ..Self::default() })
    }

    /// A 2D texture with one mip.
    pub fn flat(texels: TexelFormat, [width, height]: [u32; 2], samples: u32) -> Self {
        Self {
            target: if samples > 0 { gl::TEXTURE_2D_MULTISAMPLE } else { gl::TEXTURE_2D },
            levels: BTreeMap::from([(0, Level { size: [width, height, 1], texels })]),
            samples,
            has_fixed_sample_locations: true,
            is_immutable: samples > 0,
            is_refused: false,
        }
    }

    pub fn level(&self, level: u32) -> Result<Level> {
        self.levels.get(&level).copied().ok_or_else(|| fault!(Invalid, "the texture has no mip {level}"))
    }

    /// Converts between our order of axes and that of GL's uploads, where a 1D array has its layers down y.
    pub fn reorder<T>(&self, [x, y, z]: [T; 3]) -> [T; 3] {
        if self.target == gl::TEXTURE_1D_ARRAY { [x, z, y] } else { [x, y, z] }
    }

    /// A size or a place as the arguments of GL's uploads.
    pub fn to_arguments(&self, axes: [u32; 3]) -> [i32; 3] {
        self.reorder(axes).map(u32::cast_signed)
    }

    /// How many axes an upload gives.
    pub fn dimensions(&self) -> u32 {
        match self.target {
            gl::TEXTURE_1D => 1,
            gl::TEXTURE_3D | gl::TEXTURE_2D_ARRAY | gl::TEXTURE_CUBE_MAP_ARRAY | gl::TEXTURE_2D_MULTISAMPLE_ARRAY => 3,
            _ => 2,
        }
    }

    /// The target through which a 2D call reaches `z`.
    pub fn target_at(&self, z: u32) -> u32 {
        match self.target {
            gl::TEXTURE_CUBE_MAP => gl::TEXTURE_CUBE_MAP_POSITIVE_X + z.min(CUBE_FACES - 1),
            target => target,
        }
    }
}

impl Level {
    /// Checks a box of texels, which may run to the end of a compressed block.
    pub fn check_box(&self, origin: [u32; 3], size: [u32; 3]) -> Result<()> {
        let [width, height, depth] = self.size;
        let [block_width, block_height] = self.texels.blocks().map_or([1, 1], |format| format.block_size());
        let bounds = [width.next_multiple_of(block_width), height.next_multiple_of(block_height), depth];
        let fits = (0..3).all(|axis| origin[axis].checked_add(size[axis]).is_some_and(|end| end <= bounds[axis]));
        require!(fits, Invalid, "{size:?} texels at {origin:?} do not fit in a mip of {:?}", self.size);
        Ok(())
    }
}
