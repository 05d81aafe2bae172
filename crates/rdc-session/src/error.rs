//! Why a query has no answer.

use std::io;

use rdc_core::{ResourceId, frame::Eid};
use rdc_views::{buffer, share, texture, viewpoint};

use crate::filter::Mistake;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("there is no event {eid}: the frame has events 1 to {last}")]
    NoEvent { eid: Eid, last: Eid },
    /// The event may exist once the frame is settled.
    #[error(
        "there is no event {eid} so far: the frame has events 1 to {last}, but only the GPU knows how many draws \
         event {provisional_after} has, so later IDs are provisional"
    )]
    UnsettledEvent { eid: Eid, last: Eid, provisional_after: Eid },
    #[error("this frame has no events. Choose a chunk")]
    NoEvents,
    #[error("there is no chunk {0}")]
    NoChunk(u32),
    #[error("the capture names resource {0}, and never creates it")]
    NoResource(ResourceId),
    #[error("the capture has no buffer with the ID {0}")]
    NoBuffer(ResourceId),
    /// With the sentence that says why.
    #[error("{0}")]
    Unreadable(String),
    #[error("there is no such texture")]
    NoTexture,
    #[error("the capture does not hold this shader's code")]
    NoShaderCode,

    #[error("there is no query called {0}")]
    UnknownQuery(String),
    /// The input of a query that was asked by name does not fit it, or its answer does not fit the client's format.
    #[error("{query}: {cause}")]
    Encoding { query: &'static str, cause: String },

    #[error(transparent)]
    Capture(#[from] rdc_core::Error),
    #[error(transparent)]
    Texture(#[from] texture::Error),
    #[error(transparent)]
    TooLarge(#[from] buffer::TooLarge),
    #[error("the layout cannot be read at {0}")]
    Layout(buffer::Fault),
    #[error(transparent)]
    Share(#[from] share::Error),
    #[error(transparent)]
    Viewpoint(#[from] viewpoint::Error),
    #[error(transparent)]
    Export(#[from] io::Error),
    #[error(transparent)]
    Filter(#[from] Box<Mistake>),
}
