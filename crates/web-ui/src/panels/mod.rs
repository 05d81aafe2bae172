//! The tabs beside the event tree. Each is a module with a `view`.
//!
//! Only the panels on show exist. The user's choices are [settings](Session::setting), and whatever else should outlive
//! a panel is [shared](Session::shared).

pub mod buffers;
pub mod debugger;
pub mod diff;
pub mod edits;
pub mod event;
pub mod history;
pub mod mesh;
pub mod notes;
pub mod overview;
pub mod problems;
pub mod profiler;
pub mod resources;
pub mod shaders;
pub mod share;
pub mod state;
pub mod statistics;
pub mod textures;

use crate::{later, prelude::*};

macro_rules! panels {
    ($($panel:ident: $module:ident, $key:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Panel {
            $($panel,)*
        }

        impl Panel {
            pub const ALL: &[Self] = &[$(Self::$panel,)*];

            pub fn title(self) -> &'static str {
                match self {
                    $(Self::$panel => stringify!($panel),)*
                }
            }

            pub fn key(self) -> Option<&'static str> {
                match self {
                    $(Self::$panel => $key,)*
                }
            }
        }

        /// Only [`Later`](later::Later) may call this, or the first download would hold every panel.
        pub fn view_any(panel: Panel, session: Session) -> View {
            match panel {
                $(Panel::$panel => $module::view(session),)*
            }
        }
    };
}

panels! {
    Overview: overview, Some("1");
    Problems: problems, None;
    Event: event, Some("2");
    State: state, Some("3");
    Shaders: shaders, Some("4");
    Debugger: debugger, None;
    Textures: textures, Some("5");
    History: history, None;
    Mesh: mesh, Some("6");
    Buffers: buffers, None;
    Resources: resources, Some("7");
    Statistics: statistics, Some("8");
    Profiler: profiler, Some("9");
    Edits: edits, None;
    Diff: diff, None;
    Notes: notes, None;
    Share: share, None;
}

impl Panel {
    /// Its name in addresses and links.
    pub fn name(self) -> String {
        self.title().to_ascii_lowercase()
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|panel| panel.title().eq_ignore_ascii_case(name))
    }

    pub fn view(self, session: Session) -> View {
        match self {
            Self::Overview => overview::view(session),
            _ => later::part(move |later| (later.view)(self, session)),
        }
    }
}
