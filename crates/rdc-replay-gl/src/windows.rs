//! Each context's default framebuffer, which textures of ours stand in for.
//!
//! The colour texture takes the framebuffer's own ID, and so does the depth texture wherever a user sees it.

use super::{
    framebuffers::{DEPTH, STENCIL},
    images::Shape,
    painter::Canvas,
    prelude::*,
};

/// Set in the ID under which a window's depth and stencil are kept. RenderDoc counts its IDs up from 1.
const DEPTH_BIT: u64 = 1 << 63;

#[derive(Default)]
pub struct Windows {
    /// Whether each one's first row is its top.
    is_flipped: HashMap<ResourceId, bool>,
    /// The one that the frame starts with.
    pub first: ResourceId,
    pub has_earlier_pixels: bool,
    /// The GPU that the capture was made on, if it says.
    pub renderer: String,
    pub current: ResourceId,
    /// In old captures, the other IDs of the one default framebuffer.
    aliases: HashMap<ResourceId, ResourceId>,
}

pub fn depth_of(window: ResourceId) -> ResourceId {
    ResourceId(window.0 | DEPTH_BIT)
}

pub fn public_id(image: ResourceId) -> ResourceId {
    ResourceId(image.0 & !DEPTH_BIT)
}

impl Windows {
    pub fn resolve(&self, framebuffer: ResourceId) -> ResourceId {
        framebuffer.non_null().map_or(self.current, |id| self.aliases.get(&id).copied().unwrap_or(id))
    }

    pub fn contains(&self, id: ResourceId) -> bool {
        self.is_flipped.contains_key(&id)
    }

    pub fn is_flipped(&self, id: ResourceId) -> bool {
        self.is_flipped.get(&id) == Some(&true)
    }

    pub fn switch_to(&mut self, window: ResourceId) {
        self.current = window.non_null().unwrap_or(self.current);
    }

    pub fn rewind(&mut self) {
        self.current = self.first;
    }
}

fn colour_format(window: &api::GLInitParams, is_es: bool) -> u32 {
    match (window.color_bits, window.is_srgb != 0) {
        (64, _) => gl::RGBA16F,
        (10 | 30, _) => gl::RGB10_A2,
        (16, _) if is_es => gl::RGB565,
        // ES cannot draw into three sRGB channels.
        (24, true) if !is_es => gl::SRGB8,
        (_, true) => gl::SRGB8_ALPHA8,
        (16 | 24, _) => gl::RGB8,
        _ => gl::RGBA8,
    }
}

fn depth_format(window: &api::GLInitParams) -> Option<u32> {
    Some(match (window.depth_bits, window.stencil_bits) {
        (0, 0) => return None,
        (0, _) => gl::STENCIL_INDEX8,
        (..=16, 0) => gl::DEPTH_COMPONENT16,
        (..=24, 0) => gl::DEPTH_COMPONENT24,
        (_, 0) => gl::DEPTH_COMPONENT32F,
        (..=24, _) => gl::DEPTH24_STENCIL8,
        _ => gl::DEPTH32F_STENCIL8,
    })
}

impl Player {
    /// Makes every window that the capture describes, so that all exist before the frame.
    pub fn create_windows(&mut self) -> Result<()> {
        use Layout::*;
        let (capture, mut first_window, mut in_frame) = (self.capture.clone(), api::GLInitParams::default(), None);
        let describes = |id| {
            matches!(
                Layout::of(id),
                Some(DriverInit | DeviceInitialisation | ContextConfiguration | ImplicitThreadSwitch)
            )
        };
        for chunk in capture.chunks_where(describes) {
            self.journal.progress(chunk.index.into(), capture.chunk_count().into());
            let (id, window) = match Call::read(&chunk) {
                Ok(Call::DriverInit(call)) => {
                    self.windows.renderer.clone_from(&call.init_params.renderer);
                    first_window = call.init_params;
                    continue;
                }
                Ok(Call::DeviceInitialisation(call)) => (call.framebuffer, first_window.clone()),
                Ok(Call::ContextConfiguration(call)) => (call.framebuffer, call.init_params),
                Ok(Call::ImplicitThreadSwitch(call)) => (call.framebuffer, call.init_params),
                _ => continue,
            };
            if id.is_null() {
                continue;
            }
            if self.windows.is_flipped.insert(id, window.is_y_flipped).is_none() {
                self.create_window(id, &window).context("the capture's window cannot be made")?;
            }
            if chunk.index >= capture.frame_chunks().start {
                in_frame.get_or_insert(id);
            }
            self.windows.first = in_frame.unwrap_or(id);
        }
        self.windows.rewind();
        Ok(())
    }

    /// Its earlier pixels were not captured, so it starts black, and as far away as can be.
    fn create_window(&mut self, id: ResourceId, window: &api::GLInitParams) -> Result<()> {
        let size = [window.width.max(1), window.height.max(1)];
        let most = unsafe { self.gl.get_parameter_i32(gl::MAX_COLOR_TEXTURE_SAMPLES) }.cast_unsigned();
        let samples = if window.multi_samples > 1 { window.multi_samples.min(most) } else { 0 };
        if window.multi_samples > most {
            self.note(NoteKind::Pixels, format!("the window has {most} samples here, not {}", window.multi_samples));
        }
        let images = [(id, Some(colour_format(window, self.is_es_capture))), (depth_of(id), depth_format(window))];
        self.framebuffers.objects.create_default(id);
        for (image_id, format) in images {
            let Some(format) = format else { continue };
            let texels = self.texel_format(format, 0)?;
            self.create_texture(image_id, 0)?;
            self.reshape(image_id, Shape::flat(texels, size, samples))?;
            let image = self.textures.objects.edit(image_id)?;
            image.is_filled = true;
            Canvas::new(&self.gl, image, 0)?.clear();
            let format = texels.format;
            for (slot, has) in [(0, format.has_colour()), (DEPTH, format.has_depth()), (STENCIL, format.has_stencil())]
            {
                if has {
                    self.framebuffers.objects.edit(id)?.attachments[slot].image = image_id;
                }
            }
        }
        self.gl.check()
    }
}

calls! { |p, c|
    ContextConfiguration => {
        p.windows.switch_to(c.framebuffer);
        p.rebind_framebuffers()?;
    },
    DeviceInitialisation => p.vertex_arrays.name_default(c.vao),
    ContextInit => if !c.framebuffer.is_null() {
        p.windows.aliases.insert(c.framebuffer, p.windows.first);
    },
}
