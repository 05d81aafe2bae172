//! The tabs beside the event tree. Each is a module with a `view`.
//!
//! Only the panel in front exists. What should outlive it goes in [`Session::shared`].

pub mod diff;
pub mod event;
pub mod mesh;
pub mod overview;
pub mod profiler;
pub mod resources;
pub mod shaders;
pub mod share;
pub mod state;
pub mod statistics;
pub mod textures;

use crate::{later::Later, prelude::*};

macro_rules! panels {
    (first { $($first:ident: $first_module:ident,)* } later { $($later:ident: $module:ident,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Panel {
            $($first,)*
            $($later,)*
        }

        impl Panel {
            pub const ALL: &[Self] = &[$(Self::$first,)* $(Self::$later,)*];

            pub fn title(self) -> &'static str {
                match self {
                    $(Self::$first => stringify!($first),)*
                    $(Self::$later => stringify!($later),)*
                }
            }

            pub fn view(self, session: Session) -> View {
                match self {
                    $(Self::$first => $first_module::view(session),)*
                    _ => match Later::fetched() {
                        Some(later) => (later.view)(self, session),
                        None => load(Later::fetch).view(move |later| (later.view)(self, session)),
                    },
                }
            }
        }

        pub fn view_later(panel: Panel, session: Session) -> View {
            match panel {
                $(Panel::$later => $module::view(session),)*
                _ => View::new(),
            }
        }
    };
}

panels! {
    first {
        Overview: overview,
        Event: event,
    }
    later {
        State: state,
        Shaders: shaders,
        Textures: textures,
        Mesh: mesh,
        Resources: resources,
        Statistics: statistics,
        Profiler: profiler,
        Diff: diff,
        Share: share,
    }
}
