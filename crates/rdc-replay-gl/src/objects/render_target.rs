//! A framebuffer of our own, for drawing into one texture or reading from it.
//!
//! # Safety
//!
//! The calls here pass names, enums and numbers alone.

use glow::{self as gl, HasContext};
use rdc_core::api::gl::GLenum;
use rdc_replay::{Result, require};

use super::{
    framebuffers::{Layers, attach, slots_of_format},
    textures::Texture,
};
use crate::driver::{Gl, checks::fit, refused};

/// One layer of a texture's first mip, bound as the framebuffer until this is dropped.
///
/// It changes the viewport, so it is for the spare context, or for the main one before the frame.
pub struct RenderTarget<'a> {
    pub gl: &'a Gl,
    pub name: gl::Framebuffer,
}

impl<'a> RenderTarget<'a> {
    pub fn new(gl: &'a Gl, texture: &Texture, layer: u32) -> Result<Self> {
        let level = texture.shape.level(0)?;
        let name = unsafe { gl.create_framebuffer() }.map_err(refused)?;
        let target = Self { gl, name };
        unsafe { gl.bind_framebuffer(gl::FRAMEBUFFER, Some(name)) };
        for slot in slots_of_format(level.texels.format) {
            attach(gl, gl::FRAMEBUFFER, slot, texture, 0, Layers::One(layer))?;
        }
        let status = unsafe { gl.check_framebuffer_status(gl::FRAMEBUFFER) };
        let format = GLenum(level.texels.internal);
        require!(status == gl::FRAMEBUFFER_COMPLETE, Unsupported, "this driver cannot draw into {format}");
        let [width, height, _] = level.size;
        unsafe { gl.viewport(0, 0, fit(width)?, fit(height)?) };
        Ok(target)
    }

    /// Clears to opaque black, the farthest depth and a stencil of 0.
    pub fn clear(&self) {
        unsafe {
            self.gl.clear_color(0.0, 0.0, 0.0, 1.0);
            self.gl.clear(gl::COLOR_BUFFER_BIT | gl::DEPTH_BUFFER_BIT | gl::STENCIL_BUFFER_BIT);
        }
    }
}

impl Drop for RenderTarget<'_> {
    fn drop(&mut self) {
        unsafe { self.gl.delete_framebuffer(self.name) };
    }
}
