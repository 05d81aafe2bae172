//! The clears, copies and uploads of GL's calls.
//!
//! RenderDoc records neither `glReadPixels` nor `glGetTexImage`, so nothing here fills a pack buffer.

mod buffers;
mod framebuffers;
mod textures;

use alloc::{string::ToString, vec, vec::Vec};
use core::fmt::Display;

use super::Gl;
use crate::{
    Finding, ResourceId,
    api::gl::Call,
    format::{Format, Numeric},
    frame::Part,
    state::{Operation, TexelBox, View, operations::Operates, usage::Site},
};

impl Operates for Gl {
    fn operate(&self, site: &Site, out: &mut Vec<Operation>) -> Result<(), Finding> {
        // The draws of a multi-draw do nothing else, and reading their call for each would take quadratic time.
        if site.part != Part::Call {
            return Ok(());
        }
        let call = Call::read(&site.chunk)?;
        self.operate_on_buffers(&call, out);
        self.operate_on_framebuffers(&call, out);
        self.operate_on_textures(&call, out);
        Ok(())
    }
}

impl Gl {
    /// The format of a view's first mip, which the frame may have changed.
    fn format_of(&self, view: &View) -> Option<Format> {
        let given = || self.textures.get(view.resource)?.storage.format(view.mip);
        let current = || Format::from_gl_internal(given()?.0);
        view.format.or_else(current).or_else(|| self.contents.texture(view.resource)?.format)
    }

    /// A view's first mip. Unless `converts_srgb`, its colours are read and written as they are stored.
    fn texels(&self, view: &View, converts_srgb: bool) -> TexelBox {
        let stored = self.format_of(view).filter(|format| format.is_srgb() && !converts_srgb);
        let format = stored.map(|format| Format { numeric: Numeric::Unorm, ..format });
        TexelBox { format: format.or(view.format), ..TexelBox::of(view) }
    }
}

fn omitted(what: impl Display, written: ResourceId) -> Operation {
    Operation::Omitted { what: what.to_string(), writes: vec![written] }
}
