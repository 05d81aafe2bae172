//! The tabs beside the event tree. Each is a module with a `view`, and a `register` for its queries.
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

use crate::prelude::*;

macro_rules! panels {
    ($($panel:ident: $module:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

            pub fn view(self, session: Session) -> View {
                match self {
                    $(Self::$panel => $module::view(session),)*
                }
            }
        }

        pub fn register(registry: &mut Registry) {
            $($module::register(registry);)*
        }
    };
}

panels! {
    Overview: overview,
    Event: event,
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
