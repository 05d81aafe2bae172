//! EGL's devices, whose contexts need no display or surface. libEGL is loaded on first use.
//!
//! # Safety
//!
//! glutin's calls are unsafe for the native displays and windows that they can be given. These are given none.

pub use glutin::api::egl::device::Device;
use glutin::{
    api::egl::display::Display,
    config::{Api, Config, ConfigSurfaceTypes, ConfigTemplateBuilder},
    context::PossiblyCurrentContext,
    display::GlDisplay,
    error::ErrorKind,
};
use rdc_replay::{Result, fault, require};

use super::{
    Flavour,
    contexts::{Canvas, driver_fault, not_offered},
};

pub fn devices() -> Result<Vec<Device>> {
    let devices = Device::query_devices().map_err(|error| fault!(Unsupported, "EGL lists no device ({error})"))?;
    let devices: Vec<_> = devices.collect();
    require!(!devices.is_empty(), Unsupported, "EGL lists no device");
    Ok(devices)
}

pub fn is_software(device: &Device) -> bool {
    device.extensions().contains("EGL_MESA_device_software")
}

pub fn canvas(device: &Device, flavour: Flavour) -> Result<Canvas> {
    let display = unsafe { Display::with_device(device, None) };
    let display = display.map_err(|error| driver_fault(error).about("its driver does not start"))?;
    let api = match flavour {
        Flavour::Desktop => Api::OPENGL,
        Flavour::Embedded => Api::GLES3,
    };
    let template = ConfigTemplateBuilder::new().with_api(api).with_surface_type(ConfigSurfaceTypes::empty());
    let config = unsafe { display.find_configs(template.build()) }.ok().and_then(|mut configs| configs.next());
    let config = Config::Egl(config.ok_or_else(|| not_offered(flavour))?);
    let make_current = |context: &PossiblyCurrentContext| match context {
        PossiblyCurrentContext::Egl(context) => context.make_current_surfaceless(),
        PossiblyCurrentContext::Glx(_) => Err(ErrorKind::BadContext.into()),
    };
    Ok(Canvas { config, make_current: Box::new(make_current) })
}
