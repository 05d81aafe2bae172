//! WGL, which gives a context only for a window. That window is never shown.
//!
//! # Safety
//!
//! The one window is never destroyed, so it outlives all that glutin makes for it.

use std::{
    io,
    num::{NonZeroIsize, NonZeroU32},
    ptr,
    sync::{LazyLock, mpsc},
    thread,
};

use glutin::{
    api::wgl,
    config::ConfigTemplateBuilder,
    context::PossiblyCurrentGlContext,
    display::{Display, GetDisplayExtensions, GlDisplay},
    surface::{SurfaceAttributesBuilder, WindowSurface},
};
use raw_window_handle::{RawWindowHandle, Win32WindowHandle, WindowsDisplayHandle};
use rdc_replay::{Result, fault, require};
use windows_sys::{
    Win32::{
        System::LibraryLoader::GetModuleHandleW,
        UI::WindowsAndMessaging::{
            CS_OWNDC, CreateWindowExW, DefWindowProcW, DispatchMessageW, GetMessageW, MSG, RegisterClassW, WNDCLASSW,
            WS_CLIPCHILDREN, WS_CLIPSIBLINGS, WS_POPUP,
        },
    },
    w,
};

use super::{
    Flavour,
    contexts::{Canvas, driver_fault, not_offered},
};

static WINDOW: LazyLock<Result<Win32WindowHandle>> = LazyLock::new(start_window);
static DISPLAY: LazyLock<Result<Display>> = LazyLock::new(open_display);

pub fn connect() -> Result<Display> {
    DISPLAY.clone()
}

pub fn canvas() -> Result<Canvas> {
    let (display, window) = (connect()?, RawWindowHandle::Win32(WINDOW.clone()?));
    let template = ConfigTemplateBuilder::new().compatible_with_native_window(window).with_alpha_size(0);
    // The driver's own formats come before those of Windows' software OpenGL 1.1.
    let config = unsafe { display.find_configs(template.build()) }.ok().and_then(|mut configs| configs.next());
    let config = config.ok_or_else(|| not_offered(Flavour::Desktop))?;
    let size = SurfaceAttributesBuilder::<WindowSurface>::new().build(window, NonZeroU32::MIN, NonZeroU32::MIN);
    let surface = unsafe { display.create_window_surface(&config, &size) }.map_err(driver_fault)?;
    Ok(Canvas { config, make_current: Box::new(move |context| context.make_current(&surface)) })
}

fn open_display() -> Result<Display> {
    let window = RawWindowHandle::Win32(WINDOW.clone()?);
    let display = unsafe { wgl::display::Display::new(WindowsDisplayHandle::new().into(), Some(window)) };
    let display = display.map_err(|error| fault!(Unsupported, "there is no OpenGL driver: {error}"))?;
    // Without it, glutin makes a context of any version.
    require!(
        display.extensions().contains("WGL_ARB_create_context"),
        Unsupported,
        "there is no OpenGL driver newer than Windows' own. Install the one from the GPU's maker"
    );
    Ok(Display::Wgl(display))
}

/// The window has a thread of its own, because a program that broadcasts a message waits for every window to take it.
fn start_window() -> Result<Win32WindowHandle> {
    let (sender, created) = mpsc::channel();
    thread::spawn(move || {
        _ = sender.send(create_window());
        let mut message = MSG::default();
        while unsafe { GetMessageW(&mut message, ptr::null_mut(), 0, 0) } > 0 {
            unsafe { DispatchMessageW(&message) };
        }
    });
    let window = created.recv().map_err(io::Error::other).flatten();
    window.map_err(|error| fault!(Unsupported, "OpenGL needs a hidden window, which cannot be made: {error}"))
}

fn create_window() -> io::Result<Win32WindowHandle> {
    let (name, none) = (w!("rdscope"), ptr::null_mut());
    let instance = unsafe { GetModuleHandleW(ptr::null()) };
    let class = WNDCLASSW {
        style: CS_OWNDC,
        lpfnWndProc: Some(DefWindowProcW),
        hInstance: instance,
        lpszClassName: name,
        ..Default::default()
    };
    if unsafe { RegisterClassW(&class) } == 0 {
        return Err(io::Error::last_os_error());
    }
    let style = WS_POPUP | WS_CLIPCHILDREN | WS_CLIPSIBLINGS;
    let window = unsafe { CreateWindowExW(0, name, name, style, 0, 0, 1, 1, none, none, instance, none) };
    let mut handle = Win32WindowHandle::new(NonZeroIsize::new(window as isize).ok_or_else(io::Error::last_os_error)?);
    handle.hinstance = NonZeroIsize::new(instance as isize);
    Ok(handle)
}
