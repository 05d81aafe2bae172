//! Follows one invocation of a shader through its lines.
//!
//! The invocation runs on the machine that draws, beside its real neighbours, and each statement's results are reported.
//! Nothing is computed here: the [`Recorder`] only names those results, and keeps track of where each came from.

mod accesses;
mod descriptors;
mod edit;
mod entries;
mod fragment;
mod members;
mod origins;
mod outputs;
mod paint;
mod recorder;
mod warnings;

use std::rc::Rc;

use rdc_core::{frame::Eid, state::Stage};
use rdc_pipeline::{
    draw::inspect::{self, Focus},
    lanes_of,
    machine::{Dispatch, Watch, trace_group},
};
use rdc_protocol::explain::{Invocation, Trace};
use rdc_replay::{Result, fault, require};

use self::{accesses::Surroundings, recorder::Recorder};
use super::{Explainer, work::Work};
use crate::{
    pipeline_fault,
    run::{Ready, Rehearsal},
    shaders::Traced,
};

impl Explainer<'_> {
    pub fn trace(&mut self, eid: Eid, invocation: Invocation) -> Result<Trace> {
        let work = match invocation {
            Invocation::Fragment { .. } => self.shaded_draw(eid)?,
            Invocation::Vertex { .. } => {
                self.draw(eid)?.keeping(|stage| matches!(stage, Stage::Vertex | Stage::Task | Stage::Mesh))
            }
            _ => {
                let dispatch = self.all_work(eid).into_iter().rfind(|work| work.state.is_compute);
                dispatch.ok_or_else(|| fault!(BadRequest, "event {eid} is no dispatch"))?
            }
        };
        let traced = self.traced(&work)?;
        let mut recorder = Recorder::new(&traced, self.surroundings(&work, &traced));
        let invocation = match invocation {
            Invocation::Fragment { pixel, layer, sample, primitive, instance } => {
                let asked = fragment::Asked { pixel, layer, sample, primitive, instance };
                self.trace_fragment(&work, &traced, asked, &mut recorder)?
            }
            Invocation::Vertex { vertex, instance, view } => {
                let view = Some(view_of(&work, view)?);
                let focus = Focus { instance: Some(instance), view, ..Focus::default() };
                self.trace_vertex(&work, &traced, vertex, focus, &mut recorder)?;
                Invocation::Vertex { vertex, instance, view }
            }
            Invocation::Thread(id) => self.trace_thread(&work, &traced, id, &mut recorder).map(|()| invocation)?,
            _ => return Err(fault!(BadRequest, "that kind of invocation is not known")),
        };
        Ok(recorder.finish(invocation))
    }

    fn shaded_draw(&mut self, eid: Eid) -> Result<Work> {
        let work = self.draw(eid)?;
        let is_shaded = work.state.shaders.iter().any(|shader| shader.stage == Stage::Fragment);
        require!(is_shaded, BadRequest, "event {eid} has no fragment shader");
        Ok(work)
    }

    fn traced(&mut self, work: &Work) -> Result<Rc<Traced>> {
        self.player.runner.pipelines.traced(&self.player.subject, &work.state)
    }

    fn surroundings(&mut self, work: &Work, traced: &Traced) -> Surroundings {
        let bound = self.player.runner.bound_to(&self.player.subject, &work.state, &traced.last, |_| true);
        let bound = bound.iter().map(|used| ((used.resource as u32, used.element), used.binding.view.resource));
        Surroundings { eid: work.eid(), is_bottom_up: self.is_bottom_up(), bound: bound.collect() }
    }

    fn trace_vertex(
        &mut self,
        work: &Work,
        traced: &Traced,
        place: u32,
        focus: Focus,
        recorder: &mut Recorder,
    ) -> Result<()> {
        let eid = work.eid();
        self.rehearse(work, &traced.linked, |Rehearsal { ready, mut workers, gaps }| {
            recorder.notes.extend(gaps.caveat("this trace"));
            let Ready::Draw(draw) = ready else { return Err(fault!(BadRequest, "event {eid} draws nothing")) };
            let (vertices, instances) = (draw.work.vertices, draw.work.instances);
            require!(place < vertices, BadRequest, "event {eid} has only {vertices} vertices");
            require!(focus.instance < Some(instances), BadRequest, "event {eid} has only {instances} instances");
            let ran = inspect::trace_vertex(&draw, place, focus, &mut workers, &mut |event| recorder.take(event));
            require!(
                recorder.unless_endless(ran)? != Some(false),
                BadRequest,
                "index {place} of event {eid} restarts the strip"
            );
            Ok(())
        })
    }

    fn trace_thread(&mut self, work: &Work, traced: &Traced, id: [u32; 3], recorder: &mut Recorder) -> Result<()> {
        let (eid, first_group) = (work.eid(), work.state.first_group);
        let size = traced.last.ir.modes.group_size.map(|side| side.max(1));
        let group = [0, 1, 2].map(|axis| id[axis] / size[axis]);
        let add_axis = |lane: u32, axis: usize| lane.wrapping_mul(size[axis]).wrapping_add(id[axis] % size[axis]);
        let lane = [2, 1, 0].into_iter().fold(0, add_axis) as usize;
        self.rehearse(work, &traced.linked, |Rehearsal { ready, workers, gaps }| {
            recorder.notes.extend(gaps.caveat("this trace"));
            let (Ready::Dispatch { resources, groups }, [program]) = (ready, traced.linked.programs()) else {
                return Err(fault!(BadRequest, "event {eid} runs no threads"));
            };
            let has_group = (0..3).all(|axis| group[axis].wrapping_sub(first_group[axis]) < groups[axis]);
            let [x, y, z] = [0, 1, 2].map(|axis| u64::from(groups[axis]) * u64::from(size[axis]));
            require!(has_group, BadRequest, "event {eid} has no such thread among its {x} × {y} × {z}");
            let dispatch = Dispatch { program, resources: &resources, groups, first_group };
            let watch = &mut Watch { lane, observer: &mut |event| recorder.take(event) };
            let ran = trace_group(&dispatch, group, workers.storage, watch);
            recorder.unless_endless(ran).map(drop)
        })
    }
}

impl Recorder<'_> {
    /// A loop that never ends is what a debugger is for, so its trace stands.
    fn unless_endless<T>(&mut self, ran: rdc_pipeline::Result<T>) -> Result<Option<T>> {
        match ran {
            Err(error @ rdc_pipeline::Error::Endless { .. }) if self.has_begun() => {
                self.notes.push(format!("{error}, so its outputs are not final"));
                Ok(None)
            }
            _ => ran.map(Some).map_err(pipeline_fault),
        }
    }
}

/// By default, a draw's first.
fn view_of(work: &Work, asked: Option<u32>) -> Result<u32> {
    let mut views = lanes_of(work.state.render_pass.unwrap_or_default().view_mask.max(1).into()).map(|it| it as u32);
    let found = views.find(|&view| asked.is_none_or(|asked| asked == view));
    found.ok_or_else(|| fault!(BadRequest, "event {} has no view {}", work.eid(), asked.unwrap_or(0)))
}
