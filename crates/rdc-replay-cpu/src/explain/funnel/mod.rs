//! A draw's funnel: its counts, and the reason that it draws nothing.

mod clears;
mod fragments;
mod geometry;
mod survey;
mod verdict;

use std::sync::Arc;

use rdc_core::{
    frame::Eid,
    state::{Attachment, State},
};
use rdc_pipeline::draw::{
    self,
    tally::{self, Dropped},
};
use rdc_protocol::{
    Subresource,
    explain::{Changes, Funnel, FunnelStep, Loss, NonFinite, Outlook, Spot},
};
use rdc_replay::{FaultKind, Result, fault};

pub use self::survey::Survey;
use self::{clears::Clears, verdict::Case};
use super::{Explainer, work::Work};
use crate::{
    pipeline_fault,
    run::{Part, Ready, Rehearsal, Watched, store_as},
    shaders::wanted_outputs,
};

impl Explainer<'_> {
    /// Runs one event's draws alone.
    pub fn funnel(&mut self, eid: Eid) -> Result<Funnel> {
        if self.player.subject.patches.skips(eid) {
            let reason = "An edit skips it.".into();
            let loss = Loss { step: FunnelStep::Vertices, outlook: Outlook::Skipped, reason, calls: Vec::new() };
            return Ok(Funnel { eid, loss: Some(loss), ..Funnel::default() });
        }
        let mut draws = self.all_work(eid);
        draws.retain(|work| !work.state.is_compute);
        let last = draws.last().ok_or_else(|| fault!(BadRequest, "event {eid} is no draw"))?;
        let states = self.player.subject.work_at(&mut self.player.states, eid);
        let records = states.iter().any(|state| state.feedback.is_some());
        let mut watched = Watched { has_effects: records, ..Watched::default() };
        match self.watch_alone(&draws, &mut watched) {
            Err(fault) if fault.kind() == FaultKind::Invalid => watched.fault = Some(fault),
            outcome => outcome?,
        }
        Ok(self.describe_funnel(eid, &last.state, &watched, &mut Clears::default()))
    }

    /// Each draw of a bundle starts from the targets as the bundle finds them.
    fn watch_alone(&mut self, draws: &[Work], watched: &mut Watched) -> Result<()> {
        for work in draws {
            let linked = self.link_wanting(work, wanted_outputs(&work.state))?;
            let mut attached = self.attached(work)?;
            self.fill_depth(work, &mut attached)?;
            let colours: Vec<_> = attached.framebuffer.colour.iter().flatten().map(|it| it.texture).collect();
            for index in colours {
                let texture = &mut attached.framebuffer.textures[index];
                *texture = Arc::unwrap_or_clone(self.texture(attached.ids[index], work.eid() - 1)?);
                store_as(texture, false)?;
            }
            let part = Part { step: &work.step, state: &work.state, linked: &linked };
            watched.has_effects |= !self.player.runner.needs(&self.player.subject, part).written.is_empty();
            self.rehearse(work, &linked, |Rehearsal { ready, mut workers, gaps }| {
                watched.caveat = gaps.caveat(format_args!("event {}", work.eid()));
                match ready {
                    Ready::Draw(draw) => {
                        for outcome in draw::run_tallied(&[draw], &mut attached.framebuffer, &mut workers, true) {
                            let (statistics, tally) = outcome.map_err(pipeline_fault)?;
                            watched.add(statistics, tally.as_deref());
                        }
                    }
                    Ready::Skipped => watched.fails_condition = true,
                    _ => {}
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// `clears` has been asked about no later event.
    fn describe_funnel(&mut self, eid: Eid, state: &State, watched: &Watched, clears: &mut Clears) -> Funnel {
        let Watched { statistics, tally, .. } = watched;
        let dropped = |step| tally.dropped().filter(|&(reason, _)| step_of(reason) == step).map(|it| it.1).sum();
        let passed = statistics.samples_passed;
        let failed_depth = tally.failed_depth + tally.failed_bounds;
        let written = if tally.writes_colour || tally.writes_depth_or_stencil { passed } else { 0 };
        let is_queried = self.player.script.step(eid).is_some_and(|step| !step.queries.is_empty());
        let mut funnel = Funnel {
            eid,
            vertices: statistics.input_vertices,
            assembled: statistics.input_primitives,
            primitives: statistics.generated_primitives,
            clipped: dropped(FunnelStep::Clipped),
            culled: dropped(FunnelStep::Culled),
            missed: dropped(FunnelStep::Missed),
            fragments: tally.covered,
            discarded: tally.covered.saturating_sub(passed + tally.failed_stencil + failed_depth),
            failed_stencil: tally.failed_stencil,
            failed_depth,
            masked: passed - written,
            written,
            changes: Changes {
                colour: tally.changes_colour,
                depth: tally.changes_depth,
                stencil: tally.changes_stencil,
            },
            has_effects: watched.has_effects || is_queried,
            loss: None,
            non_finite: tally.first_non_finite.and_then(|first| self.non_finite(eid, state, first, tally.non_finite)),
            caveat: watched.caveat.clone(),
        };
        if let Some(fault) = watched.fault.as_ref().filter(|fault| fault.kind() != FaultKind::Invalid) {
            return Funnel { eid, caveat: Some(format!("the cpu device leaves it out: {fault}")), ..Funnel::default() };
        }
        clears.follow(&self.player.script, eid);
        funnel.loss = Case { subject: &self.player.subject, state, watched, funnel: &funnel, clears }.loss();
        funnel
    }

    fn non_finite(&self, eid: Eid, state: &State, first: tally::NonFinite, fragments: u64) -> Option<NonFinite> {
        let view = state.targets.iter().find(|it| it.attachment == Attachment::Colour(first.target as u32))?.view;
        let texture = self.player.runner.memory.contents.texture(view.resource)?;
        let height = texture.height.checked_shr(view.mip).unwrap_or(0).max(first.row + 1);
        let layer = view.layer.saturating_add(first.layer);
        let image = Subresource { resource: view.resource, mip: view.mip, layer, ..Subresource::default() };
        Some(NonFinite {
            fragments,
            spot: Spot { eid, image, pixel: self.turn_over([first.column, first.row], height) },
            channel: first.channel as u8,
            value: f32::from_bits(first.bits).into(),
            is_stored: first.is_stored,
        })
    }
}

fn step_of(reason: Dropped) -> FunnelStep {
    match reason {
        Dropped::Collapsed | Dropped::ZeroArea | Dropped::BackFacing | Dropped::FrontFacing => FunnelStep::Culled,
        Dropped::BetweenSamples | Dropped::Scissored => FunnelStep::Missed,
        _ => FunnelStep::Clipped,
    }
}
