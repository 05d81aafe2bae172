//! The textures panel: a gallery, and a viewer for the chosen texture.

mod gallery;
mod origin;
mod pixels;
mod thumbnails;
mod viewer;

use futures_util::future::OptionFuture;
use rdc_protocol::Subresource;
use rdc_session::queries::textures::{self, Card, Describe, History, ListUsed, Writes};
use rdc_views::inventory;

pub use self::{
    pixels::When,
    thumbnails::pass_thumbnail,
    viewer::{ImageChoice, Viewer, show_cost},
};
use crate::prelude::*;

/// Below this width, in CSS pixels, the gallery is a strip above the picture.
const NARROW: f64 = 640.0;

#[derive(Clone, Copy)]
struct Textures {
    session: Session,
    /// The user's choice between all textures and the event's.
    wants_all: Signal<Option<bool>>,
    filter: Signal<String>,
    /// Pictures are from the frame's start, whatever has written them since.
    prefers_start: Signal<bool>,
    used: Loaded<Vec<Card>>,
    all: Loaded<Vec<Card>>,
    /// The event that `used` is of. It lags behind the selection, so that no event is shown with another's target.
    eid: ReadSignal<Eid>,
}

impl Textures {
    fn of(session: Session) -> Self {
        let reached = super::resources::reached::Reached::follow(session);
        let used = session.query(move || {
            reached.track();
            ListUsed { eid: session.eid.get() }
        });
        Self {
            session,
            wants_all: session.setting("textures.all", None),
            filter: session.setting("textures.filter", String::new()),
            prefers_start: session.setting("textures.frame_start", false),
            used,
            all: session.query(|| textures::List),
            eid: create_selector(on(used.outcome, move || session.eid.get())),
        }
    }

    /// At the frame's end, where the page opens, the event has little to show. It is tracked.
    fn shows_all(self) -> bool {
        self.wants_all.get().unwrap_or_else(|| self.eid.get() == self.session.extent.get().last_eid)
    }

    /// It is tracked.
    fn is_replayed(self) -> bool {
        self.session.replay.absence().is_none() && !self.prefers_start.get()
    }

    /// What has written an image, and when its picture is to be from, once that is known.
    fn follow(
        self,
        image: impl Fn() -> Option<Subresource> + 'static,
    ) -> (Loaded<Option<History>>, ReadSignal<Option<When>>) {
        let history = load(move || {
            let eid = self.eid.get();
            let asking = image().map(|image| self.session.ask(Writes { id: image.resource, eid, image: Some(image) }));
            async move { OptionFuture::from(asking).await.transpose() }
        });
        let when = create_selector(move || match self.is_replayed() {
            true => Some(When::After(self.eid.get())),
            false if self.prefers_start.get() => Some(When::START),
            false => match history.outcome.get_clone()? {
                Ok(history) => Some(When::Stored((*history)?.uploaded)),
                Err(_) => Some(When::START),
            },
        });
        (history, when)
    }

    /// With no texture chosen, the viewer follows the event: its first target, or else the first that can be shown.
    fn card(self, chosen: Option<&Card>) -> Option<Card> {
        // The gallery tells of a failure.
        let used = self.used.outcome.get_clone()?.unwrap_or_default();
        if let Some(chosen) = chosen {
            return Some(used.iter().find(|card| card.texture.id == chosen.texture.id).unwrap_or(chosen).clone());
        }
        let all = if self.shows_all() { self.all.get()? } else { Rc::default() };
        let is_replayed = self.is_replayed();
        let mut cards = used.iter().chain(&*all);
        cards.clone().find(|card| is_replayed || card.has_contents).or(cards.next()).cloned()
    }
}

/// Brings one image of a texture into sight, as part of a move.
pub fn hold_image(session: Session, image: Subresource) {
    ImageChoice::hold(session, Panel::Textures, image);
}

pub fn view(session: Session) -> View {
    let panel = Textures::of(session);
    let asked = session.query(move || Describe { id: session.resource_in(Panel::Textures).get().unwrap_or_default() });
    let card = create_selector(move || panel.card((*asked.get()?).as_ref()));
    let choice = ImageChoice::new(session, Panel::Textures, card);
    let (history, when) = panel.follow(move || choice.image.get());
    let viewer = Viewer::new(session, Panel::Textures, choice, when);

    let is_busy = move || panel.used.is_busy.get() || panel.all.is_busy.get() || asked.is_busy.get();
    let has_card = create_selector(move || card.with(Option::is_some));
    let absence = move || match asked.outcome.get_clone() {
        _ if has_card.get() => View::new(),
        Some(Err(cause)) => failure(&cause),
        _ if is_busy() => el("empty pending").into(),
        _ => empty("This event uses no texture. Choose a draw, or look at all textures."),
    };
    let picture = move || -> View {
        let viewer = viewer.view(title(session, card), choice.aspect_tabs(), origin::view(panel, history, viewer));
        (absence, el("stack").bool_attr("hidden", move || !has_card.get()).children(viewer)).into()
    };
    let node = create_node_ref();
    let size = watch_size(node);
    let is_narrow = create_selector(move || Some(size.get().0).filter(|&width| width > 0.0).map(|it| it < NARROW));
    let layout = move || {
        let is_narrow = is_narrow.get()?;
        Some(untrack(|| match is_narrow {
            true => gallery::folded(panel, choice, picture()),
            false => split("textures", Axis::Row, 0.27, gallery::view(panel, choice, || ()), picture()),
        }))
    };
    el("stack").r#ref(node).flag("aria-busy", is_busy).children(layout).into()
}

fn title(session: Session, card: ReadSignal<Option<Card>>) -> View {
    let named = create_selector(move || card.get_clone().map(|card| (card.name, card.texture)));
    View::from_dynamic(move || {
        let (name, texture) = named.get_clone()?;
        let facts = format!("{}, {}", inventory::shape(&texture), inventory::format_name(&texture));
        Some(View::from((resource_link(session, texture.id, name), txt("muted caption", facts.clone()).title(facts))))
    })
}
