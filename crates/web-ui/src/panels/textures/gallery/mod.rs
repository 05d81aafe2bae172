//! Thumbnails in a grid or a strip, of which only those in sight exist.

mod card;
mod layout;

use rdc_protocol::Subresource;
use rdc_session::queries::textures::Card;
use web_sys::{Element, KeyboardEvent, WheelEvent};

use self::layout::{Layout, Shape};
use super::{ImageChoice, Textures, hold_image};
use crate::prelude::*;

#[derive(Clone, Copy)]
struct Gallery {
    panel: Textures,
    choice: ImageChoice,
    source: ReadSignal<Loaded<Vec<Card>>>,
    cards: ReadSignal<Vec<Card>>,
    layout: ReadSignal<Layout>,
    /// The width and height of the frame around the scrolling element.
    room: ReadSignal<(f64, f64)>,
    /// How far it has scrolled.
    offset: Signal<f64>,
    node: NodeRef,
}

/// The grid, under its choice of textures and its filter. `clicked` is told of each click on a card.
pub fn view(panel: Textures, choice: ImageChoice, clicked: impl Fn() + Copy + 'static) -> View {
    let scopes = vec![(false, "This event".into()), (true, "All".into())];
    let scopes = tabs_of(scopes, move || panel.shows_all(), move |is_all| panel.wants_all.set(Some(is_all)));
    let toolbar = el("toolbar scope").children((scopes, search_box("Filter", panel.filter).class("grow")));
    (toolbar, Gallery::new(panel, choice, Shape::Grid).view(clicked)).into()
}

/// For a narrow panel: the event's textures in a strip above `picture`, and a button that puts the grid in its place.
pub fn folded(panel: Textures, choice: ImageChoice, picture: View) -> View {
    let is_open = panel.session.setting("textures.browses", false);
    let browse = button("Browse", move || is_open.set(!is_open.get()))
        .title("Look through the event's textures, or all")
        .flag("aria-pressed", move || is_open.get());
    let strip =
        el("strip").children((Gallery::new(panel, choice, Shape::Strip).view(move || is_open.set(false)), browse));
    let grid = move || is_open.get().then(|| untrack(|| view(panel, choice, move || is_open.set(false))));
    (strip, grid, el("stack").bool_attr("hidden", move || is_open.get()).children(picture)).into()
}

impl Gallery {
    fn new(panel: Textures, choice: ImageChoice, shape: Shape) -> Self {
        let shows_all = create_selector(move || shape == Shape::Grid && panel.shows_all());
        let source = create_memo(move || if shows_all.get() { panel.all } else { panel.used });
        let cards = create_memo(move || {
            let words = text::Words::of(&if shape == Shape::Grid { panel.filter.get_clone() } else { String::new() });
            let matches = |card: &&Card| {
                let side = card.slot.as_ref().map_or("", |_| if card.is_output { "Outputs" } else { "Inputs" });
                words.are_in(&[&card.name, &card.texture.format_name, card.slot.as_deref().unwrap_or(""), side])
            };
            source.get().get().unwrap_or_default().iter().filter(matches).cloned().collect::<Vec<_>>()
        });
        let node = create_node_ref();
        let room = watch_size(node);
        let layout = create_selector(move || {
            let outputs = cards.with(|cards| cards.partition_point(|card| card.is_output));
            Layout::new(shape, room.get().0, cards.with(Vec::len), (!shows_all.get()).then_some(outputs))
        });
        Self { panel, choice, source, cards, layout, room, offset: create_signal(0.0), node }
    }

    fn view(self, clicked: impl Fn() + Copy + 'static) -> View {
        let Self { layout, cards, .. } = self;
        let in_sight = create_selector(move || {
            let places = layout.get().between(self.offset.get(), self.offset.get() + self.extent());
            cards.with(|cards| {
                cards.iter().cloned().enumerate().skip(places.start).take(places.len()).collect::<Vec<_>>()
            })
        });
        let tile = move |(index, card): (usize, Card)| -> View {
            let (own, chosen) = (card.clone(), card.clone());
            let click = move |_| {
                let chosen = chosen.clone();
                self.panel.session.go(move |_| {
                    self.choose(&chosen);
                    clicked();
                });
            };
            card::view(self.panel, &card)
                .flag("aria-selected", move || self.is_shown(&own))
                .css(move || {
                    format!("--start: {}px; --column: {}", layout.get().start(index), layout.get().column(index))
                })
                .on(on::click, click)
                .into()
        };
        let tiles = Keyed(sycamore::web::KeyedProps::builder().list(in_sight).view(tile).key(identity).build());
        let style = move || {
            let layout = layout.get();
            format!("--across: {}; --pitch: {}px; --length: {}px", layout.across, layout.pitch(), layout.length())
        };
        let scroller = match layout.get_untracked().shape {
            Shape::Grid => scroller("gallery grid", self.panel.session.setting("textures.scroll", 0)),
            Shape::Strip => el("gallery row")
                .on(on::wheel, move |event: WheelEvent| self.scroll_to(self.offset.get() + event.delta_y())),
        };
        let trouble = move || self.source.get().outcome.get_clone()?.err().map(|cause| failure(&cause));
        let gallery = scroller
            .attr("role", "listbox")
            .attr("aria-label", "Textures")
            .attr("tabindex", "0")
            .on(on::scroll, move |_| {
                self.offset.set(self.element().scroll_top().max(self.element().scroll_left()).into())
            })
            .on(on::keydown, move |event| self.key(&event))
            .children(el("cards").css(style).children((move || self.titles(), tiles)));
        (trouble, el("stack").r#ref(self.node).children(gallery)).into()
    }

    fn titles(self) -> View {
        let layout = self.layout.get();
        let Some(outputs) = layout.outputs else { return View::new() };
        let title = |name, start: f64| View::from(txt("group", name).css(move || format!("--start: {start}px")));
        let first = (outputs > 0).then(|| title("Outputs", 0.0));
        (first, (outputs < layout.count).then(|| title("Inputs", layout.end_of_outputs()))).into()
    }

    fn is_shown(self, card: &Card) -> bool {
        self.choice.image.get().is_some_and(|image| match card.slot {
            Some(_) => Subresource { sample: None, ..image } == ImageChoice::image_of(card),
            None => image.resource == card.part.resource,
        })
    }

    /// An event's card is one image. A card of the whole list is a texture.
    fn choose(self, card: &Card) {
        let Textures { session, wants_all, .. } = self.panel;
        if card.slot.is_some() {
            return hold_image(session, ImageChoice::image_of(card));
        }
        wants_all.set(Some(true));
        self.choice.hold_texture(card.part.resource);
    }

    fn key(self, event: &KeyboardEvent) {
        let (layout, cards) = (self.layout.get(), self.cards.get_clone());
        let at = cards.iter().position(|card| self.is_shown(card));
        let to = match (event.key().as_str(), at) {
            ("ArrowLeft", Some(at)) => at.checked_sub(1),
            ("ArrowRight", Some(at)) => Some(at + 1),
            ("ArrowUp", Some(at)) => layout.neighbour(at, false),
            ("ArrowDown", Some(at)) => layout.neighbour(at, true),
            ("ArrowLeft" | "ArrowRight" | "ArrowUp" | "ArrowDown" | "Home", _) => Some(0),
            ("End", _) => cards.len().checked_sub(1),
            _ => return,
        };
        event.prevent_default();
        if let Some((to, card)) = to.and_then(|to| Some((to, cards.get(to)?))) {
            let start = layout.start(to);
            self.scroll_to(self.offset.get().max(start + layout.pitch() - self.extent()).min(start));
            self.panel.session.step(|_| self.choose(card));
        }
    }

    fn element(self) -> Element {
        self.node.get().unchecked_into::<Element>().first_element_child().expect("the frame holds the gallery")
    }

    /// The room along the way that it scrolls.
    fn extent(self) -> f64 {
        let (width, height) = self.room.get();
        if self.layout.get().shape == Shape::Grid { height } else { width }
    }

    /// It can scroll only one way.
    fn scroll_to(self, offset: f64) {
        self.element().scroll_to_with_x_and_y(offset, offset);
    }
}

/// A tile is made anew when any of this changes.
#[derive(Clone, PartialEq, Eq, Hash)]
struct TileKey {
    index: usize,
    resource: ResourceId,
    mip: u32,
    layer: u32,
    is_output: bool,
    slot: Option<String>,
    name: String,
}

fn identity((index, card): &(usize, Card)) -> TileKey {
    let Subresource { resource, mip, layer, .. } = card.part;
    TileKey {
        index: *index,
        resource,
        mip,
        layer,
        is_output: card.is_output,
        slot: card.slot.clone(),
        name: card.name.clone(),
    }
}
