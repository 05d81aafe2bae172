//! What a note is on, in terms that hold with and without replay.

use std::{cmp::Ordering, fmt};

use rdc_core::ResourceId;
use rdc_protocol::{Aspect, Subresource};
use serde::{Deserialize, Serialize};

use crate::viewpoint::EventIdentity;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Subject {
    Event(EventIdentity),
    Resource(ResourceId),
    /// A pixel as an event leaves it.
    Pixel(EventIdentity, Pixel),
}

/// Counted from the picture's top left corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Pixel {
    pub image: Subresource,
    pub x: u32,
    pub y: u32,
}

impl Subject {
    pub fn event(self) -> Option<EventIdentity> {
        match self {
            Self::Event(event) | Self::Pixel(event, _) => Some(event),
            Self::Resource(_) => None,
        }
    }

    pub fn pixel(self) -> Option<Pixel> {
        if let Self::Pixel(_, pixel) = self { Some(pixel) } else { None }
    }

    /// The resource itself, or the pixel's texture.
    pub fn resource(self) -> Option<ResourceId> {
        match self {
            Self::Resource(id) => Some(id),
            Self::Pixel(_, pixel) => Some(pixel.image.resource),
            Self::Event(_) => None,
        }
    }

    /// A text that no other subject has. Browsers store notes under it, so it must never change.
    pub fn key(self) -> String {
        match self {
            Self::Event(event) => format!("event.{event}"),
            Self::Resource(id) => format!("resource.{id}"),
            Self::Pixel(event, Pixel { image, x, y }) => {
                let Subresource { resource, mip, layer, sample, aspect } = image;
                let sample = sample.map_or("all".into(), |sample| sample.to_string());
                format!("pixel.{event}.{resource}.{mip}.{layer}.{sample}.{}.{x}.{y}", aspect_name(aspect))
            }
        }
    }
}

fn aspect_name(aspect: Aspect) -> &'static str {
    match aspect {
        Aspect::Colour => "colour",
        Aspect::Depth => "depth",
        Aspect::Stencil => "stencil",
    }
}

impl Ord for Pixel {
    fn cmp(&self, other: &Self) -> Ordering {
        let order = |&Self { image, x, y }: &Self| {
            (image.resource, image.mip, image.layer, image.sample, image.aspect as u8, y, x)
        };
        order(self).cmp(&order(other))
    }
}

impl PartialOrd for Pixel {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// `12, 40 (mip 1, depth)`, without its texture.
impl fmt::Display for Pixel {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Subresource { mip, layer, sample, aspect, .. } = self.image;
        let parts = [
            (mip > 0).then(|| format!("mip {mip}")),
            (layer > 0).then(|| format!("layer {layer}")),
            sample.map(|sample| format!("sample {sample}")),
            (aspect != Aspect::Colour).then(|| aspect_name(aspect).to_owned()),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        write!(out, "{}, {}", self.x, self.y)?;
        if parts.is_empty() { Ok(()) } else { write!(out, " ({})", parts.join(", ")) }
    }
}
