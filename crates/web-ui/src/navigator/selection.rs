//! Keeps the tree's cursor on the selection, and that in sight unless the user has left it.

use rdc_session::queries::events::{Fold, Folds, Locate, Located, Position, Rows};

use super::{Navigator, settings::Selection};
use crate::prelude::*;

impl Navigator {
    /// Gives whether the selection's row is being looked for.
    pub(super) fn follow_selection(self) -> ReadSignal<bool> {
        let selection = create_selector(move || self.settings.selection());
        let located = load(move || {
            let (Selection { subject, is_pass, .. }, listing) = (selection.get(), self.listing.get_clone());
            // The list can scroll to a row only once it has its length.
            let is_counted = self.count.get().is_some_and(|count| count.listing == listing);
            let located = self.session.ask(Locate { listing, subject, is_pass });
            async move { Ok(if is_counted { Some(located.await?) } else { None }) }
        });
        let previous = create_signal(None);
        create_effect(on((located.outcome, self.list.height), move || match located.outcome.get_clone() {
            _ if located.is_busy.get() => (),
            Some(Ok(found)) => {
                let Some(found) = *found else { return };
                let selection = selection.get();
                self.show(selection, found, previous.get() != Some(selection.subject));
                if !matches!(found, Located::Under { .. }) {
                    previous.set(Some(selection.subject));
                }
            }
            Some(Err(cause)) => self.session.app.report(cause),
            None => (),
        }));
        self.list.on_scroll(move || {
            let is_scrolled = !self.is_selection_in_sight();
            self.settings.change_selection(|selection| selection.is_scrolled = is_scrolled);
        });
        located.is_busy
    }

    fn show(self, mut selection: Selection, located: Located, is_new: bool) {
        match located {
            Located::Under { fold, .. } if !selection.is_folded => {
                return self.settings.set_folds(self.toggled(fold));
            }
            Located::Under { .. } => (),
            _ => selection.is_folded = false,
        }
        self.place_cursor(located);
        // A search's results are read from their top, and not from where the selection is missing.
        let row = self.list.cursor.get().or(self.gap.get().filter(|_| is_new));
        match row.filter(|_| !selection.is_scrolled) {
            Some(row) => self.list.reveal(row),
            None => selection.is_scrolled = located != Located::Nowhere && !self.is_selection_in_sight(),
        }
        self.settings.set_selection(selection);
    }

    pub(super) fn place_cursor(self, located: Located) {
        let (cursor, gap) = match located {
            Located::At(row) | Located::Under { row, .. } => (Some(row), None),
            Located::Before(row) => (None, Some(row)),
            Located::Nowhere => (None, None),
        };
        self.list.cursor.set(cursor);
        self.gap.set(gap);
    }

    fn is_selection_in_sight(self) -> bool {
        self.list.cursor.get().or(self.gap.get()).is_some_and(|row| self.list.is_in_sight(row))
    }

    fn toggled(self, fold: Fold) -> Folds {
        let mut folds = self.listing.get_clone_untracked().folds;
        folds.toggle(fold);
        folds
    }

    /// Opens or closes a row for the mouse.
    pub(super) fn toggle(self, fold: Fold) {
        self.refold(self.toggled(fold));
    }

    /// Opens and closes rows, also around the selection, and leaves the list where it is.
    pub(super) fn refold(self, folds: Folds) {
        batch(|| {
            self.settings.set_folds(folds);
            self.settings.change_selection(|selection| {
                selection.is_folded = true;
                selection.is_scrolled = true;
            });
        });
    }

    pub(super) fn choose(self, index: u32, is_click: bool) {
        if let Some(row) = self.rows.get(index) {
            self.gap.set(None);
            return self.select(row.position(), is_click);
        }
        self.store.spawn(async move {
            let query = Rows { listing: self.listing.get_clone(), rows: index..index + 1 };
            match self.session.ask(query).await.as_deref() {
                Ok([row]) if self.list.cursor.get() == Some(index) => self.select(row.position(), is_click),
                Ok(_) => (),
                Err(cause) => self.session.app.report(cause.clone()),
            }
        });
    }

    /// Back returns from a jump, and passes over any other move.
    pub(super) fn select(self, position: Position, is_jump: bool) {
        let change = |place: &mut Place| {
            super::select(self.session, place, position.subject);
            self.settings.set_selection(Selection::at(position));
        };
        self.session.go_or_step(is_jump, change);
    }
}
