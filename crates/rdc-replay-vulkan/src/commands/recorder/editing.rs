//! Records round one draw or dispatch what the program did not: its edits, and what baking binds for it.

use std::rc::Rc;

use super::Recorder;
use crate::commands::{bindings::Call, edits::Run, script::Op};

impl<'a> Recorder<'a> {
    /// Comes before each step, or each run of a multi-draw from its `draw`. Gives what is edited of it.
    pub(super) fn begin_edit(&mut self, step: usize, draw: u32) -> Option<&'a Run> {
        self.bind_baked(step);
        let run = self.edits?.run_of(step, draw);
        if matches!(self.script.steps[step].op, Op::Draw(_)) && run.is_none_or(|run| !run.is_skipped) {
            self.swap_pipeline(run);
        }
        run.inspect(|run| run.record_before(self.commands))
    }

    pub(super) fn end_edit(&self, step: usize, run: Option<&Run>) {
        if let Some(run) = run {
            run.record_after(self.commands);
        }
        if let Some(baked) = self.script.baked_draw(step) {
            baked.after.iter().for_each(|call| call.record(self.commands));
        }
    }

    fn bind_baked(&mut self, step: usize) {
        let Some(baked) = self.script.baked_draw(step) else { return };
        if self.baked.is_none_or(|bound| !Rc::ptr_eq(bound, &baked.pipeline)) {
            self.bind(step, &Call::Pipeline(baked.pipeline.clone()));
            self.baked = Some(&baked.pipeline);
        }
        baked.before.iter().for_each(|call| call.record(self.commands));
    }

    /// A variant stays bound until a draw needs another pipeline, so edited draws bind no more than the program's did.
    fn swap_pipeline(&mut self, run: Option<&'a Run>) {
        let wanted = run.and_then(|run| run.pipelines.as_ref());
        let pipeline = match (self.swapped, wanted) {
            (Some(now), Some(wanted)) if Rc::ptr_eq(&now.variant, &wanted.variant) => return,
            (_, Some(wanted)) => &wanted.variant,
            (Some(now), None) => &now.bound,
            (None, None) => return,
        };
        Call::Pipeline(pipeline.clone()).record(self.commands);
        self.swapped = wanted;
    }

    /// Records a step that binds something, or what is bound in its place.
    pub(super) fn bind(&mut self, step: usize, call: &Call) {
        let call = self.edits.and_then(|edits| edits.binding(step)).unwrap_or(call);
        call.record(self.commands);
        if call.binds_graphics_shaders() {
            self.swapped = None;
            self.baked = None;
        }
    }
}
