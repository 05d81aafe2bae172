//! What the frame has copied, read and resized, as far as the reading phase has come.

use std::collections::{HashMap, HashSet};

use rdc_core::{
    Api, ResourceId,
    api::gl::{GlNamedBufferDataEXT, Layout},
    frame::Eid,
    state::Role,
};

use crate::{Event, context::Facts, uses::Plane};

#[derive(Default)]
pub struct Traffic {
    /// Those that the frame has given GL's buffers.
    pub buffer_sizes: HashMap<ResourceId, u64>,
    /// By texture: where it has had colours from, but for draws and clears. `None` is a source that is no texture.
    pub sources: HashMap<ResourceId, HashSet<Option<ResourceId>>>,
    /// By texture: the last event that samples, copies or presents its colours.
    pub last_reads: HashMap<ResourceId, Eid>,
}

impl Traffic {
    pub fn follow(&mut self, facts: &Facts, event: &Event) {
        if let Some(call) = allocation(facts, event) {
            self.buffer_sizes.insert(call.buffer, call.size);
        }
        let colours = || event.plane_uses(facts).filter(|used| used.plane == Plane::Colour);
        for used in colours() {
            match used.role {
                Role::Present if !event.is_real_present(facts) => {}
                Role::ShaderRead | Role::CopySource | Role::Present => {
                    self.last_reads.insert(used.texture.id, event.eid);
                }
                Role::CopyDestination | Role::Upload | Role::ShaderWrite => {
                    let source = colours().find(|it| it.role == Role::CopySource).map(|it| it.texture.id);
                    self.sources.entry(used.texture.id).or_default().insert(source);
                }
                _ => {}
            }
        }
    }
}

/// The event's `glBufferData` or `glBufferStorage`, which have the same fields. One that cannot be read has had its note.
fn allocation(facts: &Facts, event: &Event) -> Option<GlNamedBufferDataEXT> {
    let chunk = facts.frame.event(event.eid).filter(|_| facts.api == Api::Gl)?.chunk;
    match Layout::of(facts.capture.chunk_ids()[chunk as usize])? {
        Layout::GlNamedBufferDataEXT | Layout::GlNamedBufferStorageEXT => facts.capture.chunk(chunk).read().ok(),
        _ => None,
    }
}
