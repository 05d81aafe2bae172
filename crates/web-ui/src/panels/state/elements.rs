//! The rest of a long array of descriptors, 256 at a time from any index.

use rdc_core::frame::Eid;
use rdc_session::queries::state::Elements;
use rdc_views::pipeline::{Filter, Unlisted};

use super::rows::table;
use crate::prelude::*;

/// `array` is its place among the report's.
pub fn view(session: Session, eid: Eid, array: u32, unlisted: &Unlisted, filter: ReadSignal<Filter>) -> View {
    let (start, last) = (unlisted.elements.start, unlisted.elements.end.saturating_sub(1));
    let typed = session.setting(&format!("state.from.{array}"), String::new());
    let first = create_memo(move || typed.with(|typed| typed.trim().parse::<u32>().ok()));
    let from = tags::input()
        .class("from-element")
        .placeholder("From index")
        .attr("aria-label", "From index")
        .attr("inputmode", "numeric")
        .bind(bind::value, typed);
    let toolbar = el("toolbar").children((button("List", move || typed.set(start.to_string())), from));

    let listing = move || {
        let Some(first) = first.get() else { return View::new() };
        session.query(move || Elements { eid, array, first }).view(move |elements| {
            let next = elements.next.map_or_else(View::new, |next| {
                button(format!("Go on from {next}"), move || typed.set(next.to_string())).into()
            });
            let rows = [elements.resources.as_slice(), &elements.samplers].concat();
            let rows = View::from_dynamic(move || {
                let none = || txt("muted", format!("No element from {first} on matches.")).into();
                table(session, "Elements", &rows, &[], &filter.get_clone()).unwrap_or_else(none)
            });
            (rows, next)
        })
    };
    let title = format!("{}: elements {start} to {last}", text::printable(&unlisted.name));
    section(title, (toolbar, View::from_dynamic(listing)))
}
