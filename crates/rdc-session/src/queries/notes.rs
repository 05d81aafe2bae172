//! What the user's own notes are on.

use rdc_views::notes::{self, Located, Subject};
use serde::{Deserialize, Serialize};

use crate::{Query, Result, Session};

/// Finds and names the subjects of notes, in the frame's order.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Locate {
    pub subjects: Vec<Subject>,
}

impl Query for Locate {
    const NAME: &str = "notes.locate";
    type Answer = Vec<Located>;

    fn answer(self, session: &Session) -> Result<Vec<Located>> {
        Ok(notes::locate(session.capture(), session.frame(), &session.captured_resources(), &self.subjects))
    }
}
