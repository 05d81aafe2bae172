//! The runtime never lets a subresource be read while it is written, or be written through two slots.
//!
//! A new output empties every slot that it conflicts with. A new input that conflicts with an output becomes null.

use super::context::Context;
use crate::{
    ResourceId,
    contents::{Aspect, Contents, Dimension, TextureKind},
    state::{Attachment, Class, Target, View},
};

impl Context {
    /// The resource that an input slot gets when `input` is bound to it: null while that is being written.
    pub fn accepted(&self, input: &View) -> ResourceId {
        if input.resource.is_null() {
            return ResourceId::NULL;
        }
        let storage = self.bindings.values().filter(|it| it.class == Class::Storage).map(|it| &it.view);
        let mut outputs = storage.chain(self.stream_outputs.iter().map(|it| &it.view));
        let is_written =
            outputs.any(|output| reads(input, output)) || self.targets.iter().any(|it| reads_target(input, it));
        if is_written { ResourceId::NULL } else { input.resource }
    }

    /// Makes way for an unordered access view or a stream output buffer.
    pub fn claim(&mut self, output: &View) {
        if !output.resource.is_null() {
            self.unbind(output, |input| reads(input, output));
        }
    }

    pub fn claim_target(&mut self, target: &Target) {
        self.unbind(&target.view, |input| reads_target(input, target));
    }

    fn unbind(&mut self, output: &View, is_hazard: impl Fn(&View) -> bool) {
        self.bindings.retain(|_, binding| match binding.class {
            Class::Storage => !overlap(&binding.view, output),
            _ => !is_hazard(&binding.view),
        });
        self.input.vertex_buffers.retain(|_, vertices| !is_hazard(&View::whole(vertices.buffer)));
        self.input.index_buffer.take_if(|indices| is_hazard(&View::whole(indices.buffer)));
        self.targets.retain(|target| !overlap(&target.view, output));
        self.stream_outputs.retain(|buffer| !overlap(&buffer.view, output));
    }
}

/// The runtime drops a call whose outputs overlap, or whose targets do not match one another.
pub fn can_bind_together(contents: &Contents, targets: &[Target], storage: &[View]) -> bool {
    let views = || targets.iter().map(|target| &target.view).chain(storage);
    let are_apart = views().enumerate().all(|(at, view)| views().take(at).all(|earlier| !overlap(view, earlier)));

    let mut shapes = targets.iter().filter_map(|it| Some((it.attachment, Shape::of(contents, &it.view)?)));
    let Some((_, first)) = shapes.next() else { return are_apart };
    let fits = |(attachment, shape): (Attachment, Shape)| match attachment {
        Attachment::Depth => shape.covers(first),
        _ => shape == first,
    };
    are_apart && shapes.all(fits)
}

/// What the targets of a draw must agree in.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Shape {
    kind: TextureKind,
    samples: u32,
    /// The width, the height and the layers.
    size: [u32; 3],
}

impl Shape {
    fn of(contents: &Contents, view: &View) -> Option<Self> {
        let texture = contents.texture(view.resource)?;
        let kind = if texture.kind == TextureKind::Cube { TextureKind::D2 } else { texture.kind };
        let [width, height, _] = texture.size(view.mip);
        Some(Self { kind, samples: texture.samples, size: [width, height, view.layers?] })
    }

    /// A depth target may be larger than the colour targets.
    fn covers(self, colour: Self) -> bool {
        let is_large_enough = self.size.into_iter().zip(colour.size).all(|(own, needed)| own >= needed);
        self.kind == colour.kind && self.samples == colour.samples && is_large_enough
    }
}

/// A depth target can be read in the aspect that its view makes read-only.
fn reads_target(input: &View, target: &Target) -> bool {
    let is_read_only = match input.aspect {
        Aspect::Stencil => target.is_stencil_read_only,
        _ => target.is_depth_read_only,
    };
    !is_read_only && reads(input, &target.view)
}

/// An input sees every slice of a 3D texture's mips.
fn reads(input: &View, output: &View) -> bool {
    match input.dimension {
        Some(Dimension::D3) => overlap(&View { layers: None, ..*input }, output),
        _ => overlap(input, output),
    }
}

/// A buffer is one subresource, so any two views of it overlap.
fn overlap(a: &View, b: &View) -> bool {
    let end = |first: u32, count: Option<u32>| first.saturating_add(count.unwrap_or(u32::MAX));
    a.resource == b.resource
        && !a.resource.is_null()
        && a.mip.max(b.mip) < end(a.mip, a.mips).min(end(b.mip, b.mips))
        && a.layer.max(b.layer) < end(a.layer, a.layers).min(end(b.layer, b.layers))
}
