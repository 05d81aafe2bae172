//! A history's own copies of images, in which only its pixel is kept right.

use std::{collections::BTreeMap, sync::Arc};

use rdc_core::{ResourceId, contents::ImageIndex, format::Format, frame::Eid};
use rdc_pipeline::{draw::inspect::Stored, texture::Texture};
use rdc_protocol::{
    LeftOut, Subresource,
    explain::{Contents, Number},
};
use rdc_replay::{Fault, Result};
use rdc_views::texture::Surface;

use super::Follower;
use crate::memory::Key;

/// A texture, a mip and a layer.
type ImageKey = (ResourceId, u32, u32);

#[derive(Default)]
pub struct Canvas {
    /// Each with the event that its pixel has been brought to.
    images: BTreeMap<ImageKey, (Texture, Eid)>,
    /// The events that could not be run, by reason.
    left_out: BTreeMap<String, Vec<Eid>>,
}

fn key(image: Subresource) -> ImageKey {
    (image.resource, image.mip, image.layer)
}

pub fn is_same_image(one: Subresource, other: Subresource) -> bool {
    key(one) == key(other)
}

impl Canvas {
    pub fn eid(&self, image: Subresource) -> Option<Eid> {
        Some(self.images.get(&key(image))?.1)
    }

    pub fn set_eid(&mut self, image: Subresource, eid: Eid) {
        self.images.entry(key(image)).and_modify(|held| held.1 = eid);
    }

    pub fn texture(&mut self, image: Subresource) -> Option<&mut Texture> {
        Some(&mut self.images.get_mut(&key(image))?.0)
    }

    pub fn put(&mut self, image: Subresource, texture: Texture, eid: Eid) {
        self.images.insert(key(image), (texture, eid));
    }

    pub fn leave_out(&mut self, eid: Eid, fault: &Fault) {
        self.add_left_out(LeftOut { reason: fault.to_string(), events: vec![eid] });
    }

    fn add_left_out(&mut self, LeftOut { reason, events }: LeftOut) {
        let known = self.left_out.entry(reason).or_default();
        known.extend(events);
    }

    pub fn left_out(&self) -> Vec<LeftOut> {
        let list = |(reason, events): (&String, &Vec<Eid>)| {
            let mut events = events.clone();
            events.sort_unstable();
            events.dedup();
            LeftOut { reason: reason.clone(), events }
        };
        self.left_out.iter().map(list).collect()
    }

    pub fn reason_for(&self, eid: Eid) -> Option<&str> {
        self.left_out.iter().find(|(_, events)| events.contains(&eid)).map(|(reason, _)| &**reason)
    }
}

impl Follower<'_, '_> {
    /// Sets an image's pixel to what the replay device has after `eid`.
    pub(super) fn read(&mut self, image: Subresource, eid: Eid) -> Result<()> {
        if self.explainer.gpu.is_none() {
            let texture = self.explainer.texture(image.resource, eid)?;
            self.canvas.put(image, Arc::unwrap_or_clone(texture), eid);
            let gaps = self.explainer.player.runner.memory.gaps(Key::Texture(image.resource)).list();
            gaps.into_iter().for_each(|gap| self.canvas.add_left_out(gap));
            return Ok(());
        }
        let blank = self.explainer.blank(image.resource, eid)?;
        let held = self.canvas.images.remove(&key(image)).map(|held| held.0);
        let mut texture = held.filter(|held| held.shape == blank.shape).unwrap_or(blank);
        let outcome = self.explainer.copy_from_gpu(image, eid, Some(self.pixel), &mut texture);
        self.canvas.put(image, texture, eid);
        outcome
    }

    /// The pixel, by sample.
    pub(super) fn contents(&mut self, image: Subresource) -> Vec<Contents> {
        let Some(texture) = self.canvas.texture(image) else { return Vec::new() };
        let stored = |sample| texture.stored(ImageIndex { mip: image.mip, layer: image.layer, sample }, self.pixel);
        (0..texture.shape.samples).map(|sample| contents(stored(sample), colour_format(texture))).collect()
    }
}

pub fn colour_format(texture: &Texture) -> Option<Format> {
    texture.colour.first().map(|plane| plane.format)
}

/// The numbers are those that the texture viewer shows.
pub fn contents(stored: Stored, format: Option<Format>) -> Contents {
    let colour = stored.colour.zip(format).and_then(|(bytes, format)| {
        let texel = Surface { format, width: 1, height: 1, bytes: bytes[..].into(), is_bottom_up: false };
        Some(texel.texel(0, 0).ok()?.into_iter().map(|(_, value)| value.into()).collect())
    });
    Contents { colour, depth: stored.depth.map(Number::from), stencil: stored.stencil }
}
