//! Brings a buffer or texture to its contents after any event of one frame.

use std::{collections::BTreeMap, rc::Rc, time::Duration};

use rdc_core::{
    Api, Capture, ResourceId,
    about::About,
    frame::{Eid, Frame},
    state::{State, States},
};
use rdc_replay::{
    Journal, Result,
    edits::{Patches, captured_work},
};
use rdc_shader::Packing;
use rdc_views::shader::Library;
use web_time::Instant;

use crate::{
    explain::Checking,
    memory::{Gap, Gaps, Key, Memory},
    run::{Runner, Watched},
    schedule::Schedule,
    script::Script,
};

/// The least work between two snapshots, and so about the most that a step back repeats.
const SNAPSHOT_INTERVAL: Duration = Duration::from_millis(100);
/// What follows a snapshot copies all that it writes. Each second of work earns so many bytes of that.
const SNAPSHOT_BYTES_A_SECOND: f64 = 150e6;

/// Enough steps that their draws share threads, and few enough that a slice of a check soon ends.
const WATCHED_AT_ONCE: usize = 48;

/// What is replayed.
pub struct Subject {
    pub capture: Rc<Capture>,
    pub frame: Rc<Frame>,
    pub journal: Rc<Journal>,
    /// It has the code of edited shaders.
    pub library: Library,
    pub patches: Rc<Patches>,
    /// The buffers that have device addresses, in the order of those.
    pub addresses: Vec<(u64, ResourceId)>,
    /// How the capturing GL driver laid out the blocks that left it the choice, if that is known.
    pub driver_packing: Option<Packing>,
}

impl Subject {
    /// Whether an event is an indirect call whose arguments have not been read yet.
    pub fn awaits_arguments(&self, eid: Eid) -> bool {
        self.frame.wanted().binary_search_by_key(&eid, |wanted| wanted.eid).is_ok()
    }

    /// The state of each draw and dispatch that an event runs, with the user's edits.
    pub fn work_at(&self, states: &mut States, eid: Eid) -> Vec<State> {
        let mut work = if self.patches.skips(eid) { Vec::new() } else { self.captured_work_at(states, eid) };
        work.iter_mut().for_each(|state| self.patches.apply(eid, state));
        work
    }

    /// No edit makes work touch more than this does, so one script serves for any edits.
    pub fn captured_work_at(&self, states: &mut States, eid: Eid) -> Vec<State> {
        if self.awaits_arguments(eid) {
            return states.model_at(&self.capture, &self.frame, eid).into_iter().collect();
        }
        captured_work(&self.capture, &self.frame, states, eid)
    }

    /// Whether a shader can reach buffers by their addresses.
    pub fn follows_pointers(&self, state: &State) -> bool {
        let has_pointers = |shader| self.library.reflection(&self.capture, shader).is_some_and(|it| it.has_pointers);
        !self.addresses.is_empty() && state.shaders.iter().any(has_pointers)
    }
}

pub struct Player {
    pub subject: Subject,
    pub states: States,
    pub script: Script,
    pub runner: Runner,
    /// Those on which the arguments of indirect calls depend.
    pub argument_gaps: Gaps,
    /// The check for problems. It follows the script, and so ends with it.
    pub checking: Option<Box<Checking>>,
    /// The time spent on steps since the last snapshot.
    unsaved_work: Duration,
}

impl Player {
    pub fn new(capture: Rc<Capture>, frame: Rc<Frame>, journal: Rc<Journal>) -> Self {
        let states = States::new(&capture);
        let contents = states.contents().clone();
        let mut addresses: Vec<_> = contents.addresses().collect();
        addresses.sort_unstable();
        let runner = Runner::new(Memory::new(capture.clone(), contents), journal.clone());
        let is_from_llvmpipe =
            capture.api() == Api::Gl && About::of(&capture).gpu.is_some_and(|gpu| gpu.contains("llvmpipe"));
        let driver_packing = is_from_llvmpipe.then_some(Packing::Std430);
        let library = Library::new(&capture);
        let subject = Subject { library, patches: Rc::default(), capture, frame, journal, addresses, driver_packing };
        Self {
            subject,
            states,
            script: Script::default(),
            runner,
            argument_gaps: Gaps::default(),
            checking: None,
            unsaved_work: Duration::ZERO,
        }
    }

    /// Starts again with the same frame, whose events now have other IDs.
    pub fn renumber(&mut self, frame: Rc<Frame>) {
        self.subject.frame = frame;
        self.states = States::new(&self.subject.capture);
        self.script = Script::default();
        self.checking = None;
        self.runner.forget_events();
    }

    /// The gaps that can have changed any buffer or texture from their events on.
    pub fn unplaced_gaps(&self) -> impl Iterator<Item = &Gap> {
        self.script.unplaced_gaps.iter().chain(self.argument_gaps.iter())
    }

    /// Makes a key's working version the one that it has just after `eid`.
    pub fn bring(&mut self, key: Key, eid: Eid) -> Result<&mut Memory> {
        self.bring_all(&[key], eid)?;
        Ok(&mut self.runner.memory)
    }

    pub fn bring_all(&mut self, keys: &[Key], eid: Eid) -> Result<()> {
        self.plan_to(eid)?;
        let versions: Vec<_> = keys.iter().map(|&key| self.script.version_after(key, eid)).collect();
        self.run(Schedule::of_versions(&self.script, &self.runner.memory, &versions))?;
        versions.into_iter().for_each(|version| self.runner.memory.select(version));
        Ok(())
    }

    /// Runs each step up to `last` that has never run, so that its outcome is known.
    pub fn run_all(&mut self, last: Eid) -> Result<()> {
        self.plan_to(last)?;
        let steps = self.script.steps.iter().map(|step| step.eid).take_while(|&eid| eid <= last);
        let unknown = steps.filter(|eid| !self.runner.outcomes.contains_key(eid));
        self.run(Schedule::of_events(&self.script, &self.runner.memory, unknown))
    }

    /// Runs some steps from `first` on, after those that `watched` has, and records them there.
    ///
    /// Taken through a frame, it runs each step once: every version that a step reads is then a working one.
    pub fn watch_from(&mut self, first: Eid, watched: &mut BTreeMap<Eid, Watched>) -> Result<()> {
        self.plan_to(self.subject.frame.last_eid())?;
        let first = watched.last_key_value().map_or(first, |(&last, _)| first.max(last + 1));
        let ahead = &self.script.steps[self.script.steps.partition_point(|step| step.eid < first)..];
        let events = ahead.iter().take(WATCHED_AT_ONCE).map(|step| step.eid);
        let schedule = Schedule::of_events(&self.script, &self.runner.memory, events);
        self.runner.watch = Some(std::mem::take(watched));
        let outcome = self.run(schedule);
        *watched = self.runner.watch.take().unwrap_or_default();
        outcome
    }

    pub fn plan_to(&mut self, eid: Eid) -> Result<()> {
        while self.script.reach < eid {
            let Runner { arrays, memory, .. } = &mut self.runner;
            if let Err(fault) = self.script.extend(&self.subject, &mut self.states, arrays, memory) {
                self.runner.report(self.script.reach, &fault);
            }
            if self.script.reach.is_multiple_of(1024) {
                self.subject.journal.progress(0, eid.into());
                self.subject.journal.check_cancelled()?;
            }
        }
        Ok(())
    }

    /// A run that is cancelled keeps what it has done, and has always done something.
    fn run(&mut self, Schedule { events, sources, .. }: Schedule) -> Result<()> {
        self.runner.memory.pin(sources);
        let mut since = Instant::now();
        let mut outcome = Ok(());
        for (step, done) in events.iter().filter_map(|&eid| self.script.step(eid)).zip(1..) {
            self.runner.set_progress(done, events.len() as u64);
            self.runner.run(&self.subject, &mut self.states, &self.script, step);
            if self.unsaved_work + since.elapsed() > SNAPSHOT_INTERVAL && self.runner.is_idle() {
                self.unsaved_work += since.elapsed();
                since = Instant::now();
                if self.unsaved_work.as_secs_f64() * SNAPSHOT_BYTES_A_SECOND > self.runner.memory.changed_bytes() as f64
                {
                    self.runner.memory.take_snapshot();
                    self.unsaved_work = Duration::ZERO;
                }
            }
            if done < events.len() as u64 {
                outcome = self.subject.journal.check_cancelled();
            }
            if outcome.is_err() {
                break;
            }
        }
        self.runner.flush();
        self.unsaved_work += since.elapsed();
        outcome
    }
}
