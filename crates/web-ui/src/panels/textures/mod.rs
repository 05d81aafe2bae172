//! The textures panel: a gallery, and a viewer for the chosen texture.

mod controls;
mod gallery;
mod passes;
mod pixels;
mod viewer;

use rdc_protocol::Subresource;
use rdc_session::queries::textures::{self, Card, Describe, History, ListUsed, Writes};

pub use self::passes::pass_thumbnail;
use self::pixels::When;
use crate::prelude::*;

/// The user's choices, which outlive the panel.
#[derive(Clone, Copy)]
struct Textures {
    session: Session,
    shows_all: Signal<bool>,
    filter: Signal<String>,
    /// Pictures are from the frame's start, whatever has written them since.
    prefers_start: Signal<bool>,
    /// The image whose card was clicked.
    clicked: Signal<Option<Subresource>>,
}

impl Textures {
    /// It is tracked.
    fn is_replayed(self) -> bool {
        self.session.replay.absence().is_none() && !self.prefers_start.get()
    }

    /// What has written an image, and when its picture is to be from, once that is known.
    fn follow(self, image: impl Fn() -> Subresource + 'static) -> (Loaded<History>, ReadSignal<Option<When>>) {
        let history = self.session.query(move || {
            let image = image();
            Writes { id: image.resource, eid: self.session.eid.get(), image: Some(image) }
        });
        let when = create_selector(move || match self.is_replayed() {
            true => Some(When::After(self.session.eid.get())),
            false if self.prefers_start.get() => Some(When::START),
            false => Some(When::Stored(history.get()?.uploaded)),
        });
        (history, when)
    }
}

pub fn view(session: Session) -> View {
    let panel = session.shared(|| Textures {
        session,
        // At the frame's end, where the page opens, there is little to see without replay.
        shows_all: create_signal(session.eid.get() == session.extent.get().last_eid),
        filter: create_signal(String::new()),
        prefers_start: create_signal(false),
        clicked: create_signal(None),
    });
    let used = session.query(move || ListUsed { eid: session.eid.get() });
    let all = session.query(|| textures::List);
    let asked = session.query(move || Describe { id: session.resource_in(Panel::Textures).get().unwrap_or_default() });

    // With no texture chosen, the viewer follows the event: its first target, or else the first that can be shown.
    let chosen = create_selector(move || {
        let (used, asked) = (used.get()?, asked.get()?);
        if let Some(card) = &*asked {
            let parts = panel.clicked.get().into_iter().chain(used.iter().map(|card| card.part));
            let mut parts = parts.filter(|part| Some(part.resource) == session.resource_in(Panel::Textures).get());
            let part = parts.next().filter(|part| part.resource == card.texture.id).unwrap_or(card.part);
            return Some(Card { part, ..card.clone() });
        }
        let (all, is_replayed) = (all.get()?, panel.is_replayed());
        let listed = if panel.shows_all.get() { &all[..] } else { &[] };
        let mut cards = used.iter().chain(listed);
        let first = cards.clone().find(|card| is_replayed || card.has_contents).or(cards.next());
        first.map(|card| Card { slot: None, ..card.clone() })
    });
    let viewer = move || match chosen.get_clone() {
        Some(card) => untrack(|| viewer::view(panel, card)),
        None if used.is_busy.get() || asked.is_busy.get() || all.is_busy.get() => el("empty pending").into(),
        None => empty("This event uses no texture. Choose a draw, or look at all textures."),
    };
    let shown = create_selector(move || chosen.with(|card| card.as_ref().map(|card| card.part)));
    split("textures", Axis::Row, 0.27, gallery::view(panel, used, all, shown), View::from_dynamic(viewer))
}
