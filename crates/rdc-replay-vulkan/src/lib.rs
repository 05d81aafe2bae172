//! Replays the frame of a Vulkan capture on this machine's driver.
//!
//! Each folder imports only from those above it:
//!
//! | Folder | Its job |
//! |---|---|
//! | `driver` | The loader, the device, its features, formats, memory and queue |
//! | `plan` | What the frame does and needs, as data from the capture |
//! | `objects` | The capture's objects, made on the driver |
//! | `contents` | Initial contents, restoring them, and reading back |
//! | `commands` | Checking, recording and running the frame's calls |
//! | `measure` | Counters |
//!
//! # Soundness
//!
//! A capture is untrusted. Before the driver sees a call, its objects have been resolved, and its sizes, offsets and
//! indices checked against them and against the device's limits. What a shader does with them is left to robust buffer
//! access. Not every rule of Vulkan is checked, so replay belongs in a process that may crash.
//!
//! The capture's objects live as long as the replay does. Anything shorter-lived that a command names is kept until
//! that command has run. Each module that calls the driver says at its top what else makes its calls sound.

#![allow(unsafe_code)]

mod commands;
mod contents;
mod driver;
mod measure;
mod objects;
mod plan;
mod replay;
#[cfg(test)]
mod tests;

use rdc_protocol::Device;
use rdc_replay::{Replay, Result, Setup};

use crate::{driver::Instance, replay::VulkanReplay};

/// The Vulkan devices of this machine. There is at least one.
pub fn devices() -> Result<Vec<Device>> {
    let instance = Instance::new(driver::load()?, ash::vk::API_VERSION_1_3)?;
    Ok(instance.devices()?.into_iter().map(|device| device.description).collect())
}

/// Readies a frame for replay, or refuses it with all that the device or rdscope lacks for it.
pub fn open(setup: Setup) -> Result<Box<dyn Replay>> {
    Ok(Box::new(VulkanReplay::open(driver::load()?, setup)?))
}
