//! The choice of how to show an image: channels, range, gamma and video colours.

use rdc_core::contents::Conversion;
use rdc_protocol::{Aspect, Subresource};
use rdc_session::queries::textures::{Exposure, Look, Range, Video};

use super::Viewer;
use crate::{prelude::*, session::Recent};

/// A texture looks the same in every viewer, and keeps its look while others are shown.
#[derive(Clone, Copy)]
pub struct Looks(Recent<(ResourceId, Aspect), Look>);

impl Looks {
    pub fn of(session: Session) -> Self {
        Self(Recent::of(session, "picture.looks"))
    }

    /// It is tracked.
    pub fn get(self, image: Subresource) -> Look {
        self.0.get((image.resource, image.aspect))
    }
}

/// They act on the picture that is on show.
#[derive(Clone, Copy)]
struct Controls {
    looks: Looks,
    image: ReadSignal<Option<Subresource>>,
    look: ReadSignal<Look>,
    exposure: ReadSignal<Option<Exposure>>,
}

pub fn controls(viewer: Viewer) -> View {
    let looks = viewer.looks;
    let image = create_selector(move || Some(viewer.shown()?.source.wanted.of));
    let look = create_selector(move || image.get().map(|image| looks.get(image)).unwrap_or_default());
    let exposure = create_selector(move || Some(viewer.shown()?.exposure));
    let controls = Controls { looks, image, look, exposure };
    let is_stated = create_selector(move || viewer.shown().and_then(|it| it.source.texture.ycbcr?.stated).is_some());
    let group = (controls.channels(), controls.range(), controls.gamma());
    let group = tags::fieldset().class("exposure").bool_attr("disabled", move || image.get().is_none()).children(group);
    (controls.video(is_stated), group).into()
}

impl Controls {
    fn change(self, change: impl FnOnce(&mut Look)) {
        if let Some(image) = self.image.get() {
            self.looks.0.update((image.resource, image.aspect), change);
        }
    }

    fn channels(self) -> View {
        let shown =
            move || self.look.get().channels.or(self.exposure.get().map(|it| it.display.channels)).unwrap_or_default();
        let channel = |(index, letter): (usize, &'static str)| -> View {
            let toggle = move || {
                let mut channels = shown();
                channels[index] ^= true;
                self.change(|look| look.channels = Some(channels));
            };
            button(letter, toggle).flag("aria-pressed", move || shown()[index]).into()
        };
        el("segments channels")
            .attr("role", "group")
            .attr("aria-label", "Channels")
            .bool_attr("hidden", move || self.image.get().is_some_and(|image| image.aspect != Aspect::Colour))
            .children(["R", "G", "B", "A"].into_iter().enumerate().map(channel).collect::<Vec<_>>())
            .into()
    }

    /// The boxes always hold the range in use, and typing in one fixes it.
    fn range(self) -> View {
        let in_use = move || match self.look.get().range {
            Range::Fixed(range) => Some(range),
            _ => self.exposure.get().map(|exposure| exposure.range),
        };
        // `None` stands for any fixed range.
        let modes = [
            (Some(Range::Auto), "Auto"),
            (Some(Range::Stored), "Stored"),
            (Some(Range::Extremes), "Min–max"),
            (None, "Fixed"),
        ];
        let mode = move || Some(self.look.get().range).filter(|range| !matches!(range, Range::Fixed(_)));
        let choose = move |mode: Option<Range>| {
            let range = mode.or(in_use().map(Range::Fixed)).unwrap_or_default();
            self.change(|look| look.range = range);
        };
        let end = move |label, index: usize| {
            // A float's shortest form, which that of its double is not.
            let value = move || in_use().map(|range| range[index] as f32);
            let set = move |value: f32| {
                if let Some(mut range) = in_use().filter(|_| value.is_finite()) {
                    range[index] = value.into();
                    self.change(|look| look.range = Range::Fixed(range));
                }
            };
            number_box(label, value, set)
        };
        let modes = choice_of("Range", modes.map(|(mode, name)| (mode, name.into())).into(), mode, choose);
        (txt("muted if-roomy", "Range"), modes, end("Black", 0), end("White", 1)).into()
    }

    fn gamma(self) -> View {
        button((txt("if-roomy", "Gamma"), txt("if-cramped", "γ")), move || self.change(|look| look.gamma ^= true))
            .attr("aria-label", "Gamma")
            .title("Encode linear values as sRGB")
            .flag("aria-pressed", move || self.look.get().gamma)
            .into()
    }

    fn video(self, is_stated: ReadSignal<bool>) -> View {
        let usual = create_selector(move || self.exposure.get()?.usual_conversion);
        View::from_dynamic(move || {
            let source = if is_stated.get() { "from the capture" } else { "assumed" };
            let first = (Video::Auto, format!("{} ({source})", usual.get()?));
            let others = Conversion::all().map(|conversion| (Video::Converted(conversion), conversion.to_string()));
            let options = [first].into_iter().chain(others).chain([(Video::Stored, "Cr, Y and Cb as stored".into())]);
            let choose = move |video| self.change(|look| look.video = video);
            Some(choice_of("Video colours", options.collect(), move || self.look.get().video, choose))
        })
    }
}
