//! What the sidecar adds: both pictures, their difference, and the counters.

use rdc_views::{diff::Pictures, texture};

use super::{comparing::Against, figures, unfinished};
use crate::prelude::*;

pub fn view(session: Session, against: Against) -> View {
    let pictures = move || {
        if let Some(reason) = session.replay.absence() {
            return txt("muted", reason).into();
        }
        if against.replay.ready(|_| ()).is_none() {
            return unfinished(against.replay, "Preparing the replay…");
        }
        let found = against.pictures.ready(|found| untrack(|| pictures(session, found)));
        found.unwrap_or_else(|| unfinished(against.pictures, "Replaying…"))
    };
    let counters = move || {
        against.pictures.ready(|_| ())?;
        let found = against.counters.ready(|changes| figures("Counters", changes.iter().map(|change| change.cells())));
        Some(section("Counters", found.unwrap_or_else(|| unfinished(against.counters, "Measuring…"))))
    };
    (section("Pictures", pictures), counters).into()
}

fn pictures(session: Session, found: &Pictures) -> View {
    let all = ["A", "B", "Difference"].into_iter().zip(found.frames.iter().chain(&found.difference));
    let diverging = found.divergence.and_then(|it| it.place.a).map(|eid| event_link(session, eid, "Select it"));
    let verdict = tags::p().class("verdict").children((found.verdict(), " ", diverging));
    (verdict, el("pictures").children(all.map(figure).collect::<Vec<_>>())).into()
}

fn figure((title, picture): (&'static str, &texture::Picture)) -> View {
    let (canvas, whole) = (create_node_ref(), picture.clone());
    let picture = Picture::from(picture.clone());
    on_mount(move || _ = canvas.try_get().map(|canvas| paint(canvas.unchecked_ref(), &picture)));
    let save =
        link("Save", move || _ = whole.to_png().map(|png| download(&format!("{}.png", title.to_lowercase()), &png)));
    let canvas = tags::canvas().r#ref(canvas).attr("role", "img").attr("aria-label", title);
    tags::figure().children((canvas, tags::figcaption().children((title, " ", save)))).into()
}
