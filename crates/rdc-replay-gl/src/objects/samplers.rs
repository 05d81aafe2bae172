//! Sampler objects.
//!
//! # Safety
//!
//! The calls here pass names and binding points alone.

use std::{collections::BTreeSet, mem};

use glow::{self as gl, HasContext};
use rdc_core::{
    ResourceId,
    api::gl::GLenum,
    meaning::gl::{Parameter, Parameters},
};
use rdc_replay::Result;

use super::{
    parameters::apply_to_sampler,
    store::{Store, Undone},
};
use crate::driver::{Gl, refused};

#[derive(Clone)]
struct Sampler {
    name: gl::Sampler,
    parameters: Parameters,
}

pub struct Samplers {
    records: Store<Sampler>,
    /// The texture units that may have a sampler bound.
    used_units: BTreeSet<u32>,
}

impl Samplers {
    pub(super) fn new() -> Self {
        Self { records: Store::new("sampler"), used_units: BTreeSet::new() }
    }

    pub fn create(&mut self, gl: &Gl, id: ResourceId) -> Result<()> {
        self.records.create(id, || {
            let name = unsafe { gl.create_sampler() }.map_err(refused)?;
            Ok(Sampler { name, parameters: Parameters::default() })
        })
    }

    pub fn set_parameter(&mut self, gl: &Gl, id: ResourceId, parameter: Parameter) -> Result<()> {
        let sampler = self.records.edit(id)?;
        // The driver gets one that it will refuse too, so that its error is noted.
        if sampler.parameters.set(parameter, GLenum::GL_NONE) || parameter.is_refused(GLenum::GL_NONE) {
            apply_to_sampler(gl, parameter, sampler.name);
        }
        Ok(())
    }

    pub fn bind(&mut self, gl: &Gl, unit: u32, id: ResourceId) {
        let name = self.records.find(id).map(|sampler| sampler.name);
        self.used_units.insert(unit);
        unsafe { gl.bind_sampler(unit, name) };
    }

    pub fn unbind_all(&mut self, gl: &Gl) {
        for unit in mem::take(&mut self.used_units) {
            unsafe { gl.bind_sampler(unit, None) };
        }
    }

    pub(super) fn roll_back(&mut self, gl: &Gl) -> Result<()> {
        for Undone { key, edited } in self.records.roll_back() {
            let sampler = self.records.get(key)?;
            for parameter in sampler.parameters.changes_from(&edited.parameters, GLenum::GL_NONE) {
                apply_to_sampler(gl, parameter, sampler.name);
            }
        }
        Ok(())
    }
}
