//! The choice of an image of a texture, and of how to show it.

use rdc_core::{
    contents::{Texture, TextureKind},
    format::Format,
    state::Aspects,
};
use rdc_protocol::{Aspect, Subresource};
use rdc_views::texture::Display;
use sycamore::web::tags::HtmlInput;

use crate::prelude::*;

const FACES: [&str; 6] = ["+X", "−X", "+Y", "−Y", "+Z", "−Z"];
/// A drop-down list offers this many layers: as many as any API's arrays have.
const LAYERS: u32 = 4096;

#[derive(Clone, Copy)]
pub struct Controls {
    resource: ResourceId,
    mip: Signal<u32>,
    layer: Signal<u32>,
    sample: Signal<Option<u32>>,
    aspect: Signal<Aspect>,
    channels: Signal<[bool; 4]>,
    /// As typed. Empty is the default.
    pub range: [Signal<String>; 2],
    gamma: Signal<bool>,
}

impl Controls {
    pub fn new(texture: &Texture, part: Subresource) -> Self {
        let aspects = aspects(texture);
        Self {
            resource: texture.id,
            mip: create_signal(part.mip.min(texture.mips - 1)),
            layer: create_signal(part.layer),
            sample: create_signal(None),
            aspect: create_signal(if aspects.contains(&part.aspect) { part.aspect } else { aspects[0] }),
            channels: create_signal(texture.format.map_or([true; 4], Display::first_channels)),
            range: [(); 2].map(|()| create_signal(String::new())),
            gamma: create_signal(false),
        }
    }

    /// It is tracked.
    pub fn part(self, texture: &Texture) -> Subresource {
        let (mip, sample, aspect) = (self.mip.get(), self.sample.get(), self.aspect.get());
        Subresource {
            resource: self.resource,
            mip,
            layer: self.layer.get().min(texture.slices(mip) - 1),
            sample,
            aspect,
        }
    }

    /// It is tracked.
    pub fn display(self, texture: &Texture) -> Display {
        let channels = match self.aspect.get() {
            Aspect::Colour => self.channels.get(),
            Aspect::Depth => [true, false, false, false],
            Aspect::Stencil => [false, true, false, false],
        };
        let [black, white] = self.range.map(|text| text.with(|text| text.trim().parse::<f64>().ok()));
        let range = black.or(white).map(|_| [black.unwrap_or(0.0), white.unwrap_or(self.white(texture))]);
        Display { channels, range, gamma: self.gamma.get(), fit: None }
    }

    fn white(self, texture: &Texture) -> f64 {
        let is_integer = self.aspect.get() == Aspect::Stencil || texture.format.is_some_and(Format::is_integer);
        if is_integer { 255.0 } else { 1.0 }
    }

    /// Only the choices that this texture has.
    pub fn part_view(self, texture: &Rc<Texture>, is_replayed: ReadSignal<bool>) -> View {
        fn any<T: Clone + PartialEq + 'static>(
            label: &'static str,
            options: Vec<(T, String)>,
            chosen: Signal<T>,
        ) -> View {
            if options.len() > 1 { choice(label, options, chosen) } else { View::new() }
        }
        let mip = |mip| (mip, format!("Mip {mip}: {} × {}", texture.size(mip)[0], texture.size(mip)[1]));
        let (own, samples) = (texture.clone(), texture.samples);
        let layers = move || {
            let layer = |layer: u32| match own.kind {
                TextureKind::D3 => format!("Slice {layer}"),
                TextureKind::Cube if own.layers == 6 => format!("Face {}", FACES[layer as usize]),
                TextureKind::Cube => format!("Cube {}, face {}", layer / 6, FACES[layer as usize % 6]),
                _ => format!("Layer {layer}"),
            };
            let count = own.slices(self.mip.get()).min(LAYERS);
            self.layer.set(self.layer.get_untracked().min(count - 1));
            any("Layer", (0..count).map(|index| (index, layer(index))).collect(), self.layer)
        };
        let samples = move || {
            // The capture holds samples, and only replay resolves them.
            let first = if is_replayed.get() { "Resolved" } else { "Sample 0" };
            let rest =
                (u32::from(!is_replayed.get())..samples).map(|sample| (Some(sample), format!("Sample {sample}")));
            any("Sample", [(None, first.into())].into_iter().chain(rest.filter(|_| samples > 1)).collect(), self.sample)
        };
        let aspects: Vec<_> = aspects(texture).into_iter().map(|aspect| (aspect, format!("{aspect:?}"))).collect();
        let aspects = (aspects.len() > 1).then(|| tabs(aspects, self.aspect));
        (any("Mip", (0..texture.mips).map(mip).collect(), self.mip), layers, samples, aspects).into()
    }

    pub fn display_view(self, texture: &Rc<Texture>, fit_range: impl Fn() + 'static) -> View {
        let channel = |(index, letter): (usize, &'static str)| -> View {
            let toggle = button(letter, move || self.channels.update(|channels| channels[index] ^= true));
            toggle.flag("aria-pressed", move || self.channels.get()[index]).into()
        };
        let channels = el("segments channels")
            .attr("role", "group")
            .attr("aria-label", "Channels")
            .bool_attr("hidden", move || self.aspect.get() != Aspect::Colour)
            .children(["R", "G", "B", "A"].into_iter().enumerate().map(channel).collect::<Vec<_>>());
        let texture = texture.clone();
        let black = number_box("Black", self.range[0]).placeholder("0");
        let white = number_box("White", self.range[1]).placeholder(move || self.white(&texture).to_string());
        let fit = button("Fit range", fit_range).title("From the lowest value to the highest");
        let range = tags::label().class("range").children((txt("muted", "Range"), black, white));
        (channels, range, fit, checkbox("Gamma", self.gamma)).into()
    }
}

pub fn number_box(label: &'static str, text: Signal<String>) -> HtmlInput {
    tags::input().attr("inputmode", "decimal").attr("aria-label", label).title(label).bind(bind::value, text)
}

/// Never empty. A GL window's depth and stencil go by its framebuffer's ID too.
fn aspects(texture: &Texture) -> Vec<Aspect> {
    let own = Aspects::of(texture);
    let all = [(Aspect::Colour, own.colour), (Aspect::Depth, own.depth), (Aspect::Stencil, own.stencil)];
    all.into_iter().filter_map(|(aspect, has)| has.then_some(aspect)).collect()
}
