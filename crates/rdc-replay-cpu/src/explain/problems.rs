//! Answers what the rules of `rdc-check` ask about the frame.

use std::{collections::BTreeSet, rc::Rc, time::Duration};

use rdc_check::{Checker, Code, Drawn, Event, Model, Uses, Work};
use rdc_core::{
    Capture, ResourceId,
    contents::Contents,
    frame::{Eid, Frame, Kind},
    state::{ArrayVersion, Binding, DeclaredElements, Operation, Shader, State},
};
use rdc_protocol::problems::{Phase, Query, Report};
use rdc_replay::Result;
use rdc_shader::Reflection;
use rdc_views::pipeline::Readers;
use web_time::Instant;

use super::{Explainer, funnel::Survey};
use crate::{memory::Key, player::Player};

/// About the longest that another request waits for a check.
const SLICE: Duration = Duration::from_millis(80);

/// A check that is under way, or has finished.
pub struct Checking {
    checker: Checker,
    followed: Followed,
}

impl Checking {
    /// Whether the next slice of `query` can run shaders.
    pub fn runs_shaders(&self, query: &Query) -> bool {
        self.checker.query() == query && self.checker.phase() == Some(Phase::Running)
    }
}

/// What has been gathered from the events so far.
#[derive(Default)]
struct Followed {
    /// The steps of the script that `shaded` takes in.
    steps: usize,
    /// The keys in whose contents a draw or a dispatch has a part.
    shaded: BTreeSet<Key>,
    arrays: BTreeSet<(ArrayVersion, DeclaredElements)>,
    /// The last event that was asked for its work, if it had none.
    idle: Option<Eid>,
    survey: Survey,
}

struct Checked<'a, 'b> {
    explainer: &'a mut Explainer<'b>,
    followed: &'a mut Followed,
}

impl Explainer<'_> {
    /// Does one slice of the check.
    pub fn problems(&mut self, query: Query) -> Result<Report> {
        let began = Instant::now();
        let mut checking = match self.player.checking.take() {
            Some(checking) if *checking.checker.query() == query => checking,
            _ => {
                let mut followed = Followed::default();
                let checker = Checker::new(&Checked { explainer: self, followed: &mut followed }, query)?;
                Box::new(Checking { checker, followed })
            }
        };
        let Checking { checker, followed } = &mut *checking;
        let report = checker.advance(&mut Checked { explainer: self, followed }, &|| began.elapsed() > SLICE);
        self.player.checking = Some(checking);
        report
    }
}

impl Checked<'_, '_> {
    /// Whether no draw or dispatch before `eid` has a part in a key's contents.
    fn is_known_without_shaders(&mut self, key: Key, eid: Eid) -> bool {
        let Followed { steps, shaded, .. } = self.followed;
        for step in self.explainer.player.script.steps[*steps..].iter().take_while(|step| step.eid < eid) {
            if step.has_work || step.inputs.iter().any(|input| shaded.contains(input)) {
                shaded.extend(&*step.outputs);
            }
            *steps += 1;
        }
        !shaded.contains(&key) && self.explainer.player.unplaced_gaps().all(|gap| gap.eid >= eid)
    }
}

impl Model for Checked<'_, '_> {
    fn capture(&self) -> &Rc<Capture> {
        &self.explainer.player.subject.capture
    }

    fn frame(&self) -> &Rc<Frame> {
        &self.explainer.player.subject.frame
    }

    fn contents(&self) -> &Rc<Contents> {
        self.explainer.player.states.contents()
    }

    fn work(&mut self, eid: Eid) -> Result<Vec<State>> {
        self.explainer.player.plan_to(eid)?;
        let Player { subject, states, script, .. } = &mut *self.explainer.player;
        let has_work = script.step(eid).is_some_and(|step| step.has_work);
        self.followed.idle = (!has_work).then_some(eid);
        Ok(if has_work { subject.work_at(states, eid) } else { Vec::new() })
    }

    fn operations(&mut self, eid: Eid) -> Result<Vec<Operation>> {
        let Player { subject, states, .. } = &mut *self.explainer.player;
        Ok(states.operations(&subject.capture, &subject.frame, eid)?)
    }

    fn uses(&mut self, eid: Eid) -> Uses {
        let Player { subject, states, .. } = &mut *self.explainer.player;
        let (capture, frame) = (&*subject.capture, &*subject.frame);
        let runs_shaders = frame.action(eid).is_some_and(|action| matches!(action.kind, Kind::Draw | Kind::Dispatch));
        if runs_shaders && self.followed.idle == Some(eid) {
            return Uses::default();
        }
        let uses = states.event_uses(capture, frame, eid, &mut Readers::new(capture, &subject.library));
        let unseen = uses.arrays.iter().filter(|array| self.followed.arrays.insert(array.key()));
        let through_arrays = unseen.flat_map(|array| states.array_accesses(capture, frame, eid, array)).collect();
        Uses { accesses: uses.accesses, through_arrays }
    }

    fn reflection(&self, shader: &Shader) -> Option<Rc<Reflection>> {
        let subject = &self.explainer.player.subject;
        subject.library.reflection(&subject.capture, shader)
    }

    fn binary(&self, shader: &Shader) -> Option<Vec<u8>> {
        let subject = &self.explainer.player.subject;
        // Code that cannot be read is reported where it is translated.
        subject.library.code_of(shader)?.code(&subject.capture).ok()
    }

    fn code(&mut self, state: &State, shader: &Shader) -> Result<Code> {
        let Player { subject, runner, .. } = &mut *self.explainer.player;
        Ok(runner.pipelines.stage(subject, state, shader)?)
    }

    fn bytes(&mut self, eid: Eid, buffer: ResourceId, offset: u64, size: u64) -> Result<Option<Vec<u8>>> {
        let Some(key) = self.explainer.player.runner.memory.key_of(buffer) else { return Ok(None) };
        if matches!(key, Key::Texture(_)) || !self.is_known_without_shaders(key, eid) {
            return Ok(None);
        }
        let player = &mut *self.explainer.player;
        let bytes = player.read_buffer(buffer, offset, size, eid - 1)?;
        Ok(player.runner.memory.gaps(key).iter().next().is_none().then_some(bytes))
    }

    fn drawn(&mut self, event: &Event) -> Result<Option<Rc<Drawn>>> {
        let draw = event.work.iter().rfind(|state| !state.is_compute);
        draw.map(|state| self.followed.survey.drawn(self.explainer, event.eid, state)).transpose()
    }

    fn constants(
        &mut self,
        work: Work,
        shader: &Shader,
        binding: Option<&Binding>,
        size: u64,
    ) -> Result<Option<Vec<u8>>> {
        let Some(binding @ Binding { bytes, view, .. }) = binding else {
            let Player { subject, runner, .. } = &mut *self.explainer.player;
            return Ok(Some(runner.pipelines.stage(subject, work.state, shader)?.uniforms.pack(work.state)));
        };
        if let Some(bytes) = bytes {
            return Ok(Some(bytes.to_vec()));
        }
        let mut bytes = self.bytes(work.eid, view.resource, view.offset, size.min(view.size.unwrap_or(u64::MAX)))?;
        if let Some(bytes) = &mut bytes {
            self.explainer.player.subject.patches.change_constants(work.eid, binding, bytes);
        }
        Ok(bytes)
    }
}
