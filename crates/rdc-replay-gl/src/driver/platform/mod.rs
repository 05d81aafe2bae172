//! The way to a context with no window or display.

#[cfg(target_vendor = "apple")]
mod apple;
#[cfg(not(target_vendor = "apple"))]
mod egl;

#[cfg(target_vendor = "apple")]
pub use apple::{Adapter, Contexts};
#[cfg(not(target_vendor = "apple"))]
pub use egl::{Adapter, Contexts};

/// OpenGL, or OpenGL ES.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavour {
    Desktop,
    Embedded,
}

impl Flavour {
    pub fn other(self) -> Self {
        match self {
            Self::Desktop => Self::Embedded,
            Self::Embedded => Self::Desktop,
        }
    }
}
