//! The pipeline's state at an event.

use rdc_core::frame::Eid;
pub use rdc_views::shader::{Blocks, ShaderConstants};
use rdc_views::{
    mesh::{Replayed, Span},
    pipeline::{self, Report},
};
use serde::{Deserialize, Serialize};

use crate::{At, Error, Query, ReadsBuffers, Result, Session};

/// The state after an event, with what changed and which call set each value.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Pipeline {
    pub eid: Eid,
}

impl Query for Pipeline {
    const NAME: &str = "state.pipeline";
    /// `None` if the frame has no such event, or its API is not decoded.
    type Answer = Option<Report>;

    fn answer(self, session: &Session) -> Result<Option<Report>> {
        let states = session.states();
        let mut report = session.with_sources(|sources| sources.report(&mut states.borrow_mut(), self.eid));
        report.iter_mut().for_each(|report| session.reached.mark(report));
        Ok(report)
    }
}

/// Up to 256 descriptors of an array that a [`Report`] does not list whole.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Elements {
    pub eid: Eid,
    /// Its place in [`Report::arrays`].
    pub array: u32,
    /// The index to start from.
    pub first: u32,
}

impl Query for Elements {
    const NAME: &str = "state.elements";
    type Answer = pipeline::Elements;

    fn answer(self, session: &Session) -> Result<pipeline::Elements> {
        let state = session.state(self.eid).unwrap_or_default();
        let elements = session.with_sources(|sources| sources.elements(&state, self.array as usize, self.first));
        Ok(elements.map_err(rdc_core::Error::from)?)
    }
}

/// The constants of every stage that has a shader at an event, with what changed and which event set each value.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Constants {
    pub at: At,
}

impl Query for Constants {
    const NAME: &str = "state.constants";
    type Answer = Vec<ShaderConstants>;

    fn answer(self, session: &Session) -> Result<Self::Answer> {
        let eid = self.at.eid;
        Ok(self.at.read(session, |buffers| compared_constants(session, eid, buffers.replayed, Blocks::All)))
    }
}

impl ReadsBuffers for Constants {
    fn at(&mut self) -> &mut At {
        &mut self.at
    }

    fn wanted(shaders: &Self::Answer) -> Vec<Span> {
        shaders.iter().flat_map(ShaderConstants::wanted).collect()
    }
}

pub(super) fn compared_constants(
    session: &Session,
    eid: Eid,
    replayed: &[Replayed],
    read: Blocks,
) -> Vec<ShaderConstants> {
    let states = session.states();
    session.with_sources(|sources| sources.constants(&mut states.borrow_mut(), eid, replayed, read))
}

/// The events that run a chunk. A recorded command has one for each submission, and a call before the frame has none.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct EventsOf {
    pub chunk: u32,
    /// The selected event, which stands for the chunk if it is one of them.
    pub eid: Eid,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ChunkEvents {
    pub chunk: u32,
    pub name: String,
    pub count: u32,
    /// The one that stands for the chunk.
    pub shown: Option<Eid>,
    /// That one, and those around it.
    pub nearby: Vec<Eid>,
}

impl Query for EventsOf {
    const NAME: &str = "state.events_of";
    type Answer = ChunkEvents;

    fn answer(self, session: &Session) -> Result<ChunkEvents> {
        const NEARBY: usize = 8;
        let Self { chunk, eid } = self;
        if chunk >= session.capture().chunk_count() {
            return Err(Error::NoChunk(chunk));
        }
        let events = (1..).zip(session.frame().events());
        let all: Vec<Eid> = events.filter(|(_, event)| event.chunk == chunk).map(|(eid, _)| eid).collect();
        let shown = all.binary_search(&eid).unwrap_or(0);
        let first_nearby = shown.saturating_sub(NEARBY / 2).min(all.len().saturating_sub(NEARBY));
        Ok(ChunkEvents {
            chunk,
            name: session.capture().chunk(chunk).name().into(),
            count: all.len() as u32,
            shown: all.get(shown).copied(),
            nearby: all.iter().skip(first_nearby).take(NEARBY).copied().collect(),
        })
    }
}

/// Follows the state up to an event and builds the indexes that it needs, so that later queries are quick.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Prepare {
    pub eid: Eid,
}

impl Query for Prepare {
    const NAME: &str = "state.prepare";
    type Answer = ();

    fn answer(self, session: &Session) -> Result<()> {
        session.contents();
        session.library();
        session.state(self.eid);
        Ok(())
    }
}
