//! The pane that lists the frame.

use web_sys::{HtmlInputElement, KeyboardEvent};

use crate::prelude::*;

/// A column of the event tree that shows a measurement.
#[derive(Clone)]
pub struct CounterColumn {
    pub title: String,
    /// The total over the events from the first to the second, which are the same for a row that holds no others.
    pub cell: Rc<dyn Fn(Eid, Eid) -> Option<CounterCell>>,
}

pub struct CounterCell {
    /// With its unit.
    pub text: String,
    /// The length of the bar behind it, from 0 to 1.
    pub share: f64,
}

pub fn register(_registry: &mut Registry) {}

pub fn view(session: Session) -> View {
    let go = move |event: KeyboardEvent| {
        let input: HtmlInputElement = event.target().expect("a key has a target").unchecked_into();
        if let ("Enter", Ok(eid)) = (event.key().as_str(), input.value().trim().parse()) {
            session.select_event(eid);
        }
    };
    el("toolbar").children(tags::input().attr("aria-label", "Go to event").on(on::keydown, go)).into()
}
