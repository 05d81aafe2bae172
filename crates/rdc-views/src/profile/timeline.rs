//! Lays a profile's rows out in time, for the page's timeline and for traces.

use rdc_protocol::counters::{
    CPU_DURATION, CPU_START, GPU_DURATION, GPU_START, Per, RECORDED_DURATION, RECORDED_START, Row,
};

use super::Profile;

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
/// Markers and passes are measured in other runs than their actions, so their own times would not line up. Where the
/// profile has actions, they are drawn round those.
pub fn timeline(profile: &Profile) -> Vec<Lane> {
    [Clock::Gpu, Clock::Cpu, Clock::Recorded].into_iter().flat_map(|clock| lanes(profile, clock)).collect()
}

fn lanes(profile: &Profile, clock: Clock) -> Vec<Lane> {
    let actions = measured(profile, clock, Per::Action);
    let mut lanes = Vec::new();
    for per in [Per::Frame, Per::Pass, Per::Marker, Per::Action, Per::Call] {
        let mut slices = match per {
            Per::Action => actions.clone(),
            Per::Frame | Per::Pass | Per::Marker if !actions.is_empty() && clock != Clock::Recorded => {
                profile.range(per).filter_map(|row| round(profile.rows(), row, &actions)).collect()
            }
            _ => measured(profile, clock, per),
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
    let median = |row, column: Option<usize>| Some(profile.cell(row, column?).ok()?.median);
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

fn round(rows: &[Row], row: usize, actions: &[Slice]) -> Option<Slice> {
    let from = actions.partition_point(|action| rows[action.row].eid < rows[row].eid);
    let inside = actions.get(from..actions.partition_point(|action| rows[action.row].eid <= rows[row].last))?;
    let (first, last) = (inside.first()?, inside.last()?);
    Some(Slice { row, start: first.start.min(last.start), end: first.end.max(last.end) })
}
