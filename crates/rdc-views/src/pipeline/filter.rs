//! Which rows of the state, and which constants, are listed.

use serde::{Deserialize, Serialize};

use super::Row;
use crate::text::Words;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Filter {
    /// Words that a row, with the titles above it, must all have.
    pub search: String,
    pub only_changed: bool,
    pub hides_unused: bool,
}

impl Filter {
    /// A row with a problem counts as changed. `title` is that of its section.
    pub fn admits(&self, title: &str, row: &Row) -> bool {
        let names = row.shader_names().unwrap_or_default();
        let was = row.was.as_deref().unwrap_or_default();
        let problem = row.problem.as_deref().unwrap_or_default();
        (row.changed || row.problem.is_some() || !self.only_changed)
            && !(row.unused && self.hides_unused)
            && Words::of(&self.search).are_in(&[title, &row.name, &names, &row.text(), was, problem])
    }
}
