//! The screen of an open capture: the top bar, the frame's list and the panels.

use super::top_bar;
use crate::{later::Later, navigator, prelude::*};

pub fn view(session: Session, name: String, api: String) -> View {
    document().set_title(&format!("{name} – rdscope"));
    session.app.session.set(Some(session));
    session.spawn(async move { Later::fetch().await.into_iter().for_each(|later| (later.opened)(session)) });
    let panes = split("main", Axis::Row, 0.3, navigator::view(session), panels(session));
    (top_bar::view(session, name, api), tags::main().class("workspace").children(panes)).into()
}

fn panels(session: Session) -> View {
    let tab = |(&panel, number): (&Panel, u32)| -> View {
        let tab = button(panel.title(), move || session.go(|place| place.panel = panel)).attr("role", "tab");
        let tab = if number < 10 { tab.attr("data-key", number.to_string()) } else { tab };
        tab.flag("aria-selected", move || session.panel.get() == panel).into()
    };
    let tabs: Vec<_> = Panel::ALL.iter().zip(1..).map(tab).collect();
    let front = move || {
        let panel = session.panel.get();
        let frame = tags::div().class(format!("panel {}", panel.title().to_lowercase())).attr("role", "tabpanel");
        View::from(frame.attr("aria-label", panel.title()).children(untrack(|| panel.view(session))))
    };
    (el("tabs").attr("role", "tablist").children(tabs), front).into()
}
