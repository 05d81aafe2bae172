//! The OpenGL and OpenGL ES back end.

#![allow(unsafe_code)]

use anyhow::{Result, bail};
use rdc_protocol::Device;

use super::{Replay, Setup};

pub fn devices() -> Result<Vec<Device>> {
    bail!("there is no OpenGL and OpenGL ES back end yet")
}

pub fn open(_setup: Setup) -> Result<Box<dyn Replay>> {
    bail!("there is no OpenGL and OpenGL ES back end yet")
}
