//! The way to a context with no window or display: EGL devices, through glutin. libEGL is loaded on first use.

pub use contexts::{Adapter, Contexts};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavour {
    Desktop,
    Embedded,
}

#[cfg(not(target_vendor = "apple"))]
mod contexts {
    use std::{
        cell::OnceCell,
        ffi::{CStr, c_void},
    };

    use anyhow::{Context, Result};
    use glutin::{
        api::egl::{config::Config, context::PossiblyCurrentContext, device::Device, display::Display},
        config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder},
        context::{ContextApi, ContextAttributesBuilder, GlProfile, Robustness, Version},
        display::GlDisplay,
    };

    use super::Flavour;

    pub struct Adapter(Device);

    /// The context that replays, and a spare one that shares its textures and buffers.
    pub struct Contexts {
        main: PossiblyCurrentContext,
        spare: OnceCell<PossiblyCurrentContext>,
        attributes: ContextAttributesBuilder,
        is_robust: bool,
        config: Config,
        display: Display,
    }

    impl Adapter {
        pub fn all() -> Result<Vec<Self>> {
            let devices = Device::query_devices().context(
                "there is no OpenGL driver that works without a window: replay needs libEGL with EGL devices",
            )?;
            Ok(devices.map(Self).collect())
        }

        pub fn is_software(&self) -> bool {
            self.0.extensions().contains("EGL_MESA_device_software")
        }

        /// Leaves the main context current.
        pub fn open(&self, flavour: Flavour) -> Result<Contexts> {
            // Mesa gives the newest version that it has, but NVIDIA only the one that is asked for.
            let (api, versions, needs) = match flavour {
                Flavour::Desktop => {
                    (Api::OPENGL, [6, 3].map(|minor| ContextApi::OpenGl(Some(Version::new(4, minor)))), "OpenGL 4.3")
                }
                Flavour::Embedded => {
                    (Api::GLES3, [2, 1].map(|minor| ContextApi::Gles(Some(Version::new(3, minor)))), "OpenGL ES 3.1")
                }
            };
            let lacks = || format!("the driver does not offer {needs}");
            let template = ConfigTemplateBuilder::new().with_api(api).with_surface_type(ConfigSurfaceTypes::empty());
            // SAFETY: no native display or window is involved.
            let display = unsafe { Display::with_device(&self.0, None) }.context("its driver does not start")?;
            let config = unsafe { display.find_configs(template.build()) }.ok().and_then(|mut found| found.next());
            let config = config.with_context(lacks)?;
            // The indices inside a buffer cannot be checked cheaply. A robust context keeps them in bounds.
            let choices =
                [Robustness::RobustLoseContextOnReset, Robustness::NotRobust].map(|it| versions.map(|api| (api, it)));
            let created = choices.into_iter().flatten().find_map(|(wanted, robust)| {
                let attributes = ContextAttributesBuilder::new().with_context_api(wanted).with_robustness(robust);
                let attributes = attributes.with_profile(GlProfile::Core);
                Some((
                    unsafe { display.create_context(&config, &attributes.clone().build(None)) }.ok()?,
                    attributes,
                    robust,
                ))
            });
            let (main, attributes, robust) = created.with_context(lacks)?;
            let (main, is_robust) = (main.make_current_surfaceless()?, robust != Robustness::NotRobust);
            Ok(Contexts { main, spare: OnceCell::new(), attributes, is_robust, config, display })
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
            Ok(self.main.make_current_surfaceless()?)
        }

        pub fn enter_spare(&self) -> Result<()> {
            if let Some(spare) = self.spare.get() {
                return Ok(spare.make_current_surfaceless()?);
            }
            let attributes = self.attributes.clone().with_sharing(&self.main).build(None);
            // SAFETY: the context that it shares with lives as long as it does.
            let spare = unsafe { self.display.create_context(&self.config, &attributes) };
            let spare = spare.context("the driver gives no second context")?.make_current_surfaceless()?;
            self.spare.get_or_init(|| spare);
            Ok(())
        }
    }
}

#[cfg(target_vendor = "apple")]
mod contexts {
    use std::ffi::{CStr, c_void};

    use anyhow::{Result, bail};

    use super::Flavour;

    pub enum Adapter {}
    pub enum Contexts {}

    impl Adapter {
        pub fn all() -> Result<Vec<Self>> {
            bail!("OpenGL replay needs EGL and OpenGL 4.3, which macOS lacks. Run rdscope on Linux and use `ssh -L`")
        }

        pub fn is_software(&self) -> bool {
            match *self {}
        }

        pub fn open(&self, _: Flavour) -> Result<Contexts> {
            match *self {}
        }
    }

    impl Contexts {
        pub fn is_robust(&self) -> bool {
            match *self {}
        }

        pub fn address_of(&self, _: &CStr) -> *const c_void {
            match *self {}
        }

        pub fn enter_main(&self) -> Result<()> {
            match *self {}
        }

        pub fn enter_spare(&self) -> Result<()> {
            match *self {}
        }
    }
}
