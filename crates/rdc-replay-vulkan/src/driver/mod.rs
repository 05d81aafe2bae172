//! This machine's Vulkan driver: its devices, what the chosen one offers, its memory and its one queue.
//!
//! Nothing here knows the frame. All that it takes from the capture is the features that the program asked for
//! or used.

mod allocator;
mod arena;
mod device;
mod error;
mod features;
pub mod formats;
mod instance;
mod loader;
pub mod memory;
mod owned;
mod queue;

pub use allocator::{Placement, ResourceClass};
pub use arena::{Arena, array_at, find_in_chain, find_in_chain_mut};
pub use device::Gpu;
pub use error::{OrFault, driver_fault};
pub use features::{Need, Requested, Subset};
pub use instance::{Instance, text};
pub use loader::load;
pub use memory::{HostBuffer, Staging};
pub use owned::Owned;
pub use queue::{CommandBuffer, Dependency, Location, Recorded, Scope};
