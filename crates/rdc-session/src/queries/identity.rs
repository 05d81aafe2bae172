//! Events under names that settling does not change.

use rdc_core::frame::{Eid, Frame};
use rdc_views::viewpoint::{EventIdentity, FoundEvent};
use serde::{Deserialize, Serialize};

use crate::{Query, Result, Session};

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Identify {
    pub eid: Eid,
}

impl Query for Identify {
    const NAME: &str = "identity.of";
    type Answer = EventIdentity;

    fn answer(self, session: &Session) -> Result<EventIdentity> {
        EventIdentity::of(session.frame(), self.eid).ok_or_else(|| session.missing_event(self.eid))
    }
}

/// The ID that an event has now, if the frame has its call.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Find {
    pub identity: EventIdentity,
}

impl Query for Find {
    const NAME: &str = "identity.find";
    type Answer = Option<FoundEvent>;

    fn answer(self, session: &Session) -> Result<Self::Answer> {
        Ok(self.identity.find(session.frame()))
    }
}

/// The IDs that events have now, given those that they had before the frame was settled. An ID of no event stays.
/// It takes a pass over the whole frame.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Renumber {
    pub provisional: Vec<Eid>,
}

impl Query for Renumber {
    const NAME: &str = "identity.renumber";
    type Answer = Vec<Eid>;

    fn answer(self, session: &Session) -> Result<Vec<Eid>> {
        let unsettled = Frame::build(session.capture());
        let renumber = |eid| {
            let found = EventIdentity::of(&unsettled, eid).and_then(|identity| identity.find(session.frame()));
            found.map_or(eid, |found| found.eid)
        };
        Ok(self.provisional.into_iter().map(renumber).collect())
    }
}
