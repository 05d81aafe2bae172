//! What an event draws into, as replay leaves it.

use rdc_protocol::{Note, NoteKind, Subresource};
use rdc_session::queries::textures::{Card, ListTargets};
use rdc_views::inventory;

use crate::{
    panels::textures::{self, ImageChoice, Viewer, When},
    prelude::*,
};

struct Targets {
    eid: Eid,
    cards: Vec<Card>,
}

/// Shows the targets after `eid`, with the settings of `panel`.
pub fn view(session: Session, panel: Panel, eid: ReadSignal<Option<Eid>>) -> View {
    let targets = load(move || {
        let asking = eid.get().map(|eid| (eid, session.replay.targets(eid)));
        async move {
            let Some((eid, targets)) = asking else { return std::future::pending().await };
            Ok(Targets { eid, cards: session.worker().ask(ListTargets { targets: targets.await? }).await? })
        }
    });
    let slot = session.setting(&format!("{}.target", panel.name()), None);
    let card = create_selector(move || {
        let (targets, slot) = (targets.get()?, slot.get_clone());
        targets.cards.iter().find(|card| card.slot == slot).or(targets.cards.first()).cloned()
    });
    let choice = ImageChoice::new(session, panel, card);
    let viewer = Viewer::new(session, panel, choice, create_selector(move || Some(When::After(targets.get()?.eid))));

    let slots = create_selector(move || {
        let tab = |card: &Card| (card.slot.clone(), card.slot.clone().unwrap_or_default());
        targets.get().map(|targets| targets.cards.iter().map(tab).collect()).unwrap_or_default()
    });
    let tabs = move || tabs_of(slots.get_clone(), move || card.get_clone()?.slot, move |chosen| slot.set(chosen));
    let absence = move || match targets.outcome.get_clone() {
        None => Some(el("empty pending").into()),
        Some(Err(cause)) => Some(failure(&cause)),
        Some(Ok(targets)) => targets.cards.is_empty().then(|| empty("This event has no target.")),
    };
    let picture = viewer.view((name(session, card, choice), caption(viewer)), tabs, ());
    el("target stack")
        .flag("aria-busy", move || targets.is_busy.get())
        .children((
            absence,
            el("stack").bool_attr("hidden", move || card.with(Option::is_none)).children(picture),
            doubt(session, eid),
        ))
        .into()
}

fn name(session: Session, card: ReadSignal<Option<Card>>, choice: ImageChoice) -> View {
    let show = move |image: Subresource| session.go_to(Panel::Textures, |_| textures::hold_image(session, image));
    let name = create_selector(move || card.get_clone().map(|card| card.name).unwrap_or_default());
    link(move || name.get_clone(), move || _ = choice.image.get().map(show)).title("Show in the textures panel").into()
}

/// Says where the picture on show comes from.
fn caption(viewer: Viewer) -> View {
    let words = move || {
        let source = viewer.shown()?.source.clone();
        if source.is_so_far {
            return Some(txt("when", "is being drawn…").into());
        }
        let pixels = source.pixels.as_ref()?;
        let facts = format!("{} × {} {}, ", pixels.width, pixels.height, inventory::format_name(&source.texture));
        Some(View::from((txt("format", facts), txt("when", format!("after event {}", source.wanted.when.eid())))))
    };
    tags::span().class("muted caption").title("From replay").children(words).into()
}

fn doubt(session: Session, eid: ReadSignal<Option<Eid>>) -> View {
    let worst = create_selector(move || {
        let eid = eid.get()?;
        let is_on_cpu = session.replay.is_on_cpu();
        // The `cpu` device marks the very pictures that depend on what it left out.
        let is_marked = |note: &Note| note.kind == NoteKind::Suspect && note.eid.is_some() && is_on_cpu;
        let touches = |note: &&Note| {
            note.kind != NoteKind::Timing && note.eid.is_none_or(|first| first <= eid) && !is_marked(note)
        };
        session.replay.notes.with(|notes| Some(notes.iter().filter(touches).max_by_key(|note| note.kind)?.text.clone()))
    });
    View::from_dynamic(move || {
        worst.get_clone().map(|text| notice(format!("This picture may differ from the captured frame: {text}")))
    })
}
