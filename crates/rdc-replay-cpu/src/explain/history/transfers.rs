//! The clears, copies and uploads that touch a pixel.

use rdc_core::{
    contents::{self, Contents},
    frame::Eid,
    state::{Blit, ClearValue, Operation, Rectangle, TexelBox},
};
use rdc_pipeline::transfer;
use rdc_protocol::{
    Aspect, Subresource,
    explain::{Spot, Touch, TouchKind},
};
use rdc_replay::Result;

use super::{Follower, log::Log};
use crate::{pipeline_fault, run::store_as, script::Step, targets::subresource};

/// A column, a row as it is stored, and a layer.
type Place = [u32; 3];

/// What one operation does to a texel.
struct Effect {
    kind: TouchKind,
    is_of_colour: bool,
    /// The box and the texel that it reads.
    source: Option<(TexelBox, Place)>,
}

impl Follower<'_, '_> {
    pub(super) fn follow_operations(
        &mut self,
        step: &Step,
        image: Subresource,
        mut log: Option<&mut Log>,
    ) -> Result<()> {
        let contents = self.explainer.player.runner.memory.contents.clone();
        let place = [self.pixel[0], self.pixel[1], image.layer];
        let effects = step.operations.iter().filter_map(|it| Some((it, effect(it, image, place, &contents)?)));
        let effects: Vec<_> = effects.collect();
        if effects.is_empty() {
            return Ok(());
        }
        if let Some(log) = &mut log {
            self.catch_up(step.eid - 1, log)?;
        }
        let before = self.contents(image);
        let is_conditional = step.operations.iter().any(|operation| matches!(operation, Operation::OnlyIf(_)));
        let only_clears = effects.iter().all(|(_, effect)| effect.kind == TouchKind::Clear);
        if only_clears && !is_conditional && self.explainer.gpu.is_none() {
            effects.iter().try_for_each(|(operation, _)| self.clear(operation, image))?;
            self.canvas.set_eid(image, step.eid);
        } else {
            self.read(image, step.eid)?;
        }

        let Some(log) = log else { return Ok(()) };
        // A GL window has colour and depth, and a history is of one of them.
        let has_both = before.first().is_some_and(|it| it.colour.is_some() && it.depth.is_some());
        let is_shown = |effect: &Effect| !has_both || effect.is_of_colour == (image.aspect == Aspect::Colour);
        let Some((operation, effect)) = effects.iter().rfind(|(_, effect)| is_shown(effect)) else { return Ok(()) };
        let note = match operation {
            Operation::Omitted { what, .. } => Some(format!("the cpu device cannot run {what}")),
            _ => None,
        };
        // An operation can read what an earlier one of its event wrote, as a mip does.
        let read_at = if effect.kind == TouchKind::Mips { step.eid } else { step.eid - 1 };
        let source = effect.source.map(|(from, place)| self.spot(from, place, image.aspect, read_at)).transpose()?;
        let touch = Touch {
            eid: step.eid,
            kind: effect.kind,
            passed: true,
            source: source.flatten(),
            note,
            ..Touch::default()
        };
        log.add_each(&touch, before, self.contents(image));
        Ok(())
    }

    fn clear(&mut self, operation: &Operation, image: Subresource) -> Result<()> {
        let (Operation::Clear { target, value }, Some(texture)) = (operation, self.canvas.texture(image)) else {
            return Ok(());
        };
        let [x, y] = self.pixel.map(u32::cast_signed);
        let mut texel = target.within(Rectangle { x, y, width: 1, height: 1 });
        texel.origin[2] = image.layer;
        texel.size[2] = 1;
        store_as(texture, !matches!(value, ClearValue::Colour { .. }))?;
        transfer::clear(texture, &texel, *value).map_err(pipeline_fault)
    }

    /// `None` for a texel outside its image.
    fn spot(&mut self, from: TexelBox, [x, y, layer]: Place, aspect: Aspect, eid: Eid) -> Result<Option<Spot>> {
        let [width, height, _] = self.explainer.blank(from.resource, eid)?.shape.extent(from.mip);
        let own = subresource(&from);
        let image =
            Subresource { layer, aspect: if own.aspect == Aspect::Colour { aspect } else { own.aspect }, ..own };
        Ok((x < width && y < height).then(|| Spot { eid, image, pixel: self.explainer.turn_over([x, y], height) }))
    }
}

/// `None` if the operation leaves the texel alone.
fn effect(operation: &Operation, image: Subresource, place: Place, contents: &Contents) -> Option<Effect> {
    let is_here = |target: &TexelBox| target.resource == image.resource && target.mip == image.mip;
    let has_place = |target: &TexelBox| is_here(target) && contains(target, place);
    let is_of_colour =
        |target: &TexelBox| !matches!(target.aspect, contents::Aspect::Depth | contents::Aspect::Stencil);
    let plain = |kind, is_of_colour| Some(Effect { kind, is_of_colour, source: None });
    let reading = |kind, target: &TexelBox, source: TexelBox, read: Place| {
        let texture = contents.texture(source.resource)?;
        let [width, height, _] = texture.size(source.mip);
        let is_read = contains(&source, read) && read[0] < width && read[1] < height;
        is_read.then_some(Effect { kind, is_of_colour: is_of_colour(target), source: Some((source, read)) })
    };
    let copying = |kind, source: &TexelBox, target: &TexelBox| {
        let along = |axis: usize| place[axis].checked_sub(target.origin[axis])?.checked_add(source.origin[axis]);
        reading(kind, target, *source, [along(0)?, along(1)?, along(2)?]).filter(|_| is_here(target))
    };
    match operation {
        Operation::Clear { target, value } if has_place(target) => {
            plain(TouchKind::Clear, matches!(value, ClearValue::Colour { .. }))
        }
        Operation::Upload { target, .. } | Operation::Overwrite { target, .. } if has_place(target) => {
            plain(TouchKind::Upload, is_of_colour(target))
        }
        Operation::Respecify { texture, .. } if *texture == image.resource => plain(TouchKind::Upload, true),
        Operation::Omitted { writes, .. } if writes.contains(&image.resource) => plain(TouchKind::Unexplained, true),
        Operation::Copy { source, target } => copying(TouchKind::Copy, source, target),
        Operation::Resolve { source, target, .. } => copying(TouchKind::Resolve, source, target),
        Operation::Blit(blit) if has_place(&blit.target) => {
            let resolves = contents.texture(blit.source.resource)?.samples > contents.texture(image.resource)?.samples;
            reading(
                if resolves { TouchKind::Resolve } else { TouchKind::Blit },
                &blit.target,
                blit.source,
                blit_source(blit, place)?,
            )
        }
        &Operation::GenerateMips { base, mips } if base.resource == image.resource => {
            let is_made = image.mip > base.mip && image.mip - base.mip < mips;
            let larger = TexelBox { mip: image.mip.checked_sub(1).filter(|_| is_made)?, ..base };
            let is_volume = contents.texture(base.resource)?.kind == contents::TextureKind::D3;
            reading(TouchKind::Mips, &base, larger, [2 * place[0], 2 * place[1], place[2] << u32::from(is_volume)])
        }
        _ => None,
    }
}

fn contains(of: &TexelBox, place: Place) -> bool {
    (0..3).all(|axis| place[axis].checked_sub(of.origin[axis]).is_some_and(|offset| offset < of.size[axis]))
}

/// The texel under the centre of `place`, if that is between the blit's corners.
fn blit_source(blit: &Blit, place: Place) -> Option<Place> {
    let along = |axis: usize| {
        let [from, to] = [blit.from, blit.to].map(|corners| corners.map(|corner| f64::from(corner[axis])));
        let share = (f64::from(place[axis]) + 0.5 - to[0]) / (to[1] - to[0]);
        let read = from[0] + share * (from[1] - from[0]);
        ((0.0..1.0).contains(&share) && read >= 0.0).then_some(read as u32)
    };
    Some([along(0)?, along(1)?, along(2)?])
}
