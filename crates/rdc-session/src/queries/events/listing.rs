//! The user's choices of what the frame's list holds.

use std::collections::BTreeSet;

use rdc_core::frame::{Action, Eid, Kind};
use rdc_views::outline::Line;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Listing {
    pub show: Show,
    #[serde(default)]
    pub search: String,
    #[serde(default)]
    pub folds: Folds,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Show {
    #[default]
    Actions,
    Calls,
    Only(Kind),
    Markers,
    /// The file's chunks, in place of the frame's events.
    Chunks,
}

/// Which rows are closed. Links hold it, so its JSON is short.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Folds {
    pub preset: Preset,
    /// The regions and groups that are not as the preset has them.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    events: BTreeSet<Eid>,
    /// The same for passes, by their first events.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    passes: BTreeSet<Eid>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Preset {
    /// Every row is open but the passes, and those too in a [narrowed](Listing::is_narrowed) listing.
    #[default]
    Usual,
    Open,
    Closed,
}

/// A row that can be closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fold {
    pub eid: Eid,
    /// A pass has the ID of its first event, which can have a fold of its own.
    pub is_pass: bool,
}

impl Fold {
    pub(super) fn of(line: &Line) -> Self {
        Self { eid: line.eid, is_pass: line.pass.is_some() }
    }
}

impl Folds {
    pub fn all(preset: Preset) -> Self {
        Self { preset, ..Self::default() }
    }

    pub fn toggle(&mut self, fold: Fold) {
        let exceptions = if fold.is_pass { &mut self.passes } else { &mut self.events };
        if !exceptions.remove(&fold.eid) {
            exceptions.insert(fold.eid);
        }
    }

    fn is_toggled(&self, fold: Fold) -> bool {
        if fold.is_pass { &self.passes } else { &self.events }.contains(&fold.eid)
    }
}

impl Listing {
    pub fn is_search(&self) -> bool {
        !self.search.trim().is_empty()
    }

    /// Whether it picks some events out of the frame.
    pub fn is_narrowed(&self) -> bool {
        self.is_search() || matches!(self.show, Show::Only(_) | Show::Markers)
    }

    pub(super) fn is_open(&self, line: &Line) -> bool {
        let begins_open = match self.folds.preset {
            Preset::Usual => line.pass.is_none() || self.is_narrowed(),
            Preset::Open => true,
            Preset::Closed => false,
        };
        begins_open != self.folds.is_toggled(Fold::of(line))
    }

    /// `action` is `None` for a call that only sets state.
    pub(super) fn admits(&self, action: Option<&Action>) -> bool {
        let kind = action.map(|action| action.kind);
        match self.show {
            Show::Only(only) => kind == Some(only),
            Show::Markers => matches!(kind, Some(Kind::Region | Kind::Marker)),
            // Whoever searches wants the calls that set state too.
            Show::Actions => !matches!(kind, None | Some(Kind::Pop)) || self.is_search(),
            Show::Calls | Show::Chunks => true,
        }
    }
}
