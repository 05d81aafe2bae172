//! Thumbnails in a grid, of which only those in sight exist.

use rdc_protocol::{Aspect, Subresource};
use rdc_session::queries::textures::{Card, Draw};
use rdc_views::{inventory, texture::Display};
use web_sys::{Element, KeyboardEvent};

use super::{
    Textures,
    pixels::{self, Wanted, When},
};
use crate::prelude::*;

/// The least width of a card, and its height, as in the style sheet.
const CARD: (f64, f64) = (104.0, 138.0);
/// Twice what is shown, for dense screens.
const THUMBNAIL: u32 = 192;

pub fn view(
    panel: Textures,
    used: Loaded<Vec<Card>>,
    all: Loaded<Vec<Card>>,
    shown: ReadSignal<Option<Subresource>>,
) -> View {
    let source = move || if panel.shows_all.get() { all } else { used };
    let cards = create_memo(move || {
        let wanted = panel.filter.with(|text| text.to_lowercase());
        let matches = |card: &&Card| {
            [&card.name, &card.texture.format_name].iter().any(|text| text.to_lowercase().contains(&wanted))
        };
        source().get().map(|cards| cards.iter().filter(matches).cloned().collect::<Vec<_>>()).unwrap_or_default()
    });
    let (scroller, top) = (create_node_ref(), create_signal(0.0));
    let (room, element) = (watch_size(scroller), move || scroller.get().unchecked_into::<Element>());
    let columns = create_selector(move || ((room.get().0 / CARD.0) as usize).max(1));
    let in_sight = create_selector(move || {
        let rows = (top.get() / CARD.1) as usize..((top.get() + room.get().1) / CARD.1) as usize + 1;
        let (first, count) = (rows.start * columns.get(), rows.len() * columns.get());
        cards.with(|cards| cards.iter().cloned().enumerate().skip(first).take(count).collect::<Vec<_>>())
    });
    let is_shown = move |card: &Card| {
        shown
            .get()
            .is_some_and(|part| part == card.part || (panel.shows_all.get() && part.resource == card.part.resource))
    };
    let choose = move |part: Subresource, is_click: bool| {
        let select = |_: &mut Place| {
            panel.clicked.set(Some(part));
            panel.session.resource_in(Panel::Textures).set(Some(part.resource));
        };
        if is_click { panel.session.go(select) } else { panel.session.step(select) }
    };
    let key = move |event: KeyboardEvent| {
        let step = match event.key().as_str() {
            "ArrowLeft" => -1,
            "ArrowRight" => 1,
            "ArrowUp" => -columns.get().cast_signed(),
            "ArrowDown" => columns.get().cast_signed(),
            _ => return,
        };
        event.prevent_default();
        let to = cards.with(|cards| cards.iter().position(is_shown)).map_or(0, |at| at.saturating_add_signed(step));
        if let Some(part) = cards.with(|cards| cards.get(to).map(|card| card.part)) {
            let y = (to / columns.get()) as f64 * CARD.1;
            element().scroll_to_with_x_and_y(0.0, top.get().max(y + CARD.1 - room.get().1).min(y));
            choose(part, false);
        }
    };
    let tile = move |(index, card): (usize, Card)| -> View {
        let (part, own) = (card.part, card.clone());
        let place = move || format!("grid-area: {} / {}", index / columns.get() + 1, index % columns.get() + 1);
        let detail = card.slot.clone().unwrap_or_else(|| format!("{} × {}", card.texture.width, card.texture.height));
        el("card")
            .attr("role", "option")
            .title(format!(
                "{}\n{}\n{}",
                card.name,
                inventory::shape(&card.texture),
                inventory::format_name(&card.texture)
            ))
            .flag("aria-selected", move || is_shown(&own))
            .css(place)
            .on(on::click, move |_| choose(part, true))
            .children((thumbnail(panel, &card), txt("name", card.name), txt("muted", detail)))
            .into()
    };
    let grid = el("cards")
        .css(move || {
            format!("--across: {}; --down: {}", columns.get(), cards.with(Vec::len).div_ceil(columns.get()).max(1))
        })
        .children(Keyed(sycamore::web::KeyedProps::builder().list(in_sight).view(tile).key(identity).build()));
    let scopes = vec![(false, "This event".into()), (true, "All".into())];
    let toolbar =
        el("toolbar").children((tabs(scopes, panel.shows_all), search_box("Filter", panel.filter).class("grow")));
    let gallery = el("scroll gallery")
        .r#ref(scroller)
        .attr("role", "listbox")
        .attr("aria-label", "Textures")
        .attr("tabindex", "0")
        .flag("aria-busy", move || source().is_busy.get())
        .on(on::scroll, move |_| top.set(element().scroll_top().into()))
        .on(on::keydown, key)
        .children(grid);
    let trouble = move || source().outcome.with(|outcome| outcome.as_ref()?.as_ref().err().map(failure));
    (toolbar, trouble, gallery).into()
}

fn identity((index, card): &(usize, Card)) -> (usize, ResourceId, [u32; 2], Option<String>) {
    (*index, card.part.resource, [card.part.mip, card.part.layer], card.slot.clone())
}

/// Replay draws only those of the event: all the textures would keep it from the viewer.
fn thumbnail(panel: Textures, card: &Card) -> View {
    let (session, mut of, is_used) = (panel.session, card.part, card.slot.is_some());
    let followed = is_used.then(|| panel.follow(move || of));
    let when = move || followed.map_or(Some(When::START), |(_, when)| when.get());
    if !is_used {
        let is_enough = |&mip: &u32| card.texture.size(mip)[..2].iter().any(|&side| side >= 2 * THUMBNAIL);
        of.mip = (0..card.texture.mips).rfind(is_enough).unwrap_or(0);
    }
    let picture = load(move || {
        let (worker, fetching) =
            (session.worker(), when().map(|when| (when, pixels::fetch(session, Wanted { when, of }))));
        async move {
            let Some((when, pixels)) = fetching else { return std::future::pending().await };
            let Some(pixels) = pixels.await? else { return Ok(None) };
            let is_stencil = of.aspect == Aspect::Stencil;
            let channels =
                if is_stencil { [false, true, false, false] } else { Display::first_channels(pixels.format) };
            let display = Display { channels, fit: Some(THUMBNAIL), ..Display::default() };
            Ok(Some((when, worker.ask(Draw { pixels, display }).await?)))
        }
    });
    let drawn = move || match picture.outcome.get_clone() {
        None => View::new(),
        Some(Err(Failure(cause))) => txt("bad", "Failed").title(cause).into(),
        Some(Ok(outcome)) => match &*outcome {
            None => txt("muted", "Not stored").into(),
            Some((when, picture)) => {
                let node = create_node_ref();
                let canvas = tags::canvas().r#ref(node);
                paint(node.get().unchecked_ref(), picture);
                let when = *when;
                let badge = move || match when {
                    _ if followed
                        .and_then(|(history, _)| history.get())
                        .is_some_and(|history| when.is_outdated_by(*history)) =>
                    {
                        txt("badge warn", "out of date")
                    }
                    When::START => txt("badge", "start"),
                    When::Stored(eid) | When::After(eid) => txt("badge", format!("after {eid}")),
                };
                (canvas, badge).into()
            }
        },
    };
    el("thumbnail").children(picture.marking(drawn)).into()
}
