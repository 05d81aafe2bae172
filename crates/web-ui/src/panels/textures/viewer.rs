//! One image of a texture: when it is from, its picture, and the texel under the pointer.

use rdc_core::{
    format::{Channel, Value},
    state::Use,
};
use rdc_session::queries::textures::{Card, Draw, Extremes, History, Pixels};
use rdc_views::inventory;

use super::{
    Textures,
    controls::Controls,
    pixels::{self, Wanted, When},
};
use crate::{
    jobs::{self, textures::EncodePng},
    prelude::*,
};

/// What has been fetched, which is `None` if the capture does not hold it.
type Fetched = Loaded<(When, Option<Pixels>)>;

pub fn view(panel: Textures, card: Card) -> View {
    let (session, texture) = (panel.session, Rc::new(card.texture));
    let (id, controls) = (texture.id, Controls::new(&texture, card.part));
    let own = texture.clone();
    let shown = create_selector(move || controls.part(&own));
    let (history, when) = panel.follow(move || shown.get());
    let wanted = create_selector(move || Some(Wanted { of: shown.get(), when: when.get()? }));
    let own = texture.clone();
    let display = create_selector(move || controls.display(&own));
    let fetched: Fetched = load(move || {
        let fetching = wanted.get().map(|wanted| (wanted.when, pixels::fetch(session, wanted)));
        async move {
            let Some((when, pixels)) = fetching else { return std::future::pending().await };
            Ok((when, pixels.await?))
        }
    });
    let pixels = move || fetched.get().and_then(|fetched| fetched.1.clone());
    let picture = load(move || {
        let drawing = pixels().map(|pixels| session.ask(Draw { pixels, display: display.get() }));
        async move { Ok(if let Some(drawing) = drawing { Some(Rc::new(drawing.await?)) } else { None }) }
    });
    let picture_now = move || picture.get().and_then(|picture| (*picture).clone());

    let trouble = create_signal(None);
    let fit_range = move || {
        let Some(pixels) = pixels() else { return };
        spawn_local_scoped(async move {
            match session.ask(Extremes { pixels, display: display.get() }).await {
                Ok(Some([low, high])) => batch(|| {
                    controls.range[0].set((low as f32).to_string());
                    controls.range[1].set(if high > low { high as f32 } else { low as f32 + 1.0 }.to_string());
                }),
                outcome => trouble.set(outcome.err()),
            }
        });
    };
    let file_name = inventory::file_name(id, &card.name, "png");
    let save = move || {
        let (Some(picture), name) = (picture_now(), file_name.clone()) else { return };
        spawn_local_scoped(async move {
            trouble.set(jobs::run(EncodePng((*picture).clone())).await.map(|png| download(&name, &png)).err());
        });
    };

    let facts = format!("{}, {}", inventory::shape(&texture), inventory::format_name(&texture));
    let follow = button("Follow the event", move || session.go(|_| session.resource_in(Panel::Textures).set(None)))
        .title("Show each event's first target")
        .bool_attr("hidden", move || session.resource_in(Panel::Textures).get().is_none());
    let heading = el("toolbar heading").children((
        resource_link(session, id, card.name),
        txt("muted grow", facts),
        follow,
        button("Save PNG", save).disabled(move || picture_now().is_none()),
    ));
    let is_replayed = create_selector(move || panel.is_replayed());
    let toolbar =
        el("toolbar").children((controls.part_view(&texture, is_replayed), controls.display_view(&texture, fit_range)));

    let problem = create_selector(move || {
        let failed = |outcome: Option<Result<()>>| outcome.and_then(Result::err);
        let fetching = failed(fetched.outcome.get_clone().map(|outcome| outcome.map(drop)));
        let fetching = fetching.or(failed(history.outcome.get_clone().map(|outcome| outcome.map(drop))));
        fetching.or(failed(picture.outcome.get_clone().map(|outcome| outcome.map(drop)))).or(trouble.get_clone())
    });
    let is_absent = create_selector(move || fetched.get().is_some_and(|fetched| fetched.1.is_none()));
    let is_drawn = create_selector(move || picture_now().is_some());
    let stage = move || match (is_absent.get(), is_drawn.get()) {
        (true, _) => {
            empty("The capture does not hold this image. RenderDoc leaves out those that the frame overwrites.")
        }
        (_, true) => untrack(|| {
            ImageView::new(session, "textures", picture_now).view(move |at| texel(fetched, at).into(), ()).into()
        }),
        _ if problem.with(Option::is_some) => el("empty").into(),
        _ => el("empty pending").into(),
    };
    let stage = el("loaded").flag("aria-busy", move || fetched.is_busy.get() || picture.is_busy.get()).children(stage);
    let problem = move || problem.with(|problem| problem.as_ref().map(failure));
    el("stack viewer").children((heading, toolbar, origin(panel, history, fetched), problem, stage)).into()
}

/// Says when the picture is from, and whether that is how the selected event leaves it.
fn origin(panel: Textures, history: Loaded<History>, fetched: Fetched) -> View {
    let session = panel.session;
    let known = move || Some((fetched.get()?.0, *history.get()?));
    let is_stale = move || known().is_some_and(|(when, history)| when.is_outdated_by(history));
    let words = move || {
        let ((when, history), eid) = (known()?, session.eid.get());
        let lead = match when {
            When::START => "From the frame's start.".into(),
            When::Stored(upload) => format!("After the upload at event {upload}, from the capture."),
            When::After(eid) => format!("After event {eid}, from replay."),
        };
        let writer = |verb, write: Use| {
            let link = event_link(session, write.eid, format!("event {}", write.eid));
            View::from((verb, link, format!(" ({}).", write.role.name())))
        };
        let since = match (when, history.last_write) {
            (_, Some(write)) if when.is_outdated_by(history) => writer(" Out of date: written by ", write),
            (When::After(_), Some(write)) => writer(" Last written by ", write),
            (When::Stored(_), Some(_)) => format!(" No other call writes it up to event {eid}.").into(),
            (_, None) => format!(" No call writes it up to event {eid}.").into(),
        };
        let advice = session.replay.absence().filter(|_| when.is_outdated_by(history));
        let advice = advice.map(|advice| View::from(txt("muted", format!(" {advice}"))));
        Some(View::from((tags::strong().children(lead), since, advice)))
    };
    let previous = move || Some(previous_write(session, history.get()?.previous_write?));
    let has_choice = move || session.replay.absence().is_none() || history.get().is_some_and(|it| it.uploaded > 0);
    let choices = vec![(false, "At the event".into()), (true, "Frame start".into())];
    let switch = tags::div().bool_attr("hidden", move || !has_choice() && !panel.prefers_start.get());
    let line = tags::p().class("grow").children(history.marking(words));
    el("toolbar origin")
        .flag("data-stale", is_stale)
        .children((line, previous, switch.children(tabs(choices, panel.prefers_start))))
        .into()
}

/// The exact values of a texel.
fn texel(fetched: Fetched, Pixel { x, y }: Pixel) -> Option<View> {
    let values = fetched.get()?.1.as_ref()?.surface().texel(x, y).ok()?;
    Some(values.into_iter().map(value).collect::<Vec<_>>().into())
}

fn value((channel, value): (Channel, Value)) -> View {
    let stored = if let Value::Normalised { stored, .. } = value { format!(" ({stored})") } else { String::new() };
    let letter = txt("muted", format!("{} ", channel.letter()));
    tags::span().class("value mono").children((letter, value.to_string(), txt("muted", stored))).into()
}
