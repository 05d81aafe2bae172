//! The pane that lists the frame: its events as a tree, or the file's chunks.

mod calls;
pub mod filter;
mod go_to;
pub mod problems;
mod rows;
mod selection;
mod settings;
mod steps;
mod toolbar;

use rdc_session::queries::events::{Count, Listing, Move, Row, Rows, Subject};

use self::settings::Settings;
use crate::{prelude::*, session::Store};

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
    settings: Settings,
    listing: ReadSignal<Listing>,
    /// It notifies when the worker has new counters for the search's filter.
    supplied: Signal<()>,
    count: Loaded<Counted>,
    list: List,
    rows: Window<Row>,
    /// The row before which the selected event would be, if it were listed.
    gap: Signal<Option<u32>>,
    /// The key presses that have not taken effect yet, oldest first.
    moves: Signal<Vec<Move>>,
    /// For tasks that outlive the row or the button that began them.
    store: Store,
}

struct Counted {
    listing: Listing,
    rows: u32,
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

/// Changes `place` so that it shows an event or a chunk.
fn select(session: Session, place: &mut Place, subject: Subject) {
    match subject {
        Subject::Event(eid) => place.select(eid),
        Subject::Chunk(chunk) => {
            place.chunk = Some(chunk);
            if !untrack(|| session.shows(Panel::Event) || session.shows(Panel::State)) {
                place.panel = Panel::Event;
            }
        }
    }
}

fn frame(session: Session) -> View {
    let settings = Settings::of(session);
    let listing = create_selector(move || settings.listing());
    let progress = create_signal(None);
    let supplied = create_signal(());
    let count = load(move || {
        supplied.track();
        session.extent.track();
        progress.set(None);
        let (worker, listing) = (session.worker(), listing.get_clone());
        async move {
            let query = Count { listing: listing.clone() };
            let rows = worker.ask_with_progress(query, move |at| progress.set(Some(at))).await?;
            Ok(Counted { listing, rows })
        }
    });
    let list = List::new(move || count.get().map_or(0, |count| count.rows)).keep_place(settings.first_row);
    let rows = list.window(move |rows| {
        supplied.track();
        session.ask(Rows { listing: listing.get_clone(), rows })
    });
    let (gap, moves) = (create_signal(None), create_signal(Vec::new()));
    let navigator =
        Navigator { session, settings, listing, supplied, count, list, rows, gap, moves, store: Store::here() };
    list.on_pick(move |row, is_click| navigator.choose(row, is_click));
    list.on_move(move |rows| navigator.press(Move::Rows(rows)));
    let is_locating = navigator.follow_selection();
    on_mount(move || {
        if document().active_element() == document().body().map(Into::into) {
            list.focus();
        }
    });

    let message = move || match (count.outcome.get_clone(), rows.0.outcome.get_clone()) {
        _ if count.is_busy.get() && progress.with(Option::is_some) => progress_bar(*progress),
        (Some(Err(cause)), _) | (_, Some(Err(cause))) => failure(&cause),
        _ => View::new(),
    };
    let body = count.marking(rows.0.marking(navigator.tree()));
    tags::nav()
        .class("navigator stack")
        .flag("aria-busy", move || is_locating.get() || !moves.with(Vec::is_empty))
        .children((navigator.toolbar(), message, body))
        .into()
}
