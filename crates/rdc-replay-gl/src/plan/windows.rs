//! The windows that the capture describes: one default framebuffer for each of its contexts.

use std::collections::BTreeMap;

use glow as gl;
use rdc_core::{
    Capture, ResourceId,
    api::gl::{Call, GLInitParams, Layout},
};
use rdc_replay::Journal;

pub struct Window {
    pub framebuffer: ResourceId,
    pub size: [u32; 2],
    pub samples: u32,
    pub colour_format: u32,
    pub depth_format: Option<u32>,
    /// Its first row is its top.
    pub is_flipped: bool,
}

#[derive(Default)]
pub struct WindowList {
    /// By framebuffer. Each has the size and formats of its first description, and the orientation of its last.
    pub all: BTreeMap<ResourceId, Window>,
    /// The one that the frame starts with.
    pub first: ResourceId,
    /// `GL_RENDERER` of the GPU that the capture was made on, if it says.
    pub renderer: String,
}

impl WindowList {
    pub fn read(capture: &Capture, is_es: bool, journal: &Journal) -> Self {
        let mut list = Self::default();
        let mut driver_window = GLInitParams::default();
        let mut first_in_frame = None;
        for chunk in capture.chunks_where(describes_window) {
            journal.progress(chunk.index.into(), capture.chunk_count().into());
            let window = match Call::read(&chunk) {
                Ok(Call::DriverInit(call)) => {
                    driver_window = call.init_params;
                    continue;
                }
                Ok(Call::DeviceInitialisation(call)) => Window::new(call.framebuffer, &driver_window, is_es),
                Ok(Call::ContextConfiguration(call)) => Window::new(call.framebuffer, &call.init_params, is_es),
                Ok(Call::ImplicitThreadSwitch(call)) => Window::new(call.framebuffer, &call.init_params, is_es),
                // A damaged call gets its note when it is replayed.
                _ => continue,
            };
            let Some(id) = window.framebuffer.non_null() else { continue };
            if chunk.index >= capture.frame_chunks().start {
                first_in_frame.get_or_insert(id);
            }
            list.first = first_in_frame.unwrap_or(id);
            let is_flipped = window.is_flipped;
            list.all.entry(id).or_insert(window).is_flipped = is_flipped;
        }
        list.renderer = driver_window.renderer;
        list
    }
}

fn describes_window(chunk_id: u16) -> bool {
    use Layout::{ContextConfiguration, DeviceInitialisation, DriverInit, ImplicitThreadSwitch};
    matches!(
        Layout::of(chunk_id),
        Some(DriverInit | DeviceInitialisation | ContextConfiguration | ImplicitThreadSwitch)
    )
}

impl Window {
    fn new(framebuffer: ResourceId, params: &GLInitParams, is_es: bool) -> Self {
        Self {
            framebuffer,
            size: [params.width.max(1), params.height.max(1)],
            samples: params.multi_samples,
            colour_format: colour_format(params, is_es),
            depth_format: depth_format(params),
            is_flipped: params.is_y_flipped,
        }
    }
}

fn colour_format(params: &GLInitParams, is_es: bool) -> u32 {
    let is_srgb = params.is_srgb != 0;
    match params.color_bits {
        64 => gl::RGBA16F,
        10 | 30 => gl::RGB10_A2,
        16 if is_es => gl::RGB565,
        // ES cannot draw into three sRGB channels.
        24 if is_srgb && !is_es => gl::SRGB8,
        _ if is_srgb => gl::SRGB8_ALPHA8,
        16 | 24 => gl::RGB8,
        _ => gl::RGBA8,
    }
}

fn depth_format(params: &GLInitParams) -> Option<u32> {
    Some(match (params.depth_bits, params.stencil_bits) {
        (0, 0) => return None,
        (0, _) => gl::STENCIL_INDEX8,
        (..=16, 0) => gl::DEPTH_COMPONENT16,
        (..=24, 0) => gl::DEPTH_COMPONENT24,
        (_, 0) => gl::DEPTH_COMPONENT32F,
        (..=24, _) => gl::DEPTH24_STENCIL8,
        _ => gl::DEPTH32F_STENCIL8,
    })
}
