//! What only replay can tell of two frames: their pictures, and the first event at which their targets diverge.

use rdc_core::{Progress, frame::Eid};
use rdc_protocol::{Command, Reply, Subresource};
use serde::{Deserialize, Serialize};

use super::{Place, TargetImage, targets::difference};
use crate::texture::Picture;

/// So many actions are tried one by one. Each costs a replay, so the rest are bisected.
const TRIED_IN_TURN: usize = 48;

/// How the two frames' work lines up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Steps {
    /// Every action of either frame that does work, in order.
    pub(super) places: Vec<Place>,
    /// The index of the first at or after a difference.
    pub(super) first_suspect: Option<usize>,
    pub(super) last_events: [Eid; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Pictures {
    #[serde(skip)]
    pub frames: [Picture; 2],
    /// The second frame in grey, with the pixels that differ in magenta. `None` if the sizes differ.
    #[serde(skip)]
    pub difference: Option<Picture>,
    pub pixels: usize,
    /// All of them, if the sizes differ.
    pub differing_pixels: usize,
    pub divergence: Option<Divergence>,
    /// The exact values behind `frames`.
    #[serde(skip)]
    pub presented: [TargetImage; 2],
    /// The first target that differs at the divergence: A's and B's, or for an action that only one frame has, that
    /// frame's before and after it.
    #[serde(skip)]
    pub diverged: Option<[TargetImage; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Divergence {
    #[serde(flatten)]
    pub place: Place,
    /// It was found by bisection, so an earlier divergence that was drawn over again would have been missed.
    pub bisected: bool,
}

/// Sends a command to the replay of the first capture (0) or the second (1).
pub trait Ask: AsyncFnMut(usize, Command) -> Result<(Reply, Vec<u8>), String> {}
impl<T: AsyncFnMut(usize, Command) -> Result<(Reply, Vec<u8>), String>> Ask for T {}

impl Steps {
    pub async fn replay(&self, ask: &mut impl Ask) -> Result<Pictures, String> {
        self.replay_with_progress(ask, &mut |_| ()).await
    }

    /// As [`replay`](Self::replay). The total is an estimate, as the search ends at the first divergence.
    pub async fn replay_with_progress(
        &self,
        ask: &mut impl Ask,
        report: &mut impl FnMut(Progress),
    ) -> Result<Pictures, String> {
        const REQUESTS_PER_TRY: u64 = 6;
        let tries = self.places.len().min(TRIED_IN_TURN) as u64 + 3 * u64::from(self.places.len().max(1).ilog2());
        let mut progress = Progress { done: 0, total: 2 + REQUESTS_PER_TRY * tries };
        let ask = &mut async |side, command| {
            report(progress);
            progress.done += 1;
            progress.total = progress.total.max(progress.done);
            ask(side, command).await
        };
        let presented =
            [image(ask, (0, self.last_events[0]), None).await?, image(ask, (1, self.last_events[1]), None).await?];
        let frames = [presented[0].as_presented()?, presented[1].as_presented()?];
        let pixels = frames[1].rgba.len() / 4;
        let difference = difference(&frames);
        let differing_pixels = difference.as_ref().map_or(pixels, |it| it.differing_pixels);
        let found = match self.first_suspect.or((differing_pixels > 0).then_some(0)) {
            Some(first) => first_divergence(ask, self.places.get(first..).unwrap_or_default()).await?,
            None => None,
        };
        Ok(Pictures {
            frames,
            difference: difference.map(|it| it.picture),
            pixels,
            differing_pixels,
            divergence: found.as_ref().map(|found| found.divergence),
            presented,
            diverged: found.and_then(|found| found.images),
        })
    }
}

impl Pictures {
    /// With A and B exchanged.
    #[must_use]
    pub fn swapped(mut self) -> Self {
        self.frames.reverse();
        let difference = difference(&self.frames);
        self.pixels = self.frames[1].rgba.len() / 4;
        self.differing_pixels = difference.as_ref().map_or(self.pixels, |it| it.differing_pixels);
        self.difference = difference.map(|it| it.picture);
        self.divergence = self.divergence.map(|it| Divergence { place: it.place.swapped(), ..it });
        for images in std::iter::once(&mut self.presented).chain(&mut self.diverged) {
            images.iter_mut().for_each(|image| image.side = 1 - image.side);
            images.sort_by_key(|image| image.side);
        }
        self
    }

    /// What was found, in a sentence or two.
    pub fn verdict(&self) -> String {
        let count = |number| crate::text::count(number as u64);
        let pictures = match (self.differing_pixels, &self.difference) {
            (_, None) => "The pictures differ in size.".to_owned(),
            (0, _) => "The pictures are the same.".to_owned(),
            (differing, _) => format!("{} of {} pixels differ.", count(differing), count(self.pixels)),
        };
        let Some(Divergence { place, bisected }) = self.divergence else { return pictures };
        format!("{pictures} The targets first diverge at {place}{}.", if bisected { ", by bisection" } else { "" })
    }
}

/// Where the targets differ.
struct Found {
    divergence: Divergence,
    images: Option<[TargetImage; 2]>,
}

async fn first_divergence(ask: &mut impl Ask, places: &[Place]) -> Result<Option<Found>, String> {
    let (early, late) = places.split_at(places.len().min(TRIED_IN_TURN));
    for &place in early {
        if let Some(found) = look_at(ask, Divergence { place, bisected: false }).await? {
            return Ok(Some(found));
        }
    }
    // Later targets can agree again, so gallop to one that does not before bisecting.
    let late: Vec<_> = late.iter().filter(|place| place.a.and(place.b).is_some()).collect();
    let (mut low, mut high, mut stride) = (0, None, 1);
    let mut earliest = None;
    while low < high.unwrap_or(late.len()) {
        let at = high.map_or((low + stride).min(late.len()) - 1, |high| low.midpoint(high));
        if let Some(found) = look_at(ask, Divergence { place: *late[at], bisected: true }).await? {
            high = Some(at);
            earliest = Some(found);
        } else {
            (low, stride) = (at + 1, stride + stride.div_ceil(2));
        }
    }
    Ok(earliest)
}

/// `None` if the targets agree after the action. One that only one frame has makes them differ if it changes them at all.
async fn look_at(ask: &mut impl Ask, divergence: Divergence) -> Result<Option<Found>, String> {
    let place = divergence.place;
    let (looks, targets) = match (place.a, place.b) {
        (Some(a), Some(b)) => ([(0, a), (1, b)], [targets(ask, 0, a).await?, targets(ask, 1, b).await?]),
        (Some(eid), None) | (None, Some(eid)) => {
            let side = usize::from(place.a.is_none());
            let targets = targets(ask, side, eid).await?;
            ([(side, eid.saturating_sub(1).max(1)), (side, eid)], [targets.clone(), targets])
        }
        (None, None) => return Ok(None),
    };
    for (&one, &other) in targets[0].iter().zip(&targets[1]) {
        let (one, other) = (image(ask, looks[0], Some(one)).await?, image(ask, looks[1], Some(other)).await?);
        if one.texels.width != other.texels.width || one.bytes != other.bytes {
            return Ok(Some(Found { divergence, images: Some([one, other]) }));
        }
    }
    Ok((targets[0].len() != targets[1].len()).then_some(Found { divergence, images: None }))
}

async fn targets(ask: &mut impl Ask, side: usize, eid: Eid) -> Result<Vec<Subresource>, String> {
    match ask(side, Command::Targets { eid }).await? {
        (Reply::Targets(targets), _) => Ok(targets.colour.into_iter().chain(targets.depth).collect()),
        _ => Err(format!("replay did not name the targets of event {eid}")),
    }
}

async fn image(ask: &mut impl Ask, (side, eid): (usize, Eid), of: Option<Subresource>) -> Result<TargetImage, String> {
    match ask(side, Command::Texture { eid, of }).await? {
        (Reply::Texels(texels), bytes) => Ok(TargetImage { side, eid, texels, bytes }),
        _ => Err(format!("replay gave no picture for event {eid}")),
    }
}

#[cfg(test)]
mod tests {
    use std::task::{Context, Poll, Waker};

    use rdc_protocol::{Targets, Texels};

    use super::*;

    #[test]
    fn a_late_divergence_is_found_in_few_replays() {
        let places: Vec<_> = (1..=100_000).map(|eid| Place { a: Some(eid), b: Some(eid) }).collect();
        let mut reads = 0;
        let of = Subresource::default();
        let mut ask = async |side, command| match command {
            Command::Texture { eid, .. } => {
                reads += 1;
                let texels = Texels { of, format: 9, width: 1, height: 1, is_bottom_up: false };
                Ok((Reply::Texels(texels), vec![u8::from(side == 1 && eid >= 61_803)]))
            }
            _ => Ok((Reply::Targets(Targets { colour: vec![of], depth: None }), Vec::new())),
        };
        let found =
            Box::pin(first_divergence(&mut ask, &places)).as_mut().poll(&mut Context::from_waker(Waker::noop()));
        let found = found.map_ok(|found| found.map(|it| it.divergence));
        assert_eq!(found, Poll::Ready(Ok(Some(Divergence { place: places[61_802], bisected: true }))));
        assert!(reads < 200, "{reads}");
    }
}
