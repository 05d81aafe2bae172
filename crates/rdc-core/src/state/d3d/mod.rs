//! What D3D11 and D3D12 describe alike. Their structures differ in name only, so each is read into one type here.

mod blending;
pub mod container;
mod depth_stencil;
mod dynamic;
mod input;
mod operations;
mod rasteriser;
mod samplers;
mod stream_output;

pub use self::{
    blending::BlendState,
    depth_stencil::DepthStencilState,
    dynamic::Dynamic,
    input::{Input, InputLayout},
    operations::{Area, Operations, Pitches, Subresource},
    rasteriser::RasteriserState,
    samplers::null_sampling,
    stream_output::StreamOutput,
};
use super::Origin;
use crate::{ResourceId, typed::Operand};

/// The most colour targets.
pub const TARGETS: u32 = 8;

/// An object, and the call that bound it.
#[derive(Clone, Copy, Default)]
pub struct Bound {
    pub id: ResourceId,
    pub origin: Origin,
}

/// From any of the types in which the structures keep a boolean.
fn is_on(flag: impl Operand) -> bool {
    flag.operand() != 0
}

/// Implements `From<&Structure>` alike for structures whose members have the same names.
macro_rules! from_each {
    ($target:ty: $(|$it:ident: $($structure:ty),+| $value:expr;)+) => {$($(
        impl From<&$structure> for $target {
            fn from($it: &$structure) -> Self {
                $value
            }
        }
    )+)+};
}
use from_each;
