//! The diff panel: the open capture (A) against a second one (B).

mod changes;
mod comparing;
mod replayed;

use rdc_views::diff::{Diff, Place as Pair};
use web_sys::File;

use self::comparing::Against;
pub use self::comparing::Compare;
use crate::{app::file_button, prelude::*};

/// A file was dropped to be compared with the open capture. The page then shows this panel.
pub fn compare_with(session: Session, file: File) {
    second_file(session).set(Some(file));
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
        let body = move || match (against.comparison.is_busy.get(), against.comparison.outcome.get_clone()) {
            (false, Some(Err(cause))) => failure(&cause),
            (false, Some(Ok(ref found))) if let Some(found) = &**found => {
                untrack(|| findings(session, against, &found.diff))
            }
            _ => el("empty").attr("aria-busy", "true").children(("Comparing…", progress_bar(*against.progress))).into(),
        };
        (toolbar, body).into()
    })
}

fn findings(session: Session, against: Against, diff: &Diff) -> View {
    let notes: Vec<_> = diff.notes.iter().map(|note| notice(note.clone())).collect();
    let changes = match diff.same {
        true => tags::p().class("same good").children("The frames are the same.").into(),
        false => changes::view(session, diff.changes.clone()),
    };
    let totals = section("Totals", figures("Totals", diff.totals.iter().map(|total| total.cells())));
    let side = el("side").children((replayed::view(session, against), totals));
    (notes, el("scroll").children(el("columns").children((section("Changes", changes), side)))).into()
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

/// Only A's events can be selected, as only A is open.
fn pair_link(session: Session, pair: Pair) -> View {
    let label = match (pair.a, pair.b) {
        (Some(a), Some(b)) if a != b => format!("{a} → {b}"),
        (Some(a), _) => a.to_string(),
        (None, b) => format!("{} in B", b.unwrap_or(0)),
    };
    match pair.a {
        Some(eid) => event_link(session, eid, label),
        None => txt("", label).into(),
    }
}
