//! Changes to a frame, and questions about what they did. The capture itself is never changed.
//!
//! Events are those of the settled frame, as it was captured: no edit renumbers them.

mod change;
mod events;
mod source;
mod timing;

use rdc_core::{ResourceId, frame::Eid, state::Stage};
use serde::{Deserialize, Serialize};

pub use self::{change::*, events::*, source::*, timing::*};
use crate::Subresource;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Command {
    /// Replaces the whole list. Gives `Applied`, or else `Rejected`, and the earlier list then stays in force.
    Set(Vec<Edit>),
    /// The text from which an edit of a shader starts. Gives `Source`.
    Source { shader: ResourceId, stage: Stage },
    /// As the request `Texture`, in the frame as it was captured. Gives the reply `Texels`, with data.
    Original { eid: Eid, of: Option<Subresource> },
    /// Times the frame and its passes with and without the edits, in turn. Gives the counters' `Ran` after each
    /// pair, and then `Timed`.
    Time { pairs: u32 },
    /// Puts a source in a file of the sidecar's choice, for the user's own editor. Gives `Watching`, and then `Saved`
    /// whenever that file changes, until it is cancelled.
    Watch { shader: ResourceId, stage: Stage, source: Source },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reply {
    /// What each edit of the list does, in order.
    Applied(Vec<Effect>),
    Rejected(Rejection),
    Source(Source),
    /// The frame first, and then its passes.
    Timed(Vec<TimeChange>),
    Watching {
        path: String,
    },
    Saved(Source),
}

impl Reply {
    pub fn is_final(&self) -> bool {
        !matches!(self, Self::Watching { .. } | Self::Saved(_))
    }
}

/// What one edit does to the frame. One that is turned off does nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Effect {
    /// The draws and dispatches that it changes.
    pub events: Events,
    /// A compiler's warnings, and what else the user should know.
    pub remarks: Vec<Diagnostic>,
}

/// Why a list was not applied.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rejection {
    /// The place in the list of the edit at fault, from 0, where that is known.
    pub edit: Option<u32>,
    pub message: String,
    #[serde(default)]
    pub diagnostics: Vec<Diagnostic>,
}
