//! Moves replay from one event to another.
//!
//! # Safety
//!
//! The only driver calls here are a barrier and a wait.

mod patching;

use std::{collections::HashSet, rc::Rc};

use glow::{self as gl, HasContext};
use rdc_core::{
    ResourceId,
    api::gl::GLRenderState,
    frame::{Eid, Frame},
};
use rdc_protocol::{NoteKind, Subresource, Targets};
use rdc_replay::{FaultKind, Image, Result, edits::Recent, require};

use super::{
    calls,
    edits::Edits,
    state::{RunMode, State},
    work,
};
use crate::{
    contents::{self, initial, snapshot},
    objects::{Env, Objects},
    plan::{self, Operation, Plan, Step, Target},
};

/// Progress is reported, and cancelling is looked for, once in this many events.
const EVENTS_PER_POLL: Eid = 16;

pub struct Player {
    state: State,
    plan: Plan,
    /// The state of the context as the frame begins.
    start: GLRenderState,
    /// The last event that has run.
    current: Eid,
    /// The event that a change of patches took replay back from. It runs there again before anything is read.
    owed: Option<Eid>,
    /// The furthest that any run without edits has come.
    furthest: Eid,
    /// The driver has been asked for its errors after each event up to this one.
    checked: Eid,
    /// The chunks that the driver has refused. It refuses them in every run, and a later check must not get the error.
    refused: HashSet<u32>,
    guesses_windows: bool,
    /// The windows hold what every run starts from.
    has_earlier_pixels: bool,
    recent_edits: Recent<Edits>,
}

impl Player {
    /// Runs the chunks before the frame, and leaves replay at its start.
    pub fn new(env: Env) -> Result<Self> {
        let capture = env.capture.clone();
        let objects = Objects::new(&env)?;
        let mut state = State::new(env, objects);
        let frame_start = capture.frame_chunks().start;
        for chunk in 0..frame_start {
            state.env.journal.progress(chunk.into(), frame_start.into());
            state.env.journal.check_cancelled()?;
            state.env.chunk = chunk;
            perform(&mut state, &Operation::decode(&capture, chunk), &Step::default());
            note_refusal(&state.env, &Step::default());
        }
        initial::clear_unfilled_textures(&state.env.gl, &state.objects.textures);

        let mut player = Self {
            state,
            start: plan::start_state(&capture)?,
            plan: Plan::new(capture),
            current: 0,
            owed: None,
            furthest: 0,
            checked: 0,
            refused: HashSet::new(),
            guesses_windows: true,
            has_earlier_pixels: false,
            recent_edits: Recent::default(),
        };
        player.rewind()?;
        Ok(player)
    }

    pub fn env(&self) -> &Env {
        &self.state.env
    }

    pub fn last_eid(&self) -> Eid {
        self.state.env.frame.last_eid()
    }

    pub fn renumber(&mut self, frame: Rc<Frame>) -> Result<()> {
        self.state.env.frame = frame;
        self.furthest = 0;
        self.rewind()
    }

    pub fn run_to(&mut self, eid: Eid) -> Result<()> {
        let last = self.last_eid();
        require!(eid <= last, BadRequest, "there is no event {eid}: the frame ends at {last}");
        self.guess_earlier_pixels()?;
        self.owed = None;
        if eid < self.current {
            self.rewind()?;
        }
        self.advance(eid, RunMode::Checked)
    }

    /// Goes to the current event, if a change of patches left replay short of it.
    pub fn catch_up(&mut self) -> Result<()> {
        let Some(eid) = self.owed else { return Ok(()) };
        self.run_to(eid).inspect_err(|_| self.owed = Some(eid))
    }

    /// Goes back to the start of the frame.
    pub fn rewind(&mut self) -> Result<()> {
        let State { env, objects, saved, .. } = &mut self.state;
        env.chunk = 0;
        env.eid = Some(0);
        env.gl.check_alive()?;
        unsafe { env.gl.memory_barrier(gl::ALL_BARRIER_BITS) };
        objects.roll_back(&env.gl)?;
        saved.restore(&env.gl, objects)?;
        snapshot::apply(env, objects, &self.start);
        self.current = 0;
        self.owed = None;
        Ok(())
    }

    /// Runs the events after the current one, up to and including `to`.
    pub fn advance(&mut self, to: Eid, mode: RunMode) -> Result<()> {
        let frame = self.state.env.frame.clone();
        self.state.mode = mode;
        while self.current < to
            && let Some(event) = frame.event(self.current + 1)
        {
            if self.current.is_multiple_of(EVENTS_PER_POLL) {
                self.poll(to)?;
            }
            self.current += 1;
            self.state.env.chunk = event.chunk;
            self.state.env.eid = Some(self.current);
            self.state.objects.programs.relink_due(&self.state.env)?;
            let edits = self.state.edits.as_ref();
            let limit = edits.map_or(to, |edits| edits.last_alike(&frame, self.current, to));
            let Some(step) = Step::starting_at(&frame, self.current, limit) else { continue };
            self.current = step.last;
            if edits.is_some_and(|edits| edits.skips(step.first)) {
                continue;
            }
            perform(&mut self.state, self.plan.operation(event.chunk), &step);

            if let State { env, objects, edits: Some(edits), .. } = &mut self.state {
                edits.undo(env, objects)?;
                if mode != RunMode::Measured {
                    self.note_edited_refusal();
                }
                continue;
            }
            let asks_for_errors =
                mode != RunMode::Measured && (self.current > self.checked || self.refused.contains(&event.chunk));
            if asks_for_errors && note_refusal(&self.state.env, &step) {
                self.refused.insert(event.chunk);
            }
            if mode == RunMode::Checked {
                self.checked = self.checked.max(self.current);
            }
        }
        *self.furthest() = self.current.max(*self.furthest());
        Ok(())
    }

    /// The furthest that a run with the present patches has come.
    fn furthest(&mut self) -> &mut Eid {
        self.state.edits.as_mut().map_or(&mut self.furthest, |edits| &mut edits.furthest)
    }

    fn poll(&self, to: Eid) -> Result<()> {
        let journal = &self.state.env.journal;
        journal.progress(self.current.into(), to.into());
        if self.state.mode == RunMode::Measured { Ok(()) } else { journal.check_cancelled() }
    }

    /// Leaves replay idle at the start, with nothing left to decode, link or save that a measurement would count.
    pub fn warm_up(&mut self) -> Result<()> {
        self.guess_earlier_pixels()?;
        let last = self.last_eid();
        if *self.furthest() < last {
            // A query's result takes a run that draws.
            let mode = if self.state.objects.queries.is_any_consumed() { RunMode::Checked } else { RunMode::WarmUp };
            self.advance(last, mode)?;
        }
        self.rewind()?;
        unsafe { self.state.env.gl.finish() };
        Ok(())
    }

    /// Chooses whether a window that the frame draws over starts from a guess at its earlier pixels, or blank.
    pub fn set_window_guess(&mut self, is_enabled: bool) -> Result<()> {
        require!(!self.has_earlier_pixels, BadRequest, "the window guess must be chosen before anything is replayed");
        self.guesses_windows = is_enabled;
        Ok(())
    }

    /// Where the frame draws over the last one, the best guess at that frame is this one. It runs once, and every run
    /// starts from the windows that it leaves.
    fn guess_earlier_pixels(&mut self) -> Result<()> {
        if self.has_earlier_pixels {
            return Ok(());
        }
        let frame = &self.state.env.frame;
        let windows = &self.state.objects.framebuffers.windows;
        let piecemeal =
            plan::windows_drawn_piecemeal(&mut self.plan, frame, &self.start, windows.first(), |id| windows.find(id));
        if !piecemeal.is_empty() {
            if self.guesses_windows {
                self.keep_last_pixels(piecemeal)?;
            }
            self.state.env.journal.note_window_guess(self.guesses_windows);
        }
        self.has_earlier_pixels = true;
        Ok(())
    }

    fn keep_last_pixels(&mut self, windows: Vec<ResourceId>) -> Result<()> {
        self.advance(self.last_eid(), RunMode::Checked)?;
        for window in windows {
            self.state.saved.keep_window(&self.state.env.gl, window);
        }
        self.rewind()
    }

    /// The render targets of the current event.
    pub fn targets(&mut self) -> Targets {
        let target = match self.state.env.frame.event(self.current) {
            Some(event) => Target::of(&mut self.plan, event.chunk),
            None => Target::BoundFramebuffer,
        };
        contents::list_targets(&self.state.objects, target)
    }

    pub fn read_texture(&mut self, of: Subresource) -> Result<Image> {
        let State { env, objects, blitter, .. } = &mut self.state;
        contents::read_texture(&env.gl, objects, blitter, of)
    }

    pub fn read_buffer(&self, id: ResourceId, offset: u64, size: u64) -> Result<Vec<u8>> {
        contents::read_buffer(&self.state.env.gl, &self.state.objects, id, offset, size)
    }
}

/// An operation that cannot run costs only itself.
fn perform(state: &mut State, operation: &Operation, step: &Step) {
    let outcome = match operation {
        Operation::Draw(draw) => work::draw(state, draw, step),
        Operation::Dispatch(dispatch) => work::dispatch(state, *dispatch),
        Operation::Call { layout, call } => calls::replay(state, *layout, call),
        Operation::NoEffect => return,
        Operation::LeftOut(fault) => Err(fault.clone()),
    };
    let Err(fault) = outcome else { return };
    state.env.leave_out(step.first..=step.last, &fault);
    match fault.kind() {
        FaultKind::Consequence => {}
        // RenderDoc drops the objects that the frame does not use, but not always the earlier calls that name them.
        FaultKind::Absent if !state.env.is_in_frame() => {}
        _ => state.env.note_call(NoteKind::Suspect, format_args!("is left out: {fault}")),
    }
}

/// Asks the driver for its errors, and gives whether it refused the current call.
fn note_refusal(env: &Env, step: &Step) -> bool {
    let Err(fault) = env.gl.check() else { return false };
    env.note_call(NoteKind::Pixels, format_args!("failed, as it may have when it was captured: {fault}"));
    env.leave_out(step.first..=step.last, &fault);
    true
}
