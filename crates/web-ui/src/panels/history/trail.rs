//! The way from a pixel back through post-processing, and the draw at its end.

use rdc_protocol::explain::{Command, Hop, Reply, Spot, Touch, TouchKind};

use super::{moves, names::Names, values};
use crate::prelude::*;

struct Trail {
    hops: Vec<Hop>,
    names: Names,
}

/// While there is no `start`, the last trail fades.
pub fn view(session: Session, start: ReadSignal<Option<Spot>>) -> View {
    let trail = load(move || {
        let ask =
            |Spot { eid, image, pixel }| session.replay.explain(Command::Trail { eid, image: Some(image), pixel });
        let reply = start.get().map(ask);
        async move {
            let Some(reply) = reply else { return std::future::pending().await };
            let (Reply::Trail(hops), _) = reply.await? else { return Err("replay gave no trail".into()) };
            let spots = hops.iter().flat_map(|hop| hop.reads.iter().copied().chain([hop.spot]));
            let names = Names::fetch(session, hops.iter().flat_map(|hop| &hop.touch), spots).await?;
            Ok(Trail { hops, names })
        }
    });
    let shown = trail.view(move |trail| (answer(session, &trail), path(session, &trail)));
    el("trail").children(shown).into()
}

fn answer(session: Session, Trail { hops, names }: &Trail) -> View {
    let Some(&Hop { spot, ref touch, .. }) = hops.last() else { return View::new() };
    let Some(touch) = touch else {
        let words = format!("It comes from {}, as the frame began", names.place(spot));
        return el("answer").children(tags::h2().children(words)).into();
    };
    let spot = Spot { eid: touch.eid, ..spot };
    let go =
        button(format!("Go to event {}", touch.eid), move || session.go(|place| moves::visit(session, spot, place)));
    let title = tags::h2().children((tags::strong().children(verdict(touch)), " ", names.event(touch.eid)));
    let buttons = el("actions").children((go.class("primary"), moves::fragment_buttons(session, spot, touch)));
    let note = touch.note.as_deref().map(|note| View::from(txt("warn", values::sentence(note))));
    el("answer").children((title, buttons, note)).into()
}

/// `Drawn by event 73, primitive 1`
fn verdict(touch: &Touch) -> String {
    let verb = match touch.kind {
        TouchKind::Fragment => "Drawn",
        TouchKind::Clear => "Cleared",
        TouchKind::Upload => "Uploaded",
        _ => "Written",
    };
    let primitive = touch.primitive.map(|primitive| format!(", primitive {primitive}")).unwrap_or_default();
    let instance = touch.instance.filter(|&instance| instance > 0).map(|instance| format!(" of instance {instance}"));
    format!("{verb} by event {}{primitive}{}", touch.eid, instance.unwrap_or_default())
}

/// A path of one hop that read nothing would only repeat the answer.
fn path(session: Session, Trail { hops, names }: &Trail) -> View {
    if hops.len() == 1 && hops[0].reads.is_empty() {
        return View::new();
    }
    let step = |(index, hop): (usize, &Hop)| hop_view(session, names, hop, hops.get(index + 1).map(|next| next.spot));
    let steps: Vec<_> = hops.iter().enumerate().map(step).collect();
    tags::ol().class("hops").attr("aria-label", "Trail").children(steps).into()
}

fn hop_view(session: Session, names: &Names, hop: &Hop, next: Option<Spot>) -> View {
    let writer = |touch: &Touch| -> View {
        let spot = Spot { eid: touch.eid, ..hop.spot };
        let event =
            link(format!("event {}", touch.eid), move || session.go(|place| moves::visit(session, spot, place)));
        (txt("muted", format!(" {} of ", touch.kind.label())), event, " ", names.event(touch.eid)).into()
    };
    let swatch = hop.touch.as_ref().map(|touch| values::swatch(touch.result()));
    let writer = hop.touch.as_ref().map_or_else(|| txt("muted", " as the frame began").into(), writer);
    let others = hop.reads.iter().filter(|&&read| Some(read) != next);
    let others: Vec<_> = others.map(|&read| names.link(session, read)).collect();
    let lead = txt("muted", if next.is_some() { "also read" } else { "read" });
    let others = (!others.is_empty()).then(|| View::from(el("reads").children((lead, others))));
    tags::li().children((el("hop").children((swatch, names.link(session, hop.spot), writer)), others)).into()
}
