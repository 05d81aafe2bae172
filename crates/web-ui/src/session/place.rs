//! Where the user is: the selected call, and the panels on show.

use std::{fmt, str::FromStr};

use rdc_session::{Extent, queries::events::Subject};

use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub panel: Panel,
    pub beside: Beside,
    /// At first the frame's last event. It is 0 only in a frame with no events.
    pub eid: Eid,
    /// A chunk that was chosen by itself, and not through an event.
    pub chunk: Option<u32>,
}

/// What stands beside the main panel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Beside {
    /// Textures, beside the panels that describe a draw, if replay can draw it.
    #[default]
    Picture,
    Nothing,
    Panel(Panel),
}

impl Place {
    pub(super) fn first(extent: Extent) -> Self {
        Self { panel: Panel::Overview, beside: Beside::remembered(), eid: extent.last_eid, chunk: None }
    }

    pub fn subject(self) -> Subject {
        self.chunk.map_or(Subject::Event(self.eid), Subject::Chunk)
    }

    /// The overview says nothing of an event, so it gives way.
    pub fn select(&mut self, eid: Eid) {
        self.eid = eid;
        self.chunk = None;
        if self.panel == Panel::Overview {
            self.panel = Panel::Event;
        }
    }

    pub fn second_panel(self, has_replay: bool) -> Option<Panel> {
        let describes_draw =
            matches!(self.panel, Panel::Problems | Panel::State | Panel::History | Panel::Shaders | Panel::Mesh);
        match self.beside {
            Beside::Picture if describes_draw && has_replay => Some(Panel::Textures),
            Beside::Panel(panel) if panel != self.panel => Some(panel),
            _ => None,
        }
    }
}

impl Beside {
    const STORED_AS: &str = "beside";

    /// The user's last choice, for any capture.
    pub fn remembered() -> Self {
        recall(Self::STORED_AS).unwrap_or_default()
    }

    pub fn remember(self) {
        remember(Self::STORED_AS, &self.to_string());
    }
}

impl fmt::Display for Beside {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Picture => out.write_str("picture"),
            Self::Nothing => out.write_str("nothing"),
            Self::Panel(panel) => out.write_str(&panel.name()),
        }
    }
}

impl FromStr for Beside {
    type Err = ();

    fn from_str(name: &str) -> std::result::Result<Self, ()> {
        match name {
            "picture" => Ok(Self::Picture),
            "nothing" => Ok(Self::Nothing),
            _ => Panel::named(name).map(Self::Panel).ok_or(()),
        }
    }
}
