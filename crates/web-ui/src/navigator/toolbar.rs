//! Search, filters, and ways to jump.

use std::ops::Range;

use rdc_core::frame::Kind;
use rdc_session::queries::events::{Folds, Listing, Move, Preset, Show, Tallied, Tally};
use sycamore::web::tags::HtmlButton;
use web_sys::KeyboardEvent;

use super::{Navigator, filter::Search};
use crate::{later, prelude::*};

const TYPING_PAUSE_MS: i32 = 150;

const SEARCH_HINT: &str = "Search names, arguments and the resources that events use (/), or type a filter such as \
    kind == draw and vertices > 1000. Enter goes to the next result";

const SHOWS: [(Show, &str); 8] = [
    (Show::Actions, "Actions"),
    (Show::Calls, "All calls"),
    (Show::Only(Kind::Draw), "Draws"),
    (Show::Only(Kind::Dispatch), "Dispatches"),
    (Show::Only(Kind::Clear), "Clears"),
    (Show::Only(Kind::Copy), "Copies"),
    (Show::Markers, "Markers"),
    (Show::Chunks, "Chunks"),
];

impl Navigator {
    pub(super) fn toolbar(self) -> View {
        let settings = self.settings;
        let shows = SHOWS.map(|(show, name)| (show, name.into())).into();
        let choose = move |show| settings.filter(show, &settings.search.get_clone());
        let refusal = create_signal(None);
        let search = Search {
            text: *settings.search,
            show: *settings.show,
            typed: create_signal(settings.search.get_clone_untracked()),
            supplied: self.supplied,
        };
        let jumps = el("jumps").children((
            later::extra(move |later| (later.filter_fields)(search)),
            self.go_to(refusal),
            icon(button("↑", move || self.press(Move::PreviousAction)), "Previous action (k)").attr("data-key", "k"),
            icon(button("↓", move || self.press(Move::NextAction)), "Next action (j)").attr("data-key", "j"),
            self.fold_all(),
            self.edit_actions(),
        ));
        let show = choice_of("Show", shows, move || settings.show.get(), choose);
        let refusal = move || refusal.get_clone().map(|cause: Failure| failure(&cause));
        let report = later::extra(move |later| (later.filter_report)(self.session, search));
        (el("toolbar").children((show, self.search(search.typed), jumps)), refusal, report, self.tally()).into()
    }

    fn search(self, typed: Signal<String>) -> View {
        let settings = self.settings;
        let filter = move || settings.filter(settings.show.get_untracked(), typed.get_clone_untracked().trim());
        // Back, a link and Escape in the list change the search too.
        create_effect(on(settings.search, move || {
            let search = settings.search.get_clone();
            if typed.with(|typed| typed.trim() != search) {
                typed.set(search);
            }
        }));
        let typing = load(move || {
            let is_cleared = typed.with(String::is_empty);
            async move {
                if !is_cleared {
                    sleep(TYPING_PAUSE_MS).await;
                }
                filter();
                Ok(())
            }
        });
        let enter = move |event: KeyboardEvent| {
            if matches!(event.key().as_str(), "Enter" | "ArrowDown") && !event.is_composing() {
                event.prevent_default();
                filter();
                self.list.focus();
                self.press(Move::NextAction);
            }
        };
        search_box("Search", typed)
            .title(SEARCH_HINT)
            .attr("data-key", "/")
            .flag("aria-busy", move || typing.is_busy.get())
            .on(on::keydown, enter)
            .into()
    }

    fn edit_actions(self) -> View {
        // The rows far from those in sight are not loaded, so the cursor's is remembered.
        let selected = create_signal(None::<Range<Eid>>);
        create_effect(move || match self.list.cursor.get().map(|cursor| self.rows.get(cursor)) {
            Some(Some(row)) => {
                selected.set(Some(row.events).filter(|events| !events.is_empty() && !row.is_provisional))
            }
            Some(None) if selected.get_clone_untracked().is_some_and(|it| it.contains(&self.session.eid.get())) => (),
            _ => selected.set(None),
        });
        later::extra(move |later| (later.edit_actions)(self.session, *selected))
    }

    fn fold_all(self) -> HtmlButton {
        let are_closed = move || self.listing.with(|listing| listing.folds.preset == Preset::Closed);
        let fold = move || self.refold(Folds::all(if are_closed() { Preset::Open } else { Preset::Closed }));
        icon(button(move || if are_closed() { "⊞" } else { "⊟" }, fold), "Close or open all rows")
    }

    /// The line that says how much was found.
    fn tally(self) -> View {
        let is_empty = create_selector(move || self.count.get().is_some_and(|count| count.rows == 0));
        let found = load(move || {
            // The count goes first, as it shows the search's progress.
            let listing = self.count.get().map(|count| count.listing.clone()).filter(Listing::is_search);
            let tally = listing.map(|listing| (listing.show, self.session.ask(Tally { listing })));
            async move {
                let Some((show, tally)) = tally else { return Ok(None) };
                Ok(Some(describe(show, tally.await?)))
            }
        });
        let line = move || {
            let text = match found.outcome.get_clone()? {
                _ if is_empty.get() => "Nothing matches.".into(),
                Ok(text) => (*text).clone()?,
                Err(cause) => return Some(failure(&cause)),
            };
            Some(View::from(tags::p().class("tally").attr("role", "status").children(text)))
        };
        found.marking(line)
    }
}

fn describe(show: Show, Tallied { found, draws, .. }: Tallied) -> String {
    let [found, draws] = [found, draws].map(u64::from);
    match (show, draws) {
        (Show::Chunks, _) => format!("{} found", text::counted(found, "chunk", "chunks")),
        (_, 0) => format!("{} found", text::counted(found, "event", "events")),
        _ if draws == found => format!("{} found", text::counted(draws, "draw", "draws")),
        _ => format!(
            "{} and {} found",
            text::counted(draws, "draw", "draws"),
            text::counted(found - draws, "other event", "other events")
        ),
    }
}

fn icon(button: HtmlButton, label: &'static str) -> HtmlButton {
    button.class("quiet").attr("aria-label", label).title(label)
}
