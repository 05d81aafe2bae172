//! A capture at a glance, in the two steps in which it becomes known.

use rdc_core::{
    Capture, Container,
    about::About,
    container::Codec,
    frame::{Frame, Kind},
    resources::Resources,
};
use serde::{Deserialize, Serialize};

/// What the header tells at once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Outside {
    pub api: String,
    /// Such as `1.41 c9e72e`.
    pub renderdoc: String,
    pub platform: String,
    pub file_size: u64,
    pub sections: Vec<Section>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Section {
    pub name: String,
    pub kind: u32,
    pub version: u64,
    /// The codec's name.
    pub compression: String,
    pub stored_size: u64,
    pub size: u64,
    pub codec: Codec,
}

impl Outside {
    pub fn of(container: &Container) -> Self {
        let sections = container.sections.iter().map(|section| Section {
            name: section.name.clone(),
            kind: section.kind.0,
            version: section.version,
            compression: section.codec.name().into(),
            stored_size: section.stored.end - section.stored.start,
            size: section.decoded_size,
            codec: section.codec,
        });
        Self {
            api: container.header.api_name().into(),
            renderdoc: container.header.writer.clone(),
            platform: container.header.machine.to_string(),
            file_size: container.file_size(),
            sections: sections.collect(),
        }
    }
}

/// What the frame tells, once it is indexed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Inside {
    pub about: About,
    pub counts: Counts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Counts {
    pub chunks: u32,
    pub events: u32,
    pub draws: u32,
    pub dispatches: u32,
    pub clears: u32,
    pub copies: u32,
    /// The program's marker regions.
    pub regions: u32,
    pub resources: u32,
}

impl Inside {
    pub fn of(capture: &Capture, frame: &Frame, resources: &Resources) -> Self {
        let count = |kind| frame.actions().iter().filter(|action| action.kind == kind).count() as u32;
        let counts = Counts {
            chunks: capture.chunk_count(),
            events: frame.last_eid(),
            draws: count(Kind::Draw),
            dispatches: count(Kind::Dispatch),
            clears: count(Kind::Clear),
            copies: count(Kind::Copy),
            regions: count(Kind::Region),
            resources: resources.iter().len() as u32,
        };
        Self { about: About::of(capture), counts }
    }
}
