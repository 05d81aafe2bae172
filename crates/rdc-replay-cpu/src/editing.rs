//! Puts the user's edits in force, and forgets only the work that they change.

use std::{collections::BTreeSet, rc::Rc};

use rdc_core::frame::Eid;
use rdc_replay::edits::{Culprit, Patches, Refusal};

use crate::{
    memory::Key,
    player::{Player, Subject},
    script::Step,
};

impl Player {
    /// It refuses a shader that cannot be translated.
    pub fn try_patches(&mut self, patches: Rc<Patches>) -> Result<(), Refusal> {
        let earlier = self.swap_patches(patches.clone());
        let outcome = self.check_shaders(&patches);
        self.swap_patches(earlier);
        outcome.map(|()| self.set_patches(patches))
    }

    pub fn set_patches(&mut self, patches: Rc<Patches>) {
        let earlier = self.swap_patches(patches.clone());
        let is_changed = changes(&earlier, &patches);
        let mut stale = BTreeSet::new();
        for step in &self.script.steps {
            let reads_stale = |&key| stale.contains(&self.script.version_after(key, step.eid - 1).eid);
            if is_changed(step) || !stale.is_empty() && step.inputs.iter().any(reads_stale) {
                stale.insert(step.eid);
            }
        }
        self.runner.forget(&stale);
        self.checking = None;
    }

    /// Gives those that were in force.
    fn swap_patches(&mut self, patches: Rc<Patches>) -> Rc<Patches> {
        let Subject { library, patches: in_force, .. } = &mut self.subject;
        let earlier = std::mem::replace(in_force, patches.clone());
        for &(shader, stage) in earlier.shaders.keys().chain(patches.shaders.keys()) {
            let code = patches.shaders.get(&(shader, stage));
            if code != earlier.shaders.get(&(shader, stage)) {
                library.replace_code(shader, stage, code.map(|code| (code.language, &code.bytes[..])));
                self.runner.pipelines.forget(shader, stage);
            }
        }
        self.runner.stand_ins.retain(|id, _| patches.textures.get(id) == earlier.textures.get(id));
        earlier
    }

    fn check_shaders(&mut self, patches: &Patches) -> Result<(), Refusal> {
        for (&(shader, stage), users) in &patches.shader_users {
            let eid = users.first().unwrap_or_default();
            for mut state in self.subject.captured_work_at(&mut self.states, eid) {
                patches.apply(eid, &mut state);
                let outcome = crate::shaders::check_stage(&self.subject, &state, shader, stage);
                outcome.map_err(|refusal| Refusal { culprit: Some(Culprit::Shader(shader, stage)), ..refusal })?;
            }
        }
        Ok(())
    }
}

/// Tells whether a step does something else under one set of patches than under the other.
fn changes<'a>(one: &'a Patches, other: &'a Patches) -> impl Fn(&Step) -> bool + 'a {
    let textures = one.textures.keys().chain(other.textures.keys());
    let textures: BTreeSet<_> = textures.filter(|id| one.textures.get(id) != other.textures.get(id)).collect();
    let users = one.shader_users.iter().chain(&other.shader_users);
    let users: Vec<_> = users.filter(|(key, _)| one.shaders.get(key) != other.shaders.get(key)).collect();
    let runs_other_code = move |eid: Eid| users.iter().any(|(_, events)| events.contains(eid));
    move |step| {
        let is_replaced = |key: &Key| matches!(key, Key::Texture(id) if textures.contains(id));
        one.events.get(&step.eid) != other.events.get(&step.eid)
            || runs_other_code(step.eid)
            || step.has_work && step.inputs.iter().any(is_replaced)
    }
}
