//! The textures that units hold in place of those that an edit replaces.
//!
//! Each replaced texture, and each view of it, has its own, since a texture carries its way of being sampled.

use std::{
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use glow as gl;
use rdc_core::{ResourceId, api::gl::GLenum};
use rdc_replay::{
    Result,
    edits::{Outline, StandIn},
    fault,
};

use super::{Backing, Region, Shape, Texture, upload};
use crate::driver::{
    Gl,
    formats::{Pixels, TexelFormat, Transfer},
};

/// A stand-in shows its own colours, and all its mips.
const IGNORED_PARAMETERS: [GLenum; 7] = [
    GLenum::GL_TEXTURE_SWIZZLE_R,
    GLenum::GL_TEXTURE_SWIZZLE_G,
    GLenum::GL_TEXTURE_SWIZZLE_B,
    GLenum::GL_TEXTURE_SWIZZLE_A,
    GLenum::GL_TEXTURE_BASE_LEVEL,
    GLenum::GL_TEXTURE_MAX_LEVEL,
    GLenum::GL_TEXTURE_COMPARE_MODE,
];

/// What is sampled in place of each texture.
pub type Substitutes = BTreeMap<ResourceId, Rc<StandIn>>;

#[derive(Default)]
pub struct StandIns {
    pub now: Substitutes,
    /// By the texture or view whose place they take.
    made: HashMap<ResourceId, Vec<Made>>,
}

struct Made {
    /// The texture that the edit names.
    replaced: ResourceId,
    image: Rc<StandIn>,
    texture: Texture,
}

impl StandIns {
    /// The name that a unit holds for a texture. A stand-in takes on the texture's present parameters.
    pub fn name_for(&mut self, gl: &Gl, id: ResourceId, original: &Texture) -> Result<gl::Texture> {
        let Some((replaced, image)) = substitute(&self.now, id, original) else { return Ok(original.name) };
        let stand_in = self.get_or_make(gl, id, original, replaced, &image)?;
        let target = GLenum(original.shape.target);
        for parameter in original.parameters.changes_from(&stand_in.parameters, target) {
            if stand_in.parameters.set(parameter, target) && !IGNORED_PARAMETERS.contains(&parameter.name) {
                stand_in.apply_parameter(gl, parameter);
            }
        }
        Ok(stand_in.name)
    }

    /// Makes the stand-in that `wanted` gives a texture or a view, if it gives one.
    pub fn prepare(&mut self, gl: &Gl, wanted: &Substitutes, id: ResourceId, original: &Texture) -> Result<()> {
        match substitute(wanted, id, original) {
            Some((replaced, image)) => self.get_or_make(gl, id, original, replaced, &image).map(drop),
            None => Ok(()),
        }
    }

    /// Deletes those that none of `kept` has. No unit holds them.
    pub fn forget(&mut self, gl: &Gl, kept: &[&Substitutes]) {
        let is_kept = |made: &Made| kept.iter().any(|it| it.get(&made.replaced) == Some(&made.image));
        for all in self.made.values_mut() {
            all.extract_if(.., |made| !is_kept(made)).for_each(|made| made.texture.delete(gl));
        }
    }

    fn get_or_make(
        &mut self,
        gl: &Gl,
        id: ResourceId,
        original: &Texture,
        replaced: ResourceId,
        image: &Rc<StandIn>,
    ) -> Result<&mut Texture> {
        let all = self.made.entry(id).or_default();
        let suits = |made: &Made| made.image == *image && made.texture.shape.target == original.shape.target;
        let index = all.iter().position(suits).unwrap_or(all.len());
        if index == all.len() {
            all.push(Made { replaced, image: image.clone(), texture: make(gl, &original.shape, image)? });
        }
        Ok(&mut all[index].texture)
    }
}

/// A view follows its original, unless it is replaced itself. A texture that has no kind yet cannot be sampled.
fn substitute(all: &Substitutes, id: ResourceId, texture: &Texture) -> Option<(ResourceId, Rc<StandIn>)> {
    let found = match texture.backing {
        Backing::View { original, .. } => all.get_key_value(&id).or_else(|| all.get_key_value(&original)),
        _ => all.get_key_value(&id),
    };
    found.filter(|_| texture.shape.target != gl::NONE).map(|(&replaced, image)| (replaced, image.clone()))
}

fn make(gl: &Gl, like: &Shape, image: &StandIn) -> Result<Texture> {
    image.check()?;
    let target = like.target;
    let outline = match target {
        gl::TEXTURE_1D | gl::TEXTURE_1D_ARRAY => Outline::Row,
        gl::TEXTURE_2D | gl::TEXTURE_2D_ARRAY | gl::TEXTURE_3D | gl::TEXTURE_RECTANGLE => Outline::Any,
        gl::TEXTURE_CUBE_MAP | gl::TEXTURE_CUBE_MAP_ARRAY => Outline::Square,
        _ => return Err(fault!(Unsupported, "nothing can stand in for a {}", GLenum(target))),
    };
    let [width, height] = image.size(outline);
    let layers = image.layer_count(outline, like.levels.values().next().map_or(1, |level| level.size[2]));
    let depth = match target {
        gl::TEXTURE_3D => layers.min(width.max(height)),
        gl::TEXTURE_CUBE_MAP_ARRAY => layers.next_multiple_of(6),
        _ => layers,
    };
    let levels = if target == gl::TEXTURE_RECTANGLE { 1 } else { image.mip_count(outline) };
    let texels = TexelFormat::new(gl, if image.is_srgb { gl::SRGB8_ALPHA8 } else { gl::RGBA8 }, None)?;
    let texture = Texture::new(gl, Shape::mip_chain(target, texels, [width, height, depth], levels)?)?;
    fill(gl, &texture, image, outline).inspect_err(|_| texture.delete(gl))?;
    Ok(texture)
}

fn fill(gl: &Gl, texture: &Texture, image: &StandIn, outline: Outline) -> Result<()> {
    let pixels = Pixels::new(Transfer { format: gl::RGBA, data_type: gl::UNSIGNED_BYTE })?;
    for (&level, storage) in &texture.shape.levels {
        let bytes = image.image(outline, level).repeat(storage.size[2] as usize);
        upload(gl, texture, Region { level, origin: [0; 3], size: storage.size }, Some(pixels), &bytes)?;
    }
    Ok(())
}
