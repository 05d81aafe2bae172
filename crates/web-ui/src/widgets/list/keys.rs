//! The keys that work in every list.

use web_sys::KeyboardEvent;

use super::{List, ROW};
use crate::prelude::*;

impl List {
    /// Hands the keys that move to `moved`, for a list whose selection need not be a row. It is told by how many rows to
    /// go down; Home and End give the least and the greatest number.
    pub fn on_move(self, moved: impl Fn(i32) + 'static) -> Self {
        self.on_move.set(Some(Rc::new(moved)));
        self
    }

    pub(super) fn key(self, event: &KeyboardEvent) {
        let page = ((self.height.get() / ROW) as i32).max(2) - 1;
        let rows = match event.key().as_str() {
            "ArrowUp" => -1,
            "ArrowDown" => 1,
            "PageUp" => -page,
            "PageDown" => page,
            "Home" => i32::MIN,
            "End" => i32::MAX,
            "Enter" if event.target() == event.current_target() => return self.follow_link(),
            _ => return,
        };
        event.prevent_default();
        match self.on_move.get_clone() {
            Some(moved) => moved(rows),
            None => self.move_cursor(rows),
        }
    }

    fn move_cursor(self, rows: i32) {
        let Some(last) = self.count.get().checked_sub(1) else { return };
        let index = match self.cursor.get() {
            _ if rows == i32::MAX => last,
            Some(cursor) => cursor.saturating_add_signed(rows).min(last),
            None => 0,
        };
        self.pick(index, false);
    }

    fn follow_link(self) {
        let link = self.element().and_then(|list| list.query_selector(".row[aria-selected=true] a").ok()?);
        link.inspect(|link| link.unchecked_ref::<web_sys::HtmlElement>().click());
    }

    /// Gives the list the keyboard.
    pub fn focus(self) {
        self.element().inspect(|list| _ = list.unchecked_ref::<web_sys::HtmlElement>().focus());
    }
}
