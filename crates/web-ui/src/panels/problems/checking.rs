//! The check, which runs whenever replay has nothing else to do, and begins again when the frame or the rules change.

use std::ops::ControlFlow;

use rdc_core::Progress;
use rdc_protocol::{
    Command, Reply,
    problems::{Phase, Problem, Query, Report, Rule, Severity},
};

use crate::{prelude::*, sidecar::unexpected};

/// The least time between two changes of the list while a phase goes on, so that its links can be clicked.
const LISTING_MS: f64 = 1000.0;

#[derive(Clone, PartialEq)]
pub enum Stand {
    /// Replay is not ready, or is busy.
    Waiting,
    Working(Phase),
    Finished,
    Failed(Failure),
}

#[derive(Clone, Copy)]
pub struct Checking {
    /// With the likeliest cause first.
    pub problems: Signal<Rc<[Problem]>>,
    /// What could not be checked.
    pub notes: Signal<Vec<String>>,
    pub rules: Signal<Vec<Rule>>,
    /// The names of the rules that the user has turned off.
    pub off: Signal<Vec<String>>,
    pub stand: Signal<Stand>,
    progress: Signal<Option<Progress>>,
}

impl Checking {
    pub fn of(session: Session) -> Self {
        let off = session.setting("problems.off", Vec::new());
        session.shared(|| {
            let checking = Self {
                problems: create_signal(Rc::from([])),
                notes: create_signal(Vec::new()),
                rules: create_signal(Vec::new()),
                off,
                stand: create_signal(Stand::Waiting),
                progress: create_signal(None),
            };
            create_effect(move || {
                session.replay.track();
                off.track();
                let is_ready = session.replay.is_ready();
                spawn_local_scoped(async move {
                    checking.forget();
                    if is_ready && let Err(cause) = checking.run(session).await {
                        checking.stand.set(Stand::Failed(cause));
                    }
                });
            });
            checking
        })
    }

    /// Problems of another frame would mislead.
    fn forget(self) {
        batch(|| {
            self.stand.set(Stand::Waiting);
            self.progress.set(None);
            self.problems.set(Rc::from([]));
            self.notes.set(Vec::new());
        });
    }

    async fn run(self, session: Session) -> Result<()> {
        let query = Query { off: self.off.get_clone_untracked(), ..Query::default() };
        let mut listed_at = 0.0;
        let hear = move |reply| {
            let Reply::Problems(report) = reply else { return Err(unexpected(&reply)) };
            let is_finished = report.is_finished();
            batch(|| self.take(report, &mut listed_at));
            Ok(if is_finished { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        };
        session.replay.in_slices(Command::Problems(query), hear).await
    }

    fn take(self, Report { phase, progress, problems, notes, rules }: Report, listed_at: &mut f64) {
        let stand = phase.map_or(Stand::Finished, Stand::Working);
        let now = js_sys::Date::now();
        let is_due = now > *listed_at + LISTING_MS || self.stand.with_untracked(|old| *old != stand);
        if let Some(problems) = problems.filter(|_| is_due) {
            *listed_at = now;
            renew(self.problems, problems.into());
        }
        renew(self.stand, stand);
        renew(self.notes, notes);
        renew(self.rules, rules);
        self.progress.set(Some(progress));
    }

    /// Of one severity, or of all. It is tracked.
    pub fn count(self, severity: Option<Severity>) -> usize {
        self.problems.with(|all| all.iter().filter(|it| severity.is_none_or(|wanted| it.severity == wanted)).count())
    }

    pub fn is_finished(self) -> bool {
        self.stand.with(|stand| *stand == Stand::Finished)
    }

    pub fn set_rule(self, name: &str, is_on: bool) {
        self.off.update(|off| {
            off.retain(|known| known != name);
            off.extend((!is_on).then(|| name.to_owned()));
        });
    }

    /// What the check is doing, while it goes on.
    pub fn status(self) -> View {
        View::from_dynamic(move || {
            let doing = match self.stand.get_clone() {
                Stand::Waiting => "Waiting for replay…",
                Stand::Working(Phase::Reading) => "Reading the frame…",
                Stand::Working(Phase::Running) => "Running its shaders…",
                Stand::Finished | Stand::Failed(_) => return View::new(),
            };
            el("checking").attr("role", "status").children((txt("muted", doing), progress_bar(*self.progress))).into()
        })
    }

    /// A link can name a rule that does not exist, and then the list of rules never comes.
    pub fn failure(self) -> View {
        View::from_dynamic(move || {
            let Stand::Failed(cause) = self.stand.get_clone() else { return View::new() };
            let label = if self.off.with_untracked(Vec::is_empty) { "Try again" } else { "Try again with every rule" };
            (failure(&cause), el("inline").children(button(label, move || self.off.set(Vec::new())))).into()
        })
    }
}

fn renew<T: PartialEq>(signal: Signal<T>, value: T) {
    if signal.with_untracked(|old| *old != value) {
        signal.set(value);
    }
}
