//! What an overlay's colours mean. It floats, so the picture never moves for it.

use rdc_protocol::explain::{Class, OverlayKind};

use super::{Made, Overlays, classes::Classes};
use crate::prelude::*;

impl Overlays {
    pub fn legend(self) -> View {
        // Nobody waits for the outline.
        let is_awaited = move || {
            let is_made = self.made().is_some();
            self.wanted().is_some_and(|(_, kind)| kind != OverlayKind::Outline) && !is_made
        };
        let content = move || match self.made() {
            Some(made) => of_made(&made),
            None => is_awaited().then(|| card(el("pending muted"))),
        };
        el("overlay-legend").attr("role", "status").flag("aria-busy", is_awaited).children(content).into()
    }
}

fn card(content: impl Into<View>) -> View {
    el("key").children(content.into()).into()
}

fn of_made(made: &Made) -> Option<View> {
    match &made.outcome {
        Err(Failure(cause)) => Some(card(txt("bad", format!("No overlay: {cause}")))),
        Ok(classes) if made.kind == OverlayKind::Outline => of_outline(classes.as_ref()?),
        Ok(classes) => Some(of_classes(classes.as_ref()?)),
    }
}

/// It is on by default, so where it does not apply it says nothing.
fn of_outline(classes: &Classes) -> Option<View> {
    match (classes.is_empty(), &classes.overlay.note) {
        (true, Some(_)) => None,
        (true, None) => Some(card(txt("muted", "This draw covers no pixel"))),
        (false, _) => Some(card((tags::span().children(entry(classes.overlay.legend.last()?)), note(classes)))),
    }
}

fn of_classes(classes: &Classes) -> View {
    let row = |class: &Class| -> View {
        let cells = (tags::td().children(entry(class)), tags::td().class("number").children(text::count(class.pixels)));
        tags::tr().class(if class.pixels == 0 { "muted" } else { "" }).children(cells).into()
    };
    let rows: Vec<_> = classes.overlay.legend.iter().map(row).collect();
    let titles = (tags::th().children(classes.overlay.kind.label()), tags::th().class("number").children("Pixels"));
    let table =
        tags::table().children((tags::thead().children(tags::tr().children(titles)), tags::tbody().children(rows)));
    let applies = !classes.is_blank() || classes.overlay.note.is_none();
    card((applies.then(|| View::from(table)), note(classes)))
}

fn note(classes: &Classes) -> Option<View> {
    Some(tags::p().class("warn").children(printable(classes.overlay.note.as_ref()?)).into())
}

pub fn entry(class: &Class) -> View {
    (colour_swatch(class.colour), printable(&class.label)).into()
}
