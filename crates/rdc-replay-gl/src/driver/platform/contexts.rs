//! Contexts through glutin, whichever interface gives them.
//!
//! # Safety
//!
//! glutin's calls are unsafe for the native windows that they can be given. These are given none.

use std::{
    cell::OnceCell,
    ffi::{CStr, c_void},
};

use glutin::{
    config::Config,
    context::{
        ContextApi, ContextAttributesBuilder, GlProfile, NotCurrentGlContext, PossiblyCurrentContext,
        PossiblyCurrentGlContext, Robustness, Version,
    },
    display::{GetGlDisplay, GlDisplay},
};
use rdc_replay::{Fault, Result, fault};

use super::Flavour;

/// What contexts are made for. Replay never draws into it: textures stand in for the capture's windows.
pub struct Canvas {
    pub config: Config,
    pub make_current: Box<MakeCurrent>,
}

type MakeCurrent = dyn Fn(&PossiblyCurrentContext) -> glutin::error::Result<()>;

/// The context that replays, and a spare one that shares its textures and buffers.
pub struct Contexts {
    main: PossiblyCurrentContext,
    spare: OnceCell<PossiblyCurrentContext>,
    attributes: ContextAttributesBuilder,
    is_robust: bool,
    canvas: Canvas,
}

pub fn driver_fault(error: glutin::error::Error) -> Fault {
    fault!(Driver, "{error}")
}

pub fn not_offered(flavour: Flavour) -> Fault {
    match flavour {
        Flavour::Desktop => fault!(Unsupported, "the driver does not offer OpenGL 4.3"),
        Flavour::Embedded => fault!(Unsupported, "the driver does not offer OpenGL ES 3.1"),
    }
}

/// The versions to ask for, newest first. Mesa gives the newest that it has, but NVIDIA only the one that is asked for.
fn versions(flavour: Flavour) -> [ContextApi; 2] {
    match flavour {
        Flavour::Desktop => [6, 3].map(|minor| ContextApi::OpenGl(Some(Version::new(4, minor)))),
        Flavour::Embedded => [2, 1].map(|minor| ContextApi::Gles(Some(Version::new(3, minor)))),
    }
}

impl Canvas {
    fn create_context(&self, attributes: ContextAttributesBuilder) -> Result<PossiblyCurrentContext> {
        let context = unsafe { self.config.display().create_context(&self.config, &attributes.build(None)) };
        Ok(context.map_err(driver_fault)?.treat_as_possibly_current())
    }

    fn enter(&self, context: &PossiblyCurrentContext) -> Result<()> {
        (self.make_current)(context).map_err(driver_fault)
    }
}

impl Contexts {
    pub(super) fn open(canvas: Canvas, flavour: Flavour) -> Result<Self> {
        // The indices inside a buffer cannot be checked cheaply. A robust context keeps them in bounds.
        for robustness in [Robustness::RobustLoseContextOnReset, Robustness::NotRobust] {
            for version in versions(flavour) {
                let attributes = ContextAttributesBuilder::new()
                    .with_context_api(version)
                    .with_robustness(robustness)
                    .with_profile(GlProfile::Core);
                if let Ok(main) = canvas.create_context(attributes.clone()) {
                    canvas.enter(&main)?;
                    let is_robust = robustness != Robustness::NotRobust;
                    return Ok(Self { main, spare: OnceCell::new(), attributes, is_robust, canvas });
                }
            }
        }
        Err(not_offered(flavour))
    }

    pub fn is_robust(&self) -> bool {
        self.is_robust
    }

    pub fn address_of(&self, name: &CStr) -> *const c_void {
        self.main.display().get_proc_address(name)
    }

    pub fn enter_main(&self) -> Result<()> {
        if self.main.is_current() {
            return Ok(());
        }
        self.canvas.enter(&self.main)
    }

    pub fn enter_spare(&self) -> Result<()> {
        if let Some(spare) = self.spare.get() {
            return self.canvas.enter(spare);
        }
        // The context that it shares with lives as long as it does.
        let spare = self.canvas.create_context(self.attributes.clone().with_sharing(&self.main));
        let spare = spare.map_err(|fault| fault.about("the driver gives no second context"))?;
        self.canvas.enter(self.spare.get_or_init(|| spare))
    }
}

impl Drop for Contexts {
    /// GLX and EGL put off deleting a context while it is current, and its surface goes with the canvas.
    fn drop(&mut self) {
        if self.main.is_current() {
            _ = self.main.make_not_current_in_place();
        }
    }
}
