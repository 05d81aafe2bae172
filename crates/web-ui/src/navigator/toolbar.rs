//! Search, filters, and ways to jump.

use rdc_core::frame::Kind;
use rdc_session::queries::events::{Folds, Listing, Neighbour, Show};
use web_sys::KeyboardEvent;

use crate::prelude::*;

const TYPING_PAUSE_MS: i32 = 150;

pub fn view(session: Session, listing: Signal<Listing>) -> View {
    // A capture whose API is not decoded has chunks and no events.
    let show = create_signal(if session.extent.get_untracked().last_eid == 0 { Show::Chunks } else { Show::Actions });
    let typed = create_signal(String::new());
    let filter = move || {
        let (show, search) = (show.get_untracked(), typed.with_untracked(|typed| typed.trim().to_owned()));
        if listing.with_untracked(|listing| listing.show != show || listing.search != search) {
            listing.set(Listing { show, search, folds: Folds::default() });
        }
    };
    create_effect(on(show, filter));
    let typing = load(move || {
        typed.track();
        async move {
            sleep(TYPING_PAUSE_MS).await;
            filter();
            Ok(())
        }
    });
    let shows = [
        (Show::Actions, "Actions"),
        (Show::Calls, "All calls"),
        (Show::Only(Kind::Draw), "Draws"),
        (Show::Only(Kind::Dispatch), "Dispatches"),
        (Show::Only(Kind::Clear), "Clears"),
        (Show::Only(Kind::Copy), "Copies"),
        (Show::Markers, "Markers"),
        (Show::Chunks, "Chunks"),
    ];
    let fold_all = move || {
        listing.update(|listing| listing.folds = Folds { are_closed: !listing.folds.are_closed, ..Folds::default() });
    };
    let fold_sign = move || if listing.with(|listing| listing.folds.are_closed) { "⊞" } else { "⊟" };
    let step = move |is_later| {
        session.spawn(async move {
            if let Ok(Some(eid)) = session.ask(Neighbour { eid: session.eid.get(), is_later }).await {
                session.step(|place| place.select(eid));
            }
        });
    };
    let icon =
        |button: tags::HtmlButton, label: &'static str| button.class("quiet").attr("aria-label", label).title(label);
    let search = search_box("Search", typed).class("grow").title("Search names, arguments and resources (/)");
    el("toolbar")
        .flag("aria-busy", move || typing.is_busy.get())
        .children((
            choice("Show", shows.map(|(show, name)| (show, name.into())).into(), show),
            search.attr("data-key", "/"),
            go_to(session),
            icon(button("↑", move || step(false)), "Previous action (k)").attr("data-key", "k"),
            icon(button("↓", move || step(true)), "Next action (j)").attr("data-key", "j"),
            icon(button(fold_sign, fold_all), "Close or open all rows"),
        ))
        .into()
}

fn go_to(session: Session) -> View {
    let typed = create_signal(String::new());
    let last = move || session.extent.get().last_eid;
    let eid = move || typed.with(|typed| typed.trim().parse().ok()).filter(|eid| (1..=last()).contains(eid));
    let enter = move |event: KeyboardEvent| {
        if let Some(eid) = eid().filter(|_| event.key() == "Enter") {
            typed.set(String::new());
            session.select_event(eid);
            let list = document().query_selector(".navigator .list").ok().flatten();
            list.inspect(|list| _ = list.unchecked_ref::<web_sys::HtmlElement>().focus());
        }
    };
    tags::input()
        .class("go-to")
        .placeholder("Go to EID")
        .title(move || format!("Go to an event from 1 to {} (g)", last()))
        .attr("aria-label", "Go to event")
        .attr("inputmode", "numeric")
        .attr("data-key", "g")
        .flag("aria-invalid", move || eid().is_none() && !typed.with(String::is_empty))
        .bind(bind::value, typed)
        .on(on::keydown, enter)
        .into()
}
