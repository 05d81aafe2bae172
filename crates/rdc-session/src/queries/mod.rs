//! Every query, in a module for each subject.

pub mod buffers;
pub mod call;
pub mod constants;
pub mod events;
pub mod export;
pub mod filter;
pub mod identity;
pub mod invocations;
pub mod mesh;
pub mod notes;
pub mod overview;
pub mod profile;
pub mod resources;
pub mod saving;
pub mod shaders;
pub mod share;
pub mod state;
pub mod statistics;
pub mod textures;

use std::ops::Range;

use rdc_core::ResourceId;
use serde::{Deserialize, Serialize};

use crate::{Query, Registry, Session};

pub fn register(registry: &mut impl Registry) {
    register_basic(registry);
    register_detailed(registry);
}

/// The queries that list the frame and describe the capture. The page links only these into its first download.
pub fn register_basic(registry: &mut impl Registry) {
    registry.add_early::<events::Count>();
    registry.add_early::<events::Rows>();
    registry.add_early::<events::Locate>();
    registry.add_early::<events::Step>();
    registry.add_early::<events::Calls>();
    registry.add::<events::Run>();

    registry.add::<identity::Identify>();
    registry.add::<identity::Find>();

    registry.add::<overview::Describe>();
    registry.add::<overview::Check>();

    registry.add::<resources::Names>();

    registry.add::<share::Fingerprint>();
}

/// The queries that are not [basic](register_basic).
pub fn register_detailed(registry: &mut impl Registry) {
    registry.add::<buffers::List>();
    registry.add::<buffers::ListBound>();
    registry.add::<buffers::Describe>();
    registry.add_reading::<buffers::Records>();
    registry.add_reading::<buffers::Save>();

    registry.add::<call::Describe>();
    registry.add::<call::Fields>();
    registry.add::<call::Bytes>();

    registry.add_reading::<constants::List>();

    registry.add::<events::Count>();
    registry.add::<events::Rows>();
    registry.add::<events::Locate>();
    registry.add::<events::Step>();
    registry.add::<events::Calls>();
    registry.add::<events::Captions>();
    registry.add::<events::Tally>();
    registry.add::<events::Problems>();
    registry.add::<events::Readbacks>();

    registry.add::<export::Export>();

    registry.add::<filter::Find>();
    registry.add::<filter::Fields>();
    registry.add::<filter::Needs>();
    registry.add::<filter::Supply>();

    registry.add::<identity::Renumber>();

    registry.add::<invocations::Classify>();
    registry.add::<invocations::IndexesArrays>();

    registry.add::<mesh::Describe>();
    registry.add_reading::<mesh::Vertices>();
    registry.add_reading::<mesh::VertexNumbers>();
    registry.add_reading::<mesh::Edges>();
    registry.add_reading::<mesh::Save>();

    registry.add::<notes::Locate>();

    registry.add::<overview::ReadExtras>();

    registry.add::<profile::ListSubjects>();

    registry.add::<resources::Totals>();
    registry.add::<resources::Locate>();
    registry.add::<resources::Rows>();
    registry.add::<resources::Describe>();
    registry.add::<resources::LocateUse>();
    registry.add::<resources::Uses>();
    registry.add::<resources::NextUse>();

    registry.add::<saving::PlanTexture>();

    registry.add::<shaders::List>();
    registry.add::<shaders::ListBound>();
    registry.add::<shaders::ReadCode>();
    registry.add::<shaders::Reflect>();
    registry.add::<shaders::RunningEntry>();

    registry.add::<share::Summarise>();
    registry.add::<share::MakeLink>();
    registry.add::<share::MakeReport>();

    registry.add::<state::Pipeline>();
    registry.add::<state::Elements>();
    registry.add_reading::<state::Constants>();
    registry.add::<state::EventsOf>();
    registry.add::<state::Prepare>();

    registry.add::<statistics::Totals>();
    registry.add::<statistics::CountRegions>();
    registry.add::<statistics::Regions>();

    registry.add::<textures::List>();
    registry.add::<textures::ListUsed>();
    registry.add::<textures::Describe>();
    registry.add::<textures::Writes>();
    registry.add::<textures::Stored>();
    registry.add::<textures::Draw>();
    registry.add::<textures::Develop>();
    registry.add::<textures::Convert>();
    registry.add::<textures::ListTargets>();
}

/// The name of every query.
pub fn names() -> Vec<&'static str> {
    struct Names(Vec<&'static str>);

    impl Registry for Names {
        fn add<Q: Query>(&mut self) {
            self.0.push(Q::NAME);
        }
    }

    let mut names = Names(Vec::new());
    register(&mut names);
    names.0
}

/// A resource with its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Named {
    pub id: ResourceId,
    pub name: String,
}

impl Named {
    pub(crate) fn of(session: &Session, id: ResourceId) -> Self {
        Self { id, name: session.resources().name(id).into_owned() }
    }
}

/// The order of a table's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Order<Column> {
    pub by: Column,
    pub is_descending: bool,
}

/// The items at `rows`, as far as there are any.
fn window<T>(items: &[T], rows: Range<u32>) -> impl Iterator<Item = &T> {
    items.iter().skip(rows.start as usize).take(rows.len())
}
