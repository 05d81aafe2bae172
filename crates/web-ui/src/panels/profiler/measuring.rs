//! The settings and the results, which outlive the panel, and the request that fills them.

use rdc_core::Progress;
use rdc_protocol::{
    Command, Reply,
    counters::{self, DEFAULT_REPEATS, GPU_DURATION, Per, Settings},
};
use rdc_views::profile::Profile;

use crate::prelude::*;

/// Results come in thousands of batches from a large frame, and every view of them costs as much as all of them.
const REFRESH_MILLISECONDS: i32 = 150;

#[derive(Clone, Copy)]
pub struct Profiler {
    pub select: Signal<Vec<String>>,
    pub repeats: Signal<u32>,
    /// Setting it starts measuring, and clearing it cancels that.
    pub is_measuring: Signal<bool>,
    pub progress: Signal<Option<Progress>>,
    pub failure: Signal<Option<Failure>>,
    pub profile: Signal<Option<Rc<Profile>>>,
    /// The key that the table is sorted by, which the event tree shows too.
    pub focus: Signal<String>,
    is_stale: Signal<bool>,
}

impl Profiler {
    pub fn of(session: Session) -> Self {
        session.shared(|| {
            let profiler = Self {
                select: create_signal(Vec::new()),
                repeats: create_signal(DEFAULT_REPEATS),
                is_measuring: create_signal(false),
                progress: create_signal(None),
                failure: create_signal(None),
                profile: create_signal(None),
                focus: create_signal(GPU_DURATION.into()),
                is_stale: create_signal(false),
            };
            // Another device has other counters, and must not wait for a measurement on the last one.
            create_effect(move || {
                session.replay.device.track();
                profiler.is_measuring.set(false);
                profiler.select.set([Settings::default().select, vec!["recorded".into()]].concat());
            });
            create_effect(move || {
                if profiler.is_measuring.get() {
                    spawn_local_scoped(async move {
                        profiler.progress.set(None);
                        profiler.failure.set(None);
                        profiler.failure.set(profiler.measure(session).await.err());
                        profiler.refresh();
                        profiler.is_measuring.set(false);
                    });
                }
            });
            profiler
        })
    }

    pub fn settings(self) -> Settings {
        Settings { select: self.select.get_clone(), per: Per::TIMELINE.into(), repeats: self.repeats.get() }
    }

    /// It is tracked.
    pub fn read<T>(self, read: impl FnOnce(&Profile) -> Option<T>) -> Option<T> {
        // Views cannot be made while a signal is borrowed.
        read(self.profile.get_clone()?.as_ref())
    }

    async fn measure(self, session: Session) -> Result<()> {
        let request =
            untrack(|| session.replay.request(Command::Counters(counters::Command::Measure(self.settings()))));
        let mut replies = request.await?;
        while let Some(reply) = replies.next().await {
            match reply?.0 {
                Reply::Counters(counters::Reply::Started(plan)) => self.profile.set(Some(Rc::new(Profile::new(plan)))),
                Reply::Counters(counters::Reply::Ran(progress)) => self.progress.set(Some(progress)),
                Reply::Counters(reply) => self.take_in(session, reply),
                _ => {}
            }
        }
        Ok(())
    }

    fn take_in(self, session: Session, reply: counters::Reply) {
        self.profile.update_silent(|profile| {
            if let Some(profile) = profile.as_mut().map(Rc::make_mut) {
                profile.apply(reply);
                profile.notes = session.replay.notes.get_clone_untracked();
            }
        });
        if !self.is_stale.replace(true) {
            session.spawn(async move {
                sleep(REFRESH_MILLISECONDS).await;
                self.refresh();
            });
        }
    }

    fn refresh(self) {
        if self.is_stale.replace(false) {
            self.profile.update(|_| ());
        }
    }
}
