//! Changes the patches that the player runs the frame with.

use std::{mem, rc::Rc};

use rdc_protocol::NoteKind;
use rdc_replay::edits::{Patches, Refusal};

use super::Player;
use crate::commands::{edits::Edits, state::State};

impl Player {
    /// Leaves replay at the event where it was.
    pub fn set_patches(&mut self, patches: Rc<Patches>) -> Result<(), Refusal> {
        let is_empty = *patches == Patches::default();
        let is_same = |edits: &Edits| Rc::ptr_eq(&edits.patches, &patches) || edits.patches == patches;
        if self.state.edits.as_ref().map_or(is_empty, is_same) {
            return Ok(());
        }
        // The guess stands for an earlier frame, which no edit changes.
        self.guess_earlier_pixels()?;
        let event = self.owed.unwrap_or(self.current);
        self.rewind()?;

        let State { env, objects, .. } = &mut self.state;
        let next = match self.recent_edits.take(&patches) {
            None if !is_empty => Edits::new(env, objects, patches.clone()).map(Some),
            known => Ok(known),
        };
        let outcome = next.map(|next| self.switch_to(next, &patches));
        self.rewind()?;
        self.owed = Some(event);
        self.forget_unused();
        outcome
    }

    fn switch_to(&mut self, next: Option<Edits>, patches: &Patches) {
        let State { env, objects, edits, .. } = &mut self.state;
        objects.programs.replace_shaders(&patches.shaders);
        objects.textures.stand_ins.now = patches.textures.clone();
        if let Some(last) = mem::replace(edits, next)
            && let Some(oldest) = self.recent_edits.keep(last.patches.clone(), last)
        {
            oldest.delete(&env.gl);
        }
        // Edits change what queries count, and so what conditional rendering draws.
        if objects.queries.is_any_consumed() {
            objects.queries.forget_results();
            *self.furthest() = 0;
        }
    }

    /// Deletes the programs and textures that neither the present patches nor recent ones have.
    fn forget_unused(&mut self) {
        let State { env, objects, edits, .. } = &mut self.state;
        let kept: Vec<_> = self.recent_edits.patches().chain(edits.as_ref().map(|edits| &edits.patches)).collect();
        let shaders: Vec<_> = kept.iter().map(|patches| &patches.shaders).collect();
        let textures: Vec<_> = kept.iter().map(|patches| &patches.textures).collect();
        objects.programs.forget_replacements(&env.gl, &shaders);
        objects.textures.stand_ins.forget(&env.gl, &textures);
    }

    /// Asks for the driver's errors after a call of an edited frame. They are not kept, as an edit may be their cause.
    pub(super) fn note_edited_refusal(&self) {
        let env = &self.state.env;
        if let Err(fault) = env.gl.check()
            && !self.refused.contains(&env.chunk)
        {
            env.note_call(NoteKind::Pixels, format_args!("failed in the edited frame: {fault}"));
        }
    }
}
