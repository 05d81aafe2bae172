//! The choice of one image of a texture: its mip, layer, sample and aspect.

use rdc_core::{
    contents::{Texture, TextureKind},
    state::Aspects,
};
use rdc_protocol::{Aspect, Subresource};
use rdc_session::queries::textures::Card;

use crate::{panels::history, prelude::*, session::Recent};

const FACES: [&str; 6] = ["+X", "−X", "+Y", "−Y", "+Z", "−Z"];
/// A drop-down list offers this many layers: as many as any API's arrays have.
const LAYERS: u32 = 4096;

/// What the user has chosen of one texture. The rest is as the event uses it.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Chosen {
    #[serde(skip_serializing_if = "Option::is_none")]
    mip: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    layer: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sample: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    aspect: Option<Aspect>,
}

#[derive(Clone, Copy)]
pub struct ImageChoice {
    session: Session,
    pub texture: ReadSignal<Option<Texture>>,
    /// Its aspect is one that the texture has.
    pub image: ReadSignal<Option<Subresource>>,
    chosen: Recent<ResourceId, Chosen>,
    /// The texture that the panel has been told to stay on.
    held: Signal<Option<ResourceId>>,
}

impl Chosen {
    fn of(session: Session, panel: Panel) -> Recent<ResourceId, Self> {
        Recent::of(session, &format!("{}.images", panel.name()))
    }

    /// A link can name any image, so each choice is held to what the texture has.
    fn image(self, Card { texture, part, .. }: &Card) -> Subresource {
        let mip = self.mip.filter(|&mip| mip < texture.mips).unwrap_or(part.mip);
        let aspect = self.aspect.unwrap_or(part.aspect);
        let aspects = aspects(texture);
        let is_known = texture.format.is_some();
        let last_layer = texture.slices(mip).checked_sub(1).unwrap_or(u32::MAX);
        Subresource {
            resource: part.resource,
            mip,
            layer: self.layer.unwrap_or(part.layer).min(last_layer),
            sample: self.sample.filter(|&sample| texture.samples > 1 && sample < texture.samples),
            aspect: if aspects.contains(&aspect) || !is_known { aspect } else { aspects[0] },
        }
    }
}

impl ImageChoice {
    pub fn new(session: Session, panel: Panel, card: ReadSignal<Option<Card>>) -> Self {
        let chosen = Chosen::of(session, panel);
        let texture = create_selector(move || card.get_clone().map(|card| card.texture));
        let image = create_selector(move || card.get_clone().map(|card| chosen.get(card.part.resource).image(&card)));
        Self { session, texture, image, chosen, held: session.resource_in(panel) }
    }

    /// The image that a card stands for, as [`image`](Self::image) would name it.
    pub fn image_of(card: &Card) -> Subresource {
        Chosen::default().image(card)
    }

    /// Has a panel stay on one image.
    pub fn hold(session: Session, panel: Panel, Subresource { resource, mip, layer, sample, aspect }: Subresource) {
        let image = Chosen { mip: Some(mip), layer: Some(layer), sample, aspect: Some(aspect) };
        Chosen::of(session, panel).update(resource, |chosen| *chosen = image);
        session.resource_in(panel).set(Some(resource));
    }

    /// Has a panel stay on a texture, at the image that was last chosen or else at its first.
    pub fn hold_texture(self, resource: ResourceId) {
        self.chosen.update(resource, |chosen| {
            chosen.mip.get_or_insert_default();
            chosen.layer.get_or_insert_default();
            chosen.aspect.get_or_insert_default();
        });
        self.held.set(Some(resource));
    }

    /// It is there while the user's choice stands in the event's way.
    pub fn follow_button(self) -> View {
        let has_chosen = move || self.image.get().is_some_and(|it| self.chosen.get(it.resource) != Chosen::default());
        let follow = move || {
            self.session.go(|_| {
                self.choose(|chosen| *chosen = Chosen::default());
                self.held.set(None);
            });
        };
        button(("Follow", txt("if-roomy", "the event")), follow)
            .title("Show each event's target")
            .bool_attr("hidden", move || self.held.get().is_none() && !has_chosen())
            .into()
    }

    /// Only the choices that the texture has.
    pub fn lists(self, is_replayed: ReadSignal<bool>) -> View {
        let mip = create_selector(move || self.current().mip);
        let mips = self.list("Mip", |image| image.mip, |chosen, mip| chosen.mip = Some(mip), mips);
        let layers = self.list(
            "Layer",
            |image| image.layer,
            |chosen, layer| chosen.layer = Some(layer),
            move |texture| layers(texture, mip.get()),
        );
        let samples = self.list(
            "Sample",
            |image| image.sample,
            |chosen, sample| chosen.sample = sample,
            move |texture| samples(texture, is_replayed.get()),
        );
        (mips, layers, samples).into()
    }

    pub fn aspect_tabs(self) -> View {
        let offered = create_selector(move || self.texture.with(|texture| texture.as_ref().map(aspects)));
        View::from_dynamic(move || {
            let offered = offered.get_clone().filter(|offered| offered.len() > 1)?;
            let options = offered.into_iter().map(|aspect| (aspect, format!("{aspect:?}"))).collect();
            let choose = move |aspect| self.choose_image(|chosen| chosen.aspect = Some(aspect));
            Some(tabs_of(options, move || self.current().aspect, choose))
        })
    }

    fn list<T: Clone + PartialEq + 'static>(
        self,
        label: &'static str,
        current: fn(Subresource) -> T,
        choose: fn(&mut Chosen, T),
        options: impl Fn(&Texture) -> Vec<(T, String)> + 'static,
    ) -> View {
        let options = create_selector(move || self.texture.get_clone().map(|texture| options(&texture)));
        View::from_dynamic(move || {
            let options = options.get_clone().filter(|options| options.len() > 1)?;
            let choose = move |value| self.choose_image(|chosen| choose(chosen, value));
            Some(choice_of(label, options, move || current(self.current()), choose))
        })
    }

    fn current(self) -> Subresource {
        self.image.get().unwrap_or_default()
    }

    fn choose_image(self, change: impl FnOnce(&mut Chosen)) {
        self.choose(change);
        history::follow_image(self.session, self.current());
    }

    fn choose(self, change: impl FnOnce(&mut Chosen)) {
        self.chosen.update(self.current().resource, change);
    }
}

/// Never empty. A GL window's depth and stencil go by its framebuffer's ID too.
fn aspects(texture: &Texture) -> Vec<Aspect> {
    let own = Aspects::of(texture);
    let all = [(Aspect::Colour, own.colour), (Aspect::Depth, own.depth), (Aspect::Stencil, own.stencil)];
    all.into_iter().filter_map(|(aspect, has)| has.then_some(aspect)).collect()
}

fn mips(texture: &Texture) -> Vec<(u32, String)> {
    let name = |mip| format!("Mip {mip}: {} × {}", texture.size(mip)[0], texture.size(mip)[1]);
    (0..texture.mips).map(|mip| (mip, name(mip))).collect()
}

fn layers(texture: &Texture, mip: u32) -> Vec<(u32, String)> {
    let name = |layer: u32| match texture.kind {
        TextureKind::D3 => format!("Slice {layer}"),
        TextureKind::Cube if texture.layers == 6 => format!("Face {}", FACES[layer as usize % 6]),
        TextureKind::Cube => format!("Cube {}, face {}", layer / 6, FACES[layer as usize % 6]),
        _ => format!("Layer {layer}"),
    };
    (0..texture.slices(mip).min(LAYERS)).map(|layer| (layer, name(layer))).collect()
}

/// The capture holds samples, and only replay resolves them.
fn samples(texture: &Texture, is_replayed: bool) -> Vec<(Option<u32>, String)> {
    let first = (None, if is_replayed { "Resolved" } else { "Sample 0" }.into());
    let rest = (u32::from(!is_replayed)..texture.samples).map(|sample| (Some(sample), format!("Sample {sample}")));
    [first].into_iter().chain(rest.filter(|_| texture.samples > 1)).collect()
}
