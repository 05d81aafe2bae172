//! The panels' tabs, and the one or two panels on show.

use web_sys::MouseEvent;

use crate::{later, prelude::*, session::Beside};

pub fn view(session: Session) -> View {
    let tabs: Vec<_> = Panel::ALL.iter().map(|&panel| tab(session, panel)).collect();
    let strip = el("tab-strip").children((el("tabs").attr("role", "tablist").children(tabs), beside_choice(session)));
    let main = move || frame(session, session.panel.get());
    let second = move || session.beside.get().map(|panel| frame(session, panel));
    let panes = fixed_split("beside", Axis::Row, 0.5, main, second);
    let following = later::extra(move |later| (later.following)(session));
    (strip, following, el("panes").flag("data-single", move || session.beside.get().is_none()).children(panes)).into()
}

pub fn frame(session: Session, panel: Panel) -> View {
    let frame = tags::div().class(format!("panel {}", panel.name())).attr("role", "tabpanel");
    frame.attr("aria-label", panel.title()).children(untrack(|| panel.view(session))).into()
}

fn tab(session: Session, panel: Panel) -> View {
    let click = move |event: MouseEvent| {
        if event.shift_key() {
            return put_beside(session, Beside::Panel(panel));
        }
        session.go(|place| {
            // The two panels change sides.
            if place.beside == Beside::Panel(panel) && place.panel != panel {
                place.beside = Beside::Panel(place.panel);
            }
            place.panel = panel;
        });
    };
    let key = panel.key().map(|key| format!(" ({key})")).unwrap_or_default();
    tags::button()
        .r#type("button")
        .attr("role", "tab")
        .attr("data-key", panel.key())
        .title(format!("{}{key}. With Shift, it opens beside the other panel", panel.title()))
        .flag("aria-selected", move || session.panel.get() == panel)
        .flag("data-beside", move || session.beside.get() == Some(panel))
        .on(on::click, click)
        .children(panel.title())
        .into()
}

fn put_beside(session: Session, beside: Beside) {
    beside.remember();
    session.go(|place| place.beside = beside);
}

fn beside_choice(session: Session) -> View {
    let panels = Panel::ALL.iter().map(|&panel| (Beside::Panel(panel), panel.title().into()));
    let fixed = [(Beside::Picture, "The picture".into()), (Beside::Nothing, "Nothing".into())];
    let options = fixed.into_iter().chain(panels).collect();
    let list = choice_of("Beside", options, move || session.place.get().beside, move |it| put_beside(session, it));
    tags::label().class("beside").children((txt("muted", "Beside"), list)).into()
}
