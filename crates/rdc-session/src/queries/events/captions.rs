//! Events in a few words, for lists other than the tree.

use rdc_core::frame::{Eid, Kind};
use rdc_views::{events, text};
use serde::{Deserialize, Serialize};

use crate::{Query, Result, Session};

/// One for each of `events`. It is empty for an ID of no event.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Captions {
    pub events: Vec<Eid>,
}

/// Its text is printable.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Caption {
    pub name: String,
    /// The innermost of the program's regions around it.
    pub marker: Option<String>,
    pub is_draw: bool,
}

impl Query for Captions {
    const NAME: &str = "events.captions";
    type Answer = Vec<Caption>;

    fn answer(self, session: &Session) -> Result<Vec<Caption>> {
        let frame = session.frame();
        let caption = |eid| Caption {
            name: text::printable(&events::name(session.capture(), frame, eid).unwrap_or_default()).to_string(),
            marker: frame.markers(eid).last().map(|marker| text::printable(marker).to_string()),
            is_draw: frame.action(eid).is_some_and(|action| action.kind == Kind::Draw),
        };
        Ok(self.events.into_iter().map(caption).collect())
    }
}
