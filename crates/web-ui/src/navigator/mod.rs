//! The pane that lists the frame: its events as a tree, or the file's chunks.

mod calls;
mod toolbar;

use rdc_session::queries::events::{Branch, Count, Fold, Listing, Locate, Located, Parent, Row, Rows, Show, Subject};
use sycamore::web::tags::HtmlDiv;
use web_sys::KeyboardEvent;

use crate::{panels::profiler, prelude::*};

/// A column of the event tree that shows a measurement.
#[derive(Clone)]
pub struct CounterColumn {
    pub title: String,
    pub cell: CellOfRow,
}

type CellOfRow = Rc<dyn Fn(&Row) -> Option<CounterCell>>;

pub struct CounterCell {
    /// With its unit.
    pub text: String,
    /// The length of the bar behind it, from 0 to 1.
    pub share: f64,
    /// How it was measured.
    pub hint: String,
}

#[derive(Clone, Copy)]
struct Navigator {
    session: Session,
    listing: Signal<Listing>,
    list: List,
    rows: Window<Row>,
    /// The row before which the selected event would be, if it were listed.
    gap: Signal<Option<u32>>,
    /// What the user last chose in the list, which therefore needs no finding.
    chosen: Signal<Option<Subject>>,
}

pub fn view(session: Session) -> View {
    let number_width = move || {
        let extent = session.extent.get();
        format!("--eid: calc({}ch + 14px)", extent.last_eid.max(extent.chunks).max(10_000).ilog10() + 1)
    };
    el("stack")
        .css(number_width)
        .children(split("calls", Axis::Column, 0.8, frame(session), calls::view(session)))
        .into()
}

fn select(session: Session, subject: Subject, is_click: bool) {
    let describes_chunks = untrack(|| session.shows(Panel::Event) || session.shows(Panel::State));
    let change = |place: &mut Place| match subject {
        Subject::Event(eid) => place.select(eid),
        Subject::Chunk(chunk) => {
            place.chunk = Some(chunk);
            place.panel = if describes_chunks { place.panel } else { Panel::Event };
        }
    };
    if is_click { session.go(change) } else { session.step(change) }
}

/// A provisional ID is the least that the event's ID can be.
fn number(row: &Row) -> String {
    let sign = if row.is_provisional { "≥" } else { "" };
    row.number.map(|number| format!("{sign}{number}")).unwrap_or_default()
}

fn frame(session: Session) -> View {
    let listing = create_signal(Listing::default());
    let progress = create_signal(None);
    let count = load(move || {
        session.extent.track();
        progress.set(None);
        let (worker, query) = (session.worker(), Count { listing: listing.get_clone() });
        async move { worker.ask_with_progress(query, move |at| progress.set(Some(at))).await }
    });
    let list = List::new(move || count.get().map_or(0, |count| *count));
    let rows = list.window(move |rows| session.ask(Rows { listing: listing.get_clone(), rows }));
    let navigator = Navigator { session, listing, list, rows, gap: create_signal(None), chosen: create_signal(None) };
    list.on_pick(move |row, is_click| navigator.choose(row, is_click));
    navigator.follow_selection();
    let message = move || match count.outcome.get_clone() {
        _ if count.is_busy.get() && progress.with(Option::is_some) => progress_bar(*progress),
        Some(Err(cause)) => failure(&cause),
        Some(Ok(count)) if *count == 0 => tags::p().class("nothing").children("Nothing matches.").into(),
        _ => View::new(),
    };
    let body = count.marking(rows.0.marking(navigator.tree()));
    tags::nav().class("navigator stack").children((toolbar::view(session, listing), message, body)).into()
}

impl Navigator {
    fn tree(self) -> HtmlDiv {
        let is_of_chunks = create_selector(move || self.listing.with(|listing| listing.show == Show::Chunks));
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
            move || format!("--columns: var(--eid) minmax(150px, 1fr){}", " 84px".repeat(columns.with(Vec::len)));
        let fill = move |index, element: HtmlDiv| {
            let row = self.rows.row(index);
            let attribute = move |read: fn(&Row) -> Option<String>| {
                move || row.with(|row| read(row.as_ref()?).map(std::borrow::Cow::from))
            };
            element
                .attr("role", "row")
                .attr("data-kind", attribute(|row| Some(row.kind.clone())))
                .attr("aria-level", attribute(|row| Some((row.depth + 1).to_string())))
                .attr("aria-expanded", attribute(|row| Some(row.branch?.is_open.to_string())))
                .bool_attr("data-gap", move || self.gap.get() == Some(index))
                .on(on::dblclick, move |_| {
                    row.with(|row| row.as_ref()?.branch).into_iter().for_each(|branch| self.toggle(branch.fold))
                })
                .children((
                    move || row.get_clone().map(|row| self.cells(row)),
                    move || {
                        let row = row.get_clone();
                        columns.get_clone().iter().map(|column| counter_cell(column, row.as_ref())).collect::<Vec<_>>()
                    },
                ))
        };
        let tree = self.list.frame("treegrid", "Events", Some(header.into()), fill);
        tree.css(tracks).attr("data-key", "e").on(on::keydown, move |event| self.key(&event))
    }

    fn cells(self, row: Row) -> View {
        let number = number(&row);
        let Row { depth, branch, name, arguments, bookmark, .. } = row;
        let toggle = move || branch.into_iter().for_each(|branch| self.toggle(branch.fold));
        let bookmark = bookmark.map(|note| View::from(txt("bookmark", "★").title(format!("Bookmark {note}"))));
        let cell = el("cell").attr("role", "gridcell").title(format!("{name} {arguments}")).children((
            twisty(depth, branch.map(|branch| branch.is_open), toggle),
            txt("name", name),
            bookmark,
            txt("arguments", arguments),
        ));
        (el("cell number muted").attr("role", "gridcell").children(number), cell).into()
    }

    fn toggle(self, fold: Fold) {
        self.listing.update(|listing| listing.folds.toggle(fold));
    }

    fn key(self, event: &KeyboardEvent) {
        let Some(cursor) = self.list.cursor.get() else { return };
        match (event.key().as_str(), self.rows.get(cursor).and_then(|row| row.branch)) {
            ("ArrowRight", Some(Branch { fold, is_open: false }))
            | ("ArrowLeft", Some(Branch { fold, is_open: true })) => self.toggle(fold),
            ("ArrowRight", Some(_)) => self.list.pick(cursor + 1, false),
            ("ArrowLeft", _) => self.session.spawn(async move {
                let parent = Parent { listing: self.listing.get_clone(), row: cursor };
                if let Ok(Some(parent)) = self.session.ask(parent).await {
                    self.list.pick(parent, false);
                }
            }),
            _ => return,
        }
        event.prevent_default();
    }

    fn choose(self, index: u32, is_click: bool) {
        let take = move |subject| {
            self.gap.set(None);
            self.chosen.set(Some(subject));
            select(self.session, subject, is_click);
        };
        match self.rows.get(index) {
            Some(row) => take(row.subject),
            None => self.session.spawn(async move {
                let query = Rows { listing: self.listing.get_clone(), rows: index..index + 1 };
                let rows = self.session.ask(query).await.unwrap_or_default();
                rows.first().filter(|_| self.list.cursor.get() == Some(index)).inspect(|row| take(row.subject));
            }),
        }
    }

    /// Keeps the cursor on the selection, when either that or the rows change.
    fn follow_selection(self) {
        let session = self.session;
        let subject = create_selector(move || session.place.get().subject());
        let filter = create_selector(move || self.listing.with(|listing| (listing.show, listing.search.clone())));
        // The list opens at its top, although the frame's end is selected.
        let revealed = create_signal((subject.get_untracked(), filter.get_clone_untracked()));
        load(move || {
            let (subject, listing, filter) = (subject.get(), self.listing.get_clone(), filter.get_clone());
            let is_chosen = self.chosen.take_silent() == Some(subject);
            let located = session.ask(Locate { listing, subject });
            async move {
                if is_chosen {
                    revealed.set((subject, filter));
                    return Ok(());
                }
                let (cursor, gap) = match located.await? {
                    Located::Under { fold, .. } if revealed.with(|was| was.0 != subject) => {
                        self.toggle(fold);
                        return Ok(());
                    }
                    Located::At(row) | Located::Under { row, .. } => (Some(row), None),
                    Located::Before(row) => (None, Some(row)),
                    Located::Nowhere => (None, None),
                };
                self.list.cursor.set(cursor);
                self.gap.set(gap);
                let was = revealed.replace((subject, filter.clone()));
                if was.0 != subject {
                    cursor.or(gap).inspect(|&row| self.list.reveal(row));
                } else if was.1 != filter {
                    self.list.reveal(cursor.filter(|_| session.panel.get() != Panel::Overview).unwrap_or(0));
                }
                Ok(())
            }
        });
    }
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
