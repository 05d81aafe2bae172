//! What the generated readers in [`api`](crate::api) are made of.

pub use rdc_calls::{Blob, Chain, Read, ResourceId};
pub(crate) use rdc_calls::{Computed, Operand};
