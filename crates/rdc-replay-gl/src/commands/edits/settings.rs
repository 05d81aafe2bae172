//! Overrides of fixed-function state. We keep no record of that state, so the driver is asked what to put back.
//!
//! # Safety
//!
//! The calls here pass plain values. No state that they ask for has more than four, and each is given room for four.

use glow::{self as gl, HasContext};
use rdc_replay::{
    Result,
    edits::{Blending, Overrides},
};

use super::{
    Change,
    terms::{comparison, culled_face, factors, scissor_box},
};
use crate::driver::Gl;

/// A draw buffer or a viewport. `None` is all of them.
type Index = Option<u32>;

/// The arguments of one call.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    Switch {
        capability: u32,
        index: Index,
        is_on: bool,
    },
    DepthWrite(bool),
    DepthFunction(u32),
    StencilFunction {
        face: u32,
        function: u32,
        reference: i32,
        mask: u32,
    },
    CullFace(u32),
    Scissor(Index, [i32; 4]),
    WriteMask(Index, [bool; 4]),
    /// The source's and the destination's for colour, and then for alpha.
    BlendFactors(Index, [u32; 4]),
    /// For colour, and for alpha.
    BlendEquations(Index, [u32; 2]),
}

/// What differs from the driver's present state.
pub fn changes(gl: &Gl, overrides: &Overrides) -> Result<Vec<Change<Setting>>> {
    let mut finder = Finder { gl, changes: Vec::new() };
    finder.add_depth(overrides)?;
    finder.add_stencil(overrides)?;
    finder.add_rasterisation(overrides)?;
    finder.add_colour(overrides)?;
    Ok(finder.changes)
}

struct Finder<'a> {
    gl: &'a Gl,
    changes: Vec<Change<Setting>>,
}

impl Finder<'_> {
    fn add_depth(&mut self, overrides: &Overrides) -> Result<()> {
        if let Some(is_on) = overrides.depth_test {
            self.add_switch(gl::DEPTH_TEST, 1, is_on);
        }
        if let Some(is_on) = overrides.depth_write {
            self.add(Setting::DepthWrite(is_on), Setting::DepthWrite(self.get(gl::DEPTH_WRITEMASK, None) != 0));
        }
        if let Some(function) = overrides.depth_function {
            let original = self.get(gl::DEPTH_FUNC, None);
            self.add(Setting::DepthFunction(comparison(function)?), Setting::DepthFunction(original));
        }
        Ok(())
    }

    fn add_stencil(&mut self, overrides: &Overrides) -> Result<()> {
        if let Some(is_on) = overrides.stencil_test {
            self.add_switch(gl::STENCIL_TEST, 1, is_on);
        }
        // With no stencil the test always passes, and GL would report a reference of 0 in place of the program's.
        if (overrides.stencil_function.is_none() && overrides.stencil_reference.is_none()) || !self.has_stencil() {
            return Ok(());
        }
        let front = [gl::STENCIL_FUNC, gl::STENCIL_REF, gl::STENCIL_VALUE_MASK];
        let back = [gl::STENCIL_BACK_FUNC, gl::STENCIL_BACK_REF, gl::STENCIL_BACK_VALUE_MASK];
        for (face, names) in [(gl::FRONT, front), (gl::BACK, back)] {
            let [function, reference, mask] = names.map(|name| self.get(name, None));
            let setting = |function, reference: u32| Setting::StencilFunction {
                face,
                function,
                reference: reference.cast_signed(),
                mask,
            };
            let edited_function = overrides.stencil_function.map_or(Ok(function), comparison)?;
            let edited = setting(edited_function, overrides.stencil_reference.unwrap_or(reference));
            self.add(edited, setting(function, reference));
        }
        Ok(())
    }

    /// Windows are framebuffer objects too.
    fn has_stencil(&self) -> bool {
        let name = gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE;
        unsafe {
            self.gl.get_framebuffer_attachment_parameter_i32(gl::DRAW_FRAMEBUFFER, gl::STENCIL_ATTACHMENT, name) != 0
        }
    }

    fn add_rasterisation(&mut self, overrides: &Overrides) -> Result<()> {
        if let Some(mode) = overrides.cull_mode {
            let face = culled_face(mode)?;
            self.add_switch(gl::CULL_FACE, 1, face.is_some());
            if let Some(face) = face {
                self.add(Setting::CullFace(face), Setting::CullFace(self.get(gl::CULL_FACE_MODE, None)));
            }
        }
        if let Some(rectangle) = overrides.scissor {
            let viewports = self.gl.limits.viewports;
            self.add_switch(gl::SCISSOR_TEST, viewports, true);
            self.add_each(viewports, Setting::Scissor, scissor_box(rectangle)?, |finder, index| {
                finder.get_four(gl::SCISSOR_BOX, index)
            });
        }
        Ok(())
    }

    fn add_colour(&mut self, overrides: &Overrides) -> Result<()> {
        let buffers = if self.gl.ext.glColorMaski.is_some() { self.gl.limits.draw_buffers } else { 1 };
        if let Some(mask) = overrides.write_mask {
            self.add_each(buffers, Setting::WriteMask, [1, 2, 4, 8].map(|bit| mask & bit != 0), |finder, index| {
                finder.get_four(gl::COLOR_WRITEMASK, index).map(|channel| channel != 0)
            });
        }
        if let Some(blending) = overrides.blending {
            self.add_switch(gl::BLEND, buffers, blending != Blending::Off);
        }
        if let Some(Blending::Add { colour, alpha }) = overrides.blending {
            self.add_each(buffers, Setting::BlendFactors, factors(colour, alpha)?, |finder, index| {
                let names = [gl::BLEND_SRC_RGB, gl::BLEND_DST_RGB, gl::BLEND_SRC_ALPHA, gl::BLEND_DST_ALPHA];
                names.map(|name| finder.get(name, index))
            });
            self.add_each(buffers, Setting::BlendEquations, [gl::FUNC_ADD; 2], |finder, index| {
                [gl::BLEND_EQUATION_RGB, gl::BLEND_EQUATION_ALPHA].map(|name| finder.get(name, index))
            });
        }
        Ok(())
    }

    fn add(&mut self, edited: Setting, original: Setting) {
        if edited != original {
            self.changes.push(Change { edited, original });
        }
    }

    /// Changes `count` draw buffers or viewports, with one call if they are all alike.
    fn add_each<T: Copy + PartialEq>(
        &mut self,
        count: u32,
        setting: impl Fn(Index, T) -> Setting,
        edited: T,
        original_at: impl Fn(&Self, Index) -> T,
    ) {
        let originals: Vec<_> = (0..count).map(|index| original_at(self, (count > 1).then_some(index))).collect();
        if originals.iter().all(|&original| original == originals[0]) {
            return self.add(setting(None, edited), setting(None, originals[0]));
        }
        for (index, original) in (0..).zip(originals) {
            self.add(setting(Some(index), edited), setting(Some(index), original));
        }
    }

    fn add_switch(&mut self, capability: u32, count: u32, is_on: bool) {
        let setting = |index, is_on| Setting::Switch { capability, index, is_on };
        self.add_each(count, setting, is_on, |Finder { gl, .. }, index| {
            let indexed = index.and_then(|index| unsafe { gl.ext.glIsEnabledi(capability, index) }.ok());
            indexed.map_or_else(|| unsafe { gl.is_enabled(capability) }, |is_on| is_on != 0)
        });
    }

    fn get(&self, name: u32, index: Index) -> u32 {
        self.get_four(name, index)[0].cast_unsigned()
    }

    fn get_four(&self, name: u32, index: Index) -> [i32; 4] {
        let mut values = [0; 4];
        if index.is_none_or(|index| unsafe { self.gl.ext.glGetIntegeri_v(name, index, values.as_mut_ptr()) }.is_err()) {
            unsafe { self.gl.get_parameter_i32_slice(name, &mut values) };
        }
        values
    }
}

impl Setting {
    pub fn apply(self, gl: &Gl) -> Result<()> {
        let ext = &gl.ext;
        unsafe {
            match self {
                Self::Switch { capability, index: None, is_on } => gl.set_enabled(capability, is_on),
                Self::Switch { capability, index: Some(index), is_on } => {
                    gl.set_enabled_at(capability, index, is_on)?
                }
                Self::DepthWrite(is_on) => gl.depth_mask(is_on),
                Self::DepthFunction(function) => gl.depth_func(function),
                Self::StencilFunction { face, function, reference, mask } => {
                    gl.stencil_func_separate(face, function, reference, mask);
                }
                Self::CullFace(face) => gl.cull_face(face),
                Self::Scissor(None, [x, y, width, height]) => gl.scissor(x, y, width, height),
                Self::Scissor(Some(index), [x, y, width, height]) => {
                    ext.glScissorIndexed(index, x, y, width, height)?
                }
                Self::WriteMask(None, [r, g, b, a]) => gl.color_mask(r, g, b, a),
                Self::WriteMask(Some(index), [r, g, b, a]) => ext.glColorMaski(index, r, g, b, a)?,
                Self::BlendFactors(None, [a, b, c, d]) => gl.blend_func_separate(a, b, c, d),
                Self::BlendFactors(Some(index), [a, b, c, d]) => ext.glBlendFuncSeparatei(index, a, b, c, d)?,
                // Only the calls with one equation take an advanced one.
                Self::BlendEquations(None, [colour, alpha]) if colour == alpha => gl.blend_equation(colour),
                Self::BlendEquations(None, [colour, alpha]) => gl.blend_equation_separate(colour, alpha),
                Self::BlendEquations(Some(index), [colour, alpha]) if colour == alpha => {
                    ext.glBlendEquationi(index, colour)?;
                }
                Self::BlendEquations(Some(index), [colour, alpha]) => {
                    ext.glBlendEquationSeparatei(index, colour, alpha)?;
                }
            }
        }
        Ok(())
    }
}
