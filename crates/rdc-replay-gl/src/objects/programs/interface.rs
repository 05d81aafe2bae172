//! What a program is told before it is linked: where its inputs and outputs go.
//!
//! # Safety
//!
//! Each name is cut at its first NUL, and a pointer to one comes from a `CString` that outlives the call.

use std::collections::BTreeMap;

use glow::{self as gl, HasContext};
use rdc_core::api::gl::{InitialContents, ProgramBinding};
use rdc_replay::Result;

use crate::driver::{
    Gl,
    checks::{c_string, up_to_nul},
};

/// More fragment outputs than any driver has.
const MOST_OUTPUTS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub struct Output {
    pub location: u32,
    /// 1 for the second source of dual-source blending.
    pub index: u32,
}

#[derive(Clone, PartialEq)]
pub struct FeedbackVaryings {
    pub names: Vec<String>,
    pub buffer_mode: u32,
}

/// What takes effect at the next link.
#[derive(Clone, Default, PartialEq)]
pub struct Interface {
    /// Locations by name.
    pub attributes: BTreeMap<String, u32>,
    pub outputs: BTreeMap<String, Output>,
    pub feedback: Option<FeedbackVaryings>,
    pub is_separable: bool,
}

/// A variable of the program's own, where the capturing driver put it.
struct Located<'a> {
    name: &'a str,
    location: u32,
}

fn located(bindings: &[ProgramBinding]) -> impl Iterator<Item = Located<'_>> {
    bindings.iter().filter(|binding| !binding.name.starts_with("gl_")).filter_map(|binding| {
        let location = binding.binding.try_into().ok()?;
        Some(Located { name: binding.name.trim_end_matches("[0]"), location })
    })
}

impl Interface {
    /// Adds the locations that the capturing driver chose, which the frame's calls rely on.
    pub(super) fn add_captured(&mut self, contents: &InitialContents) {
        for Located { name, location } in located(&contents.inputs) {
            self.attributes.insert(name.into(), location);
        }
        for Located { name, location } in located(&contents.outputs).take(MOST_OUTPUTS) {
            // Two outputs that share a location feed dual-source blending, and their indices were not captured.
            let sharers = located(&contents.outputs).filter(|other| other.location == location).count();
            if sharers == 1 {
                self.outputs.entry(name.into()).or_insert(Output { location, index: 0 });
            }
        }
    }

    pub(super) fn apply(&self, gl: &Gl, program: gl::Program) -> Result<()> {
        for (name, &location) in &self.attributes {
            unsafe { gl.bind_attrib_location(program, location, up_to_nul(name)) };
        }
        // On ES without the call, a shader states its outputs' locations itself.
        if gl.ext.glBindFragDataLocationIndexed.is_some() {
            for (name, &Output { location, index }) in &self.outputs {
                let name = c_string(name);
                unsafe { gl.ext.glBindFragDataLocationIndexed(program.0.get(), location, index, name.as_ptr()) }?;
            }
        }
        if let Some(FeedbackVaryings { names, buffer_mode }) = &self.feedback {
            let names: Vec<_> = names.iter().map(|name| up_to_nul(name)).collect();
            unsafe { gl.transform_feedback_varyings(program, &names, *buffer_mode) };
        }
        unsafe { gl.ext.glProgramParameteri(program.0.get(), gl::PROGRAM_SEPARABLE, self.is_separable.into()) }
    }
}
