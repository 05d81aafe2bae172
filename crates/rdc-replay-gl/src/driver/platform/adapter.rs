//! The devices that may give a context.

use rdc_replay::Result;

#[cfg(windows)]
use super::wgl as window_system;
use super::{Contexts, Flavour, contexts::not_offered};
#[cfg(unix)]
use super::{egl, glx as window_system};

pub enum Adapter {
    #[cfg(unix)]
    Egl { index: u32, device: egl::Device },
    /// The one GPU that WGL or GLX chooses.
    WindowSystem,
}

impl Adapter {
    #[cfg(unix)]
    pub fn all() -> Result<Vec<Self>> {
        match egl::devices() {
            Ok(devices) => Ok((0..).zip(devices).map(|(index, device)| Self::Egl { index, device }).collect()),
            Err(of_egl) => window_system::connect()
                .map(|_| vec![Self::WindowSystem])
                .map_err(|of_glx| rdc_replay::fault!(Unsupported, "there is no OpenGL driver: {of_egl}, and {of_glx}")),
        }
    }

    #[cfg(windows)]
    pub fn all() -> Result<Vec<Self>> {
        window_system::connect().map(|_| vec![Self::WindowSystem])
    }

    pub fn index(&self) -> u32 {
        match self {
            #[cfg(unix)]
            Self::Egl { index, .. } => *index,
            Self::WindowSystem => 0,
        }
    }

    /// As far as is known before it is opened.
    pub fn is_software(&self) -> bool {
        match self {
            #[cfg(unix)]
            Self::Egl { device, .. } => egl::is_software(device),
            Self::WindowSystem => false,
        }
    }

    /// Leaves the main context current.
    pub fn open(&self, flavour: Flavour) -> Result<Contexts> {
        let canvas = match (self, flavour) {
            #[cfg(unix)]
            (Self::Egl { device, .. }, _) => egl::canvas(device, flavour)?,
            (Self::WindowSystem, Flavour::Desktop) => window_system::canvas()?,
            // Few drivers offer ES here, and a desktop context has more counters.
            (Self::WindowSystem, Flavour::Embedded) => return Err(not_offered(flavour)),
        };
        Contexts::open(canvas, flavour)
    }
}
