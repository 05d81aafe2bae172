//! The ways to a context: EGL's devices, which need no display, or else the window system's own GL.

#[cfg(not(target_vendor = "apple"))]
mod adapter;
#[cfg(target_vendor = "apple")]
mod apple;
#[cfg(not(target_vendor = "apple"))]
mod contexts;
#[cfg(all(unix, not(target_vendor = "apple")))]
mod egl;
#[cfg(all(unix, not(target_vendor = "apple")))]
mod glx;
#[cfg(windows)]
mod wgl;

#[cfg(target_vendor = "apple")]
pub use apple::{Adapter, Contexts};
#[cfg(not(target_vendor = "apple"))]
pub use {adapter::Adapter, contexts::Contexts};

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
