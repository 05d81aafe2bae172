//! The images that an event draws into, as a user is shown them.

use rdc_core::ResourceId;
use rdc_protocol::{Aspect, Subresource, Targets};

use crate::{
    objects::{
        Objects,
        framebuffers::{Attachment, Framebuffer, Layers},
    },
    plan::Target,
};

pub fn list_targets(objects: &Objects, target: Target) -> Targets {
    let outputs = |id: ResourceId| objects.framebuffers.find(id).map(Framebuffer::outputs).unwrap_or_default();
    let attachments = match target {
        Target::BoundFramebuffer => outputs(objects.framebuffers.draw),
        Target::Framebuffer(id) => outputs(id),
        Target::Texture { texture, level, layer } => {
            vec![Attachment { texture: texture.into(), level, layers: Layers::One(layer) }]
        }
    };

    let mut targets = Targets::default();
    for Attachment { texture, level, layers } in attachments {
        let storage = objects.textures.records.find(texture).and_then(|texture| texture.shape.levels.get(&level));
        let Some(format) = storage.map(|storage| storage.texels.format) else { continue };
        let image = Subresource { resource: texture.into(), mip: level, layer: layers.first(), ..Default::default() };
        if format.has_colour() {
            targets.colour.push(image);
        } else {
            let aspect = if format.has_depth() { Aspect::Depth } else { Aspect::Stencil };
            targets.depth.get_or_insert(Subresource { aspect, ..image });
        }
    }
    targets
}
