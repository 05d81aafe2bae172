//! The images that an event shows.

use rdc_core::{
    contents,
    frame::Eid,
    state::{Attachment, Blit, Operation, TexelBox},
};
use rdc_protocol::{Aspect, Subresource, Targets};

use crate::player::Player;

impl Player {
    /// The bound targets, unless the event writes or presents another image.
    pub fn targets(&mut self, eid: Eid) -> Targets {
        let (capture, frame) = (&self.subject.capture, &self.subject.frame);
        let mut targets = Targets::default();
        for target in self.states.targets(capture, frame, eid.max(1)) {
            let image = TexelBox::of(&target.view);
            match target.attachment {
                Attachment::Colour(_) => targets.colour.push(subresource(&image)),
                Attachment::Depth => targets.depth = Some(Subresource { aspect: Aspect::Depth, ..subresource(&image) }),
                _ => {}
            }
        }

        // A call that cannot be read is reported when the script reaches it.
        let operations = self.states.operations(capture, frame, eid).unwrap_or_default();
        let Some(image) = operations.iter().find_map(shown_image) else { return targets };
        let is_present = operations.iter().any(|operation| matches!(operation, Operation::Present(_)));
        let is_bound = targets.colour.iter().chain(&targets.depth).any(|bound| bound.resource == image.resource);
        if is_bound && !is_present {
            return targets;
        }
        let format = self.runner.memory.contents.texture(image.resource).and_then(|texture| texture.format);
        match format {
            Some(format) if format.has_depth() => {
                Targets { colour: Vec::new(), depth: Some(Subresource { aspect: Aspect::Depth, ..subresource(image) }) }
            }
            _ => Targets { colour: vec![subresource(image)], depth: None },
        }
    }
}

fn shown_image(operation: &Operation) -> Option<&TexelBox> {
    match operation {
        Operation::Present(target)
        | Operation::Clear { target, .. }
        | Operation::Copy { target, .. }
        | Operation::Resolve { target, .. }
        | Operation::Upload { target, .. }
        | Operation::GenerateMips { base: target, .. }
        | Operation::Blit(Blit { target, .. }) => Some(target),
        _ => None,
    }
}

/// The first image of a box.
pub fn subresource(image: &TexelBox) -> Subresource {
    let aspect = match image.aspect {
        contents::Aspect::Depth => Aspect::Depth,
        contents::Aspect::Stencil => Aspect::Stencil,
        _ => Aspect::Colour,
    };
    Subresource { resource: image.resource, mip: image.mip, layer: image.origin[2], sample: None, aspect }
}
