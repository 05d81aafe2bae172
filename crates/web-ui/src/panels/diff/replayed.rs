//! What the sidecar adds: both pictures, their difference, and the counters.

use rdc_views::{diff::Pictures, texture};

use super::{
    comparing::{Against, ready},
    figures,
};
use crate::prelude::*;

pub fn view(session: Session, against: Against) -> View {
    let pictures = move || {
        let absence = session.replay.absence().map(|reason| View::from(txt("muted", reason)));
        let found = || ready(against.pictures, |found| untrack(|| pictures(session, found)));
        absence
            .or_else(|| failed(against.replay))
            .or_else(|| failed(against.pictures))
            .or_else(found)
            .unwrap_or_else(|| waiting("Replaying…"))
    };
    let counters = move || {
        ready(against.pictures, |_| ())?;
        let found =
            || ready(against.counters, |changes| figures("Counters", changes.iter().map(|change| change.cells())));
        Some(section("Counters", failed(against.counters).or_else(found).unwrap_or_else(|| waiting("Measuring…"))))
    };
    (section("Pictures", pictures), counters).into()
}

fn failed<T>(step: Loaded<T>) -> Option<View> {
    let is_busy = step.is_busy.get();
    step.outcome.get_clone()?.err().filter(|_| !is_busy).as_ref().map(failure)
}

fn waiting(doing: &'static str) -> View {
    txt("muted", doing).attr("aria-busy", "true").into()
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
