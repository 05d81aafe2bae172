//! The one viewer of a texture's images, which the Textures, Event and Overview panels each give a heading.
//!
//! It is made once, and follows signals, so a step to another event changes only the pixels.

mod fetching;
mod image_choice;
mod look;
mod overlay;
mod values;

use rdc_protocol::{Aspect, LeftOut, Subresource, explain::Spot};
use rdc_session::queries::textures::{Develop, Developed, Exposure, Range};

pub use self::{fetching::Fetched, image_choice::ImageChoice, overlay::show_cost};
use self::{
    fetching::{Fetching, Request},
    look::Looks,
    overlay::Overlays,
};
use super::pixels::{Wanted, When};
use crate::{
    panels::{
        edits, history,
        notes::{self, Topic},
    },
    prelude::*,
    saving::{self, ShownTexture},
};

#[derive(Clone, Copy)]
pub struct Viewer {
    session: Session,
    /// Whose settings it uses.
    panel: Panel,
    choice: ImageChoice,
    looks: Looks,
    fetching: Fetching,
    shown: Loaded<Option<Rc<Shown>>>,
}

/// A picture with its own texels, so that a value is never read from another event than the picture's.
pub struct Shown {
    pub source: Rc<Fetched>,
    picture: Rc<Picture>,
    exposure: Exposure,
}

impl Shown {
    /// Whether replay can say how it came about.
    fn is_explicable(&self) -> bool {
        self.source.wanted.when.is_replayed() && !self.source.is_so_far
    }
}

/// The automatic range in use. As it depends on the pictures before, a link must carry it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct HeldRange {
    resource: ResourceId,
    aspect: Aspect,
    range: [f64; 2],
}

impl Viewer {
    /// Shows the chosen image as it is at `when`.
    pub fn new(session: Session, panel: Panel, choice: ImageChoice, when: ReadSignal<Option<When>>) -> Self {
        let request = create_selector(move || {
            let wanted = Wanted { of: choice.image.get()?, when: when.get()? };
            Some(Request { texture: choice.texture.get_clone()?, wanted })
        });
        let fetching = Fetching::new(session, request);
        let looks = Looks::of(session);
        let shown = develop(session, panel, fetching, looks);
        Self { session, panel, choice, looks, fetching, shown }
    }

    /// The latest image that has arrived whole. It is tracked.
    pub fn fetched(self) -> Option<Rc<Fetched>> {
        (*self.fetching.whole.get()?).clone()
    }

    /// The picture that is on show. It is tracked.
    pub fn shown(self) -> Option<Rc<Shown>> {
        (*self.shown.get()?).clone()
    }

    /// It is tracked.
    pub fn is_busy(self) -> bool {
        self.fetching.is_busy() || self.shown.is_busy.get()
    }

    /// `title` begins the heading, `choices` the toolbar, and `origin` stands right above the picture.
    pub fn view(self, title: impl Into<View>, choices: impl Into<View>, origin: impl Into<View>) -> View {
        let Self { session, choice, .. } = self;
        let topic = move || Some(Topic::Resource(choice.image.get()?.resource));
        let overlays = Overlays::new(self);
        let save = saving::texture_button(session, move || self.to_save(), move || overlays.save_item());
        let texture = move || Some(choice.image.get()?.resource);
        let replace = (self.panel == Panel::Textures).then(|| edits::replace_button(session, texture));
        let heading = (title.into(), notes::controls(session, topic), choice.follow_button(), replace, save);
        let is_replayed = create_selector(move || self.fetched().is_none_or(|it| it.wanted.when.is_replayed()));
        let toolbar = (choices.into(), choice.lists(is_replayed), overlays.chooser(is_replayed), look::controls(self));
        el("stack viewer")
            .flag("aria-busy", move || self.is_busy())
            .children((
                el("toolbar heading").children(heading),
                el("toolbar look").children(toolbar),
                origin.into(),
                self.picture(overlays),
                self.caveat(),
            ))
            .into()
    }

    fn picture(self, overlays: Overlays) -> View {
        let session = self.session;
        let image = ImageView::new(session, &self.panel.name(), move || Some(self.shown()?.picture.clone()));
        let inspector = move || {
            let Wanted { when, of } = self.shown().filter(|shown| shown.is_explicable())?.source.wanted;
            let spot = move |Pixel { x, y }| Spot { eid: when.eid(), image: of, pixel: [x, y] };
            Some(move |pixel| history::open_beside(session, spot(pixel), self.panel))
        };
        let image = image.with_cover(move |block| overlays.picture(block)).with_history(inspector);
        let pin = ImageView::pin_of(session);
        let topic = move || {
            let (shown, Pixel { x, y }) = self.shown().zip(pin.get())?;
            let Wanted { when, of } = shown.source.wanted;
            let eid = if let When::After(eid) = when { eid } else { session.eid.get() };
            shown.picture.colour(x, y).map(|_| Topic::Pixel { eid, image: of, x, y })
        };
        let values =
            move |pixel| (self.shown().map(|shown| values::view(&shown, pixel)), overlays.class_at(pixel)).into();
        let has_picture = create_selector(move || self.shown().is_some());
        let image = image.view(values, notes::controls(session, topic));
        let image = el("stack drawn").children((image, self.maker(), overlays.legend()));
        let image = image.bool_attr("hidden", move || !has_picture.get());
        (move || (!has_picture.get()).then(|| self.absence()), image).into()
    }

    /// Names the device in a corner of its picture, and says if that is not the one that was asked for yet.
    fn maker(self) -> View {
        let source = move || Some(self.shown()?.source.clone());
        let words = create_selector(move || {
            let source = source()?;
            let device = &source.making.as_ref()?.device;
            let Wanted { when, of } = source.wanted;
            Some(match source.is_so_far {
                true => format!("Drawing on {device}: resource {} so far, after event {}", of.resource, when.eid()),
                false => device.clone(),
            })
        });
        let label = tags::span().class("maker").children(move || words.get_clone().unwrap_or_default());
        let label = label.flag("data-so-far", move || source().is_some_and(|source| source.is_so_far));
        label.bool_attr("hidden", move || words.with(Option::is_none)).into()
    }

    fn caveat(self) -> View {
        let caveat = create_selector(move || LeftOut::caveat(&self.shown()?.source.making.as_ref()?.left_out));
        View::from_dynamic(move || {
            let caveat = printable(&caveat.get_clone()?);
            Some(View::from(el("left-out").children(notice(format!("This picture {caveat}.")))))
        })
    }

    fn absence(self) -> View {
        let trouble = self.fetching.whole.outcome.get_clone().and_then(Result::err);
        match trouble.or_else(|| self.shown.outcome.get_clone()?.err()) {
            Some(cause) => failure(&cause),
            None if self.fetched().is_some_and(|fetched| fetched.pixels.is_none()) => {
                empty("The capture does not hold this image. RenderDoc leaves out those that the frame overwrites.")
            }
            None => el("empty pending").into(),
        }
    }

    fn to_save(self) -> Option<ShownTexture> {
        let shown = self.shown().filter(|shown| !shown.source.is_so_far)?;
        let Wanted { when, of } = shown.source.wanted;
        let Exposure { display, conversion, .. } = shown.exposure;
        Some(ShownTexture { of, eid: when.eid(), is_replayed: when.is_replayed(), display, conversion })
    }
}

fn develop(session: Session, panel: Panel, fetching: Fetching, looks: Looks) -> Loaded<Option<Rc<Shown>>> {
    let held = session.setting(&format!("{}.auto_range", panel.name()), None::<HeldRange>);
    let source = move || fetching.latest();
    let look = create_selector(move || source().map(|source| looks.get(source.wanted.of)).unwrap_or_default());
    load(move || {
        let (source, look) = (source(), look.get());
        async move {
            let Some(source) = source else { return Ok(None) };
            let Some(pixels) = source.pixels.clone() else { return Ok(None) };
            let Subresource { resource, aspect, .. } = source.wanted.of;
            let own = held.get_untracked().filter(|held| held.resource == resource && held.aspect == aspect);
            let develop = Develop {
                pixels,
                texture: source.texture.clone(),
                aspect,
                is_target: panel != Panel::Textures,
                look,
                held_range: own.map(|held| held.range),
                fit: None,
            };
            let Developed { picture, exposure } = session.worker().ask(develop).await?;
            if look.range == Range::Auto && !source.is_so_far {
                held.set(exposure.display.range.map(|range| HeldRange { resource, aspect, range }));
            }
            Ok(Some(Rc::new(Shown { source, picture: Rc::new(picture), exposure })))
        }
    })
}
