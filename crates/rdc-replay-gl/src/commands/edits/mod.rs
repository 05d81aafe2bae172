//! Replays an edited frame.
//!
//! Replaced shaders and textures hold for the whole frame, so the tables of programs and textures keep them. The rest
//! lasts for one event: it is applied just before the work is issued, and undone just after.

mod blocks;
mod settings;
mod terms;
mod uniforms;

use std::{
    collections::{HashMap, hash_map::Entry},
    rc::Rc,
};

use rdc_core::frame::{Eid, Frame, Part, Work};
use rdc_replay::{
    Result,
    edits::{ConstantPatch, Culprit, Patch, Patches, Refusal},
    fault, require,
};

use self::{blocks::PatchedBlocks, settings::Setting, uniforms::UniformValue};
use crate::{
    contents::Saved,
    driver::Gl,
    objects::{Env, Objects},
};

/// One set of patches, and what runs have learnt and made for it.
pub struct Edits {
    pub patches: Rc<Patches>,
    /// The furthest that a run with these patches has come.
    pub furthest: Eid,
    /// An event finds the same state in every run. So only the first asks the driver, which can stall it.
    changes: HashMap<Eid, Changes>,
    blocks: PatchedBlocks,
    /// The event whose changes the driver has now.
    applied: Option<Eid>,
}

/// An edited value, beside the program's own.
struct Change<T> {
    edited: T,
    original: T,
}

struct Changes {
    settings: Vec<Change<Setting>>,
    uniforms: Vec<Change<UniformValue>>,
}

impl Edits {
    /// Checks the patches, and makes their programs and textures. Replay is at the start of the frame.
    pub fn new(env: &Env, objects: &mut Objects, patches: Rc<Patches>) -> Result<Self, Refusal> {
        for (&eid, patch) in &patches.events {
            check(env, objects, eid, patch).map_err(|fault| Culprit::Event(eid).refusal(fault))?;
        }
        for (&id, image) in &patches.textures {
            let made = objects.textures.prepare_stand_in(&env.gl, id, image).and_then(|()| env.gl.check());
            made.map_err(|fault| Culprit::Texture(id).refusal(fault))?;
        }
        objects.programs.link_replacements(env, &patches.shaders)?;
        Ok(Self { patches, furthest: 0, changes: HashMap::new(), blocks: PatchedBlocks::default(), applied: None })
    }

    pub fn delete(self, gl: &Gl) {
        self.blocks.delete(gl);
    }

    pub fn skips(&self, eid: Eid) -> bool {
        self.patches.events.get(&eid).is_some_and(|patch| patch.is_skipped)
    }

    /// The last event, up to `limit`, that can go to the driver in one call with `first`.
    pub fn last_alike(&self, frame: &Frame, first: Eid, limit: Eid) -> Eid {
        let patch = self.patches.events.get(&first);
        let is_draw = |eid| frame.event(eid).is_some_and(|event| matches!(event.part, Part::Draw(_)));
        let alike = (first..=limit).take_while(|&eid| is_draw(eid) && self.patches.events.get(&eid) == patch);
        alike.last().unwrap_or(first)
    }

    /// Applies the current event's patch. [`undo`](Self::undo) must follow, even after a fault.
    pub fn apply(&mut self, env: &Env, objects: &mut Objects, saved: &Saved) -> Result<()> {
        let Some((&eid, patch)) = env.eid.and_then(|eid| self.patches.events.get_key_value(&eid)) else {
            return Ok(());
        };
        let changes = match self.changes.entry(eid) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Changes {
                settings: settings::changes(&env.gl, &patch.overrides)?,
                uniforms: uniforms::changes(env, &objects.programs, &patch.constants)?,
            }),
        };
        self.applied = Some(eid);
        changes.settings.iter().try_for_each(|change| change.edited.apply(&env.gl))?;
        changes.uniforms.iter().try_for_each(|change| change.edited.apply(env, &objects.programs))?;
        self.blocks.bind(&env.gl, &objects.buffers, saved, &patch.constants)
    }

    pub fn undo(&mut self, env: &Env, objects: &Objects) -> Result<()> {
        let Some(changes) = self.applied.take().and_then(|eid| self.changes.get(&eid)) else { return Ok(()) };
        changes.settings.iter().try_for_each(|change| change.original.apply(&env.gl))?;
        changes.uniforms.iter().try_for_each(|change| change.original.apply(env, &objects.programs))?;
        self.blocks.unbind(&env.gl, &objects.buffers)
    }
}

fn check(env: &Env, objects: &Objects, eid: Eid, patch: &Patch) -> Result<()> {
    let is_work = env.frame.action(eid).is_some_and(|action| action.work != Work::None);
    require!(is_work, BadRequest, "event {eid} is neither a draw nor a dispatch");
    terms::check(&patch.overrides)?;
    for constant in &patch.constants {
        match constant {
            ConstantPatch::Bytes { slot, offset, bytes } => blocks::check(&env.gl, slot, *offset, bytes)?,
            ConstantPatch::Uniform { program, .. } if objects.programs.records.find(*program).is_none() => {
                return Err(fault!(BadRequest, "there is no program {program}"));
            }
            ConstantPatch::Uniform { .. } => {}
        }
    }
    Ok(())
}
