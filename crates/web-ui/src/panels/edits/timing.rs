//! What the edits did to the GPU's time. The results outlive the panel, and are marked once the edits change.

use rdc_protocol::{
    Command, Reply,
    counters::Per,
    edits::{self, DEFAULT_PAIRS, TimeChange, Verdict},
};
use rdc_views::edits::{time_change, timing_sentence};

use super::Edits;
use crate::{prelude::*, sidecar::unexpected};

/// So many rows are listed: the selected pass, the frame, and the passes that changed most.
const LISTED: usize = 50;

#[derive(Clone, Copy)]
struct Timing {
    edits: Edits,
    is_running: Signal<bool>,
    progress: Signal<Option<rdc_core::Progress>>,
    timed: Signal<Option<Rc<Timed>>>,
    failure: Signal<Option<Failure>>,
}

struct Timed {
    /// The replay's, which tells the edits that were timed.
    revision: u32,
    device: String,
    rows: Vec<TimeChange>,
}

/// The button, the verdict, and a table of the passes.
pub fn view(edits: Edits) -> View {
    let timing = Timing::of(edits);
    (timing.verdict(), move || timing.timed.get_clone().map(|timed| timing.table(&timed))).into()
}

/// The button and the verdict alone.
pub fn verdict(edits: Edits) -> View {
    Timing::of(edits).verdict()
}

impl Timing {
    fn of(edits: Edits) -> Self {
        let replay = edits.session.replay;
        edits.session.shared(|| {
            let timing = Self {
                edits,
                is_running: create_signal(false),
                progress: create_signal(None),
                timed: create_signal(None),
                failure: create_signal(None),
            };
            // Under way, it starts again whenever the edits or the replay change.
            create_effect(move || {
                replay.track();
                timing.failure.set(None);
                if timing.is_running.get() {
                    spawn_local_scoped(async move {
                        let outcome = timing.measure().await;
                        timing.is_running.set(false);
                        timing.failure.set(outcome.err());
                    });
                }
            });
            timing
        })
    }

    async fn measure(self) -> Result<()> {
        let replay = self.edits.session.replay;
        let replies = replay.request(Command::Edits(edits::Command::Time { pairs: DEFAULT_PAIRS })).await?;
        let rows = match replies.reporting(self.progress).last().await?.0 {
            Reply::Edits(edits::Reply::Timed(rows)) => rows,
            other => return Err(unexpected(&other)),
        };
        let device = replay.ready_device().map(|device| device.name).unwrap_or_default();
        self.timed.set(Some(Rc::new(Timed { revision: replay.revision.get(), device, rows })));
        Ok(())
    }

    /// Why nothing can be timed. It is tracked.
    fn obstacle(self) -> Option<String> {
        let replay = self.edits.session.replay;
        let on_cpu = replay.is_on_cpu().then(|| "The cpu device gives no GPU times.".into());
        let has_none = self.edits.applier.in_force.with(Vec::is_empty).then(|| "No edit is in use.".into());
        replay.absence().or(on_cpu).or(has_none)
    }

    /// It is tracked.
    fn is_stale(self, timed: &Timed) -> bool {
        timed.revision != self.edits.session.replay.revision.get()
    }

    /// The selected event's pass comes first. It is tracked.
    fn in_order(self, timed: &Timed) -> Vec<&TimeChange> {
        let eid = self.edits.session.eid.get();
        let rank = |it: &TimeChange| {
            let is_frame = it.row.per == Per::Frame;
            let is_selected = !is_frame && (it.row.eid..=it.row.last).contains(&eid);
            (!is_selected, !is_frame, !it.is_edited)
        };
        let mut rows: Vec<_> = timed.rows.iter().collect();
        rows.sort_by(|a, b| rank(a).cmp(&rank(b)).then(b.change.abs().total_cmp(&a.change.abs())));
        rows
    }

    fn verdict(self) -> View {
        let is_running = self.is_running;
        let start = button(
            move || if is_running.get() { "Stop" } else { "Time the edits" },
            move || {
                is_running.set(!is_running.get());
            },
        );
        let start = start
            .title(format!("Run the frame {DEFAULT_PAIRS} times with the edits and without, in turn"))
            .disabled(move || !is_running.get() && self.obstacle().is_some());
        let words = move || match (self.failure.get_clone(), self.timed.get_clone()) {
            _ if is_running.get() => progress_bar(*self.progress),
            (Some(cause), _) => failure(&cause),
            (None, None) => txt("muted", self.obstacle().unwrap_or_default()).into(),
            (None, Some(timed)) => {
                let stale = self.is_stale(&timed).then(|| View::from(txt("badge warn", "Earlier edits")));
                let first = self.in_order(&timed).first().map(|&it| txt(colour(it), printable(&timing_sentence(it))));
                (stale, " ", first.map(View::from)).into()
            }
        };
        let words = el("grow").attr("role", "status").children(words);
        el("verdict").flag("aria-busy", move || is_running.get()).children((start, words)).into()
    }

    fn table(self, timed: &Timed) -> View {
        let session = self.edits.session;
        let number = |class, text: String| View::from(tags::td().class("number").children(txt(class, text)));
        let row = |it: &TimeChange| -> View {
            let [least, most] = it.interval.map(time_change);
            let name = event_link(session, it.row.eid, printable(&it.row.name));
            let mark = it.is_edited.then(|| View::from(txt("edit-mark", "✎").title("An edit changes its own work")));
            let cells = (
                tags::td().children((name, mark)),
                number("", text::seconds(it.original.median)),
                number("", text::seconds(it.edited.median)),
                number(colour(it), time_change(it.change)),
                number("muted", format!("{least} to {most}")),
            );
            tags::tr().children(cells).into()
        };
        let title = |name| View::from(tags::th().class("number").children(name));
        let titles =
            (tags::th().children("Pass"), Vec::from(["Original", "Edited", "Change", "95% interval"].map(title)));
        let rows: Vec<_> = self.in_order(timed).into_iter().take(LISTED).map(row).collect();
        let unlisted = timed.rows.len() - rows.len();
        let rest = if unlisted > 0 { format!(" {unlisted} other passes are not listed.") } else { String::new() };
        let table = tags::table()
            .class(if self.is_stale(timed) { "times stale" } else { "times" })
            .children((tags::thead().children(tags::tr().children(titles)), tags::tbody().children(rows)));
        let method = format!("Medians of {DEFAULT_PAIRS} pairs of runs on {}.{rest}", timed.device);
        (table, tags::p().class("muted").children(method)).into()
    }
}

fn colour(change: &TimeChange) -> &'static str {
    match change.verdict() {
        Verdict::Faster => "good",
        Verdict::Slower => "bad",
        Verdict::Unclear => "",
    }
}
