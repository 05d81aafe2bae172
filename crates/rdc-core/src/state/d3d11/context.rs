//! What a device context has bound.

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};

use super::{hazards, objects::Fixed};
use crate::{
    ResourceId,
    api::dxgi::DXGI_FORMAT,
    state::{
        bind,
        d3d::{Bound, Dynamic, Input, TARGETS},
        model::*,
        slots,
    },
};

const CONSTANT_BYTES: u64 = 16;
/// The most constants that a shader can see. This count also stands for the whole buffer.
const VISIBLE_CONSTANTS: u32 = 4096;
const STREAM_OUTPUTS: u32 = 4;
/// The offset at which stream output goes on from where it stopped.
pub const APPEND: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    pub stage: Stage,
    pub class: Class,
    pub index: u32,
}

impl Slot {
    pub fn binding(self, view: View, origin: Origin) -> Binding {
        Binding::new(self.class, [self.stage].into_iter().collect(), self.index, view, origin)
    }
}

/// Consecutive slots of one stage, and the objects that a call gives for them.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub stage: Stage,
    pub first: u32,
    pub ids: &'a [ResourceId],
    pub origin: Origin,
}

impl Run<'_> {
    fn slots(self, class: Class) -> impl Iterator<Item = (Slot, ResourceId)> {
        slots(self.first).map(move |index| Slot { stage: self.stage, class, index }).zip(self.ids.iter().copied())
    }
}

#[derive(Clone, Default)]
pub struct Context {
    pub fixed: Rc<Fixed>,
    pub shaders: BTreeMap<Stage, Shader>,
    /// The unordered access views of a draw are the pixel shader's.
    pub bindings: BTreeMap<Slot, Binding>,
    pub input_layout: Bound,
    pub input: Input,
    pub stream_outputs: Vec<FeedbackBuffer>,
    /// The last call was a draw that wrote to `stream_outputs`.
    pub has_streamed: bool,
    pub targets: Vec<Target>,
    pub rasteriser_state: Bound,
    pub depth_stencil_state: Bound,
    pub blend_state: Bound,
    pub sample_mask: Option<Traced<u32>>,
    pub dynamic: Dynamic,
    pub condition: Option<Condition>,
}

impl Context {
    /// As `ClearState` leaves it.
    pub fn new(fixed: Rc<Fixed>, origin: Origin) -> Self {
        let null = Bound { id: ResourceId::NULL, origin };
        Self { fixed, rasteriser_state: null, depth_stencil_state: null, blend_state: null, ..Self::default() }
    }

    pub fn bind_shader(&mut self, stage: Stage, id: ResourceId, class_instances: &[ResourceId], origin: Origin) {
        let shader = Shader { class_instances: class_instances.into(), ..Shader::new(stage, id, origin) };
        bind(&mut self.shaders, stage, id, shader);
    }

    pub fn bind_samplers(&mut self, run: Run) {
        for (slot, id) in run.slots(Class::Sampler) {
            let sampler = self.fixed.samplers.get(&id).cloned();
            bind(&mut self.bindings, slot, id, Binding { sampler, ..slot.binding(View::default(), run.origin) });
        }
    }

    pub fn bind_resources(&mut self, run: Run) {
        for (slot, id) in run.slots(Class::Resource) {
            self.bind_input(slot, self.fixed.view(id), run.origin);
        }
    }

    /// `firsts` and `counts` are in constants, and are empty for whole buffers.
    pub fn bind_constants(&mut self, run: Run, firsts: &[u32], counts: &[u32]) {
        let bytes = |constants: Option<&u32>| constants.map_or(0, |&count| CONSTANT_BYTES * u64::from(count));
        for (at, (slot, id)) in run.slots(Class::Constants).enumerate() {
            let count = counts.get(at).filter(|&&count| count < VISIBLE_CONSTANTS);
            self.bind_input(slot, View::range(id, bytes(firsts.get(at)), bytes(count)), run.origin);
        }
    }

    fn bind_input(&mut self, slot: Slot, view: View, origin: Origin) {
        let accepted = self.accepted(&view);
        bind(&mut self.bindings, slot, accepted, slot.binding(view, origin));
    }

    pub fn bind_vertices(&mut self, first: u32, ids: &[ResourceId], strides: &[u32], offsets: &[u32], origin: Origin) {
        for (at, (slot, &id)) in slots(first).zip(ids).enumerate() {
            let buffer = self.accepted(&View::whole(id));
            let offset = offsets.get(at).map_or(0, |&offset| offset.into());
            let stride = strides.get(at).copied().unwrap_or(0);
            self.input.set_vertices(VertexBuffer { slot, buffer, offset, size: None, stride, origin });
        }
    }

    pub fn bind_indices(&mut self, id: ResourceId, offset: u32, format: DXGI_FORMAT, origin: Origin) {
        let buffer = self.accepted(&View::whole(id));
        self.input.set_indices(buffer, offset.into(), None, format, origin);
    }

    pub fn bind_storage(&mut self, run: Run, initial_counts: &[u32]) {
        for (at, (slot, id)) in run.slots(Class::Storage).enumerate() {
            let view = self.fixed.storage_view(id, initial_counts.get(at).copied());
            self.claim(&view);
            bind(&mut self.bindings, slot, id, slot.binding(view, run.origin));
        }
    }

    /// With no `offsets`, every buffer appends.
    pub fn bind_stream_outputs(&mut self, ids: &[ResourceId], offsets: &[u32], origin: Origin) {
        self.stream_outputs.clear();
        for (slot, &id) in (0..STREAM_OUTPUTS).zip(ids).filter(|(_, id)| !id.is_null()) {
            let offset = offsets.get(slot as usize).copied().filter(|&offset| offset != APPEND);
            let view = View::range(id, offset.unwrap_or(0).into(), 0);
            self.claim(&view);
            self.stream_outputs.push(FeedbackBuffer { slot, view, appends: offset.is_none(), origin });
        }
    }

    /// Sets the output merger's targets, its unordered access views, or both. They share their slots.
    pub fn bind_outputs(&mut self, targets: Option<Targets>, storage: Option<Run>, initial_counts: &[u32]) {
        let new_targets = targets.map(|it| it.describe(&self.fixed)).unwrap_or_default();
        let storage_ids = storage.iter().flat_map(|run| run.slots(Class::Storage));
        let new_storage: Vec<_> = storage_ids.map(|(_, id)| self.fixed.view(id)).collect();
        if !hazards::can_bind_together(&self.fixed.contents, &new_targets, &new_storage) {
            return;
        }
        let colour_slots = targets.map_or(0, |it| it.colours.len());
        self.bindings.retain(|slot, _| {
            let is_shared = slot.stage == Stage::Fragment && slot.class == Class::Storage;
            !is_shared || storage.is_none() && slot.index as usize >= colour_slots
        });
        if targets.is_some() {
            self.targets.clear();
        } else if let Some(run) = storage {
            self.targets.retain(|it| !matches!(it.attachment, Attachment::Colour(index) if index >= run.first));
        }
        for target in new_targets {
            self.claim_target(&target);
            self.targets.push(target);
        }
        if let Some(run) = storage {
            self.bind_storage(run, initial_counts);
        }
    }

    pub fn set_predicate(&mut self, predicate: ResourceId, skips_at: bool, origin: Origin) {
        let condition = |resource| Condition { resource, offset: 0, width: 0, runs_if_zero: skips_at, origin };
        self.condition = predicate.non_null().map(condition);
    }
}

/// The views that a call gives as targets.
#[derive(Clone, Copy)]
pub struct Targets<'a> {
    pub colours: &'a [ResourceId],
    pub depth: ResourceId,
    pub origin: Origin,
}

impl Targets<'_> {
    fn describe(self, fixed: &Fixed) -> Vec<Target> {
        let colours = (0..TARGETS).map(Attachment::Colour).zip(self.colours.iter().copied());
        let bound = colours.chain([(Attachment::Depth, self.depth)]).filter(|(_, id)| !id.is_null());
        bound.map(|(attachment, id)| fixed.target(attachment, id, self.origin)).collect()
    }
}
