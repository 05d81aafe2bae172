//! Going from one side of a diff to the other, with the same panels on show.

use rdc_views::diff::{NamedKind, NamedResource};

use super::pair::{Findings, Pair};
use crate::{prelude::*, session::Beside};

pub const LETTERS: [&str; 2] = ["A", "B"];

/// Moves as [`Session::go`] does, in either capture of a desk. It ends the views of the other, so call it last.
pub fn show(session: Session, change: impl FnOnce(&mut Place)) {
    let Some(front) = session.desk.front.get_untracked().filter(|&front| front != session) else {
        return session.go(change);
    };
    // Back returns to the view as it is now, which the address may not have caught up with.
    front.go(|_| ());
    session.adopt_settings(front, suits_both);
    let Place { panel, beside, .. } = front.place.get_untracked();
    session.step(|place| {
        place.panel = panel;
        place.beside = beside;
        change(place);
    });
    session.desk.bring_forward(session);
}

/// Whether a setting means the same in another capture. One that names a resource or an event does not.
fn suits_both(name: &str) -> bool {
    const OWNERS: &[&str] = &["diff", "state", "statistics"];
    const CHOICES: &[&str] =
        &["filter", "search", "find", "show", "tab", "camera", "pin", "target", "stage", "form", "names"];
    let (owner, choice) = name.split_once('.').unwrap_or_default();
    OWNERS.contains(&owner) || CHOICES.contains(&choice)
}

/// Shows a resource at an event, beside the diff.
pub fn show_resource(session: Session, eid: Eid, resource: NamedResource) {
    let panel = match resource.kind {
        NamedKind::Texture => Panel::Textures,
        NamedKind::Buffer => Panel::Buffers,
        NamedKind::Shader => Panel::Shaders,
        _ => Panel::Resources,
    };
    let chosen = session.resource_in(panel);
    show(session, |place| {
        place.select(eid);
        chosen.set(Some(resource.id));
        if place.panel == Panel::Diff {
            place.beside = Beside::Panel(panel);
        } else {
            place.panel = panel;
        }
    });
}

/// The last switch of sides, so that the next can return from an event that has no counterpart.
#[derive(Clone, Copy)]
pub struct Switch {
    to: Session,
    from_eid: Eid,
    to_eid: Eid,
    is_exact: bool,
}

/// The switch that led to the selected event, if one did. It is tracked.
fn arrival(session: Session) -> Option<Switch> {
    Pair::of(session.desk).last_switch.get().filter(|switch| switch.to == session && switch.to_eid == session.eid.get())
}

/// Shows the event of the other side that matches the selected one.
fn switch(front: Session, findings: &Findings) {
    let side = findings.side_of(front);
    let from_eid = front.eid.get_untracked();
    let to = findings.basis.sides[1 - side];
    let counterpart = findings.comparison.counterpart(side, from_eid);
    let returns_to = untrack(|| arrival(front)).map(|last| last.from_eid);
    let to_eid = returns_to.unwrap_or(counterpart.eid);
    Pair::of(front.desk).last_switch.set(Some(Switch {
        to,
        from_eid,
        to_eid,
        is_exact: returns_to.is_some() || counterpart.is_exact,
    }));
    show(to, |place| {
        place.eid = to_eid;
        place.chunk = None;
    });
}

/// A side's letter, in its colour.
pub fn badge(side: usize) -> View {
    txt("side-badge", LETTERS[side]).attr("data-side", LETTERS[side]).into()
}

/// Says which side is on show, and switches to the other.
pub fn toolbar(session: Session) -> View {
    let pair = Pair::of(session.desk);
    let sides = move || {
        let findings = pair.findings.get_clone()?;
        let buttons = [0, 1].map(|side| untrack(|| side_button(session, findings.clone(), side)));
        Some(View::from(el("segments sides").attr("aria-label", "Side on show").children(Vec::from(buttons))))
    };
    let inexact = move || {
        let from = arrival(session).filter(|switch| !switch.is_exact)?.from_eid;
        let why = format!("Event {from} of the other capture has no match here. This is the next event that both have");
        Some(View::from(txt("badge warn", "No match").title(why)))
    };
    let measuring = pair.replays.measuring;
    let wait = move || {
        let why = "The diff is measuring both frames. Pictures wait until it ends, or is stopped in the Diff panel";
        let is_unexplained = measuring.is_running() && !session.shows(Panel::Diff);
        is_unexplained.then(|| View::from(txt("badge", "Measuring…").title(why)))
    };
    (sides, inexact, wait).into()
}

fn side_button(front: Session, findings: Rc<Findings>, side: usize) -> View {
    let (letter, session) = (LETTERS[side], findings.basis.sides[side]);
    let name = session.name.get_clone();
    let button = if session == front {
        button(letter, || ()).title(format!("{letter} is on show: {name}"))
    } else {
        let title = format!("Show the matching event of {letter}: {name} (x)");
        button(letter, move || switch(front, &findings)).title(title).attr("data-key", "x")
    };
    button.attr("data-side", letter).flag("aria-pressed", move || session == front).into()
}
