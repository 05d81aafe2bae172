//! The keys that move the selection. Presses queue up while the worker is busy, and each goes on from the one before.

use rdc_session::queries::events::{Move, Step, Stepped};

use super::Navigator;
use crate::prelude::*;

impl Navigator {
    pub(super) fn press(self, step: Move) {
        let is_idle = self.moves.with_untracked(Vec::is_empty);
        if is_idle && let Some(row) = self.row_at_hand(step) {
            return self.list.pick(row, false);
        }
        self.moves.update(|moves| moves.push(step));
        if is_idle {
            self.store.spawn(async move {
                if let Err(cause) = self.take_moves().await {
                    self.moves.take();
                    self.session.app.report(cause);
                }
            });
        }
    }

    /// The row to which an arrow leads, if the rows that are loaded tell. That does not wait for the worker.
    fn row_at_hand(self, step: Move) -> Option<u32> {
        let Move::Rows(rows) = step else { return None };
        let cursor = self.list.cursor.get()?;
        let target = cursor.checked_add_signed(rows)?;
        let is_current = !self.count.is_busy.get() && !self.rows.0.is_busy.get();
        let is_selected = self.rows.get(cursor)?.position() == self.settings.selection().position();
        let is_plain = !self.settings.listing().is_search() && self.rows.get(target).is_some();
        (is_current && is_selected && is_plain).then_some(target)
    }

    async fn take_moves(self) -> Result<()> {
        while !self.moves.with(Vec::is_empty) {
            let (moves, listing) = (self.moves.get_clone(), self.settings.listing());
            let (from, extent) = (self.settings.selection().position(), self.session.extent.get());
            let count = moves.len();
            let stepped = self.session.ask(Step { listing: listing.clone(), from, moves }).await?;
            // The rows have changed meanwhile, so the same presses may lead elsewhere.
            if self.settings.listing() != listing || self.session.extent.get() != extent {
                continue;
            }
            // A click or a link since then has the last word.
            if self.settings.selection().position() == from {
                self.arrive(stepped);
            }
            self.moves.update(|moves| _ = moves.drain(..count));
        }
        Ok(())
    }

    fn arrive(self, Stepped { to, folds, located, .. }: Stepped) {
        if self.listing.with(|listing| listing.folds == folds) {
            self.place_cursor(located);
        }
        batch(|| {
            self.settings.set_folds(folds);
            if to == self.settings.selection().position() {
                self.settings.change_selection(|selection| selection.is_scrolled = false);
            } else {
                self.select(to, false);
            }
        });
    }
}
