//! macOS has no EGL, so it has no adapters.

use std::ffi::{CStr, c_void};

use rdc_replay::{Result, fault};

use super::Flavour;

pub enum Adapter {}
pub enum Contexts {}

impl Adapter {
    pub fn all() -> Result<Vec<Self>> {
        Err(fault!(Unsupported, "macOS stops at OpenGL 4.1, and replay needs 4.3"))
    }

    pub fn index(&self) -> u32 {
        match *self {}
    }

    pub fn is_software(&self) -> bool {
        match *self {}
    }

    pub fn open(&self, _: Flavour) -> Result<Contexts> {
        match *self {}
    }
}

impl Contexts {
    pub fn is_robust(&self) -> bool {
        match *self {}
    }

    pub fn address_of(&self, _: &CStr) -> *const c_void {
        match *self {}
    }

    pub fn enter_main(&self) -> Result<()> {
        match *self {}
    }

    pub fn enter_spare(&self) -> Result<()> {
        match *self {}
    }
}
