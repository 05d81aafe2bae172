//! What is laid over a replayed picture: the draw's outline, or another overlay of the user's choice.

mod classes;
mod legend;

use rdc_protocol::explain::{Command, OverlayKind, Reply};
use rdc_session::queries::events::Captions;

use self::classes::Classes;
use super::{Fetched, Viewer};
use crate::{
    jobs::{self, textures::EncodePng},
    panels::profiler,
    prelude::*,
    saving::{self, FileName},
};

/// Keys repeat sooner than this, so no overlay is begun while the user steps through events.
const REST_MS: i32 = 80;
/// Whether a capture opens with the outline, as the browser remembers it.
const OUTLINES: &str = "outlines";

#[derive(Clone, Copy)]
pub struct Overlays {
    viewer: Viewer,
    kind: Signal<Option<OverlayKind>>,
    times: ReadSignal<Times>,
    latest: Signal<Option<Rc<Made>>>,
}

/// The measured time of each draw, while the heat map is chosen.
type Times = Rc<[(Eid, f64)]>;

/// An overlay, with the very picture that it is for.
struct Made {
    source: Rc<Fetched>,
    kind: OverlayKind,
    times: Times,
    /// `None` for the outline of an event that is no draw.
    outcome: Result<Option<Rc<Classes>>>,
}

fn chosen_kind(session: Session) -> Signal<Option<OverlayKind>> {
    session.setting("picture.overlay", recall(OUTLINES).unwrap_or(true).then_some(OverlayKind::Outline))
}

/// Shows an event's target under the heat map.
pub fn show_cost(session: Session, eid: Eid) {
    let (kind, texture) = (chosen_kind(session), session.resource_in(Panel::Textures));
    session.go_to(Panel::Textures, |place| {
        place.select(eid);
        texture.set(None);
        kind.set(Some(OverlayKind::Cost));
    });
}

impl Overlays {
    pub fn new(viewer: Viewer) -> Self {
        let (session, kind) = (viewer.session, chosen_kind(viewer.session));
        let times = create_selector(move || {
            let profile = (kind.get() == Some(OverlayKind::Cost)).then(|| profiler::current_results(session));
            Times::from(profile.flatten().map(|profile| profile.draw_times()).unwrap_or_default())
        });
        let overlays = Self { viewer, kind, times, latest: create_signal(None) };
        create_effect(move || {
            // The next picture must not wait, so a step cancels the request at once.
            session.eid.track();
            let times = times.get_clone();
            let is_busy = viewer.is_busy();
            let wanted = overlays.wanted().filter(|_| !is_busy && untrack(|| overlays.made()).is_none());
            if let Some((source, kind)) = wanted {
                spawn_local_scoped(async move {
                    let outcome = make(session, &source, kind, &times).await;
                    overlays.latest.set(Some(Rc::new(Made { source, kind, times, outcome })));
                });
            }
        });
        overlays
    }

    /// It is tracked, as are the other questions.
    fn wanted(self) -> Option<(Rc<Fetched>, OverlayKind)> {
        let (shown, kind) = self.viewer.shown().zip(self.kind.get())?;
        shown.is_explicable().then(|| (shown.source.clone(), kind))
    }

    /// Only ever that of the picture on show.
    fn made(self) -> Option<Rc<Made>> {
        let (made, (source, kind)) = self.latest.get_clone().zip(self.wanted())?;
        let has_times = self.times.with(|times| Rc::ptr_eq(times, &made.times));
        (Rc::ptr_eq(&made.source, &source) && made.kind == kind && has_times).then_some(made)
    }

    fn classes(self) -> Option<Rc<Classes>> {
        self.made()?.outcome.clone().ok()?.filter(|classes| !classes.is_blank())
    }

    /// A picture with a pixel for each square of `block` × `block`.
    pub fn picture(self, block: u32) -> Option<Rc<Picture>> {
        Some(Rc::new(self.classes()?.picture(block)))
    }

    /// The line of a pixel's readout.
    pub fn class_at(self, pixel: Pixel) -> View {
        let classes = self.classes().filter(|classes| classes.overlay.kind != OverlayKind::Outline);
        let entry = classes.and_then(|classes| classes.at(pixel).map(legend::entry));
        entry.map(|entry| View::from(tags::span().class("class").children(entry))).into()
    }

    pub fn chooser(self, is_replayed: ReadSignal<bool>) -> View {
        let kinds = OverlayKind::ALL.iter().map(|&kind| (Some(kind), kind.label().to_owned()));
        let choose = move |kind: Option<OverlayKind>| {
            remember(OUTLINES, &kind.is_some().to_string());
            self.kind.set(kind);
        };
        let options = [(None, "No overlay".into())].into_iter().chain(kinds).collect();
        let list = choice_of("Overlay", options, move || self.kind.get(), choose);
        let label = tags::label().class("overlay-choice").attr("data-key", "y");
        label.bool_attr("hidden", move || !is_replayed.get()).children(list).into()
    }

    pub fn save_item(self) -> Option<MenuItem> {
        let (session, shown, classes) = (self.viewer.session, self.viewer.shown()?, self.classes()?);
        let kind = classes.overlay.kind;
        let save = move || {
            let Fetched { texture, wanted, .. } = &*shown.source;
            let name = FileName::new().resource(texture.id, "").event(wanted.when.eid()).image(texture, wanted.of);
            let encoding = jobs::run(EncodePng(classes.laid_over(&shown.picture)));
            session.attempt(async move {
                encoding.await.map(|png| saving::save(session, name.part(kind.name()), "png", &png))
            });
        };
        Some(MenuItem::new("PNG, with the overlay", save).hint(kind.label()))
    }
}

async fn make(
    session: Session,
    source: &Fetched,
    kind: OverlayKind,
    times: &[(Eid, f64)],
) -> Result<Option<Rc<Classes>>> {
    let (eid, image) = (source.wanted.when.eid(), Some(source.wanted.of));
    sleep(REST_MS).await;
    if kind == OverlayKind::Outline {
        let captions = session.worker().ask(Captions { events: vec![eid] }).await?;
        if !captions.iter().any(|caption| caption.is_draw) {
            return Ok(None);
        }
    }
    let question = match kind {
        OverlayKind::Cost if times.is_empty() => return Err("it needs GPU times. Press Measure, on a GPU".into()),
        OverlayKind::Cost => Command::Cost { eid, image, times: times.into() },
        _ => Command::Overlay { eid, image, kind },
    };
    match untrack(|| session.replay.explain(question)).await? {
        (Reply::Overlay(overlay), data) => Ok(Some(Rc::new(Classes::new(overlay, data)?))),
        _ => Err("replay gave no overlay".into()),
    }
}
