//! What a link or a report holds.
//!
//! These types are version 1 of the format. A link stores their fields by position, so none may be added, removed or
//! moved, and none may borrow a type from another module. A later version's additions are stored after them.

use serde::{Deserialize, Serialize};

use super::{Error, Handover};
use crate::viewpoint::{self, Viewpoint};

pub(super) const MOST_ROWS: usize = 100_000;
pub(super) const MOST_COLUMNS: usize = 64;
pub(super) const MOST_PASSES: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Summary {
    /// See [`fingerprint`](super::fingerprint()).
    pub fingerprint: String,
    pub api: String,
    pub renderdoc: String,
    /// The executable's name, with no folder.
    pub program: Option<String>,
    pub gpu: Option<String>,
    pub frame: Option<u32>,
    pub back_buffer: Option<[u32; 2]>,
    pub counts: Counts,
    pub memory: Memory,
    pub selection: Option<Selection>,
    /// The device that measured `passes` and `columns`.
    pub measured_on: Option<String>,
    /// The most expensive first.
    pub passes: Vec<Pass>,
    pub columns: Vec<Column>,
    /// In the frame's order. A row's parent is the nearest earlier row that is less deep.
    pub tree: Vec<Row>,
    /// A JPEG file.
    #[serde(with = "bytes")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub thumbnail: Vec<u8>,
    pub left_out: LeftOut,
    /// Version 2 stores it beside the fields above.
    #[serde(skip)]
    pub handover: Option<Handover>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Counts {
    pub events: u32,
    pub draws: u32,
    pub dispatches: u32,
    pub clears: u32,
    pub copies: u32,
    pub markers: u32,
    pub textures: u32,
    pub buffers: u32,
    pub shaders: u32,
}

/// In bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Memory {
    pub textures: u64,
    pub buffers: u64,
    /// The decompressed frame.
    pub capture: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Selection {
    pub eid: u32,
    pub name: String,
    /// The page's panel, or nothing.
    pub view: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Pass {
    pub eid: u32,
    pub name: String,
    pub seconds: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Column {
    pub name: String,
    /// `seconds`, `bytes`, `percent`, or any other word for a plain number.
    pub unit: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Row {
    pub eid: u32,
    pub depth: u8,
    /// A marker region, and not an action.
    pub is_marker: bool,
    pub name: String,
    /// The draws and dispatches inside a region.
    pub work: u32,
    /// One for each column, or none at all.
    pub values: Vec<Option<f64>>,
}

/// What the sender had, and the summary does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LeftOut {
    pub names: bool,
    pub thumbnail: bool,
    pub counters: bool,
    pub actions: u32,
    pub markers: u32,
    pub passes: u32,
    /// Some names end early, in "…".
    pub long_names: bool,
}

impl Summary {
    /// The oldest format that holds all of it, so that as many releases as possible can open it.
    pub(super) fn version(&self) -> u32 {
        if self.handover.is_some() { 2 } else { 1 }
    }

    pub fn note(&self) -> Option<&str> {
        Some(self.handover.as_ref()?.note.as_str()).filter(|note| !note.is_empty())
    }

    /// Where its reader is taken, if anywhere. Version 1 has only an event's ID and a panel.
    pub fn viewpoint(&self) -> Option<Result<Viewpoint, viewpoint::Error>> {
        self.handover.as_ref().and_then(Handover::viewpoint).or_else(|| Some(Ok(self.selection.as_ref()?.viewpoint())))
    }

    /// Refuses what no sender makes, so that views need no limits of their own.
    pub(super) fn checked(self) -> Result<Self, Error> {
        let is_within_limits = self.tree.len() <= MOST_ROWS
            && self.passes.len() <= MOST_PASSES
            && self.columns.len() <= MOST_COLUMNS
            && self.handover.as_ref().is_none_or(Handover::is_within_limits)
            && self.tree.iter().all(|row| row.values.len() <= self.columns.len());
        is_within_limits.then_some(self).ok_or(Error::TooLarge)
    }
}

impl Selection {
    pub fn viewpoint(&self) -> Viewpoint {
        let panel = Some(self.view.as_str()).filter(|view| !view.is_empty()).map(|view| ("panel".into(), view.into()));
        Viewpoint { eid: Some(self.eid), settings: panel.into_iter().collect(), ..Viewpoint::default() }
    }
}

/// Base64 in JSON, and plain bytes in a link.
mod bytes {
    use data_encoding::BASE64;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    pub fn serialize<S: Serializer>(bytes: &[u8], out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() { BASE64.encode(bytes).serialize(out) } else { bytes.serialize(out) }
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Vec<u8>, D::Error> {
        if input.is_human_readable() {
            BASE64.decode(String::deserialize(input)?.as_bytes()).map_err(D::Error::custom)
        } else {
            Vec::deserialize(input)
        }
    }
}
