//! Transform feedback, or stream output.

use rdc_shader::ir::Slot;

use super::{
    Feedback,
    vertices::{Context, Primitives},
};
use crate::{Error, Result};

/// Appends a chunk's primitives to the buffers. `outputs` are the last vertex stage's. Chunks come in order.
pub fn record(feedback: &Feedback, outputs: &[Slot], streams: &[Primitives], context: &mut Context) -> Result<()> {
    Err(Error::Unsupported("transform feedback".into()))
}
