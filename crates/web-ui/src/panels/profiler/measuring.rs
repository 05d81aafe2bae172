//! The results, which outlive the panel and the sidecar, and the request that replaces them.

use rdc_protocol::{
    Command, Reply,
    counters::{self, GPU_DURATION, Settings},
};
use rdc_session::queries::{Order, profile::ListSubjects};
use rdc_views::profile::{Field, Profile};

use super::{choices::Choices, indicators::Indicators, tree};
use crate::{prelude::*, sidecar::Status};

/// Results come in thousands of batches from a large frame, and every view of them costs as much as all of them.
const REFRESH_MILLISECONDS: i32 = 150;

#[derive(Clone, Copy)]
pub struct Profiler {
    pub session: Session,
    pub choices: Choices,
    /// The table's. The event tree shows its counter too.
    pub order: Signal<Order<Field>>,
    /// All of it is from one measurement.
    pub profile: Signal<Option<Rc<Profile>>>,
    /// Why the last measurement failed, for as long as that may hold.
    pub failure: Signal<Option<Failure>>,
    /// A later measurement than `profile`'s has begun, and has not finished.
    pub is_overtaken: Signal<bool>,
    /// What the user had chosen for `profile`.
    measured_with: Signal<Settings>,
    /// The replay's revision at that time, which tells its edits.
    measured_at: Signal<u32>,
    indicators: Indicators,
    awaits_refresh: Signal<bool>,
}

/// Starts measuring, unless that has begun.
pub fn measure(session: Session) {
    let profiler = Profiler::of(session);
    if !untrack(|| profiler.is_measuring()) {
        profiler.indicators.is_measuring.set(true);
    }
}

impl Profiler {
    pub fn of(session: Session) -> Self {
        session.shared(|| {
            let by_time = Order { by: Field::Counter(GPU_DURATION.into()), is_descending: true };
            let profiler = Self {
                session,
                choices: Choices::of(session),
                order: session.setting("profiler.order", by_time),
                profile: create_signal(None),
                failure: create_signal(None),
                is_overtaken: create_signal(false),
                measured_with: create_signal(Settings::default()),
                measured_at: create_signal(0),
                indicators: Indicators::of(session),
                awaits_refresh: create_signal(false),
            };
            profiler.attach();
            profiler
        })
    }

    fn attach(self) {
        let Self { session, indicators, .. } = self;
        let replay = session.replay;
        create_effect(move || {
            if self.is_measuring() {
                // A change to the edits starts it again.
                replay.revision.track();
                spawn_local_scoped(self.attempt());
            }
        });
        // Each of these ends the replay that is being measured.
        let stop = move || indicators.is_measuring.set(false);
        create_effect(on((replay.device, replay.guesses_window, session.desk.is_shelved), stop));
        // A failure was that of one replay, with one choice of counters.
        create_effect(move || {
            self.choices.wanted();
            if replay.is_ready() {
                self.failure.set(None);
            }
        });
        create_effect(move || indicators.warning.set(self.warning()));
        create_effect(move || indicators.columns.set(tree::columns(self)));
    }

    /// It is tracked.
    pub fn is_measuring(self) -> bool {
        self.indicators.is_measuring.get()
    }

    /// It is tracked.
    pub fn read<T>(self, read: impl FnOnce(&Profile) -> Option<T>) -> Option<T> {
        // Views cannot be made while a signal is borrowed.
        read(self.profile.get_clone()?.as_ref())
    }

    /// It is tracked.
    pub fn is_partial(self) -> bool {
        self.profile.with(|profile| profile.as_deref().is_some_and(Profile::is_partial))
    }

    /// Whether results have the edits that are in force, and are of no other device. It is tracked.
    pub fn is_of_this_replay(self, profile: &Profile) -> bool {
        let replay = self.session.replay;
        self.measured_at.get() == replay.revision.get()
            && replay.ready_device().is_none_or(|device| device == profile.plan.device)
    }

    /// The results' edits, device and settings, if those are no longer the current ones. It is tracked.
    pub fn other_origin(self) -> Option<String> {
        let profile = self.profile.get_clone()?;
        if self.measured_at.get() != self.session.replay.revision.get() {
            return Some("These results are from before the last change to the edits.".into());
        }
        let device = &profile.plan.device;
        let is_of_other_device = matches!(self.session.replay.status.get_clone(), Status::Ready(now) if now != *device);
        if !is_of_other_device && self.measured_with.get_clone() == self.choices.wanted() {
            return None;
        }
        let samples = text::counted(profile.plan.settings.repeats.into(), "sample", "samples");
        let counters = profile.plan.settings.select.join(", ");
        let other = if is_of_other_device { "another device" } else { "other settings" };
        Some(format!("These results are from {other}: {samples} of {counters}, on {}.", device.name))
    }

    fn warning(self) -> Option<&'static str> {
        if self.failure.with(Option::is_some) {
            Some("Measuring failed")
        } else if self.is_partial() {
            Some("Partial results")
        } else {
            (self.is_overtaken.get() || self.other_origin().is_some()).then_some("Earlier results")
        }
    }

    async fn attempt(self) {
        batch(|| {
            self.indicators.progress.set(None);
            self.failure.set(None);
            self.is_overtaken.set(self.profile.with_untracked(Option::is_some));
        });
        let outcome = self.measure().await;
        batch(|| {
            self.failure.set(outcome.err());
            self.refresh();
            self.indicators.is_measuring.set(false);
        });
    }

    /// The first results are shown as they arrive. Later ones are held back until they are whole.
    async fn measure(self) -> Result<()> {
        let replay = self.session.replay;
        let wanted = untrack(|| self.choices.wanted());
        let settings = untrack(|| self.choices.for_device()).await?;
        // Replay is ready by now, so the frame is settled.
        let mut subjects = self.session.worker().ask(ListSubjects).await?;
        let mut replies = untrack(|| replay.request(Command::Counters(counters::Command::Measure(settings)))).await?;
        let mut held = None;
        while let Some(reply) = replies.next().await {
            let Reply::Counters(reply) = reply?.0 else { continue };
            match reply {
                counters::Reply::Started(plan) => {
                    held.insert(Profile::new(plan)).subjects = std::mem::take(&mut subjects)
                }
                counters::Reply::Ran(progress) => self.indicators.progress.set(Some(progress)),
                reply if let Some(profile) = &mut held => {
                    let has_run = self.indicators.progress.get_untracked().is_some();
                    let is_due = reply.is_final() || has_run && !self.is_overtaken.get_untracked();
                    self.apply(profile, reply);
                    if let Some(profile) = held.take_if(|_| is_due) {
                        self.show(profile, wanted.clone());
                    }
                }
                reply => self.add_to_shown(reply),
            }
        }
        Ok(())
    }

    fn apply(self, profile: &mut Profile, reply: counters::Reply) {
        profile.apply(reply);
        profile.notes = self.session.replay.notes.get_clone_untracked();
    }

    fn show(self, profile: Profile, wanted: Settings) {
        batch(|| {
            self.profile.set(Some(Rc::new(profile)));
            self.measured_with.set(wanted);
            self.measured_at.set(self.session.replay.revision.get_untracked());
            self.is_overtaken.set(false);
        });
    }

    fn add_to_shown(self, reply: counters::Reply) {
        let Some(mut profile) = self.profile.take_silent() else { return };
        self.apply(Rc::make_mut(&mut profile), reply);
        self.profile.set_silent(Some(profile));
        if !self.awaits_refresh.replace(true) {
            self.session.spawn(async move {
                sleep(REFRESH_MILLISECONDS).await;
                self.refresh();
            });
        }
    }

    fn refresh(self) {
        if self.awaits_refresh.replace(false) {
            self.profile.update(|_| ());
        }
    }
}
