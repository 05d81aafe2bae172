//! What a GL window showed before the frame, which a capture does not hold.
//!
//! Most frames begin by clearing their window, or cover it at one stroke. The rest draw over the last frame bit by bit,
//! and the best guess at that frame is this one. The GL device makes the same guess.

use std::collections::BTreeSet;

use rdc_core::{
    Api,
    contents::Texture,
    state::{Blit, ClearValue, Operation, TexelBox},
};
use rdc_replay::{Result, require};

use crate::{
    memory::Key,
    player::Player,
    script::{Step, covers},
};

pub struct WindowGuess {
    is_enabled: bool,
    is_made: bool,
}

impl Default for WindowGuess {
    fn default() -> Self {
        Self { is_enabled: true, is_made: false }
    }
}

impl WindowGuess {
    pub fn set(&mut self, is_enabled: bool) -> Result<()> {
        require!(!self.is_made, BadRequest, "the window guess must be chosen before anything is replayed");
        self.is_enabled = is_enabled;
        Ok(())
    }

    /// The frame must be settled. It does nothing after it has once succeeded.
    pub fn make(&mut self, player: &mut Player) -> Result<()> {
        if self.is_made || player.subject.capture.api() != Api::Gl {
            return Ok(());
        }
        let contents = player.runner.memory.contents.clone();
        let mut piecemeal = Vec::new();
        for window in contents.textures().filter(|texture| texture.is_back_buffer) {
            if player.is_drawn_piecemeal(window)? {
                piecemeal.push(window);
            }
        }
        if !piecemeal.is_empty() {
            if self.is_enabled {
                player.start_from_last_pixels(&piecemeal)?;
            }
            player.subject.journal.note_window_guess(self.is_enabled);
        }
        self.is_made = true;
        Ok(())
    }
}

impl Player {
    /// It plans no further than it must. One write alone is taken to cover the window.
    fn is_drawn_piecemeal(&mut self, window: &Texture) -> Result<bool> {
        let mut is_written = false;
        for eid in 1..=self.subject.frame.last_eid() {
            self.plan_to(eid)?;
            let Some(step) = self.script.step(eid).filter(|step| writes_colour(step, window)) else { continue };
            if is_written || step.operations.iter().any(|operation| replaces_colour(operation, window)) {
                return Ok(is_written);
            }
            is_written = true;
        }
        Ok(false)
    }

    fn start_from_last_pixels(&mut self, windows: &[&Texture]) -> Result<()> {
        let mut guesses = Vec::new();
        for window in windows {
            let memory = self.bring(Key::Texture(window.id), self.subject.frame.last_eid())?;
            // A window that cannot be read is reported when it is asked for.
            guesses.extend(memory.texture(window.id).ok().map(|pixels| (window.id, pixels.clone())));
        }
        // Only what follows from the windows must be drawn again.
        let mut stale: BTreeSet<_> = windows.iter().map(|window| Key::Texture(window.id)).collect();
        for step in &self.script.steps {
            if step.inputs.iter().any(|key| stale.contains(key)) {
                stale.extend(step.outputs.iter());
                self.runner.outcomes.remove(&step.eid);
            }
        }
        self.runner.memory.start_from(guesses, &stale);
        Ok(())
    }
}

fn writes_colour(step: &Step, window: &Texture) -> bool {
    let is_of_depth = |operation: &Operation| {
        matches!(operation, Operation::Clear { value: ClearValue::Depth(_) | ClearValue::Stencil { .. }, .. })
    };
    step.outputs.contains(&Key::Texture(window.id)) && (step.has_work || !step.operations.iter().all(is_of_depth))
}

fn replaces_colour(operation: &Operation, window: &Texture) -> bool {
    let is_whole = |target: &TexelBox| target.resource == window.id && covers(target, window);
    match operation {
        Operation::Clear { target, value: ClearValue::Colour { .. } } | Operation::Resolve { target, .. } => {
            is_whole(target)
        }
        Operation::Blit(Blit { target, to: [one, other], .. }) => {
            let spans = |axis: usize, length: u32| {
                one[axis].min(other[axis]) <= 0 && i64::from(one[axis].max(other[axis])) >= length.into()
            };
            is_whole(target) && spans(0, window.width) && spans(1, window.height)
        }
        _ => false,
    }
}
