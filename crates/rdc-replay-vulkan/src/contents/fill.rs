//! The commands that give an image its initial contents.
//!
//! Soundness: a fill's regions are worked out from its image, and each has staged bytes of the size that it copies.

use ash::vk::{self, ImageLayout};
use rdc_core::{Blob, format::Format};
use rdc_protocol::NoteKind;
use rdc_replay::{Result, fault};

use super::{
    convert, copies,
    multisample::{SampleAccess, Temporary},
};
use crate::{
    driver::{
        CommandBuffer, Location, Staging,
        formats::{self, Part},
    },
    objects::{Image, LinearImage, Objects},
};

/// The layout that an image is filled in.
pub const FILLING: ImageLayout = ImageLayout::TRANSFER_DST_OPTIMAL;

#[derive(Default)]
pub struct Fill {
    clears: bool,
    uploads: Vec<Upload>,
    /// No copy from a buffer reaches a multisampled image, so that is copied from a twin.
    twin: Option<Temporary>,
}

struct Upload {
    buffer: vk::Buffer,
    region: vk::BufferImageCopy,
}

impl Fill {
    /// Stages an image's `saved` bytes. With none, the image starts as zeros, or as the far plane.
    pub fn new(
        objects: &Objects,
        samples: &SampleAccess,
        staging: &mut Staging,
        image: &Image,
        saved: Blob,
    ) -> Result<Self> {
        let can_clear = image.format.block_size() == [1, 1] && image.format.planes().count() == 1;
        if saved.is_empty() && can_clear {
            return Ok(Self { clears: true, uploads: stage_linear_rows(objects, staging, image)?, twin: None });
        }
        if image.captured_samples > 1 {
            let twin = samples.twin_with(image, &objects.capture.bytes(saved)?)?;
            return Ok(Self { twin: Some(twin), ..Self::default() });
        }
        // A stand-in can have an aspect that the captured format lacks.
        let clears = formats::parts(image.captured_format).len() != formats::parts(image.format).len();
        Ok(Self { clears, uploads: stage_subresources(objects, staging, image, saved)?, twin: None })
    }

    /// # Safety
    /// `image` is the one that the fill was made for, in the layout [`FILLING`]. The fill and its staging live until
    /// the commands have run.
    pub unsafe fn record(&self, commands: &CommandBuffer, image: &Image) {
        let gpu = commands.gpu();
        let whole = [image.whole()];
        if self.clears && image.format.has_colour() {
            let zeros = vk::ClearColorValue::default();
            unsafe { gpu.cmd_clear_color_image(commands.handle(), *image.handle, FILLING, &zeros, &whole) };
        } else if self.clears {
            let far = vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 };
            unsafe { gpu.cmd_clear_depth_stencil_image(commands.handle(), *image.handle, FILLING, &far, &whole) };
        }
        if self.clears && !self.uploads.is_empty() {
            commands.full_barrier();
        }
        for &Upload { buffer, region } in &self.uploads {
            unsafe { gpu.cmd_copy_buffer_to_image(commands.handle(), buffer, *image.handle, FILLING, &[region]) };
        }
        if let Some(twin) = &self.twin {
            unsafe { copies::copy_layers(commands, &twin.image, 0, image, FILLING) };
        }
    }
}

/// A capture saves an image by layer, then by mip, then by part.
fn stage_subresources(objects: &Objects, staging: &mut Staging, image: &Image, saved: Blob) -> Result<Vec<Upload>> {
    let captured_parts = formats::parts(image.captured_format);
    let live_parts = formats::parts(image.format);
    let has_blocks = image.captured_format.block_size() != [1, 1];
    let alignment = if has_blocks { image.captured_format.block_bytes() } else { 4 };
    let mut reader = SavedTexels { objects, saved, alignment: alignment.into(), offset: 0 };

    let mut uploads = Vec::new();
    for layer in 0..image.info.array_layers {
        for mip in 0..image.info.mip_levels {
            let whole = image.extent(mip);
            for &Part { aspect, plane } in &captured_parts {
                let [width, height] = plane.size(whole.width, whole.height);
                let extent = vk::Extent3D { width, height, ..whole };
                let live_part = live_parts.iter().find(|part| part.aspect == aspect);
                let live_format = live_part.map_or(plane.format, |part| part.plane.format);
                let staged = reader.stage_next(staging, plane.format, live_format, extent)?;
                let layers = vk::ImageSubresourceLayers {
                    aspect_mask: aspect,
                    mip_level: mip,
                    base_array_layer: layer,
                    layer_count: 1,
                };
                let region = vk::BufferImageCopy::default()
                    .buffer_offset(staged.offset)
                    .image_subresource(layers)
                    .image_extent(extent);
                uploads.push(Upload { buffer: staged.buffer, region });
            }
        }
    }
    Ok(uploads)
}

/// Reads an image's saved subresources in turn. If it has none, they are all zeros.
struct SavedTexels<'a> {
    objects: &'a Objects,
    saved: Blob,
    alignment: u64,
    offset: u64,
}

impl SavedTexels<'_> {
    fn stage_next(
        &mut self,
        staging: &mut Staging,
        captured: Format,
        live: Format,
        extent: vk::Extent3D,
    ) -> Result<Location> {
        let size_in =
            |format: Format| format.image_bytes(extent.width, extent.height, extent.depth).unwrap_or(u64::MAX);
        if self.saved.is_empty() {
            let room = staging.reserve(size_in(live))?;
            room.bytes.fill(0);
            return Ok(room.location);
        }
        let start = self.offset.next_multiple_of(self.alignment);
        let texels = self.saved.slice(start, size_in(captured));
        let texels = texels.ok_or_else(|| fault!(Invalid, "the capture has too few bytes for it"))?;
        self.offset = start + texels.size;
        let capture = &self.objects.capture;
        if live == captured {
            staging.add_blob(capture, texels)
        } else {
            staging.add(&convert::to_stand_in(&capture.bytes(texels)?, captured, live, extent)?)
        }
    }
}

/// A linear image that only the CPU wrote has its texels in the saved contents of its memory.
fn stage_linear_rows(objects: &Objects, staging: &mut Staging, image: &Image) -> Result<Vec<Upload>> {
    let Some(binding) = objects.definitions.bindings.get(&image.id) else { return Ok(Vec::new()) };
    let mut linear_images = objects.allocations.get(&binding.memory).into_iter().flat_map(|all| &all.linear_images);
    let Some(linear) = linear_images.find(|linear| linear.image.id == image.id) else { return Ok(Vec::new()) };
    let Some(rows) = saved_rows(linear, objects.definitions.contents.get(&binding.memory).map(|saved| saved.contents))
    else {
        return Ok(Vec::new());
    };
    objects.cursor.note(NoteKind::Pixels, LinearImage::PITCH_NOTE);
    let staged = staging.add_blob(&objects.capture, rows)?;
    let regions = linear.row_copies(linear.offset..linear.offset + rows.size, staged.offset);
    Ok(regions.into_iter().map(|region| Upload { buffer: staged.buffer, region }).collect())
}

fn saved_rows(linear: &LinearImage, memory: Option<Blob>) -> Option<Blob> {
    let memory = memory?;
    let all_rows = linear.pitch * u64::from(linear.image.info.extent.height);
    let size = memory.size.checked_sub(linear.offset)?.min(all_rows);
    memory.slice(linear.offset, size)
}
