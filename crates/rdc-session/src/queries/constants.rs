//! The constants at an event, as the rows of a tree.

use std::cell::RefCell;

use rdc_protocol::LeftOut;
use rdc_views::{
    mesh::Span,
    pipeline::Filter,
    shader::{
        Blocks, ShaderConstants, Stage,
        rows::{self, Choice, Row},
    },
};
use serde::{Deserialize, Serialize};

use super::state::compared_constants;
use crate::{At, Query, ReadsBuffers, Result, Session};

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct List {
    pub at: At,
    /// With none, those of every stage.
    pub stage: Option<Stage>,
    #[serde(default)]
    pub choice: Choice,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Listed {
    pub rows: Vec<Row>,
    /// Whether there are any, whatever the filter.
    pub has_blocks: bool,
    /// There are no rows, and there would be if unused blocks were listed.
    pub has_only_unused: bool,
    /// The work that replay left out, and on which some values depend.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<LeftOut>,
    wanted: Vec<Span>,
}

impl Query for List {
    const NAME: &str = "shaders.constants";
    type Answer = Listed;

    fn answer(self, session: &Session) -> Result<Listed> {
        let Self { at, stage, choice } = self;
        let eid = at.eid;
        let Filter { hides_unused, only_changed, search } = &choice.filter;
        // A filter that finds nothing says whether the unused blocks have what it looks for.
        let read = if *hides_unused && !only_changed && search.is_empty() { Blocks::Used } else { Blocks::All };
        // The values are kept, with replay's bytes once it has given them, so that opening a row decodes nothing.
        let kept = session.cached_for(&(eid, read, at.revision), || RefCell::new(None::<Vec<ShaderConstants>>));
        let mut kept = kept.borrow_mut();
        let shaders = at.read(session, |buffers| {
            kept.take_if(|_| !buffers.replayed.is_empty());
            kept.get_or_insert_with(|| compared_constants(session, eid, buffers.replayed, read))
        });
        let wanted = shaders.iter().flat_map(ShaderConstants::wanted).collect();
        let shaders: Vec<_> = shaders.iter().filter(|shader| stage.is_none_or(|stage| shader.stage == stage)).collect();

        let resources = session.resources();
        let list =
            |choice| rows::list(&shaders, session.capture().api(), choice, &|id| resources.name(id).into_owned());
        let rows = list(&choice);
        let with_unused =
            Choice { filter: Filter { hides_unused: false, ..choice.filter.clone() }, ..Choice::default() };
        Ok(Listed {
            has_blocks: shaders.iter().any(|shader| !shader.blocks.is_empty()),
            has_only_unused: rows.is_empty() && !list(&with_unused).is_empty(),
            rows,
            left_out: Vec::new(),
            wanted,
        })
    }
}

impl ReadsBuffers for List {
    fn at(&mut self) -> &mut At {
        &mut self.at
    }

    fn wanted(listed: &Listed) -> Vec<Span> {
        listed.wanted.clone()
    }

    fn mark(listed: &mut Listed, left_out: Vec<LeftOut>) {
        listed.left_out = left_out;
    }
}
