//! The part of a long list that the page holds.

use std::ops::Range;

use crate::prelude::*;

/// The rows of a list that have been fetched.
pub struct Window<T: 'static>(pub Loaded<(u32, Vec<T>)>);

impl<T> Clone for Window<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Window<T> {}

impl<T: Clone + PartialEq> Window<T> {
    /// It is tracked.
    pub fn get(self, index: u32) -> Option<T> {
        self.0.get().and_then(|rows| rows.1.get(index.checked_sub(rows.0)? as usize).cloned())
    }

    /// One row, which notifies only when that row changes.
    pub fn row(self, index: u32) -> ReadSignal<Option<T>> {
        create_selector(move || self.get(index))
    }

    /// Gives `take` one row: at once if it is here, so that the next key goes on from it, and else once `fetch` has it.
    /// That can be after the list has gone.
    pub fn with_row<F: Future<Output = Result<Vec<T>>> + 'static>(
        self,
        session: Session,
        index: u32,
        fetch: impl FnOnce(Range<u32>) -> F,
        take: impl FnOnce(T) + 'static,
    ) {
        if let Some(row) = untrack(|| self.get(index)) {
            return take(row);
        }
        let fetched = fetch(index..index + 1);
        session.attempt(async move {
            if let Some(row) = fetched.await?.pop() {
                take(row);
            }
            Ok(())
        });
    }
}
