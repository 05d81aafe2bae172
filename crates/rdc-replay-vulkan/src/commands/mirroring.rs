//! Keeps mirrors up to date: what a pass or a dispatch has bound is copied to them before it, and back after it.
//!
//! Soundness: each copy is of ranges that lie inside a buffer and its mirror, and is recorded outside any pass.

use std::{collections::BTreeMap, ops::Range, rc::Rc};

use ash::vk::PipelineBindPoint;
use rdc_core::{
    ResourceId,
    api::vulkan::VkWriteDescriptorSet,
    meaning::vulkan::{Update, Values},
};
use rdc_replay::Result;

use crate::{
    driver::CommandBuffer,
    objects::{
        Objects, SetLayout,
        mirrors::{self, Mirror, MirroredRange},
    },
    plan::descriptors::invalid,
};

/// Descriptors that one call binds, and that a later call can replace.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    point: PipelineBindPoint,
    set: u32,
    /// It is `None` for a whole set.
    pushed: Option<PushedAt>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PushedAt {
    binding: u32,
    element: u32,
}

impl Place {
    /// Pushes to one set add up.
    fn replaces(self, old: Self) -> bool {
        let is_other_push = self.pushed.zip(old.pushed).is_some_and(|(new, old)| new != old);
        self.point == old.point && self.set == old.set && !is_other_push
    }
}

/// The mirrored ranges that a command buffer has bound.
#[derive(Default)]
pub struct BoundMirrors(BTreeMap<Place, Rc<[MirroredRange]>>);

impl BoundMirrors {
    pub fn bind_set(
        &mut self,
        points: impl Iterator<Item = PipelineBindPoint>,
        set: u32,
        ranges: &Rc<[MirroredRange]>,
    ) {
        for point in points {
            self.replace(Place { point, set, pushed: None }, ranges);
        }
    }

    pub fn push(
        &mut self,
        objects: &mut Objects,
        points: impl Iterator<Item = PipelineBindPoint> + Clone,
        set: u32,
        layout: &SetLayout,
        writes: &[VkWriteDescriptorSet],
    ) -> Result<()> {
        for write in writes {
            for Update { binding, first, values } in layout.captured.written(write).map_err(invalid)? {
                let Values::Descriptors(descriptors) = values else { continue };
                let ranges = mirrors::ranges(objects, &descriptors)?.into();
                let pushed = Some(PushedAt { binding: binding.number, element: first });
                for point in points.clone() {
                    self.replace(Place { point, set, pushed }, &ranges);
                }
            }
        }
        Ok(())
    }

    fn replace(&mut self, place: Place, ranges: &Rc<[MirroredRange]>) {
        self.0.retain(|&old, _| !place.replaces(old));
        if !ranges.is_empty() {
            self.0.insert(place, ranges.clone());
        }
    }

    pub fn at(&self, point: PipelineBindPoint) -> impl Iterator<Item = &MirroredRange> {
        self.0.iter().filter(move |(place, _)| place.point == point).flat_map(|(_, ranges)| ranges.iter())
    }
}

/// The copies around one pass or dispatch.
#[derive(Default)]
pub struct MirrorCopies {
    read: Runs,
    written: Runs,
}

impl MirrorCopies {
    pub fn add<'a>(&mut self, ranges: impl Iterator<Item = &'a MirroredRange>) {
        for range in ranges {
            self.read.add(range);
            if range.is_writable {
                self.written.add(range);
            }
        }
    }

    pub fn record_before(&self, commands: &CommandBuffer) {
        if self.read.0.is_empty() {
            return;
        }
        commands.full_barrier();
        for MirrorRuns { mirror, ends } in self.read.0.values() {
            for (&start, &end) in ends {
                unsafe { commands.copy(mirror.original.at(start), mirror.at(start), end - start) };
            }
        }
        commands.full_barrier();
    }

    pub fn record_after(&self, commands: &CommandBuffer) {
        if self.written.0.is_empty() {
            return;
        }
        commands.full_barrier();
        for MirrorRuns { mirror, ends } in self.written.0.values() {
            for (&start, &end) in ends {
                unsafe { commands.copy(mirror.at(start), mirror.original.at(start), end - start) };
            }
            // The next mirror can be of the same bytes.
            commands.full_barrier();
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MirrorKey {
    buffer: ResourceId,
    shift: u64,
}

/// Runs of bytes in any number of mirrors.
#[derive(Default)]
struct Runs(BTreeMap<MirrorKey, MirrorRuns>);

struct MirrorRuns {
    mirror: Rc<Mirror>,
    /// The end of each run, by its start. No two touch.
    ends: BTreeMap<u64, u64>,
}

impl Runs {
    fn add(&mut self, range: &MirroredRange) {
        let mirror = &range.mirror;
        let key = MirrorKey { buffer: mirror.original.id, shift: mirror.shift };
        let runs = self.0.entry(key).or_insert_with(|| MirrorRuns { mirror: mirror.clone(), ends: BTreeMap::new() });
        merge(&mut runs.ends, range.bytes.clone());
    }
}

/// Adds a run, which absorbs those that it touches.
fn merge(ends: &mut BTreeMap<u64, u64>, mut new: Range<u64>) {
    while let Some((&start, &end)) = ends.range(..=new.end).next_back().filter(|&(_, &end)| end >= new.start) {
        ends.remove(&start);
        new = new.start.min(start)..new.end.max(end);
    }
    ends.insert(new.start, new.end);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_that_touch_become_one() {
        let mut ends = BTreeMap::new();
        for run in [40..50, 0..10, 20..30, 60..70, 10..25, 45..46] {
            merge(&mut ends, run);
        }
        assert_eq!(Vec::from_iter(ends), [(0, 30), (40, 50), (60, 70)]);
    }
}
