//! Contexts on EGL devices, through glutin. libEGL is loaded on first use.
//!
//! # Safety
//!
//! glutin's calls are unsafe for the native displays and windows that they can be given. These are given none.

use std::{
    cell::OnceCell,
    ffi::{CStr, c_void},
};

use glutin::{
    api::egl::{config::Config, context::PossiblyCurrentContext, device::Device, display::Display},
    config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder},
    context::{ContextApi, ContextAttributesBuilder, GlProfile, PossiblyCurrentGlContext, Robustness, Version},
    display::GlDisplay,
};
use rdc_replay::{Fault, Result, fault};

use super::Flavour;

pub struct Adapter {
    index: u32,
    device: Device,
}

/// The context that replays, and a spare one that shares its textures and buffers.
pub struct Contexts {
    main: PossiblyCurrentContext,
    spare: OnceCell<PossiblyCurrentContext>,
    attributes: ContextAttributesBuilder,
    is_robust: bool,
    config: Config,
    display: Display,
}

fn egl_fault(error: glutin::error::Error) -> Fault {
    fault!(Driver, "{error}")
}

/// The versions to ask for, newest first. Mesa gives the newest that it has, but NVIDIA only the one that is asked for.
fn versions(flavour: Flavour) -> [ContextApi; 2] {
    match flavour {
        Flavour::Desktop => [6, 3].map(|minor| ContextApi::OpenGl(Some(Version::new(4, minor)))),
        Flavour::Embedded => [2, 1].map(|minor| ContextApi::Gles(Some(Version::new(3, minor)))),
    }
}

fn not_offered(flavour: Flavour) -> Fault {
    match flavour {
        Flavour::Desktop => fault!(Unsupported, "the driver does not offer OpenGL 4.3"),
        Flavour::Embedded => fault!(Unsupported, "the driver does not offer OpenGL ES 3.1"),
    }
}

fn find_config(display: &Display, flavour: Flavour) -> Option<Config> {
    let api = match flavour {
        Flavour::Desktop => Api::OPENGL,
        Flavour::Embedded => Api::GLES3,
    };
    let template = ConfigTemplateBuilder::new().with_api(api).with_surface_type(ConfigSurfaceTypes::empty());
    unsafe { display.find_configs(template.build()) }.ok()?.next()
}

impl Adapter {
    pub fn all() -> Result<Vec<Self>> {
        let devices = Device::query_devices().map_err(|error| {
            fault!(
                Unsupported,
                "there is no OpenGL driver that works without a window: replay needs libEGL with EGL devices: {error}"
            )
        })?;
        Ok((0..).zip(devices).map(|(index, device)| Self { index, device }).collect())
    }

    pub fn index(&self) -> u32 {
        self.index
    }

    pub fn is_software(&self) -> bool {
        self.device.extensions().contains("EGL_MESA_device_software")
    }

    /// Leaves the main context current.
    pub fn open(&self, flavour: Flavour) -> Result<Contexts> {
        let display = unsafe { Display::with_device(&self.device, None) };
        let display = display.map_err(|error| egl_fault(error).about("its driver does not start"))?;
        let config = find_config(&display, flavour).ok_or_else(|| not_offered(flavour))?;

        // The indices inside a buffer cannot be checked cheaply. A robust context keeps them in bounds.
        for robustness in [Robustness::RobustLoseContextOnReset, Robustness::NotRobust] {
            for version in versions(flavour) {
                let attributes = ContextAttributesBuilder::new()
                    .with_context_api(version)
                    .with_robustness(robustness)
                    .with_profile(GlProfile::Core);
                let created = unsafe { display.create_context(&config, &attributes.clone().build(None)) };
                if let Ok(context) = created {
                    let main = context.make_current_surfaceless().map_err(egl_fault)?;
                    let is_robust = robustness != Robustness::NotRobust;
                    return Ok(Contexts { main, spare: OnceCell::new(), attributes, is_robust, config, display });
                }
            }
        }
        Err(not_offered(flavour))
    }
}

impl Contexts {
    pub fn is_robust(&self) -> bool {
        self.is_robust
    }

    pub fn address_of(&self, name: &CStr) -> *const c_void {
        self.display.get_proc_address(name)
    }

    pub fn enter_main(&self) -> Result<()> {
        if self.main.is_current() {
            return Ok(());
        }
        self.main.make_current_surfaceless().map_err(egl_fault)
    }

    pub fn enter_spare(&self) -> Result<()> {
        if let Some(spare) = self.spare.get() {
            return spare.make_current_surfaceless().map_err(egl_fault);
        }
        let attributes = self.attributes.clone().with_sharing(&self.main).build(None);
        // SAFETY: the context that it shares with lives as long as it does.
        let spare = unsafe { self.display.create_context(&self.config, &attributes) };
        let spare = spare.map_err(|error| egl_fault(error).about("the driver gives no second context"))?;
        let spare = spare.make_current_surfaceless().map_err(egl_fault)?;
        self.spare.get_or_init(|| spare);
        Ok(())
    }
}
