//! Questions about why a frame looks as it does. Each is answered by running draws on the CPU and watching them.
//!
//! Every pixel here is one of the upright picture: its column from the left, and its row from the top.

mod funnel;
mod history;
mod mesh;
mod number;
mod overlay;
mod trace;

use rdc_core::frame::Eid;
use serde::{Deserialize, Serialize};

pub use self::{funnel::*, history::*, mesh::*, number::Number, overlay::*, trace::*};
use crate::Subresource;

/// Where an `image` is `None`, it is the event's first target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Command {
    /// All that touched a pixel, up to and including an event. Gives `History`.
    History { eid: Eid, image: Option<Subresource>, pixel: [u32; 2] },
    /// Follows a pixel back to the geometry that made it. Gives `Trail`.
    Trail { eid: Eid, image: Option<Subresource>, pixel: [u32; 2] },
    /// Gives `Overlay`, with data.
    Overlay { eid: Eid, image: Option<Subresource>, kind: OverlayKind },
    /// What a stage makes of one instance of a draw. `view` is by default its first. Gives `Mesh`, with data.
    Mesh { eid: Eid, stage: MeshStage, instance: u32, view: Option<u32> },
    /// Gives `Trace`.
    Trace { eid: Eid, invocation: Invocation },
    /// The values that a draw's fragments have at an [`Entry::site`]. Gives `Painted`, with data.
    Paint { eid: Eid, site: u32, layer: u32 },
    /// The elements of descriptor arrays that a draw or dispatch reaches. Gives `Descriptors`.
    Descriptors { eid: Eid },
    /// What each stage lets through of a draw, and why it draws nothing. Gives `Funnel`.
    Funnel { eid: Eid },
    /// Spreads the `times` of draws, in seconds, over the pixels that each shaded. Gives `Overlay`, with data.
    Cost { eid: Eid, image: Option<Subresource>, times: Vec<(Eid, f64)> },
}

impl Command {
    pub fn eid(&self) -> Eid {
        match *self {
            Self::History { eid, .. }
            | Self::Trail { eid, .. }
            | Self::Overlay { eid, .. }
            | Self::Cost { eid, .. }
            | Self::Mesh { eid, .. }
            | Self::Trace { eid, .. }
            | Self::Paint { eid, .. }
            | Self::Funnel { eid }
            | Self::Descriptors { eid } => eid,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reply {
    History(History),
    Trail(Vec<Hop>),
    Overlay(Overlay),
    Mesh(Mesh),
    Trace(Box<Trace>),
    Painted(Painted),
    Descriptors(Vec<UsedDescriptor>),
    Funnel(Box<Funnel>),
}

/// One pixel of one image, as it is after an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Spot {
    pub eid: Eid,
    pub image: Subresource,
    pub pixel: [u32; 2],
}
