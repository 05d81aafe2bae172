//! The pipeline's state at an event.

use rdc_core::{frame::Eid, state::Stage};
use rdc_views::{
    mesh::Span,
    pipeline::{self, Report},
    shader::Block,
};
use serde::{Deserialize, Serialize};

use crate::{At, Query, ReadsBuffers, Result, Session};

/// The state after an event, with what changed and which call set each value.
#[derive(Serialize, Deserialize)]
pub struct Pipeline {
    pub eid: Eid,
}

impl Query for Pipeline {
    const NAME: &str = "state.pipeline";
    /// `None` if the frame has no such event, or its API is not decoded.
    type Answer = Option<Report>;

    fn answer(self, session: &Session) -> Result<Option<Report>> {
        let states = session.states();
        Ok(session.with_sources(|sources| sources.report(&mut states.borrow_mut(), self.eid)))
    }
}

/// Up to 256 descriptors of an array that a [`Report`] does not list whole.
#[derive(Serialize, Deserialize)]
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

/// The constants of every stage that has a shader at an event.
#[derive(Clone, Serialize, Deserialize)]
pub struct Constants {
    pub at: At,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ShaderConstants {
    pub stage: Stage,
    pub blocks: Vec<Block>,
}

impl Query for Constants {
    const NAME: &str = "state.constants";
    type Answer = Vec<ShaderConstants>;

    fn answer(self, session: &Session) -> Result<Self::Answer> {
        let state = session.state(self.at.eid).unwrap_or_default();
        let library = session.library();
        let mut stages: Vec<_> = state.shaders.iter().map(|shader| shader.stage).collect();
        stages.dedup();
        Ok(self.at.read(session, |buffers| {
            let of_stage = |&stage| ShaderConstants { stage, blocks: library.stage_constants(buffers, &state, stage) };
            stages.iter().map(of_stage).collect()
        }))
    }
}

impl ReadsBuffers for Constants {
    fn at(&mut self) -> &mut At {
        &mut self.at
    }

    fn wanted(shaders: &Self::Answer) -> Vec<Span> {
        let blocks = shaders.iter().flat_map(|shader| &shader.blocks);
        blocks.flat_map(|block| &block.provenance.wanted).copied().collect()
    }
}

/// Follows the state up to an event and builds the indexes that it needs, so that later queries are quick.
#[derive(Serialize, Deserialize)]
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
