//! The menu that saves the texture in a viewer.

use rdc_core::{
    Progress,
    contents::{Conversion, Texture},
};
use rdc_protocol::Subresource;
use rdc_session::queries::textures::Describe;
use rdc_views::texture::{
    Container, Display,
    file::{Options, Whole},
};

use super::texture_file::{self, Kind};
use crate::prelude::*;

/// What a viewer has on show.
#[derive(Clone, Copy, PartialEq)]
pub struct ShownTexture {
    pub of: Subresource,
    /// The event after which it is shown. From the capture, it has the uploads up to there, and 0 is the frame's start.
    pub eid: Eid,
    /// It comes from replay, and not from the capture.
    pub is_replayed: bool,
    pub display: Display,
    /// What makes RGB of a video texture.
    pub conversion: Option<Conversion>,
}

/// The session's saves, which go on when their viewer is left.
#[derive(Clone, Copy)]
struct Saves {
    session: Session,
    running: Signal<u32>,
    progress: Signal<Option<Progress>>,
    note: Signal<Option<Note>>,
}

/// What the user should know of the last file. It stays while its image is on show.
#[derive(Clone)]
struct Note {
    of: Subresource,
    text: String,
}

/// `shown` is tracked. The button is disabled while it gives nothing. `extra` is the viewer's own item.
pub fn texture_button(
    session: Session,
    shown: impl Fn() -> Option<ShownTexture> + 'static,
    extra: impl Fn() -> Option<MenuItem> + 'static,
) -> View {
    let saves = session.shared(|| Saves {
        session,
        running: create_signal(0),
        progress: create_signal(None),
        note: create_signal(None),
    });
    let shown = create_selector(shown);
    let id = create_selector(move || shown.get().map(|shown| shown.of.resource));
    let card = session.query(move || Describe { id: id.get().unwrap_or_default() });
    let subject = move || {
        let card = card.get().filter(|_| !card.is_busy.get())?;
        Some((shown.get()?, card.as_ref().as_ref()?.texture.clone()))
    };
    let items =
        move || untrack(|| subject().map(|(shown, texture)| saves.items(shown, &texture, extra())).unwrap_or_default());
    let status = move || {
        if saves.running.get() > 0 {
            return Some(progress_bar(*saves.progress));
        }
        let note = saves.note.get_clone().filter(|note| shown.get().is_some_and(|shown| shown.of == note.of))?;
        Some(txt("muted saved", note.text).attr("role", "status").into())
    };
    (status, menu_if("Save", move || subject().is_some(), items)).into()
}

impl Saves {
    fn items(self, shown: ShownTexture, texture: &Texture, extra: Option<MenuItem>) -> Vec<MenuItem> {
        let whole = Whole::replayed(texture, shown.of.aspect);
        let item = |label: &str, kind| MenuItem::new(label, move || self.start(shown, kind));
        let lossless = |label: &str, options: Options, hint: &str| {
            let item = item(label, Kind::Whole(options));
            match whole.expected_encoding(options) {
                Ok(_) => item.hint(format!("{}{hint}", extent(&whole))),
                Err(cause) => item.refused(cause.to_string()),
            }
        };
        let has_colour = whole.format.is_none_or(|format| format.has_colour());
        let png_hint = if has_colour { "This image's stored values, with alpha" } else { "This image, in grey" };
        let mut items = vec![
            item("PNG", Kind::Png).hint(png_hint),
            item("PNG, as shown", Kind::Shown).hint("With the viewer's channels, range and gamma"),
        ];
        items.extend(extra);
        let dds = Options::new(Container::Dds);
        if whole.is_bottom_up() {
            let mut upright = dds;
            upright.is_upright = true;
            items.push(lossless("DDS", dds, ", bottom row first as in GL"));
            items.push(lossless("DDS, upright", upright, ", top row first"));
        } else {
            items.push(lossless("DDS", dds, ""));
        }
        items.push(lossless("KTX2", Options::new(Container::Ktx2), ""));
        items.push(lossless("EXR", Options::new(Container::Exr), ", as a shader reads it"));
        items
    }

    fn start(self, shown: ShownTexture, kind: Kind) {
        self.progress.set(None);
        self.note.set(None);
        self.running.update(|count| *count += 1);
        self.session.attempt(async move {
            let outcome = texture_file::write(self.session, shown, kind, self.progress).await;
            self.running.update(|count| *count -= 1);
            let notes = outcome.map_err(|Failure(cause)| format!("The texture was not saved: {cause}"))?;
            let text = format!("Saved: {}", notes.join("; "));
            self.note.set((!notes.is_empty()).then_some(Note { of: shown.of, text }));
            Ok(())
        });
    }
}

/// `Lossless, all 12 images`
fn extent(whole: &Whole) -> String {
    match whole.image_count() {
        1 => "Lossless".into(),
        count if whole.texture.samples > 1 => {
            format!("Lossless, all {} images, one for each sample", text::count(count))
        }
        count => format!("Lossless, all {} images", text::count(count)),
    }
}
