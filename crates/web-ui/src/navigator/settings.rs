//! The user's choices in the event tree, which the address and links carry.

use rdc_session::queries::events::{Folds, Listing, Position, Show, Subject};

use crate::prelude::*;

#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub show: Signal<Show>,
    pub search: Signal<String>,
    pub first_row: Signal<u32>,
    folds: Signal<Folds>,
    /// Those of a narrowed listing, so that the frame's own outlive a search.
    result_folds: Signal<Folds>,
    selection: Signal<Option<Selection>>,
    session: Session,
}

/// The selected event or chunk, and how the user has left it. Unless that says otherwise, its row is kept in sight.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Selection {
    pub subject: Subject,
    /// It was chosen by the row of its pass.
    pub is_pass: bool,
    /// A row around it has been closed.
    pub is_folded: bool,
    /// It has been scrolled out of sight.
    pub is_scrolled: bool,
}

impl Selection {
    pub fn at(Position { subject, is_pass }: Position) -> Self {
        Self { subject, is_pass, is_folded: false, is_scrolled: false }
    }

    pub fn position(self) -> Position {
        Position { subject: self.subject, is_pass: self.is_pass }
    }

    fn plain(subject: Subject) -> Self {
        Self::at(Position { subject, is_pass: false })
    }
}

impl Settings {
    pub fn of(session: Session) -> Self {
        // A capture whose API is not decoded has chunks and no events.
        let show = if session.extent.get_untracked().last_eid == 0 { Show::Chunks } else { Show::Actions };
        Self {
            show: session.setting("tree.show", show),
            search: session.setting("tree.search", String::new()),
            first_row: session.setting("tree.row", 0),
            folds: session.setting("tree.folds", Folds::default()),
            result_folds: session.setting("tree.result_folds", Folds::default()),
            selection: session.setting("tree.selection", None),
            session,
        }
    }

    /// It is tracked.
    pub fn listing(self) -> Listing {
        let mut listing = Listing { show: self.show.get(), search: self.search.get_clone(), folds: Folds::default() };
        listing.folds = self.folds_of(&listing).get_clone();
        listing
    }

    pub fn set_folds(self, folds: Folds) {
        let listing = untrack(|| self.listing());
        if listing.folds != folds {
            self.folds_of(&listing).set(folds);
        }
    }

    fn folds_of(self, listing: &Listing) -> Signal<Folds> {
        if listing.is_narrowed() { self.result_folds } else { self.folds }
    }

    /// Lists other events, from the top unless the selection is among them.
    pub fn filter(self, show: Show, search: &str) {
        if self.show.get_untracked() == show && self.search.with_untracked(|current| current == search) {
            return;
        }
        // The overview is about no event, so none is worth scrolling to.
        let is_scrolled = self.session.panel.get_untracked() == Panel::Overview;
        batch(|| {
            self.show.set(show);
            self.search.set(search.into());
            self.result_folds.set(Folds::default());
            self.first_row.set(0);
            self.change_selection(|selection| selection.is_scrolled = is_scrolled);
        });
    }

    /// It is tracked.
    pub fn selection(self) -> Selection {
        let subject = self.session.place.get().subject();
        self.selection.get().filter(|kept| kept.subject == subject).unwrap_or(Selection::plain(subject))
    }

    pub fn set_selection(self, selection: Selection) {
        let kept = Some(selection).filter(|&selection| selection != Selection::plain(selection.subject));
        if self.selection.get_untracked() != kept {
            self.selection.set(kept);
        }
    }

    pub fn change_selection(self, change: impl FnOnce(&mut Selection)) {
        let mut selection = untrack(|| self.selection());
        change(&mut selection);
        self.set_selection(selection);
    }
}
