//! The values of overrides, as GL's calls take them.

use glow as gl;
use rdc_core::{
    api::gl::{GLblendfactor, GLenum},
    state::{BlendFactor, CompareOp, CullMode, Rectangle},
};
use rdc_replay::{
    Result,
    edits::{Blending, Overrides},
    fault,
};

use crate::driver::checks::fit;

/// Fails for a value that GL has no name for.
pub fn check(overrides: &Overrides) -> Result<()> {
    for function in overrides.depth_function.into_iter().chain(overrides.stencil_function) {
        comparison(function)?;
    }
    if let Some(Blending::Add { colour, alpha }) = overrides.blending {
        factors(colour, alpha)?;
    }
    overrides.cull_mode.map(culled_face).transpose()?;
    overrides.scissor.map(scissor_box).transpose().map(drop)
}

pub fn comparison(function: CompareOp) -> Result<u32> {
    let found = (gl::NEVER..=gl::ALWAYS).find(|&name| CompareOp::from(GLenum(name)) == function);
    found.ok_or_else(|| fault!(Unsupported, "GL has no comparison {function:?}"))
}

pub fn factors(colour: [BlendFactor; 2], alpha: [BlendFactor; 2]) -> Result<[u32; 4]> {
    let name_of = |factor: BlendFactor| {
        let names = [gl::ZERO..=gl::ONE, gl::SRC_COLOR..=gl::SRC_ALPHA_SATURATE];
        let found = names.into_iter().flatten().find(|&name| BlendFactor::from(GLblendfactor(name)) == factor);
        found.ok_or_else(|| fault!(Unsupported, "an edit cannot blend by {factor:?}"))
    };
    Ok([name_of(colour[0])?, name_of(colour[1])?, name_of(alpha[0])?, name_of(alpha[1])?])
}

pub fn culled_face(mode: CullMode) -> Result<Option<u32>> {
    match mode {
        CullMode::None => Ok(None),
        CullMode::Front => Ok(Some(gl::FRONT)),
        CullMode::Back => Ok(Some(gl::BACK)),
        CullMode::Both => Ok(Some(gl::FRONT_AND_BACK)),
        _ => Err(fault!(Unsupported, "GL has no cull mode {mode:?}")),
    }
}

pub fn scissor_box(Rectangle { x, y, width, height }: Rectangle) -> Result<[i32; 4]> {
    Ok([x, y, fit(width)?, fit(height)?])
}
