//! The `cpu` device: it replays a capture of any API with no GPU, natively and in a browser.
//!
//! It runs the draw model, and never a chunk. It is lazy: choosing an event costs nothing, and a read runs only the
//! events that its answer depends on.
//!
//! ```text
//! script    what each event reads and writes
//! schedule  the events that a read needs, given the versions that memory holds
//! memory    the contents of each buffer and texture after some event, and snapshots of earlier ones
//! run       one event's operations, draw or dispatch, through `rdc-pipeline`
//! explain   single draws, run alone and watched
//! ```

#![forbid(unsafe_code)]

mod device;
mod editing;
mod explain;
mod limits;
mod measure;
mod memory;
mod player;
mod readback;
mod run;
mod schedule;
mod script;
mod settling;
mod shaders;
mod targets;
mod windows;

use rdc_core::state::Omission;
use rdc_replay::{Explain, Fault, FaultKind, Replay, Result, Setup, fault};

pub use self::device::Cpu;

pub fn open(setup: Setup) -> Result<Box<dyn Replay>> {
    Ok(Box::new(Cpu::open(setup)?))
}

/// What explains a frame that a GPU replays.
pub fn open_explainer(setup: Setup) -> Result<Box<dyn Explain>> {
    Ok(Box::new(explain::BesideGpu::new(setup)))
}

fn pipeline_fault(error: rdc_pipeline::Error) -> Fault {
    let is_invalid = matches!(error, rdc_pipeline::Error::Invalid(_));
    Fault::new(if is_invalid { FaultKind::Invalid } else { FaultKind::Unsupported }, error.to_string())
}

/// Why work is left out whose state lacks something.
fn refusal(omission: Omission) -> Fault {
    let lacking = match omission {
        Omission::DescriptorBuffers => "descriptor buffers",
        Omission::RayTracing => "ray tracing",
        Omission::IndirectBindings => "bindings that only the GPU knew",
        Omission::BundledIndirect => "indirect commands inside a bundle",
        Omission::RootSignature => "a root signature that the capture lacks",
        _ => "state that is not modelled",
    };
    fault!(Unsupported, "it uses {lacking}, which the cpu device cannot run")
}
