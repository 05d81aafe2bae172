//! An open context: what it is, what it has, and its limits.
//!
//! # Safety
//!
//! The calls here pass plain values, or a pointer to a local of the size that the call writes.

use std::ops::Deref;

use glow::{self as gl, HasContext};
use rdc_core::api::gl::GLenum;
use rdc_protocol::{Backend, Device};
use rdc_replay::{
    Fault, FaultKind, Result, fault,
    quirks::{Driver, Quirk, Quirks},
};

use super::{
    EntryPoints,
    checks::MOST_OBJECT_BYTES,
    platform::{Adapter, Contexts, Flavour},
};

/// Parts of `GL_RENDERER` that mark a software driver, where the adapter does not say so.
const SOFTWARE_RENDERERS: [&str; 3] = ["llvmpipe", "softpipe", "SwiftShader"];

/// Derefs to glow, which is only given what both OpenGL 4.3 and OpenGL ES 3.1 have, unless `is_es` is checked first.
pub struct Gl {
    glow: glow::Context,
    pub ext: EntryPoints,
    pub is_es: bool,
    /// Reads past the end of a buffer do no harm.
    pub is_robust: bool,
    pub limits: Limits,
    pub quirks: Quirks,
    /// `GL_RENDERER`, which a capture records of its own GPU too.
    pub renderer: String,
    pub device: Device,
    contexts: Contexts,
}

pub struct Limits {
    /// The last texture unit, which is kept for editing textures.
    pub spare_unit: u32,
    pub texture_side: u32,
    pub colour_samples: u32,
    pub draw_buffers: u32,
    /// At most 32, so that a set of attributes fits a `u32`.
    pub attributes: u32,
    pub viewports: u32,
    pub uniform_alignment: u64,
    pub uniform_block_bytes: u64,
    pub buffer_bytes: u64,
}

impl Limits {
    fn query(glow: &glow::Context, ext: &EntryPoints, quirks: &Quirks) -> Self {
        let limit = |name| unsafe { glow.get_parameter_i32(name) }.max(1).cast_unsigned();
        Self {
            spare_unit: limit(gl::MAX_COMBINED_TEXTURE_IMAGE_UNITS) - 1,
            texture_side: limit(gl::MAX_TEXTURE_SIZE),
            colour_samples: limit(gl::MAX_COLOR_TEXTURE_SAMPLES),
            draw_buffers: limit(gl::MAX_DRAW_BUFFERS),
            attributes: limit(gl::MAX_VERTEX_ATTRIBS).min(u32::BITS),
            viewports: if ext.glViewportIndexedf.is_some() { limit(gl::MAX_VIEWPORTS) } else { 1 },
            uniform_alignment: limit(gl::UNIFORM_BUFFER_OFFSET_ALIGNMENT).into(),
            uniform_block_bytes: limit(gl::MAX_UNIFORM_BLOCK_SIZE).into(),
            buffer_bytes: if quirks.has(Quirk::SignedVertexOffsets) { i32::MAX as u64 } else { MOST_OBJECT_BYTES },
        }
    }
}

/// The fault for one of glow's calls that made no object.
pub fn refused(message: String) -> Fault {
    Fault::new(FaultKind::Driver, message)
}

fn context_lost() -> Fault {
    fault!(Driver, "the GPU was reset, and the context is lost")
}

/// `feature` is a version, such as `4.4` or `es3.2`, or an extension without its `GL_`.
fn has_feature(glow: &glow::Context, feature: &str) -> bool {
    let es_version = feature.strip_prefix("es");
    let &[major, b'.', minor] = es_version.unwrap_or(feature).as_bytes() else {
        return glow.supported_extensions().contains(&format!("GL_{feature}"));
    };
    let version = glow.version();
    let wanted = [major, minor].map(|digit| u32::from(digit - b'0'));
    version.is_embedded == es_version.is_some() && [version.major, version.minor] >= wanted
}

/// GL has no IDs for drivers. It tells them apart only by `GL_RENDERER` and `GL_VERSION`.
fn quirks_of(renderer: &str, version: &str) -> Quirks {
    Quirks::of(|driver| match driver {
        Driver::MesaGl => version.contains("Mesa"),
        Driver::Llvmpipe => renderer.contains("llvmpipe"),
        _ => false,
    })
}

fn describe(adapter: &Adapter, renderer: &str, version: &glow::Version) -> Device {
    let api = if version.is_embedded { "OpenGL ES" } else { "OpenGL" };
    Device {
        backend: Backend::Gl,
        index: adapter.index(),
        is_software: adapter.is_software() || SOFTWARE_RENDERERS.iter().any(|known| renderer.contains(known)),
        name: renderer.into(),
        driver: version.vendor_info.replace("(Core Profile)", "").trim().into(),
        api_version: format!("{api} {}.{}", version.major, version.minor),
    }
}

impl Deref for Gl {
    type Target = glow::Context;

    fn deref(&self) -> &glow::Context {
        &self.glow
    }
}

impl Gl {
    /// Falls back on the other flavour: desktop GL runs ES's shaders, and a device with ES alone is still listed.
    pub(super) fn open(adapter: &Adapter, flavour: Flavour) -> Result<Self> {
        let contexts = match adapter.open(flavour) {
            Ok(contexts) => contexts,
            Err(fault) => adapter.open(flavour.other()).map_err(|_| fault)?,
        };
        // SAFETY: the new context is current, and the driver gives null or the function of that name.
        let glow = unsafe { glow::Context::from_loader_function_cstr(|name| contexts.address_of(name)) };
        let ext =
            unsafe { EntryPoints::load(&|feature| has_feature(&glow, feature), &|name| contexts.address_of(name)) };

        let renderer = unsafe { glow.get_parameter_string(gl::RENDERER) };
        let version = unsafe { glow.get_parameter_string(gl::VERSION) };
        let quirks = quirks_of(&renderer, &version);
        let gl = Self {
            is_es: glow.version().is_embedded,
            is_robust: contexts.is_robust(),
            limits: Limits::query(&glow, &ext, &quirks),
            device: describe(adapter, &renderer, glow.version()),
            glow,
            ext,
            quirks,
            renderer,
            contexts,
        };
        gl.use_tight_rows();
        Ok(gl)
    }

    pub fn make_current(&self) -> Result<()> {
        self.contexts.enter_main()
    }

    /// Whether the context has one of `features`, as in `"4.4 es3.2 ARB_clear_texture"`.
    pub fn has(&self, features: &str) -> bool {
        features.split(' ').any(|feature| has_feature(&self.glow, feature))
    }

    /// Fails if the driver has refused a call since the last check.
    pub fn check(&self) -> Result<()> {
        match self.ext.take_error() {
            None => Ok(()),
            Some(gl::CONTEXT_LOST) => Err(context_lost()),
            Some(error) => Err(fault!(Driver, "the driver answered {}", GLenum(error))),
        }
    }

    /// Drops the driver's errors, unless it has lost the context.
    pub fn check_alive(&self) -> Result<()> {
        match self.ext.take_error() {
            Some(gl::CONTEXT_LOST) => Err(context_lost()),
            _ => Ok(()),
        }
    }

    pub fn most_samples(&self, format: u32) -> u32 {
        let mut most = [1];
        unsafe { self.get_internal_format_i32_slice(gl::TEXTURE_2D_MULTISAMPLE, format, gl::SAMPLES, &mut most) };
        most[0].max(1).cast_unsigned()
    }

    /// Waits for the query's result, which has 32 bits where the driver lacks the call for 64.
    pub fn query_result(&self, query: gl::Query) -> u64 {
        let mut result = 0;
        match unsafe { self.ext.glGetQueryObjectui64v(query.0.get(), gl::QUERY_RESULT, &mut result) } {
            Ok(()) => result,
            Err(_) => unsafe { self.get_query_parameter_u32(query, gl::QUERY_RESULT) }.into(),
        }
    }

    /// Runs `work` where it meets none of the frame's state and disturbs none of its queries.
    pub fn in_spare_context<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        unsafe { self.finish() };
        self.contexts.enter_spare()?;
        self.use_tight_rows();
        let outcome = work();
        let checked = self.check();
        self.contexts.enter_main()?;
        let value = outcome?;
        checked?;
        Ok(value)
    }

    pub fn set_enabled(&self, capability: u32, is_enabled: bool) {
        if is_enabled { unsafe { self.enable(capability) } } else { unsafe { self.disable(capability) } }
    }

    /// Sets a capability for one draw buffer or viewport.
    pub fn set_enabled_at(&self, capability: u32, index: u32, is_enabled: bool) -> Result<()> {
        if is_enabled {
            unsafe { self.ext.glEnablei(capability, index) }
        } else {
            unsafe { self.ext.glDisablei(capability, index) }
        }
    }

    pub fn set_depth_range_at(&self, viewport: u32, near: f64, far: f64) -> Result<()> {
        if self.is_es {
            return unsafe { self.ext.glDepthRangeIndexedf(viewport, near as f32, far as f32) };
        }
        unsafe { self.depth_range_f64_slice(viewport, 1, &[[near, far]]) };
        Ok(())
    }

    /// Every size of an upload or a readback that we check rests on rows having no padding.
    fn use_tight_rows(&self) {
        unsafe {
            self.pixel_store_i32(gl::UNPACK_ALIGNMENT, 1);
            self.pixel_store_i32(gl::PACK_ALIGNMENT, 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_driver_has_only_its_own_quirks() {
        let llvmpipe = quirks_of("llvmpipe (LLVM 15.0.6, 256 bits)", "OpenGL ES 3.2 Mesa 22.3.6");
        assert!(llvmpipe.has(Quirk::ParameterBufferLimitsEveryDraw));
        assert!(llvmpipe.has(Quirk::SignedVertexOffsets));

        let radeon = quirks_of("AMD Radeon RX 6600", "4.6 (Core Profile) Mesa 22.3.6");
        assert!(radeon.has(Quirk::ParameterBufferLimitsEveryDraw));
        assert!(!radeon.has(Quirk::SignedVertexOffsets));

        assert_eq!(quirks_of("NVIDIA H100/PCIe/SSE2", "4.6.0 NVIDIA 550.54"), Quirks::default());
    }
}
