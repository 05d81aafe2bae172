//! The edits that tell what bounds some work: each takes one kind of cost away.

use std::{collections::BTreeSet, rc::Rc};

use rdc_core::{
    ResourceId,
    state::{Stage, State},
};
use rdc_protocol::{
    bounds::Trial,
    edits::{Blend, Change, Events, Scissor, StateChange, Substitute},
};

use super::{Editor, Patches, shaders::trivial_fragment};
use crate::{Result, Span, fault, require};

/// Grey is unlikely to make a shader discard or to take a short cut.
const TEXEL: [u8; 4] = [128, 128, 128, 255];

impl Editor {
    /// `base` with one experiment on a span's work, or the reason that it does not apply.
    pub fn experiment(&mut self, base: &Patches, Span { first, last }: Span, trial: Trial) -> Result<Rc<Patches>> {
        let events = Events::from(first..=last);
        let mut patches = base.clone();
        let state = |set| Change::State { events: events.clone(), set };
        match trial {
            Trial::TinyScissor => {
                let scissor = Some(Scissor::Rectangle([0, 0, 1, 1]));
                self.change(&state(StateChange { scissor, ..StateChange::default() }), &mut patches)?;
            }
            Trial::NoBlending => {
                let blends = |draw: State| draw.fixed_function.blending.targets.iter().any(|it| it.enabled.value);
                let draws = self.draws_among(&events);
                require!(
                    draws.into_iter().any(|eid| self.work_at(eid).into_iter().any(blends)),
                    BadRequest,
                    "nothing blends"
                );
                self.change(&state(StateChange { blend: Some(Blend::Off), ..StateChange::default() }), &mut patches)?;
            }
            Trial::TinyTextures => self.shrink_textures(&events, &mut patches)?,
            Trial::TrivialFragment => self.trivialise_fragments(&events, &mut patches)?,
            _ => self.change(&Change::Skip { events }, &mut patches)?,
        }
        Ok(Rc::new(patches))
    }

    fn change(&mut self, change: &Change, patches: &mut Patches) -> Result<()> {
        self.add(change, &Events::default(), patches).map(drop).map_err(|refusal| refusal.fault)
    }

    fn draws_among(&self, events: &Events) -> Vec<u32> {
        self.work.draws.iter().copied().filter(|&eid| events.contains(eid)).collect()
    }

    pub fn can_shrink_all_textures(&mut self, Span { first, last }: Span) -> bool {
        self.sampled_by(&Events::from(first..=last))
            .into_iter()
            .all(|it| self.shrink(it, &mut Patches::default()).is_ok())
    }

    /// Those that no colour can stand in for, such as shadow maps, stay as they are.
    fn shrink_textures(&mut self, events: &Events, patches: &mut Patches) -> Result<()> {
        let shrunk = self.sampled_by(events).into_iter().filter(|&it| self.shrink(it, patches).is_ok()).count();
        require!(shrunk > 0, BadRequest, "it samples no texture of colours");
        Ok(())
    }

    fn sampled_by(&self, events: &Events) -> Vec<ResourceId> {
        let sampled = self.work.by_sampled.iter().filter(|(_, users)| users.iter().any(|&eid| events.contains(eid)));
        sampled.map(|(&texture, _)| texture).collect()
    }

    fn shrink(&mut self, texture: ResourceId, patches: &mut Patches) -> Result<()> {
        self.change(&Change::Texture { texture, with: Substitute::Colour(TEXEL) }, patches)
    }

    fn trivialise_fragments(&mut self, events: &Events, patches: &mut Patches) -> Result<()> {
        let is_used = |users: &[u32]| users.iter().any(|&eid| events.contains(eid));
        let shaders =
            self.work.by_shader.iter().filter(|((_, stage), users)| *stage == Stage::Fragment && is_used(users));
        let shaders: BTreeSet<_> = shaders.map(|(&key, _)| key).collect();
        if shaders.is_empty() {
            return Err(fault!(BadRequest, "it runs no fragment shader"));
        }
        for key @ (shader, stage) in shaders {
            let code = self.with_original(shader, stage, |original, _| trivial_fragment(original))??;
            patches.shaders.insert(key, Rc::new(code));
            patches.shader_users.insert(key, self.work.by_shader[&key].iter().copied().collect());
        }
        Ok(())
    }
}
