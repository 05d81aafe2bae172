//! "What bounds this?" The answer outlives the panel, and is marked once the edits or the device change.

use rdc_core::{Progress, frame::Kind};
use rdc_protocol::{
    Command, Device, Reply,
    bounds::{Bounds, Experiment, Throughput},
    counters::{self, Per, Row},
    edits::DEFAULT_PAIRS,
};
use rdc_views::profile::spell_saving;

use super::{Profiler, cells::bar};
use crate::{prelude::*, sidecar::unexpected};

#[derive(Clone, Copy)]
struct Inquiry {
    session: Session,
    /// Setting it starts the experiments, and clearing it cancels them.
    asked: Signal<Option<Row>>,
    progress: Signal<Option<Progress>>,
    answer: Signal<Option<Rc<Answer>>>,
    failure: Signal<Option<Failure>>,
}

struct Answer {
    row: Row,
    bounds: Bounds,
    device: Option<Device>,
    /// The replay's, which tells its edits.
    revision: u32,
}

pub fn view(profiler: Profiler) -> View {
    let inquiry = Inquiry::of(profiler.session);
    let Inquiry { session, asked, .. } = inquiry;
    let running = move || {
        let stop = button("Cancel", move || asked.set(None));
        asked.with(Option::is_some).then(|| View::from((progress_bar(*inquiry.progress), stop)))
    };
    let question = (
        tags::strong().children("What bounds this?"),
        inquiry.button(profiler, Per::Action, "The selected draw"),
        inquiry.button(profiler, Per::Pass, "Its pass"),
        running,
    );
    let parts = (
        el("question").children(question),
        move || inquiry.failure.get_clone().as_ref().map(failure),
        el("answer").attr("role", "status").children(move || inquiry.answer.get_clone().map(|it| inquiry.show(&it))),
    );
    el("bounds").bool_attr("hidden", move || session.replay.is_on_cpu()).children(parts).into()
}

impl Inquiry {
    fn of(session: Session) -> Self {
        session.shared(|| {
            let inquiry = Self {
                session,
                asked: create_signal(None),
                progress: create_signal(None),
                answer: create_signal(None),
                failure: create_signal(None),
            };
            // Under way, it starts again whenever the edits or the replay change.
            create_effect(move || {
                session.replay.track();
                inquiry.failure.set(None);
                if let Some(row) = inquiry.asked.get_clone() {
                    spawn_local_scoped(async move {
                        let outcome = inquiry.experiment(row).await;
                        inquiry.asked.set(None);
                        inquiry.failure.set(outcome.err());
                    });
                }
            });
            inquiry
        })
    }

    async fn experiment(self, row: Row) -> Result<()> {
        let replay = self.session.replay;
        self.progress.set(None);
        let command = counters::Command::Bounds { first: row.eid, last: row.last, rounds: DEFAULT_PAIRS };
        let mut replies = untrack(|| replay.request(Command::Counters(command))).await?;
        while let Some(reply) = replies.next().await {
            match reply?.0 {
                Reply::Counters(counters::Reply::Ran(progress)) => self.progress.set(Some(progress)),
                Reply::Counters(counters::Reply::Bounds(bounds)) => {
                    let (device, revision) = untrack(|| (replay.ready_device(), replay.revision.get()));
                    self.answer.set(Some(Rc::new(Answer { row: row.clone(), bounds: *bounds, device, revision })));
                }
                other if other.is_final() => return Err(unexpected(&other)),
                _ => {}
            }
        }
        Ok(())
    }

    fn button(self, profiler: Profiler, per: Per, label: &'static str) -> View {
        let session = self.session;
        let subject = create_selector(move || {
            let row = profiler.read(|it| it.rows().get(it.around(per, session.eid.get())?).cloned());
            row.filter(|row| matches!(row.kind, None | Some(Kind::Draw | Kind::Dispatch)))
        });
        let is_busy = move || self.asked.with(Option::is_some) || profiler.is_measuring();
        let ask = button(label, move || self.asked.set(subject.get_clone()));
        let ask = ask.title("Time it with a 1 × 1 scissor, a trivial shader, tiny textures and no blending");
        ask.disabled(move || subject.with(Option::is_none) || is_busy() || !session.replay.is_ready()).into()
    }

    /// Why the answer may no longer hold. It is tracked.
    fn staleness(self, answer: &Answer) -> Option<&'static str> {
        let replay = self.session.replay;
        if replay.ready_device().is_some_and(|now| Some(&now) != answer.device.as_ref()) {
            return Some("From another device");
        }
        (replay.revision.get() != answer.revision).then_some("From earlier edits")
    }

    fn show(self, answer: &Answer) -> View {
        let Answer { row, bounds, .. } = answer;
        let stale = self.staleness(answer);
        let subject = event_link(self.session, row.eid, format!("{} {}", row.eid, text::printable(&row.name)));
        let badge = stale.map(|why| View::from((txt("badge warn", why), " ")));
        let sentence = tags::p().class("sentence").children((badge, subject, ": ", printable(&bounds.sentence)));
        let experiments = evidence(["Experiment", "Saves (95% interval)"], bounds.experiments.iter().map(experiment));
        let throughputs = evidence(["Unit", "Of its peak"], bounds.throughputs.iter().map(throughput));
        let tables = el(if stale.is_some() { "tables stale" } else { "tables" }).children((experiments, throughputs));
        (sentence, tables).into()
    }
}

fn experiment(Experiment { trial, saving, absent }: &Experiment) -> (String, View) {
    let outcome = match *saving {
        Some(saving) => bar(spell_saving(saving), saving.median.max(0.0), 1.0),
        None => txt("muted", format!("Not tried: {}", printable(absent.as_deref().unwrap_or_default()))).into(),
    };
    (trial.label().into(), outcome)
}

fn throughput(unit: &Throughput) -> (String, View) {
    (printable(&unit.name), bar(format!("{:.1}%", unit.percent), unit.percent, 100.0))
}

fn evidence(titles: [&'static str; 2], lines: impl Iterator<Item = (String, View)>) -> Option<View> {
    let line = |(name, value): (String, View)| -> View {
        tags::tr().children((tags::td().children(name), tags::td().children(value))).into()
    };
    let lines: Vec<_> = lines.map(line).collect();
    let titles = tags::tr().children(Vec::from(titles.map(|title| View::from(tags::th().children(title)))));
    (!lines.is_empty())
        .then(|| tags::table().children((tags::thead().children(titles), tags::tbody().children(lines))).into())
}
