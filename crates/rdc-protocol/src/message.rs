//! Requests and their replies. "With data" means that bulk data follows the message's JSON.

use rdc_core::{
    Progress, ResourceId,
    frame::{Eid, Readbacks},
};
use serde::{Deserialize, Serialize};

use crate::{Device, LeftOut, Note, Subresource, Targets, Texels, counters, edits, explain, problems};

/// A capture that the sidecar holds. The sidecar makes these up, and they say nothing about its disk.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CaptureKey(pub String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The client's choice, from 1. Every response to the request carries it.
    pub id: u32,
    pub command: Command,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Command {
    /// The first request of a connection. Gives `Welcome`.
    Hello {
        version: u32,
    },
    /// Ends an earlier request early. Gives `Done`.
    Cancel {
        request: u32,
    },
    /// Stores the address that share links begin with, or forgets it. Gives `Done`.
    SetShareBase {
        base: Option<String>,
    },
    /// Gives `Devices`.
    Devices,

    /// Begins an upload, or goes on with the one that `resume` names if the sidecar still has it. Gives `Stored`.
    Upload {
        size: u64,
        resume: Option<CaptureKey>,
    },
    /// With data: the file's bytes at `offset`, which must be where it has got to. Gives `Stored`.
    Piece {
        capture: CaptureKey,
        offset: u64,
    },

    /// Makes a capture the one that this connection replays. `member` chooses in an archive, and `device` is an index,
    /// part of a name, or `cpu`. Gives `Opened`.
    Open {
        capture: CaptureKey,
        member: Option<u32>,
        device: Option<String>,
    },
    /// Reads the counts that only the GPU knows. From then on, IDs are those of the settled frame. Gives `Settled`.
    Settle,
    /// Gives `Targets`.
    Targets {
        eid: Eid,
    },
    /// A texture after an event: `of`, or by default the event's first target. Gives `Texels`, with data.
    Texture {
        eid: Eid,
        of: Option<Subresource>,
    },
    /// At most `size` bytes of a buffer after an event. Gives `Bytes`, with data.
    Buffer {
        eid: Eid,
        resource: ResourceId,
        offset: u64,
        size: u64,
    },
    Counters(counters::Command),

    /// Chooses whether this connection's later requests cancel the unfinished ones that they supersede: a look at one
    /// event supersedes those at another, and `Open` supersedes all. At first they do. Gives `Done`.
    SetSuperseding {
        enabled: bool,
    },
    /// Chooses whether the captures that this connection opens later get a guess at a GL window's earlier pixels. At
    /// first they do. Gives `Done`.
    SetWindowGuess {
        enabled: bool,
    },
    /// Gives up an upload that cannot be finished, and frees its space. Gives `Done`.
    Discard {
        capture: CaptureKey,
    },
    /// Ends this connection's replay. Its uploads stay, so `Open` can begin another. Gives `Done`.
    Close,
    /// Runs the frame to its end, and lists every event that did not run. Gives `LeftOut`.
    LeftOut,
    /// The events that did not run, and on which a buffer or texture depends after an event. Only the `cpu` device
    /// follows dependencies. Gives `LeftOut`.
    LeftOutOf {
        eid: Eid,
        resource: ResourceId,
    },
    /// It settles the frame first. Gives `Explained`.
    Explain(explain::Command),
    /// It settles the frame first. Gives `Edits`, but for the original picture.
    Edits(edits::Command),
    /// Does one slice of the check for problems. It settles the frame first. Gives `Problems`.
    Problems(problems::Query),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Response {
    /// The request's, or 0 for a request that could not be read.
    pub id: u32,
    pub reply: Reply,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reply {
    /// The work goes on.
    Progress(Progress),
    /// Notes that replay has not given before. The work goes on.
    Notes(Vec<Note>),

    Welcome {
        version: u32,
        served: Option<Served>,
        /// The stored address that share links begin with.
        share_base: Option<String>,
    },
    /// `problems` says why a back end has no device.
    Devices {
        devices: Vec<Device>,
        problems: Vec<String>,
    },
    Stored {
        capture: CaptureKey,
        size: u64,
    },
    Opened(Device),
    /// For `Frame::settle`.
    Settled(Readbacks),
    Targets(Targets),
    Texels(Texels),
    Bytes,
    Counters(counters::Reply),
    Done,
    Failed {
        cause: Failure,
        message: String,
    },
    LeftOut(Vec<LeftOut>),
    /// With data: the image that a slow `Texture` request is drawing into, as far as `eid`. The work goes on. Only the
    /// page's own device sends it.
    SoFar {
        eid: Eid,
        texels: Texels,
    },
    Explained(explain::Reply),
    Edits(edits::Reply),
    Problems(problems::Report),
}

impl Reply {
    /// Whether it is the last reply to its request.
    pub fn is_final(&self) -> bool {
        match self {
            Self::Progress(_) | Self::Notes(_) | Self::SoFar { .. } => false,
            Self::Counters(reply) => reply.is_final(),
            Self::Edits(reply) => reply.is_final(),
            _ => true,
        }
    }
}

/// The capture that the sidecar was started with. The page gets its bytes from `/capture?token=…`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Served {
    pub capture: CaptureKey,
    pub name: String,
    pub size: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Failure {
    /// By `Cancel`, or by a newer request that superseded this one.
    Cancelled,
    /// The request was malformed, or came out of turn.
    BadRequest,
    /// The sidecar does not have that capture, perhaps because it has restarted. Upload it again.
    UnknownCapture,
    /// The replay process crashed or hung. The next request starts a new one.
    Crashed,
    /// The job could not be done, for the reason in the message.
    #[serde(other)]
    Refused,
}
