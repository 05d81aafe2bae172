//! What the shaders of an event run for, and whether only running them tells what they use.

use rdc_core::frame::{Eid, Kind};
use rdc_views::pipeline::Readers;
use serde::{Deserialize, Serialize};

use crate::{Query, Result, Session};

/// Whether an event runs shaders.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Classify {
    pub eid: Eid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Launch {
    Draw,
    Dispatch,
}

impl Query for Classify {
    const NAME: &str = "invocations.classify";
    /// `None` if it runs none.
    type Answer = Option<Launch>;

    fn answer(self, session: &Session) -> Result<Option<Launch>> {
        Ok(match session.frame().action(self.eid).map(|action| action.kind) {
            Some(Kind::Draw) => Some(Launch::Draw),
            Some(Kind::Dispatch) => Some(Launch::Dispatch),
            _ => None,
        })
    }
}

/// Whether an event's shaders can reach anything through an array of descriptors. If so, replay has something to tell
/// [`Session::learn_descriptors`].
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct IndexesArrays {
    pub eid: Eid,
}

impl Query for IndexesArrays {
    const NAME: &str = "invocations.indexes_arrays";
    type Answer = bool;

    fn answer(self, session: &Session) -> Result<bool> {
        let library = session.library();
        let mut readers = Readers::new(session.capture(), &library);
        let uses = session.states().borrow_mut().event_uses(session.capture(), session.frame(), self.eid, &mut readers);
        Ok(!uses.arrays.is_empty() || uses.accesses.iter().any(|access| access.indices.is_some()))
    }
}
