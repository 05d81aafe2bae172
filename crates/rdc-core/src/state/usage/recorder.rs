//! Gathers one event's accesses. It resolves views, and fits each region to its resource.

use alloc::vec::Vec;

use super::{Access, Aspects, Images, Indices, Region, Role};
use crate::{
    ResourceId,
    contents::Contents,
    frame::Eid,
    state::{Counter, View},
};

/// The size of a range that runs to the end of its buffer.
pub const REST: u64 = u64::MAX;

pub struct Recorder<'a> {
    pub contents: &'a Contents,
    /// The place in an array of what is recorded next.
    pub(super) indices: Option<Indices>,
    eid: Eid,
    accesses: Vec<Access>,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(contents: &'a Contents, eid: Eid) -> Self {
        Self { contents, indices: None, eid, accesses: Vec::new() }
    }

    /// All of a resource, or all that a view object sees.
    pub fn whole(&mut self, id: ResourceId, role: Role) {
        self.view(&View::of(self.contents, id), role);
    }

    pub fn view(&mut self, view: &View, role: Role) {
        self.view_aspects(view, Aspects::ALL, role);
    }

    /// Those of `aspects` that a view sees.
    pub fn view_aspects(&mut self, view: &View, aspects: Aspects, role: Role) {
        let Some(texture) = self.contents.texture(view.resource) else {
            return self.bytes(view.resource, view.offset, view.size.unwrap_or(REST), role);
        };
        // A GL window's colour and depth share an ID, and only the view's format tells them apart.
        let in_window = texture.window_depth.map(|_| view.format.map_or(Aspects::COLOUR, Aspects::of_format));
        let images = Images {
            mip: view.mip,
            mips: view.mips.unwrap_or(u32::MAX),
            layer: view.layer,
            layers: view.layers.unwrap_or(u32::MAX),
            aspects: aspects & view.aspect.into() & in_window.unwrap_or(Aspects::ALL),
        };
        self.images(view.resource, images, role);
    }

    /// Images of a texture, or of a GL texture view.
    pub fn images(&mut self, id: ResourceId, mut images: Images, role: Role) {
        if let Some(view) = self.contents.view(id) {
            images.mips = images.mips.min(view.mips.saturating_sub(images.mip));
            images.layers = images.layers.min(view.layers.saturating_sub(images.layer));
            images.mip = images.mip.saturating_add(view.first_mip);
            images.layer = images.layer.saturating_add(view.first_layer);
        }
        let resource = self.contents.resolve(id);
        let Some(texture) = self.contents.texture(resource) else { return self.push(resource, Region::Whole, role) };
        let fitted = images.within(texture);
        if images.aspects != Aspects::NONE && fitted.aspects != Aspects::NONE {
            self.push(resource, Region::Images(fitted), role);
        }
    }

    /// Bytes of a buffer or of a memory object.
    pub fn bytes(&mut self, id: ResourceId, offset: u64, size: u64, role: Role) {
        let region = match self.contents.size(id) {
            Some(length) => Region::Bytes { offset, size: size.min(length.saturating_sub(offset)) },
            None => Region::Whole,
        };
        self.push(id, region, role);
    }

    /// The count that goes with a view, if a buffer holds it.
    pub fn counter(&mut self, view: &View, size: u64) {
        if let Some(Counter::InBuffer { buffer, offset }) = view.counter {
            self.bytes(buffer, offset, size, Role::CounterWrite);
        }
    }

    /// The CPU's write to a memory object or heap, which is one to all that lies there.
    pub fn mapped(&mut self, memory: ResourceId, offset: u64, size: u64) {
        self.bytes(memory, offset, size, Role::Upload);
        for (id, bytes) in self.contents.mapped(memory, offset..offset.saturating_add(size)) {
            if self.contents.buffer(id).is_some() {
                self.bytes(id, bytes.start, bytes.end - bytes.start, Role::Upload);
            } else {
                // Only the driver knows where in its memory each image is.
                self.whole(id, Role::Upload);
            }
        }
    }

    /// A view of a volume counts one layer, and sees every slice. Any other view stays as it is.
    pub fn with_all_slices(&self, view: View) -> View {
        view.with_all_slices(self.contents)
    }

    /// What a depth target stores. One whose format does not say is taken to store both.
    pub(super) fn depth_aspects(&self, view: &View) -> Aspects {
        let format = view.format.or_else(|| self.contents.texture(view.resource)?.format);
        format.filter(|format| !format.has_colour()).map_or(Aspects::ALL, Aspects::of_format)
    }

    fn push(&mut self, resource: ResourceId, region: Region, role: Role) {
        if !resource.is_null() {
            self.accesses.push(Access { eid: self.eid, resource, role, region, indices: self.indices });
        }
    }

    /// By resource and role, with the regions that adjoin made one.
    pub(super) fn finish(mut self) -> Vec<Access> {
        self.accesses.sort_unstable_by_key(|access| (access.resource, access.role, access.indices, access.region));
        // Layers join first, and then the mips that they make.
        for _ in 0..2 {
            self.accesses.dedup_by(|next, kept| {
                let is_alike = (next.resource, next.role, next.indices) == (kept.resource, kept.role, kept.indices);
                let joins = is_alike && kept.region.adjoins(next.region);
                if joins {
                    kept.region = kept.region.hull(next.region);
                }
                joins
            });
        }
        for access in &mut self.accesses {
            if is_whole(self.contents, access) {
                access.region = Region::Whole;
            }
        }
        self.accesses
    }
}

fn is_whole(contents: &Contents, access: &Access) -> bool {
    match access.region {
        Region::Whole => true,
        Region::Bytes { offset, size } => offset == 0 && contents.size(access.resource) == Some(size),
        Region::Images(images) => contents.texture(access.resource).map(Images::of) == Some(images),
    }
}
