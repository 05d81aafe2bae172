//! An upload to a buffer or a texture that is replaced, or left at the frame's end, before anything reads it.
//!
//! A capture holds a write to mapped Vulkan or D3D12 memory as the bytes that changed between two submissions, whoever
//! changed them. So those are passed over.

use std::{
    collections::{BTreeMap, HashSet},
    ops::Range,
};

use rdc_core::{
    Api, ResourceId,
    frame::Eid,
    state::{Bytes, Operation, Place, Role},
};
use rdc_protocol::problems::{Phase, Unit};
use rdc_replay::Result;

use super::unread::{Unread, Write, Writer};
use crate::{
    Event,
    context::{Context, Facts},
    rule::{Check, Rule, Standing, start},
    uses::Plane,
};

pub const RULE: Rule = Rule {
    name: "unread-upload",
    summary: "An upload that nothing reads",
    remedy: "Upload it only when something is going to use it.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<UnreadUpload>,
};

#[derive(Default)]
struct UnreadUpload {
    textures: Unread,
    /// By buffer: the uploads since its last read.
    buffers: BTreeMap<ResourceId, Vec<(Eid, Range<u64>)>>,
    read: HashSet<ResourceId>,
}

impl Check for UnreadUpload {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        let facts = cx.facts;
        self.textures.follow(facts, event).into_iter().for_each(|write| advise(cx, write));
        let reads =
            event.uses.accesses.iter().filter(|it| !matches!(it.role, Role::Upload | Role::Barrier | Role::Discard));
        for access in reads.filter(|access| facts.contents.buffer(access.resource).is_some()) {
            self.buffers.remove(&access.resource);
            self.read.insert(access.resource);
        }
        for operation in &event.operations {
            let Operation::Write { source: Bytes::Stored(_) | Bytes::Inline(_), target, size: size @ 1.. } = *operation
            else {
                continue;
            };
            let Place::Buffer { resource, offset } = target else { continue };
            if facts.contents.buffer(resource).is_none() {
                continue;
            }
            let bytes = offset..offset.saturating_add(size);
            let uploads = self.buffers.entry(resource).or_default();
            let is_covered = |(eid, own): &mut (Eid, Range<u64>)| {
                *eid < event.eid && bytes.start <= own.start && own.end <= bytes.end
            };
            while let Some(upload) = uploads.pop_if(is_covered) {
                advise(cx, of_buffer(resource, &upload, Some(event.eid)));
            }
            uploads.push((event.eid, bytes));
        }
        Ok(())
    }

    fn finish(&mut self, cx: &mut Context) {
        self.textures.finish(cx.facts).into_iter().for_each(|write| advise(cx, write));
        for (&buffer, uploads) in self.buffers.iter().filter(|(buffer, _)| !self.read.contains(buffer)) {
            uploads.iter().for_each(|upload| advise(cx, of_buffer(buffer, upload, None)));
        }
    }
}

fn of_buffer(buffer: ResourceId, (eid, bytes): &(Eid, Range<u64>), lost_at: Option<Eid>) -> Write {
    Write {
        resource: buffer,
        plane: Plane::Colour,
        writer: Writer::Upload,
        eid: *eid,
        bytes: bytes.end - bytes.start,
        lost_at,
    }
}

fn advise(cx: &mut Context, write: Write) {
    if write.writer == Writer::Upload
        && !cx.facts.unlisted.borrow().has(write.resource)
        && !is_of_mapped_memory(cx.facts, write.eid)
    {
        cx.advise(write.eid, write.resource, Unit::Bytes.times(write.bytes), |problem| {
            problem.say(format!("It uploads to {}.", problem.facts.name(write.resource)));
            write.tell_fate(problem);
        });
    }
}

fn is_of_mapped_memory(facts: &Facts, eid: Eid) -> bool {
    match facts.api {
        Api::Vulkan => !facts.call_name(eid).starts_with("vkCmd"),
        api => api == Api::D3d12,
    }
}
