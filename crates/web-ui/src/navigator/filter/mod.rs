//! What the search shows of a [filter](rdc_session::filter): its mistakes, and the fields that it can name. All of it is
//! in the page's later part.

mod fields;
mod report;

use rdc_session::queries::events::Show;

pub use self::{fields::view as fields, report::view as report};
use crate::prelude::*;

/// The event tree's search.
#[derive(Clone, Copy)]
pub struct Search {
    /// What the tree lists by.
    pub text: ReadSignal<String>,
    pub show: ReadSignal<Show>,
    /// What the box holds, which becomes `text` after a pause.
    pub typed: Signal<String>,
    /// Setting it has the tree listed again.
    pub supplied: Signal<()>,
}

impl Search {
    /// Puts a text in the box, for the user to go on from.
    fn type_in(self, text: String) {
        self.typed.set(text);
        if let Ok(Some(input)) = document().query_selector(".navigator > .toolbar > [type=search]") {
            _ = input.unchecked_into::<web_sys::HtmlElement>().focus();
        }
    }
}
