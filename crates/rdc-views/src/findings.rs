//! What was damaged or not understood, as rows of a list.

use rdc_core::{Capture, Finding, Place, Severity};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Row {
    pub severity: Severity,
    /// A whole sentence, with the place in it.
    pub message: String,
    pub file_offset: Option<u64>,
    /// In the decompressed frame.
    pub frame_offset: Option<u64>,
    pub chunk: Option<u32>,
}

pub fn row(capture: &Capture, finding: &Finding) -> Row {
    let (file_offset, frame_offset, chunk) = match finding.place {
        Place::File(offset) => (Some(offset), None, None),
        Place::Stream { offset, chunk } => (None, Some(offset), chunk),
    };
    let name = chunk.and_then(|chunk| capture.chunk_ids().get(chunk as usize)).map(|&id| capture.api().chunk_name(id));
    let message = name.map_or_else(|| finding.to_string(), |name| format!("{finding} ({name})"));
    Row { severity: finding.problem.severity(), message, file_offset, frame_offset, chunk }
}
