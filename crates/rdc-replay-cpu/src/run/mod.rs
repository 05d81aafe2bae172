//! Runs steps, in order. Draws into the same targets wait for one another, and run as a pass.

mod bindings;
mod depth;
mod operations;
mod pass;
mod rehearsal;
mod stand_ins;
mod targets;
mod vertices;
mod watch;
mod work;

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    sync::Arc,
};

use rdc_core::{
    ResourceId,
    frame::Eid,
    state::{Operation, States, TexelBox},
};
use rdc_pipeline::{draw::Statistics, texture::Texture};
use rdc_protocol::NoteKind;
use rdc_replay::{Fault, FaultKind, Journal, Result};

use self::pass::{PassLength, WaitingPass};
pub use self::{
    depth::store_as,
    rehearsal::{Part, Ready, Rehearsal},
    targets::Targets,
    watch::Watched,
};
use crate::{
    memory::{Gap, Gaps, Key, Memory, Version},
    player::Subject,
    script::{Arrays, Script, Step},
    shaders::Pipelines,
};

/// What a step did.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub draw: Statistics,
    pub compute_invocations: u64,
}

pub struct Runner {
    pub memory: Memory,
    pub arrays: Arrays,
    /// For each step that has run. `None` for one that was left out.
    pub outcomes: BTreeMap<Eid, Option<Counts>>,
    /// The events that were left out, and of which the journal's list does not know yet.
    pub left_out: Vec<(Eid, Fault)>,
    /// The first target of the last draw that ran.
    pub last_drawn: Option<(Eid, TexelBox)>,
    pub pipelines: Pipelines,
    /// While it is there, each step that runs is recorded in it.
    pub watch: Option<BTreeMap<Eid, Watched>>,
    /// By the texture that each replaces. They are made on first need.
    pub stand_ins: BTreeMap<ResourceId, Arc<Texture>>,
    pass: Option<WaitingPass>,
    pass_length: PassLength,
    journal: Rc<Journal>,
    progress: [u64; 2],
}

/// A step while it is made ready: what it belongs to, and the gaps of all that it has read so far.
struct Turn<'a> {
    subject: &'a Subject,
    script: &'a Script,
    step: &'a Step,
    gaps: Gaps,
}

impl Runner {
    pub fn new(memory: Memory, journal: Rc<Journal>) -> Self {
        Self {
            memory,
            arrays: Arrays::default(),
            outcomes: BTreeMap::new(),
            left_out: Vec::new(),
            last_drawn: None,
            pipelines: Pipelines::default(),
            watch: None,
            stand_ins: BTreeMap::new(),
            pass: None,
            pass_length: PassLength::default(),
            journal,
            progress: [0, 0],
        }
    }

    pub fn forget_events(&mut self) {
        self.memory.forget_events();
        self.outcomes.clear();
        self.left_out.clear();
        self.last_drawn = None;
    }

    /// Drops all that some events have done.
    pub fn forget(&mut self, events: &BTreeSet<Eid>) {
        self.memory.forget(events);
        let failed = events.iter().copied().filter(|eid| self.outcomes.remove(eid).is_some_and(|it| it.is_none()));
        self.journal.forget_left_out(&failed.collect());
        self.left_out.retain(|(eid, _)| !events.contains(eid));
        self.last_drawn = None;
    }

    pub fn set_progress(&mut self, done: u64, total: u64) {
        self.progress = [done, total];
        self.journal.progress(done, total);
    }

    /// Whether no draw is waiting, so that memory is as its versions say.
    pub fn is_idle(&self) -> bool {
        self.pass.is_none()
    }

    /// Memory must hold the step's inputs. A step that fails costs only itself, and marks its outputs.
    pub fn run(&mut self, subject: &Subject, states: &mut States, script: &Script, step: &Step) {
        let mut turn = Turn { subject, script, step, gaps: Gaps::default() };
        self.select_outputs(&turn);
        self.outcomes.insert(step.eid, Some(Counts::default()));
        if let Some(watch) = &mut self.watch {
            watch.insert(step.eid, Watched::default());
        }
        for operation in &step.operations {
            let goes_on = match operation {
                Operation::OnlyIf(condition) => self.passes_condition(&mut turn, *condition),
                _ => self.operate(&mut turn, operation).map(|()| true),
            };
            match goes_on {
                Ok(true) => {}
                Ok(false) => break,
                Err(fault) => self.fail(step.eid, &step.outputs, fault),
            }
        }
        let work = if step.has_work { subject.work_at(states, step.eid) } else { Vec::new() };
        for state in &work {
            if let Err(fault) = self.work(&mut turn, state) {
                self.fail(step.eid, &step.outputs, fault);
            }
        }
        if let Some(watched) = self.watched(step.eid) {
            watched.caveat = turn.gaps.caveat("it");
        }
        for &key in &*step.outputs {
            self.memory.gaps(key).extend(&turn.gaps);
            self.memory.advance(Version { key, eid: step.eid });
        }
    }

    fn select_outputs(&mut self, turn: &Turn) {
        for &key in &*turn.step.outputs {
            match key {
                Key::Texture(id) if turn.step.replaced.contains(&id) => {
                    self.flush();
                    self.memory.select_blank(turn.input(key), id);
                }
                _ if self.memory.is_working(turn.input(key)) => {}
                _ => {
                    self.flush();
                    self.memory.select(turn.input(key));
                }
            }
        }
    }

    /// Makes the working version of a key the one that the step reads, with every draw into it done.
    fn open(&mut self, turn: &mut Turn, key: Key) {
        if self.pass.as_ref().is_some_and(|pass| pass.writes(key)) {
            self.flush();
        }
        // An output has been selected already, and the step may have changed it since.
        if turn.step.outputs.binary_search(&key).is_err() {
            self.memory.select(turn.input(key));
        }
        turn.gaps.extend(self.memory.gaps(key));
    }

    fn key_of(&self, noun: &str, id: ResourceId) -> Result<Key> {
        self.memory.key_of(id).ok_or_else(|| Fault::absent(noun, id))
    }

    /// A bundle adds several times. An event of which any part was left out has no counts.
    fn add_counts(&mut self, eid: Eid, more: Counts) {
        if let Some(Some(counts)) = self.outcomes.get_mut(&eid) {
            counts.draw += more.draw;
            counts.compute_invocations += more.compute_invocations;
        }
    }

    fn fail(&mut self, eid: Eid, outputs: &[Key], fault: Fault) {
        self.outcomes.insert(eid, None);
        if let Some(watched) = self.watched(eid) {
            watched.fault = Some(fault.clone());
        }
        self.report(eid, &fault);
        let gap = Gap { eid, cause: Rc::new(fault) };
        outputs.iter().for_each(|&key| self.memory.gaps(key).add(&gap));
    }

    pub fn report(&mut self, eid: Eid, fault: &Fault) {
        if fault.kind() != FaultKind::Consequence {
            self.journal.note(NoteKind::Suspect, Some(eid), format!("a call is left out: {fault}"));
            self.left_out.push((eid, fault.clone()));
        }
    }
}

impl Turn<'_> {
    /// Tells the user of something that can change the step's pixels.
    fn note(&self, text: impl Into<String>) {
        self.subject.journal.note(NoteKind::Pixels, Some(self.step.eid), text);
    }

    fn input(&self, key: Key) -> Version {
        self.script.version_after(key, self.step.eid - 1)
    }
}
