//! The draws that change no colour, as the rules about them share them out.
//!
//! One whose target never gets a colour belongs to `blank-target` alone. So each is held back until another draw has
//! coloured its target.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use rdc_core::{ResourceId, state::Attachment};
use rdc_protocol::{
    explain::{Funnel, FunnelStep, Loss, Outlook},
    problems::{Link, Panel},
};
use rdc_replay::Result;

use crate::{
    Drawn, Event,
    context::{Context, Draft},
};

#[derive(Default)]
pub struct Losses {
    /// By their first colour target.
    pub held: BTreeMap<ResourceId, Vec<Rc<Drawn>>>,
    /// The targets that a draw has coloured, or may have.
    coloured: BTreeSet<ResourceId>,
}

impl Losses {
    /// Takes in an event, and gives the draws that are now known to be lost on their own, and to do nothing at all.
    pub fn release(&mut self, cx: &mut Context, event: &Event) -> Result<Vec<Rc<Drawn>>> {
        let Some(drawn) = cx.model.drawn(event)? else { return Ok(Vec::new()) };
        let targets = event.work.iter().flat_map(|state| &state.targets);
        let mut colours =
            targets.filter(|it| matches!(it.attachment, Attachment::Colour(_))).map(|it| it.view.resource);
        let funnel = &drawn.funnel;
        let mut released = Vec::new();
        match funnel.loss.as_ref().map(|loss| loss.outlook).filter(|_| funnel.caveat.is_none()) {
            None | Some(Outlook::Repeated) => {
                for target in colours.filter(|&target| self.coloured.insert(target)) {
                    released.extend(self.held.remove(&target).unwrap_or_default());
                }
            }
            Some(Outlook::Skipped) => {}
            Some(_) if funnel.has_effects => {}
            Some(_) => match colours.next().filter(|target| !self.coloured.contains(target)) {
                Some(target) => self.held.entry(target).or_default().push(drawn),
                None => released.push(drawn),
            },
        }
        released.retain(|drawn| !drawn.funnel.changes.any());
        Ok(released)
    }

    pub fn has_coloured(&self) -> bool {
        !self.coloured.is_empty()
    }
}

/// Those of some draws whose loss has one of these outlooks.
pub fn with_outlook<'a>(draws: &'a [Rc<Drawn>], outlooks: &[Outlook]) -> impl Iterator<Item = (&'a Funnel, &'a Loss)> {
    let losses = draws.iter().filter_map(|drawn| Some((&drawn.funnel, drawn.funnel.loss.as_ref()?)));
    losses.filter(|(_, loss)| outlooks.contains(&loss.outlook))
}

/// What the repeats of a loss have in common: its step, and the kind of call that is blamed.
pub fn kind(cx: &Context, loss: &Loss) -> (FunnelStep, Option<u16>) {
    let chunk_ids = cx.facts.capture.chunk_ids();
    (loss.step, loss.calls.first().and_then(|call| chunk_ids.get(call.chunk as usize)).copied())
}

pub fn describe(problem: &mut Draft, loss: &Loss) {
    problem.say(&loss.reason);
    for call in &loss.calls {
        problem.link(&call.label, Link::Call { chunk: call.chunk, eid: call.eid });
    }
    let is_of_geometry = matches!(loss.step, FunnelStep::Clipped | FunnelStep::Culled | FunnelStep::Fragments);
    problem.panel(if is_of_geometry { Panel::Mesh } else { Panel::State });
}
