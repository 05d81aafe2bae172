//! What the two replays add to a diff: pictures, and then counters. Both outlive the sidecar.

use std::cell::OnceCell;

use rdc_protocol::{
    Command, Device, LeftOut, Note, Reply,
    counters::{self, DEFAULT_REPEATS, Settings},
};
use rdc_views::{
    diff::{CounterChange, Pictures},
    profile::Profile,
};

use super::{layers::Layers, pair::Findings, step::Step};
use crate::{app::Desk, prelude::*, sidecar::Replies};

#[derive(Clone, Copy)]
pub struct Replays {
    pub replayed: Signal<Option<Rc<Replayed>>>,
    pub measured: Signal<Option<Rc<Measured>>>,
    /// How both captures are replayed now, if both are.
    pub setup: ReadSignal<Option<Setup>>,
    pub replaying: Step,
    pub measuring: Step,
    wants_new_counters: Signal<bool>,
}

/// What pictures and counters depend on, besides the captures.
#[derive(Clone, PartialEq)]
pub struct Setup {
    devices: [Device; 2],
    guesses_window: bool,
    /// Of each capture's edits.
    revisions: [u32; 2],
    /// The device in this tab stands in for a sidecar that has gone or failed.
    is_stand_in: bool,
}

#[derive(Clone)]
pub struct Replayed {
    pub setup: Setup,
    pub pictures: Pictures,
    /// Of each replay, once it has run its whole frame.
    pub notes: [Vec<Note>; 2],
    /// The work that each replay left out, and on which its frame's picture depends.
    pub left_out: [Vec<LeftOut>; 2],
    /// For each [`Subject`](super::choices::Subject), made when it is first shown.
    pub layers: [OnceCell<Result<Rc<Layers>>>; 2],
}

pub struct Measured {
    pub setup: Setup,
    pub counters: Vec<CounterChange>,
}

impl Setup {
    /// It is tracked.
    fn of(sides: [Session; 2]) -> Option<Self> {
        let [a, b] = sides.map(|session| session.replay.ready_device());
        let is_stand_in = sides.iter().any(|session| session.replay.obstacle.with_untracked(Option::is_some));
        let guesses_window = sides[0].replay.guesses_window.get_untracked();
        let revisions = sides.map(|session| session.replay.revision.get());
        Some(Self { devices: [a?, b?], guesses_window, revisions, is_stand_in })
    }

    /// Whether results from an `earlier` setup need not be made again. A stand-in does not replace the sidecar's.
    fn is_met_by(&self, earlier: &Self) -> bool {
        self == earlier || self.is_stand_in && !earlier.is_stand_in && self.revisions == earlier.revisions
    }

    /// Whether either capture is on the `cpu` device, which gives no times.
    pub fn is_on_cpu(&self) -> bool {
        self.devices.iter().any(Device::is_cpu)
    }

    /// `llvmpipe`, or both names where the two APIs have different devices.
    pub fn device_names(&self) -> String {
        let [a, b] = self.devices.each_ref().map(|device| &device.name);
        if a == b { a.clone() } else { format!("{a} for A and {b} for B") }
    }

    fn swapped(&self) -> Self {
        let [a, b] = self.devices.clone();
        Self { devices: [b, a], revisions: [self.revisions[1], self.revisions[0]], ..*self }
    }
}

impl Replays {
    /// `current` are the findings, while they are up to date.
    pub fn new(desk: Desk, current: ReadSignal<Option<Rc<Findings>>>) -> Self {
        let replays = Self {
            replayed: create_signal(None),
            measured: create_signal(None),
            setup: create_selector(move || Setup::of(current.get_clone()?.basis.sides)),
            replaying: Step::new(),
            measuring: Step::new(),
            wants_new_counters: create_signal(false),
        };
        create_effect(move || _ = desk.front.get().zip(desk.other.get()).map(|(front, other)| align(front, other)));
        replays.replaying.follow(move || {
            let (setup, findings) = replays.setup.get_clone().zip(current.get_clone())?;
            (!replays.has_pictures(&setup)).then(|| replays.replay(findings, setup))
        });
        replays.measuring.follow(move || {
            let (setup, findings) = replays.setup.get_clone().zip(current.get_clone())?;
            let has_counters = replays.measured.get_clone().is_some_and(|measured| setup.is_met_by(&measured.setup));
            let is_due = replays.has_pictures(&setup) && (!has_counters || replays.wants_new_counters.get());
            is_due.then(|| replays.measure(findings, setup))
        });
        replays
    }

    pub fn measure_again(self) {
        batch(|| {
            self.wants_new_counters.set(true);
            self.measuring.start_again();
        });
    }

    /// For another pair of captures.
    pub fn forget(self) {
        self.replayed.set(None);
        self.measured.set(None);
        self.replaying.start_again();
        self.measuring.start_again();
    }

    /// Exchanges A and B in the results, which needs no replay.
    pub fn swap(self) {
        self.replayed.set(self.replayed.take_silent().map(|replayed| {
            let Replayed { setup, pictures, mut notes, mut left_out, .. } = Rc::unwrap_or_clone(replayed);
            notes.reverse();
            left_out.reverse();
            Rc::new(Replayed::new(setup.swapped(), pictures.swapped(), notes, left_out))
        }));
        self.measured.set(self.measured.take_silent().map(|measured| {
            let counters = measured.counters.iter().map(CounterChange::swapped).collect();
            Rc::new(Measured { setup: measured.setup.swapped(), counters })
        }));
    }

    fn has_pictures(self, setup: &Setup) -> bool {
        self.replayed.get_clone().is_some_and(|replayed| setup.is_met_by(&replayed.setup))
    }

    async fn replay(self, findings: Rc<Findings>, setup: Setup) -> Result<()> {
        let replays = findings.basis.sides.map(|session| session.replay);
        let mut ask = async |side: usize, command| replays[side].ask(command).await.map_err(|cause| cause.0);
        let mut report = |at| self.replaying.progress.set(Some(at));
        let pictures = findings.comparison.steps.replay_with_progress(&mut ask, &mut report).await?;
        let mut left_out = [Vec::new(), Vec::new()];
        for image in &pictures.presented {
            left_out[image.side] = replays[image.side].making(image.eid, image.texels.of.resource).await?.left_out;
        }
        let notes = replays.map(|replay| replay.notes.get_clone());
        self.replayed.set(Some(Rc::new(Replayed::new(setup, pictures, notes, left_out))));
        Ok(())
    }

    async fn measure(self, findings: Rc<Findings>, setup: Setup) -> Result<()> {
        // Both sides warm up first, so what the panels have already asked of either has ended before any sample.
        let reservations = findings.basis.sides.map(|session| session.replay.reserve());
        let mut measure = async |side: usize, settings: Settings| {
            let replies = reservations[side].request(Command::Counters(counters::Command::Measure(settings)));
            profile(replies.map_err(|cause| cause.0)?).await.map_err(|cause| cause.0)
        };
        let mut report = |at| self.measuring.progress.set(Some(at));
        let steps = &findings.comparison.steps;
        let counters = match setup.is_on_cpu() {
            true => steps.count(&[], &mut measure, &mut report).await?,
            false => steps.measure(&[], DEFAULT_REPEATS, &mut measure, &mut report).await?,
        };
        batch(|| {
            self.measured.set(Some(Rc::new(Measured { setup, counters })));
            self.wants_new_counters.set(false);
        });
        Ok(())
    }
}

impl Replayed {
    fn new(setup: Setup, pictures: Pictures, notes: [Vec<Note>; 2], left_out: [Vec<LeftOut>; 2]) -> Self {
        Self { setup, pictures, notes, left_out, layers: Default::default() }
    }
}

/// Replays the capture behind as the user has chosen for that in front. It is tracked.
fn align(front: Session, other: Session) {
    let device = front.replay.device.get_clone();
    // Each API numbers its own devices.
    let has_same_api = front.extent.get_untracked().api == other.extent.get_untracked().api;
    if has_same_api && other.replay.device.get_clone_untracked() != device {
        other.replay.device.set(device);
    }
    let guesses_window = front.replay.guesses_window.get();
    if other.replay.guesses_window.get_untracked() != guesses_window {
        other.replay.guesses_window.set(guesses_window);
    }
}

async fn profile(mut replies: Replies) -> Result<Profile> {
    let mut profile = None;
    while let Some(reply) = replies.next().await {
        match (reply?.0, &mut profile) {
            (Reply::Counters(counters::Reply::Started(plan)), _) => profile = Some(Profile::new(plan)),
            (Reply::Counters(reply), Some(profile)) => profile.apply(reply),
            _ => {}
        }
    }
    Ok(profile.ok_or("replay measured nothing")?)
}
