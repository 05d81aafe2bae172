//! What a profile needs to know of the frame, to name its draws and to group their times.

use rdc_views::profile::Subjects;
use serde::{Deserialize, Serialize};

use crate::{Query, Result, Session};

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ListSubjects;

impl Query for ListSubjects {
    const NAME: &str = "profile.subjects";
    type Answer = Subjects;

    fn answer(self, session: &Session) -> Result<Subjects> {
        Ok(Subjects::clone(&session.cached(|| session.with_sources(Subjects::of))))
    }
}
