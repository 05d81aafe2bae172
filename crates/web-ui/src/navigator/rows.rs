//! The tree's columns, and what each row shows.

use std::borrow::Cow;

use rdc_session::queries::events::{Move, PassImage, Row, Show, Subject};
use sycamore::web::tags::HtmlDiv;
use web_sys::{Element, KeyboardEvent, PointerEvent};

use super::{CounterCell, CounterColumn, Navigator};
use crate::{
    later,
    panels::{notes, profiler},
    prelude::*,
};

impl Navigator {
    pub(super) fn tree(self) -> HtmlDiv {
        let is_of_chunks = create_selector(move || self.settings.show.get() == Show::Chunks);
        let columns =
            create_memo(move || if is_of_chunks.get() { Vec::new() } else { profiler::columns(self.session) });
        let title =
            |class, text: String| View::from(el(class).attr("role", "columnheader").title(text.clone()).children(text));
        let titles = move || {
            let number = title("cell number", if is_of_chunks.get() { "Chunk" } else { "EID" }.into());
            let counters = columns.get_clone().into_iter().map(|column| title("cell number", column.title));
            [number, title("cell", "Name".into())].into_iter().chain(counters).collect::<Vec<_>>()
        };
        let header = el("row header").attr("role", "row").children(titles);
        let tracks =
            move || format!("--columns: var(--eid) minmax(130px, 1fr){}", " 84px".repeat(columns.with(Vec::len)));
        let tree = self
            .list
            .frame("treegrid", "Events", Some(header.into()), move |index, element| self.fill(index, element, columns));
        tree.css(tracks).attr("data-key", "e").on(on::keydown, move |event| self.key(&event))
    }

    fn key(self, event: &KeyboardEvent) {
        match event.key().as_str() {
            "ArrowRight" => self.press(Move::Open),
            "ArrowLeft" => self.press(Move::Close),
            "Escape" => return self.settings.filter(self.settings.show.get(), ""),
            _ => return,
        }
        event.prevent_default();
    }

    fn fill(self, index: u32, element: HtmlDiv, columns: ReadSignal<Vec<CounterColumn>>) -> HtmlDiv {
        let row = self.rows.row(index);
        let attribute =
            move |read: fn(&Row) -> Option<String>| move || row.with(|row| read(row.as_ref()?).map(Cow::from));
        // A gap after the last row is drawn under that.
        let gap = move || match self.gap.get()? {
            gap if gap == index => Some(Cow::from("before")),
            gap if gap == index + 1 && gap == self.list.count.get() => Some(Cow::from("after")),
            _ => None,
        };
        let toggle = move |_| {
            if let Some(branch) = row.with(|row| row.as_ref()?.branch) {
                self.toggle(branch.fold);
            }
        };
        let counters = move || {
            let row = row.get_clone();
            columns.get_clone().iter().map(|column| counter_cell(column, row.as_ref())).collect::<Vec<_>>()
        };
        element
            .attr("role", "row")
            .attr("data-kind", attribute(|row| Some(row.kind.clone())))
            .attr("aria-level", attribute(|row| Some((row.depth + 1).to_string())))
            .attr("aria-expanded", attribute(|row| Some(row.branch?.is_open.to_string())))
            .attr("data-gap", gap)
            .on(on::dblclick, toggle)
            .children((move || row.get_clone().map(|row| untrack(|| self.cells(row))), counters))
    }

    fn cells(self, row: Row) -> View {
        let (session, branch) = (self.session, row.branch);
        let toggle = move || branch.into_iter().for_each(|branch| self.toggle(branch.fold));
        let cell = el("cell main").attr("role", "gridcell").children((
            twisty(row.depth, branch.map(|branch| branch.is_open), toggle),
            row.image.map(|image| thumbnail(session, image)),
            label(session, &row),
        ));
        (el("cell number muted").attr("role", "gridcell").children(number(&row)), cell).into()
    }
}

/// A provisional ID is the least that the event's ID can be.
pub(super) fn number(row: &Row) -> String {
    let sign = if row.is_provisional { "≥" } else { "" };
    row.number.map(|number| format!("{sign}{number}")).unwrap_or_default()
}

/// A row's name and arguments, with its marks. Its cell must be of the class `main`.
pub(super) fn label(session: Session, row: &Row) -> View {
    let work = work(row);
    let title = [row.name.as_str(), &work, &row.arguments].into_iter().filter(|part| !part.is_empty());
    let title = title.collect::<Vec<_>>().join("\n");
    let bookmark = row.bookmark.as_ref().map(|note| View::from(txt("bookmark", "★").title(format!("Bookmark {note}"))));
    let own_mark = match row.subject {
        Subject::Event(eid) if row.number.is_some() => Some(notes::event_mark(session, eid)),
        _ => None,
    };
    let text = tags::span().class("label").title(title).children((
        txt("name", row.name.clone()),
        bookmark,
        own_mark,
        (!work.is_empty()).then(|| View::from(txt("work", work))),
        txt("arguments", row.arguments.clone()),
    ));
    let covered = row.covers.clone();
    let edited = covered.clone();
    let edit_marks = later::extra(move |later| (later.edit_marks)(session, edited.clone()));
    (text, edit_marks, later::extra(move |later| (later.problem_marks)(session, covered.clone()))).into()
}

/// Such as `12 draws, 1 dispatch`. A region around one draw has the plainer row for saying nothing.
fn work(row: &Row) -> String {
    if row.number.is_some() && row.draws + row.dispatches < 2 {
        return String::new();
    }
    let counts = [(row.draws, "draw", "draws"), (row.dispatches, "dispatch", "dispatches")];
    let present = counts.into_iter().filter(|&(count, ..)| count > 0);
    let parts = present.map(|(count, one, many)| text::counted(count.into(), one, many));
    match parts.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => "no draws".into(),
        some => some,
    }
}

/// Under the pointer it grows, fixed to the window so that the list does not clip it.
fn thumbnail(session: Session, PassImage { eid, of }: PassImage) -> View {
    let corner = create_signal(String::new());
    let grow = move |event: PointerEvent| {
        if let Some(slot) = event.current_target() {
            let area = slot.unchecked_into::<Element>().get_bounding_client_rect();
            corner.set(format!("--left: {}px; --top: {}px", area.right(), area.top()));
        }
    };
    let has_replay = create_selector(move || session.replay.absence().is_none());
    View::from_dynamic(move || {
        has_replay.get().then(|| {
            let picture = untrack(|| later::extra(move |later| (later.pass_thumbnail)(session, eid, of)));
            let slot = el("preview").css(move || corner.get_clone()).on(on::pointerenter, grow);
            View::from(slot.children(tags::div().children(picture)))
        })
    })
}

fn counter_cell(column: &CounterColumn, row: Option<&Row>) -> View {
    let cell = el("cell number counter").attr("role", "gridcell");
    match row.and_then(|row| (column.cell)(row)) {
        Some(CounterCell { text, share, hint }) => {
            cell.title(hint).css(move || format!("--bar: {}%", share * 100.0)).children(text).into()
        }
        None => cell.into(),
    }
}
