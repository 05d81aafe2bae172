//! GLX on the X server that `DISPLAY` names, with a pbuffer of one pixel. Xlib and libGL are loaded on first use.
//!
//! # Safety
//!
//! The one connection is never closed, so it outlives all that glutin makes on it. Xlib locks it for other threads.

use std::{
    ffi::{c_int, c_void},
    num::NonZeroU32,
    ptr::{self, NonNull},
    sync::{LazyLock, OnceLock},
};

use glutin::{
    api::glx,
    config::{ConfigSurfaceTypes, ConfigTemplateBuilder},
    context::PossiblyCurrentGlContext,
    display::{Display, GetDisplayExtensions, GlDisplay},
    surface::{PbufferSurface, SurfaceAttributesBuilder},
};
use raw_window_handle::XlibDisplayHandle;
use rdc_replay::{Result, fault, require};
use x11_dl::xlib::{self, XErrorEvent, Xlib};

use super::{
    Flavour,
    contexts::{Canvas, driver_fault, not_offered},
};

type ErrorHook = Box<dyn Fn(*mut c_void, *mut c_void) -> bool + Send + Sync>;

static DISPLAY: LazyLock<Result<Display>> = LazyLock::new(open_display);
/// How glutin learns why a call failed.
static ERROR_HOOK: OnceLock<ErrorHook> = OnceLock::new();

pub fn connect() -> Result<Display> {
    DISPLAY.clone()
}

pub fn canvas() -> Result<Canvas> {
    let display = connect()?;
    let template = ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::PBUFFER).with_alpha_size(0);
    let config = unsafe { display.find_configs(template.build()) }.ok().and_then(|mut configs| configs.next());
    let config = config.ok_or_else(|| not_offered(Flavour::Desktop))?;
    let size = SurfaceAttributesBuilder::<PbufferSurface>::new().build(NonZeroU32::MIN, NonZeroU32::MIN);
    let surface = unsafe { display.create_pbuffer_surface(&config, &size) }.map_err(driver_fault)?;
    Ok(Canvas { config, make_current: Box::new(move |context| context.make_current(&surface)) })
}

fn open_display() -> Result<Display> {
    let xlib = Xlib::open().map_err(|_| fault!(Unsupported, "GLX needs libX11, which is missing"))?;
    let connection = unsafe {
        (xlib.XInitThreads)();
        (xlib.XOpenDisplay)(ptr::null())
    };
    let connection =
        NonNull::new(connection).ok_or_else(|| fault!(Unsupported, "GLX finds no X server through DISPLAY"))?;
    // Xlib's own handler ends the process, even for a version of GL that is merely not offered.
    unsafe { (xlib.XSetErrorHandler)(Some(on_error)) };
    let screen = unsafe { (xlib.XDefaultScreen)(connection.as_ptr()) };
    let handle = XlibDisplayHandle::new(Some(connection.cast()), screen);
    let display = unsafe { glx::display::Display::new(handle.into(), Box::new(|hook| _ = ERROR_HOOK.set(hook))) };
    let display = display.map_err(|error| fault!(Unsupported, "GLX does not start ({error})"))?;
    // Without it, glutin makes a context of any version.
    require!(display.extensions().contains("GLX_ARB_create_context"), Unsupported, "GLX offers no OpenGL 4.3");
    Ok(Display::Glx(display))
}

unsafe extern "C" fn on_error(display: *mut xlib::Display, event: *mut XErrorEvent) -> c_int {
    if let Some(hook) = ERROR_HOOK.get() {
        hook(display.cast(), event.cast());
    }
    0
}
