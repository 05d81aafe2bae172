//! What an event draws into, as replay leaves it.

use rdc_protocol::{NoteKind, Subresource};
use rdc_session::queries::resources::Names;

use crate::{
    jobs::{self, target::Develop},
    prelude::*,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot {
    Colour(usize),
    Depth,
}

struct Shown {
    eid: Eid,
    slots: Vec<Slot>,
    slot: Slot,
    of: Subresource,
    name: String,
    format: String,
    picture: Rc<Picture>,
}

/// Shows the targets after `eid`.
pub fn view(session: Session, eid: ReadSignal<Option<Eid>>) -> View {
    let wanted = session.shared(|| create_signal(Slot::Colour(0)));
    let shown = load(move || {
        session.replay.status.track();
        let (eid, wanted) = (eid.get(), wanted.get());
        async move {
            match eid {
                Some(eid) => fetch(session, eid, wanted).await,
                None => std::future::pending().await,
            }
        }
    });
    let picture = move || Some(shown.get()?.as_ref().as_ref()?.picture.clone());
    let caption = move || shown.get()?.as_ref().as_ref().map(|shown| caption(session, shown, wanted));
    let message = move || match shown.outcome.get_clone() {
        None => Some(el("empty pending").into()),
        Some(Err(cause)) => Some(failure(&cause)),
        Some(Ok(shown)) => shown.is_none().then(|| empty("This event has no target.")),
    };
    let doubt = move || {
        let eid = eid.get()?;
        let touches =
            |note: &&rdc_protocol::Note| note.kind != NoteKind::Timing && note.eid.is_none_or(|first| first <= eid);
        let worst =
            session.replay.notes.with(|notes| notes.iter().filter(touches).max_by_key(|note| note.kind).cloned())?;
        Some(notice(format!("This picture may differ from the captured frame. {}", worst.text)))
    };
    let image = el("stack").bool_attr("hidden", move || picture().is_none()).children((
        el("toolbar").children(caption),
        ImageView::new(session, "event", picture).view(|_| View::new(), ()),
    ));
    el("target stack").children((shown.marking((message, image)), doubt)).into()
}

async fn fetch(session: Session, eid: Eid, wanted: Slot) -> Result<Option<Shown>> {
    let targets = session.replay.targets(eid).await?;
    let colour = targets.colour.into_iter().enumerate().map(|(index, of)| (Slot::Colour(index), of));
    let all: Vec<_> = colour.chain(targets.depth.map(|of| (Slot::Depth, of))).collect();
    let Some(&(slot, of)) = all.iter().find(|(slot, _)| *slot == wanted).or(all.first()) else { return Ok(None) };
    let (texels, bytes) = session.replay.texture(eid, Some(of)).await?;
    let (picture, format) = jobs::run(Develop { texels, bytes: bytes.into() }).await?;
    let name = session.ask(Names { ids: vec![of.resource] }).await?.concat();
    let slots = all.into_iter().map(|(slot, _)| slot).collect();
    Ok(Some(Shown { eid, slots, slot, of, name, format, picture: Rc::new(picture) }))
}

fn caption(session: Session, shown: &Shown, wanted: Signal<Slot>) -> View {
    let tab = |&slot: &Slot| -> View {
        let name = if let Slot::Colour(index) = slot { format!("Colour {index}") } else { "Depth".into() };
        let is_shown = slot == shown.slot;
        button(name, move || wanted.set(slot)).attr("role", "tab").flag("aria-selected", move || is_shown).into()
    };
    let (resource, Picture { width, height, .. }) = (shown.of.resource, &*shown.picture);
    let name = link(shown.name.clone(), move || session.select_resource(resource, Panel::Textures));
    let mip = if shown.of.mip > 0 { format!(", mip {}", shown.of.mip) } else { String::new() };
    (
        el("segments").attr("role", "tablist").children(shown.slots.iter().map(tab).collect::<Vec<_>>()),
        name.title("Show in the texture viewer"),
        txt("muted caption", format!("{width} × {height} {}{mip}, after event {}", shown.format, shown.eid)),
    )
        .into()
}
