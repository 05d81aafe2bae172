//! Replays the frame of an OpenGL or OpenGL ES capture.
//!
//! One context replays every context of the capture. Beside each of the driver's objects we keep a record of our own,
//! which calls are checked against, and which says what to undo before the next run.
//!
//! Each folder imports only from those above it:
//!
//! | Folder | Its job |
//! |---|---|
//! | `driver` | The context, its entry points, limits and formats |
//! | `plan` | What the frame does, as data |
//! | `objects` | The capture's objects, made on the driver |
//! | `contents` | Initial contents, saving and restoring, reading back |
//! | `commands` | Runs the frame's calls |
//! | `measure` | Counters |
//!
//! # Safety
//!
//! A capture is untrusted. Every driver call rests on the three rules below, and each module that makes such calls says
//! what else it checks.
//!
//! 1. The context is current. It cannot leave its thread, and every request begins by making it current.
//! 2. The driver checks enums, object names and binding points, as GL requires of it.
//! 3. We check all that the driver takes on trust: the length behind each pointer, and that a buffer is bound wherever
//!    an offset would otherwise be read as a pointer.
//!
//! Shaders and index values are not checked. Replay asks for a robust context, which keeps their reads in bounds.

#![allow(unsafe_code)]

mod commands;
mod contents;
mod driver;
mod measure;
mod objects;
mod plan;
mod replay;

use std::{panic, thread};

use rdc_protocol::Device;
use rdc_replay::{Replay, Result, Setup};

/// The devices that can replay, or the reason that there are none.
pub fn devices() -> Result<Vec<Device>> {
    // Listing opens contexts, and on this thread they would take the place of the caller's.
    let listing = thread::spawn(driver::list_devices);
    listing.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
}

/// Makes the capture's objects on a device, and leaves replay at the start of the frame.
pub fn open(setup: Setup) -> Result<Box<dyn Replay>> {
    Ok(Box::new(replay::GlReplay::open(setup)?))
}
