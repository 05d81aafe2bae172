//! A run of draws that could be one: they have the same state, or draw one mesh with only other constants. Each draw
//! costs the CPU more than a few more vertices would.

use rdc_core::{
    frame::{self, Eid, Kind, Part},
    state::{Class, Role, State},
};
use rdc_protocol::problems::{Panel, Phase, Unit};
use rdc_replay::Result;
use rdc_views::analysis::Changes;

use crate::{
    Event,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "mergeable-draws",
    summary: "Runs of draws that could be one",
    remedy: "Join their ranges, or use a multi-draw or instancing.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<MergeableDraws>,
};

/// Shorter runs are not worth the trouble.
const LEAST_DRAWS: u64 = 8;

#[derive(Default)]
struct MergeableDraws {
    run: Option<Run>,
}

struct Run {
    first: Eid,
    draws: u64,
    /// That of its last draw.
    state: State,
    is_one_mesh: bool,
    has_other_constants: bool,
    /// Something has been uploaded since its last draw.
    follows_upload: bool,
}

impl Check for MergeableDraws {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        let is_call = cx.facts.frame.event(event.eid).is_some_and(|call| call.part == Part::Call);
        let is_indirect = || event.uses.accesses.iter().any(|access| access.role == Role::Arguments);
        match &event.work[..] {
            [state] if event.kind == Some(Kind::Draw) && is_call && !is_indirect() => {
                if !self.run.as_mut().is_some_and(|run| run.extend(state)) {
                    self.finish(cx);
                    self.run = Some(Run::new(event.eid, state));
                }
            }
            [] if event.kind.is_none_or(|kind| matches!(kind, Kind::Region | Kind::Marker)) => {
                if self.run.as_mut().is_some_and(|run| !run.survives(event)) {
                    self.finish(cx);
                }
            }
            _ => self.finish(cx),
        }
        Ok(())
    }

    fn finish(&mut self, cx: &mut Context) {
        let Some(Run { first, draws, has_other_constants, state, .. }) = self.run.take() else { return };
        if draws >= LEAST_DRAWS {
            let shaders: Vec<_> = state.shaders.iter().map(|shader| shader.resource).collect();
            cx.advise(first, (shaders, has_other_constants), Unit::Draws.times(draws - 1), |problem| {
                problem.say(match has_other_constants {
                    true => format!("{draws} draws in a row draw one mesh, and differ only in their constants. They could be instances."),
                    false => format!("{draws} draws in a row have the same state. They could be one."),
                });
                problem.panel(Panel::State);
            });
        }
    }
}

impl Run {
    fn new(first: Eid, state: &State) -> Self {
        Self {
            first,
            draws: 1,
            state: state.clone(),
            is_one_mesh: true,
            has_other_constants: false,
            follows_upload: false,
        }
    }

    fn extend(&mut self, state: &State) -> bool {
        let changes = Changes::between(&self.state, state);
        let topology = |state: &State| state.topology.map(|(topology, _)| topology);
        let is_alike = changes.total() == changes.constants
            && topology(state) == topology(&self.state)
            && state.pipeline.map(|(id, _)| id) == self.state.pipeline.map(|(id, _)| id)
            && state.fixed_function == self.state.fixed_function
            && matches!(state.work, frame::Work::Draw(_));
        let is_one_mesh = self.is_one_mesh && state.work == self.state.work;
        let has_other_constants = self.has_other_constants || self.follows_upload || changes.constants > 0;
        let extends = is_alike && (is_one_mesh || !has_other_constants);
        if extends {
            *self = Self { draws: self.draws + 1, is_one_mesh, has_other_constants, ..Self::new(self.first, state) };
        }
        extends
    }

    /// Whether the run can go on past a call that is no draw. That may only upload its constants.
    fn survives(&mut self, event: &Event) -> bool {
        let is_constants =
            |id| self.state.bindings.iter().any(|it| it.class == Class::Constants && it.view.resource == id);
        let accesses = &event.uses.accesses;
        self.follows_upload |= !accesses.is_empty();
        accesses.iter().all(|it| it.role == Role::Upload && is_constants(it.resource))
            && (event.operations.is_empty() || !accesses.is_empty())
    }
}
