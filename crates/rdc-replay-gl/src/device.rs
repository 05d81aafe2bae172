//! An open context: what it is, what it has, and its limits.

use std::ops::Deref;

use rdc_protocol::{Backend, Device};

use super::{
    entry_points::EntryPoints,
    platform::{Adapter, Contexts, Flavour},
    prelude::*,
};
use rdc_replay::choose_device;

const LOST: &str = "the GPU was reset, and the context is lost";

/// Derefs to glow, which is only given what both OpenGL 4.3 and OpenGL ES 3.1 have, unless `is_es` is checked first.
pub struct Gl {
    glow: glow::Context,
    pub ext: EntryPoints,
    pub is_es: bool,
    /// Reads past the end of a buffer do no harm.
    pub is_robust: bool,
    pub limits: Limits,
    pub about: Device,
    contexts: Contexts,
}

pub struct Limits {
    /// The last texture unit, which is kept for editing textures.
    pub spare_unit: u32,
    pub texture_side: u32,
    pub draw_buffers: u32,
    pub attributes: u32,
    pub viewports: u32,
    pub uniform_alignment: u64,
    pub buffer_bytes: u64,
}

impl Deref for Gl {
    type Target = glow::Context;

    fn deref(&self) -> &glow::Context {
        &self.glow
    }
}

fn has(glow: &glow::Context, feature: &str) -> bool {
    let version = glow.version();
    let number = feature.strip_prefix("es");
    match number.unwrap_or(feature).as_bytes() {
        &[major, b'.', minor] => {
            let wanted = (u32::from(major - b'0'), u32::from(minor - b'0'));
            version.is_embedded == number.is_some() && (version.major, version.minor) >= wanted
        }
        _ => glow.supported_extensions().contains(&format!("GL_{feature}")),
    }
}

impl Gl {
    /// Opens the device that the user asked for, or else the first real GPU.
    pub fn choose(wanted: Option<&str>, flavour: Flavour) -> Result<Self> {
        let mut adapters: Vec<_> = (0..).zip(Adapter::all()?).collect();
        if wanted.is_some() {
            let devices = Self::devices()?;
            let index = devices[choose_device(&devices, wanted)?].index;
            adapters.retain(|adapter| adapter.0 == index);
        }
        adapters.sort_by_key(|(_, adapter)| adapter.is_software());
        let mut outcome = Err(anyhow!("EGL lists no device"));
        for (index, adapter) in &adapters {
            match Self::open(*index, adapter, flavour) {
                Ok(gl) if !gl.about.is_software => return Ok(gl),
                opened => outcome = outcome.or(opened.with_context(|| format!("OpenGL device {index} cannot replay"))),
            }
        }
        outcome.and_then(|gl| gl.contexts.enter_main().map(|()| gl))
    }

    pub fn devices() -> Result<Vec<Device>> {
        let opened = (0..).zip(Adapter::all()?).map(|(index, adapter)| Self::open(index, &adapter, Flavour::Desktop));
        let devices: Vec<_> = opened.flatten().map(|gl| gl.about).collect();
        ensure!(!devices.is_empty(), "no EGL device offers OpenGL 4.3 or OpenGL ES 3.1");
        Ok(devices)
    }

    /// Falls back on the other flavour: desktop GL runs ES's shaders, and a device with ES alone is still listed.
    fn open(index: u32, adapter: &Adapter, flavour: Flavour) -> Result<Self> {
        let other = if flavour == Flavour::Desktop { Flavour::Embedded } else { Flavour::Desktop };
        let contexts = adapter.open(flavour).or_else(|error| adapter.open(other).map_err(|_| error))?;
        // SAFETY: the context is current, and stays on this thread.
        unsafe {
            let glow = glow::Context::from_loader_function_cstr(|name| contexts.address_of(name));
            let ext = EntryPoints::load(&|feature| has(&glow, feature), &|name| contexts.address_of(name));
            let limit = |name| glow.get_parameter_i32(name).max(1).cast_unsigned();
            let (name, version) = (glow.get_parameter_string(gl::RENDERER), glow.version());
            let limits = Limits {
                spare_unit: limit(gl::MAX_COMBINED_TEXTURE_IMAGE_UNITS) - 1,
                texture_side: limit(gl::MAX_TEXTURE_SIZE),
                draw_buffers: limit(gl::MAX_DRAW_BUFFERS),
                attributes: limit(gl::MAX_VERTEX_ATTRIBS).min(32),
                viewports: if ext.glViewportIndexedf.is_some() { limit(gl::MAX_VIEWPORTS) } else { 1 },
                uniform_alignment: limit(gl::UNIFORM_BUFFER_OFFSET_ALIGNMENT).into(),
                // llvmpipe fetches vertices at signed 32-bit offsets, and crashes past them.
                buffer_bytes: if name.contains("llvmpipe") { i32::MAX as u64 } else { OBJECT_BYTES },
            };
            let is_es = version.is_embedded;
            let about = Device {
                backend: Backend::Gl,
                index,
                is_software: adapter.is_software()
                    || ["llvmpipe", "softpipe", "SwiftShader"].iter().any(|known| name.contains(known)),
                name,
                driver: version.vendor_info.replace("(Core Profile)", "").trim().into(),
                api_version: format!("OpenGL {}{}.{}", if is_es { "ES " } else { "" }, version.major, version.minor),
            };
            let gl = Self { glow, ext, is_es, is_robust: contexts.is_robust(), limits, about, contexts };
            gl.use_tight_rows();
            Ok(gl)
        }
    }

    /// Whether it has one of `features`, as in `"4.4 es3.2 ARB_clear_texture"`.
    pub fn has(&self, features: &str) -> bool {
        features.split(' ').any(|feature| has(&self.glow, feature))
    }

    /// Fails if the driver has refused a call since the last check.
    pub fn check(&self) -> Result<()> {
        match self.ext.take_error() {
            None => Ok(()),
            Some(gl::CONTEXT_LOST) => bail!(LOST),
            Some(error) => bail!("the driver answered {}", GLenum(error)),
        }
    }

    /// Drops the driver's errors, unless it has lost the context.
    pub fn check_alive(&self) -> Result<()> {
        ensure!(self.ext.take_error() != Some(gl::CONTEXT_LOST), LOST);
        Ok(())
    }

    pub fn most_samples(&self, format: u32) -> u32 {
        let mut most = [1];
        unsafe { self.get_internal_format_i32_slice(gl::TEXTURE_2D_MULTISAMPLE, format, gl::SAMPLES, &mut most) };
        most[0].max(1).cast_unsigned()
    }

    /// Waits for it.
    pub fn query_result(&self, query: gl::Query) -> u64 {
        let mut result = 0;
        match unsafe { self.ext.glGetQueryObjectui64v(query.0.get(), gl::QUERY_RESULT, &mut result) } {
            Ok(()) => result,
            Err(_) => unsafe { self.get_query_parameter_u32(query, gl::QUERY_RESULT) }.into(),
        }
    }

    /// Runs `work` in the spare context, where it meets none of the frame's state and disturbs none of its queries.
    pub fn aside<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        unsafe { self.finish() };
        self.contexts.enter_spare()?;
        self.use_tight_rows();
        let outcome = work();
        let checked = self.check();
        self.contexts.enter_main()?;
        outcome.and_then(|value| checked.map(|()| value))
    }

    pub fn set_enabled(&self, capability: u32, is_enabled: bool) {
        unsafe { if is_enabled { self.enable(capability) } else { self.disable(capability) } }
    }

    /// Every size that is checked against a slice of ours rests on this.
    fn use_tight_rows(&self) {
        unsafe {
            self.pixel_store_i32(gl::UNPACK_ALIGNMENT, 1);
            self.pixel_store_i32(gl::PACK_ALIGNMENT, 1);
        }
    }
}
