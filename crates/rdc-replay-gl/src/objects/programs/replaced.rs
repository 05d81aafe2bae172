//! Gives programs their edited shaders. Each gets another link, and keeps its earlier ones for a while.

use std::{
    collections::{BTreeMap, HashMap},
    mem,
    rc::Rc,
};

use rdc_core::{ResourceId, state::Stage};
use rdc_replay::{
    edits::{self, Culprit, Refusal},
    fault,
};

use super::{
    Programs,
    link::{Description, Link},
};
use crate::{driver::Gl, objects::Env};

/// The code to run in place of each shader.
pub type Replacements = BTreeMap<(ResourceId, Stage), Rc<edits::Code>>;

#[derive(Default)]
pub struct Replaced {
    pub(super) now: Replacements,
    /// By program, the links that it could begin the frame with and does not. Their uniforms are as at its start.
    spare: HashMap<ResourceId, Vec<Rc<Link>>>,
}

impl Programs {
    /// Links every program that has one of the shaders, and changes nothing that the frame sees.
    pub fn link_replacements(&mut self, env: &Env, wanted: &Replacements) -> Result<(), Refusal> {
        let mut unused: BTreeMap<_, _> = wanted.clone();
        for (id, link) in self.first_links() {
            let later_link = self.relinks.last_of(id).cloned();
            let contents = self.records.get(id)?.initial_contents.clone();
            let description = Description { contents: contents.as_deref(), later_link: later_link.as_deref() };
            unused.retain(|&shader, _| !link.has(shader) && later_link.as_ref().is_none_or(|later| !later.has(shader)));

            let edited = link.edited(wanted);
            let spare = self.replaced.spare.entry(id).or_default();
            if edited.is_edited() && !spare.iter().chain([&link]).any(|known| known.has_edits_of(&edited)) {
                edited.try_link(env, id, description)?;
                spare.push(Rc::new(edited));
            }
            if let Some(trial) = later_link.as_ref().map(|later| later.edited(wanted)).filter(Link::is_edited) {
                trial.try_link(env, id, Description { later_link: None, ..description })?;
                trial.delete(&env.gl);
            }
        }
        match unused.into_keys().next() {
            Some((id, stage)) => Err(Culprit::Shader(id, stage).refusal(fault!(BadRequest, "no program has it"))),
            None => Ok(()),
        }
    }

    /// Takes replacements that have been linked. Replay is at the start of the frame, and must bind its state again.
    pub fn replace_shaders(&mut self, wanted: &Replacements) {
        for (id, link) in self.first_links() {
            let edited = link.edited(wanted);
            let spare = self.replaced.spare.entry(id).or_default();
            if let Some(chosen) = spare.iter_mut().find(|spare| spare.has_edits_of(&edited))
                && let Ok(program) = self.records.amend(id)
            {
                program.link = Some(mem::replace(chosen, link));
            }
        }
        self.replaced.now = wanted.clone();
    }

    /// Deletes the spare links that none of `kept` would choose.
    pub fn forget_replacements(&mut self, gl: &Gl, kept: &[&Replacements]) {
        for spare in self.replaced.spare.values_mut() {
            let is_kept = |link: &Link| !link.is_edited() || kept.iter().any(|it| link.edited(it).has_edits_of(link));
            spare.extract_if(.., |link| !is_kept(link)).for_each(|link| link.delete(gl));
        }
    }

    /// In the order of their programs, so that the same one is refused each time.
    fn first_links(&self) -> BTreeMap<ResourceId, Rc<Link>> {
        self.records.entries().filter_map(|(id, program)| Some((id, program.link.clone()?))).collect()
    }
}
