//! Lays a profile's rows out in time, for the page's timeline and for traces.

use std::cmp::Reverse;

use rdc_protocol::counters::{
    CPU_DURATION, CPU_START, GPU_DURATION, GPU_START, Per, RECORDED_DURATION, RECORDED_START,
};

use super::{Profile, is_region};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clock {
    Gpu,
    /// Replay's, with the same zero as the GPU's.
    Cpu,
    /// The captured program's. It has nothing to do with the other two, and its first slice is put at zero.
    Recorded,
}

impl Clock {
    pub fn name(self) -> &'static str {
        match self {
            Self::Gpu => "GPU, in replay",
            Self::Cpu => "CPU, in replay",
            Self::Recorded => "CPU, as captured (its own clock)",
        }
    }

    /// The keys of its start and its duration.
    pub fn keys(self) -> [&'static str; 2] {
        match self {
            Self::Gpu => [GPU_START, GPU_DURATION],
            Self::Cpu => [CPU_START, CPU_DURATION],
            Self::Recorded => [RECORDED_START, RECORDED_DURATION],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lane {
    pub clock: Clock,
    pub per: Per,
    /// How many markers are around these markers.
    pub depth: usize,
    /// In order of time. One that runs into the next is cut short there.
    pub slices: Vec<Slice>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slice {
    pub row: usize,
    /// In seconds.
    pub start: f64,
    pub end: f64,
}

/// Each clock's lanes, from the frame down to the calls.
///
/// A slice is as long as its row's time. Passes, markers and the frame are measured in other runs than actions, so in
/// replay the lanes of actions do not line up with theirs.
pub fn timeline(profile: &Profile) -> Vec<Lane> {
    [Clock::Gpu, Clock::Cpu, Clock::Recorded].into_iter().flat_map(|clock| lanes(profile, clock)).collect()
}

fn lanes(profile: &Profile, clock: Clock) -> Vec<Lane> {
    let regions = nested(profile, clock);
    let mut lanes = Vec::new();
    for per in [Per::Frame, Per::Pass, Per::Marker, Per::Action, Per::Call] {
        let mut slices = if is_region(per) && clock != Clock::Recorded {
            regions.iter().copied().filter(|slice| profile.rows[slice.row].per == per).collect()
        } else {
            measured(profile, clock, per)
        };
        let depth = |slice: &Slice| if per == Per::Marker { profile.rows[slice.row].markers.len() } else { 0 };
        slices.sort_by(|a, b| depth(a).cmp(&depth(b)).then(a.start.total_cmp(&b.start)));
        for slices in slices.chunk_by_mut(|a, b| depth(a) == depth(b)) {
            for at in 1..slices.len() {
                slices[at - 1].end = slices[at - 1].end.min(slices[at].start);
            }
            lanes.push(Lane { clock, per, depth: depth(&slices[0]), slices: slices.to_vec() });
        }
    }
    if clock == Clock::Recorded {
        let zero = lanes.iter().map(|lane| lane.slices[0].start).fold(f64::INFINITY, f64::min);
        for slice in lanes.iter_mut().flat_map(|lane| &mut lane.slices) {
            (slice.start, slice.end) = (slice.start - zero, slice.end - zero);
        }
    }
    lanes
}

/// In the order of events. With durations but no starts, as from elapsed-time queries, they are laid end to end.
fn measured(profile: &Profile, clock: Clock, per: Per) -> Vec<Slice> {
    let [starts, durations] = clock.keys().map(|key| profile.column(key));
    let median = |row, column: Option<usize>| profile.median(row, column?);
    // Laying markers end to end would put an inner one after the one that holds it.
    let is_stacked = per != Per::Marker && profile.range(per).all(|row| median(row, starts).is_none());
    let mut end = 0.0;
    let slice = |row| {
        let start = if is_stacked { end } else { median(row, starts)? };
        end = start + median(row, durations)?;
        Some(Slice { row, start, end })
    };
    profile.range(per).filter_map(slice).collect()
}

/// A pass, a marker or the frame, on its way to a place in time.
struct Region {
    row: usize,
    /// In its own runs.
    start: f64,
    duration: f64,
    /// The index of the innermost region that holds it.
    parent: Option<usize>,
    /// The time of the regions directly inside it that have no place yet.
    unplaced: f64,
}

/// Outer regions come before those inside them.
fn regions(profile: &Profile, clock: Clock) -> Vec<Region> {
    let [starts, durations] = clock.keys().map(|key| profile.column(key));
    let region = |row| {
        let start = starts.and_then(|starts| profile.median(row, starts)).unwrap_or(0.0);
        Some(Region { row, start, duration: profile.median(row, durations?)?, parent: None, unplaced: 0.0 })
    };
    let rows = [Per::Frame, Per::Marker, Per::Pass].into_iter().flat_map(|per| profile.range(per));
    let mut regions: Vec<_> = rows.filter_map(region).collect();
    let last = |region: &Region| profile.rows[region.row].last;
    regions.sort_by_key(|region| (profile.rows[region.row].eid, Reverse(last(region))));
    let mut open = Vec::new();
    for at in 0..regions.len() {
        while open.pop_if(|outer: &mut usize| last(&regions[*outer]) < last(&regions[at])).is_some() {}
        if let Some(&parent) = open.last() {
            regions[at].parent = Some(parent);
            regions[parent].unplaced += regions[at].duration;
        }
        open.push(at);
    }
    regions
}

/// Each level of regions has its own runs, so their starts disagree. A region keeps its length, and is moved to follow
/// those that end before it and, as far as it fits, to lie inside the one that holds it.
fn nested(profile: &Profile, clock: Clock) -> Vec<Slice> {
    let mut regions = regions(profile, clock);
    let mut slices = Vec::<Slice>::new();
    let mut open = Vec::<Slice>::new();
    let mut ended = 0.0_f64;
    for at in 0..regions.len() {
        let Region { row, mut start, duration, parent, .. } = regions[at];
        let has_ended = |slice: &mut Slice| profile.rows[slice.row].last < profile.rows[row].eid;
        ended = open.extract_if(.., has_ended).fold(ended, |latest, slice| latest.max(slice.end));
        if let Some(parent) = parent {
            start = start.min(slices[parent].end - regions[parent].unplaced).max(slices[parent].start);
            regions[parent].unplaced -= duration;
        }
        start = start.max(ended);
        let slice = Slice { row, start, end: start + duration };
        open.push(slice);
        slices.push(slice);
    }
    slices
}
