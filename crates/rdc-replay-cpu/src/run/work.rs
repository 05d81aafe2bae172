//! Makes a draw or a dispatch ready, from its state.

use std::sync::Arc;

use rdc_core::{
    frame::{self, Work},
    state::{Condition, Lack, Omission, State},
};
use rdc_pipeline::{
    draw::Draw,
    machine::{self, Dispatch},
};
use rdc_protocol::NoteKind;
use rdc_replay::{Fault, Result, fault, require};

use super::{Counts, Runner, Turn, bindings::Written, vertices::read_number};
use crate::{
    pipeline_fault, refusal,
    script::condition_place,
    shaders::{Compiled, Linked},
};

/// The bytes of a query's result.
const QUERY_BYTES: usize = 8;

impl Runner {
    pub(super) fn work(&mut self, turn: &mut Turn, state: &State) -> Result<()> {
        if turn.subject.awaits_arguments(turn.step.eid) {
            return Err(Fault::consequence());
        }
        check_model(turn, state)?;
        if let Some(condition) = state.condition
            && !self.passes_condition(turn, condition)?
        {
            if let Some(watched) = self.watched(turn.step.eid) {
                watched.fails_condition = true;
            }
            return Ok(());
        }
        if state.is_compute {
            return self.dispatch(turn, state);
        }
        let Some(work) = self.arguments(turn, state)? else { return Ok(()) };
        let linked = self.pipelines.get(turn.subject, state)?;
        let mut written = Written::default();
        let draw = self.prepare_draw(turn, state, work, &linked, &mut written)?;
        if let Some(watched) = self.watched(turn.step.eid) {
            watched.has_effects |= !written.is_empty();
        }
        self.submit(turn, state, draw, &written)
    }

    pub(super) fn passes_condition(&mut self, turn: &mut Turn, condition: Condition) -> Result<bool> {
        let width = if condition.width == 0 { QUERY_BYTES } else { condition.width.into() };
        let value = self.share(turn, self.span_at(condition_place(condition))?)?;
        if value.size == 0 && condition.width == 0 {
            turn.note("work runs whatever its condition, whose query is from before the frame or counts no samples");
            return Ok(true);
        }
        Ok((read_number(&value, width) == 0) == condition.runs_if_zero)
    }

    fn dispatch(&mut self, turn: &mut Turn, state: &State) -> Result<()> {
        let groups = match state.work {
            Work::Groups(groups) if groups.contains(&0) => return Ok(()),
            Work::Groups(groups) => groups,
            _ if !turn.subject.frame.wanted().is_empty() => return Err(Fault::consequence()),
            _ => return Err(fault!(Unsupported, "its number of groups is not known")),
        };
        let linked = self.pipelines.get(turn.subject, state)?;
        let mut written = Written::default();
        let resources = self.bind(turn, state, &linked, &mut written)?;
        let (Some(program), Some(resources)) = (linked.programs().first(), resources.first()) else {
            return Err(fault!(Invalid, "no compute shader is bound"));
        };
        self.flush();
        let dispatch = Dispatch { program, resources, groups, first_group: state.first_group };
        let ran = self
            .with_storage(&written, |runner, storage| machine::dispatch(&dispatch, storage, &mut || runner.tick()))?;
        let compute_invocations = ran.map_err(pipeline_fault)?;
        self.add_counts(turn.step.eid, Counts { compute_invocations, ..Counts::default() });
        Ok(())
    }

    pub(super) fn prepare_draw(
        &mut self,
        turn: &mut Turn,
        state: &State,
        work: frame::Draw,
        linked: &Linked,
        written: &mut Written,
    ) -> Result<Draw> {
        let (topology, _) = state.topology.ok_or_else(|| fault!(Invalid, "no topology is set"))?;
        let Compiled::Draw(pipeline) = &linked.compiled else {
            return Err(fault!(Invalid, "no vertex shader is bound"));
        };
        let feedback = state.feedback.as_ref().map(|feedback| self.feedback(turn, feedback, written)).transpose()?;
        let resources = self.bind(turn, state, linked, written)?;
        let pass = state.render_pass.unwrap_or_default();
        Ok(Draw {
            api: turn.subject.capture.api(),
            pipeline: pipeline.clone(),
            resources,
            work,
            draw_index: state.draw_index,
            topology,
            restart_index: state.restart_index,
            indices: work.is_indexed.then(|| self.indices(turn, state, written)).transpose()?,
            attributes: self.attributes(turn, state, linked, written)?,
            fixed_function: Arc::new((*state.fixed_function).clone()),
            area: pass.area,
            view_mask: pass.view_mask,
            view_locations: state.view_locations.clone(),
            feedback,
        })
    }

    pub(super) fn tick(&self) {
        let [done, total] = self.progress;
        self.journal.progress(done, total);
    }
}

/// Refuses work that its state does not describe, and notes where that can only change some pixels.
pub(super) fn check_model(turn: &Turn, state: &State) -> Result<()> {
    for &omission in &state.omissions {
        turn.note(match omission {
            Omission::LegacyRasterisation => "the cpu device draws without old GL's alpha test, stipples and smoothing",
            Omission::ShadingRate => "the cpu device shades every pixel, whatever the shading rate",
            Omission::YcbcrConversion => {
                "the cpu device filters a video texture's chroma as it does its luma, from the midpoints"
            }
            // Input attachments are read through their descriptors, whatever their numbers.
            Omission::RemappedAttachments => continue,
            _ => return Err(refusal(omission)),
        });
    }
    if let Some(fault) = state.faults.first() {
        let text = format!("a call cannot be read, so the state that it sets is missing: {fault}");
        turn.subject.journal.note(NoteKind::Suspect, Some(turn.step.eid), text);
    }
    let has_conflict = state.unsupplied.iter().any(|slot| slot.cause == Lack::TypeConflict);
    require!(!has_conflict, Invalid, "samplers of two types name one texture unit, so GL refuses the draw");
    Ok(())
}
