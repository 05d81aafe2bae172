//! What the frame does and needs, as data from the capture.
//!
//! Objects are named by their captured IDs. Nothing here calls the driver, or depends on the device.

#![forbid(unsafe_code)]

mod barriers;
mod bounds;
mod coverage;
mod definitions;
pub mod descriptors;
mod draws;
mod dynamic_states;
pub mod needs;
mod submissions;
mod timeline;

pub use barriers::{Barrier, image_layout};
pub use bounds::{check_optional_array, fits};
pub use coverage::{Subject, Treatment, misrouted, treatment};
pub use definitions::{Definitions, MemoryBinding};
pub use draws::{BufferOffset, Dispatch, Draw, DrawKind, IndirectDraw};
pub use dynamic_states::{OPTIONAL_STATES, OptionalState, part_with};
pub use submissions::{Batch, MappedWrite};
pub use timeline::{Stop, Timeline, steps};
