//! The diff panel: the open capture (A) against a second one (B).

mod changes;
mod comparing;
mod replayed;

use rdc_views::diff::{Comparison, Place as Pair};
use web_sys::File;

pub use self::comparing::Compare;
use self::comparing::{Against, Step};
use crate::{app::file_button, prelude::*};

/// A file was dropped to be compared with the open capture. The page then shows this panel.
pub fn compare_with(session: Session, file: File) {
    second_file(session).set(Some(file));
}

/// What a diff puts in the top bar.
pub fn toolbar(_session: Session) -> View {
    View::new()
}

/// Apart from [`Against`], whose code comes later.
fn second_file(session: Session) -> Signal<Option<File>> {
    session.shared(|| create_signal(None))
}

pub fn view(session: Session) -> View {
    let against = Against::of(session);
    let choose = move || file_button("Compare with…", move |file| compare_with(session, file));
    View::from_dynamic(move || {
        let Some(file) = against.file.get_clone() else {
            return empty(("Drop a second capture here, to see what differs from this one. ", choose()));
        };
        let name = |side, file: &File| View::from((txt("badge", side), txt("file", file.name())));
        let names = (name("A", &session.file.get_clone_untracked()), name("B", &file));
        let toolbar =
            el("toolbar").children((names, el("grow"), choose(), button("Close", move || against.file.set(None))));
        let body = move || {
            let found = against.comparison.ready(|found| untrack(|| findings(session, against, found)));
            found.unwrap_or_else(|| el("empty").children(unfinished(against.comparison, "Comparing…")).into())
        };
        (toolbar, body).into()
    })
}

/// A step that has no result: its failure, or its progress with a button that stops it. It is tracked.
fn unfinished<T>(step: Step<T>, doing: &'static str) -> View {
    if step.is_stopped.get() {
        let again = button("Start again", move || step.is_stopped.set(false));
        return el("step").children((txt("muted", "Stopped."), again)).into();
    }
    if let (false, Some(Err(cause))) = (step.result.is_busy.get(), step.result.outcome.get_clone()) {
        return failure(&cause);
    }
    let stop = button("Stop", move || step.is_stopped.set(true));
    el("step").attr("aria-busy", "true").children((txt("muted", doing), progress_bar(*step.progress), stop)).into()
}

fn findings(session: Session, against: Against, found: &Comparison) -> View {
    let notes: Vec<_> = found.diff.notes.iter().map(|note| notice(note.clone())).collect();
    let links = Links { session, provisional_after: found.provisional_after };
    let diff = found.diff.clone();
    let problems = View::from_dynamic(move || {
        let mut diff = diff.clone();
        // Both replays have then run their whole frames.
        if let Some(second) = against.pictures.ready(|_| ()).and(against.replay.ready(|it| it.notes)) {
            diff.add_replay_notes([&session.replay.notes.get_clone_untracked(), &second.get_clone_untracked()]);
        }
        let same = diff.same.then(|| View::from(tags::p().class("same good").children("The frames are the same.")));
        View::from((same, untrack(|| changes::problems(links, diff.problems))))
    });
    let changes = section("Changes", (problems, changes::view(links, found.diff.changes.clone())));
    let totals = section("Totals", figures("Totals", found.diff.totals.iter().map(|total| total.cells())));
    let side = el("side").children((replayed::view(session, against), totals));
    (notes, el("scroll").children(el("columns").children((changes, side)))).into()
}

/// Rows of a name, its value in each capture, and their difference.
fn figures(label: &'static str, rows: impl Iterator<Item = [String; 4]>) -> View {
    let class = |column| if column == 0 { "" } else { "number" };
    let titles = ["", "A", "B", "Change"]
        .into_iter()
        .enumerate()
        .map(|(at, title)| tags::th().class(class(at)).children(title).into());
    let row = |cells: [String; 4]| {
        let row = tags::tr().class(if matches!(&*cells[3], "" | "noise") { "muted" } else { "" });
        let cells = cells.into_iter().enumerate().map(|(at, cell)| tags::td().class(class(at)).children(cell).into());
        row.children(cells.collect::<Vec<View>>()).into()
    };
    let head = tags::thead().children(tags::tr().children(titles.collect::<Vec<View>>()));
    tags::table()
        .attr("aria-label", label)
        .children((head, tags::tbody().children(rows.map(row).collect::<Vec<View>>())))
        .into()
}

/// Shows the events of both captures.
#[derive(Clone, Copy)]
struct Links {
    session: Session,
    provisional_after: [Option<Eid>; 2],
}

impl Links {
    /// Only A's events can be selected, as only A is open.
    fn to(self, pair: Pair) -> View {
        let label = match (pair.a.map(|eid| self.id(0, eid)), pair.b.map(|eid| self.id(1, eid))) {
            (Some(a), Some(b)) if a != b => format!("{a} → {b}"),
            (Some(a), _) => a,
            (None, b) => format!("{} in B", b.unwrap_or_default()),
        };
        match pair.a {
            Some(eid) => event_link(self.session, eid, label),
            None => txt("", label).into(),
        }
    }

    /// A provisional ID is the least that the event's ID can be.
    fn id(self, side: usize, eid: Eid) -> String {
        let sign = if self.provisional_after[side].is_some_and(|call| eid > call) { "≥" } else { "" };
        format!("{sign}{eid}")
    }
}
