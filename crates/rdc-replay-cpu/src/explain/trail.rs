//! Follows a pixel back through copies and post-processing, to the geometry that made it.

use rdc_core::{frame::Work, state::Attachment};
use rdc_protocol::{
    Aspect,
    explain::{EntryKind, Hop, Invocation, Spot, Texel, Touch, TouchKind, Trace},
};
use rdc_replay::{FaultKind, Result};

use super::Explainer;
use crate::{limits, memory::Key};

/// How far, as a share of the picture, a texel can be from a pixel and still count as the same place.
const NEAR: f64 = 0.02;
/// The vertices of a draw that covers the screen.
const SCREEN_VERTICES: u32 = 6;

/// A texel that was read, and what speaks for it as the pixel's origin.
struct Candidate {
    spot: Spot,
    is_colour: bool,
    /// From the reader's pixel, as a share of the picture.
    distance: f64,
    pixels: u64,
}

impl Explainer<'_> {
    pub fn trail(&mut self, start: Spot) -> Result<Vec<Hop>> {
        let mut hops = Vec::new();
        let mut next = Some(start);
        while let Some(spot) = next.filter(|_| hops.len() < limits::HOPS) {
            let history = match self.history(spot) {
                Err(fault) if fault.kind() == FaultKind::Unsupported && !hops.is_empty() => {
                    add_notes(last_touch(&mut hops), vec![format!("the trail cannot go on: {fault}")]);
                    break;
                }
                history => history?,
            };
            let mut touch = history.visible().cloned();
            add_notes(touch.as_mut().or(last_touch(&mut hops)), history.notes);
            let mut reads = Vec::from_iter(touch.as_ref().and_then(|touch| touch.source));
            next = reads.first().copied();
            if let Some(touch) = touch.as_mut().filter(|it| matches!(it.kind, TouchKind::Fragment | TouchKind::Store)) {
                match self.candidates(spot, touch) {
                    Ok(candidates) => {
                        next = candidates.first().filter(|best| self.passes_on(touch, best)).map(|best| best.spot);
                        reads = candidates.into_iter().map(|candidate| candidate.spot).collect();
                    }
                    Err(fault) if fault.kind() == FaultKind::Cancelled => return Err(fault),
                    Err(fault) => touch.note = Some(format!("what it read is not known: {fault}")),
                }
            }
            hops.push(Hop { spot, touch, reads });
        }
        Ok(hops)
    }

    /// For each drawn image that a touch read, the texel nearest to its own place. The likeliest origin comes first.
    fn candidates(&mut self, spot: Spot, touch: &Touch) -> Result<Vec<Candidate>> {
        let Some(trace) = self.trace_of(spot, touch)? else { return Ok(Vec::new()) };
        let own = self.place_in_picture(spot)?.0;
        let mut candidates: Vec<Candidate> = Vec::new();
        for texel in texels_behind_outputs(&trace) {
            let Spot { eid, image, .. } = texel.spot;
            let script = &self.player.script;
            let is_replaced = self.player.subject.patches.textures.contains_key(&image.resource);
            if is_replaced || !script.needs_work(script.version_after(Key::Texture(image.resource), eid), |_| false) {
                continue;
            }
            let ([x, y], pixels) = self.place_in_picture(texel.spot)?;
            // A pass can turn its picture over.
            let distance = (x - own[0]).hypot((y - own[1]).abs().min((1.0 - y - own[1]).abs()));
            let is_colour = image.aspect == Aspect::Colour && !self.blank(image.resource, eid)?.colour.is_empty();
            let candidate = Candidate { spot: texel.spot, is_colour, distance, pixels };
            match candidates.iter_mut().find(|known| known.spot.image.resource == image.resource) {
                Some(known) if (pixels, -distance) > (known.pixels, -known.distance) => *known = candidate,
                Some(_) => {}
                None => candidates.push(candidate),
            }
        }
        candidates.sort_by_key(|it| std::cmp::Reverse((it.is_colour, it.distance < NEAR, it.pixels)));
        Ok(candidates)
    }

    /// A store is traced only if its thread has the texel's own ID, as it has in nearly all post-processing.
    fn trace_of(&mut self, spot: Spot, touch: &Touch) -> Result<Option<Trace>> {
        let Spot { image, pixel, .. } = spot;
        if touch.kind == TouchKind::Fragment {
            let Touch { primitive, instance, .. } = *touch;
            let sample = touch.samples.first().copied();
            let invocation = Invocation::Fragment { pixel, layer: Some(image.layer), sample, primitive, instance };
            return self.trace(touch.eid, invocation).map(Some);
        }
        let height = self.blank(image.resource, spot.eid)?.shape.extent(image.mip)[1];
        let [x, y] = self.turn_over(pixel, height);
        let trace = self.trace(touch.eid, Invocation::Thread([x, y, image.layer]))?;
        let stores = trace.entries.iter().filter(|entry| entry.kind == EntryKind::Store);
        let mut stored = stores.flat_map(|entry| &entry.lookup).flat_map(|lookup| &lookup.texels);
        let has_stored = stored.any(|texel| texel.spot.image.resource == image.resource && texel.spot.pixel == pixel);
        Ok(has_stored.then_some(trace))
    }

    /// A pixel's centre as shares of its image, and that image's pixels.
    fn place_in_picture(&mut self, Spot { eid, image, pixel }: Spot) -> Result<([f64; 2], u64)> {
        let [width, height, _] = self.blank(image.resource, eid)?.shape.extent(image.mip);
        let share = |place: u32, side: u32| (f64::from(place) + 0.5) / f64::from(side);
        Ok(([share(pixel[0], width), share(pixel[1], height)], u64::from(width) * u64::from(height)))
    }

    /// Whether a touch only passes a picture on. A surface also reads what was drawn: its shadows, say, or a reflection.
    fn passes_on(&mut self, touch: &Touch, best: &Candidate) -> bool {
        let Ok(work) = self.work(touch.eid) else { return false };
        let state = &work.state;
        let has_depth = state.targets.iter().any(|target| target.attachment == Attachment::Depth);
        let tests_depth = has_depth && state.fixed_function.depth_stencil.depth_test.value;
        let covers_screen = matches!(state.work, Work::Draw(draw) if draw.vertices <= SCREEN_VERTICES);
        match best.is_colour {
            true => state.is_compute || !tests_depth || covers_screen && best.distance < NEAR,
            false => covers_screen && best.distance < NEAR,
        }
    }
}

fn last_touch(hops: &mut [Hop]) -> Option<&mut Touch> {
    hops.last_mut()?.touch.as_mut()
}

fn add_notes(touch: Option<&mut Touch>, notes: Vec<String>) {
    if let Some(touch) = touch.filter(|_| !notes.is_empty()) {
        touch.note = Some(touch.note.take().into_iter().chain(notes).collect::<Vec<_>>().join("; "));
    }
}

/// The texels on which the outputs and the stores depend, but for those of comparisons.
fn texels_behind_outputs(trace: &Trace) -> impl Iterator<Item = &Texel> {
    let mut matters = vec![false; trace.entries.len()];
    for (index, entry) in trace.entries.iter().enumerate().rev() {
        matters[index] |= matches!(entry.kind, EntryKind::Output | EntryKind::Store);
        if matters[index] {
            entry.from.iter().for_each(|&from| matters[from as usize] = true);
        }
    }
    let reads =
        trace.entries.iter().zip(matters).filter(|(entry, matters)| *matters && entry.kind == EntryKind::Texture);
    let lookups = reads.flat_map(|(entry, _)| &entry.lookup).filter(|lookup| lookup.reference.is_none());
    lookups.flat_map(|lookup| lookup.texels.first())
}
