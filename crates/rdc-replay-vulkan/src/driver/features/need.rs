//! One thing that a frame needs of its device.

use std::fmt;

/// Features and extensions have the names that the specification gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// A feature, with the extension that it belongs to.
    Feature(&'static str),
    /// At least one of these features.
    AnyFeature(&'static [&'static str]),
    /// An extension, or a later form of it.
    Extension(&'static str),
}

impl fmt::Display for Need {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Feature(name) => write!(formatter, "the feature {name}"),
            Self::AnyFeature(names) => write!(formatter, "the feature {}", names.join(" or ")),
            Self::Extension(name) => write!(formatter, "the extension {name}"),
        }
    }
}
