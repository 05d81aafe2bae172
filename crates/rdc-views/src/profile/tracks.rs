//! Puts sampled counters on the timeline's clock.

use std::collections::BTreeMap;

use rdc_protocol::counters::{Per, Tracks};

use super::{Clock, Lane, Profile, format};

/// One counter over time.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Track {
    /// An index into the plan's counters.
    pub counter: usize,
    /// It lines up with the GPU's lane of such rows.
    pub per: Per,
    /// Its values are for each second.
    pub is_rate: bool,
    /// In order.
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// In seconds.
    pub start: f64,
    pub end: f64,
    pub value: f64,
}

impl Track {
    /// One of its values, with the unit.
    pub fn spell(&self, profile: &Profile, value: f64) -> String {
        format!("{}{}", format(profile.plan.counters[self.counter].unit, value), if self.is_rate { "/s" } else { "" })
    }
}

/// In the order of the plan's counters. `lanes` are the profile's [`timeline`](super::timeline).
///
/// Samples come from other runs than times do. So each row's samples are stretched over that row's slice.
pub fn tracks(profile: &Profile, lanes: &[Lane]) -> Vec<Track> {
    let on_gpu = lanes.iter().filter(|lane| lane.clock == Clock::Gpu).flat_map(|lane| &lane.slices);
    let slices: BTreeMap<_, _> = on_gpu.map(|slice| (slice.row, [slice.start, slice.end])).collect();
    let mut all = Vec::new();
    for Tracks { rows, points, counters } in &profile.tracks {
        let Some(first) = rows.first().and_then(|&(row, _)| profile.rows.get(row as usize)) else { continue };
        let edges = rows.iter().filter_map(|(row, own)| Some(own.iter().copied().zip(*slices.get(&(*row as usize))?)));
        let stretch = Stretch::new(edges.flatten(), points.first().map_or(0.0, |point| point[0]));
        for track in counters.iter().filter(|track| (track.counter as usize) < profile.plan.counters.len()) {
            let point = |(&[start, end], value): (&[f64; 2], &Option<f32>)| {
                Some(Point { start: stretch.place(start), end: stretch.place(end), value: (*value)?.into() })
            };
            let points = points.iter().zip(&track.values).filter_map(point).collect();
            all.push(Track { counter: track.counter as usize, per: first.per, is_rate: track.is_rate, points });
        }
    }
    all.sort_by_key(|track| track.counter);
    all
}

/// Moments of a sampled run, each with its place on the timeline. Both rise.
struct Stretch(Vec<(f64, f64)>);

impl Stretch {
    /// With no `edges`, `zero` is put at the timeline's start.
    fn new(edges: impl Iterator<Item = (f64, f64)>, zero: f64) -> Self {
        let mut rising: Vec<(f64, f64)> = Vec::new();
        for edge in edges {
            if rising.last().is_none_or(|last| last.0 < edge.0 && last.1 <= edge.1) {
                rising.push(edge);
            }
        }
        Self(if rising.is_empty() { vec![(zero, 0.0)] } else { rising })
    }

    fn place(&self, moment: f64) -> f64 {
        let next = self.0.partition_point(|&(own, _)| own <= moment);
        let (own, place) = self.0[next.saturating_sub(1)];
        let scale = self.0.get(next).filter(|_| next > 0).map_or(1.0, |after| (after.1 - place) / (after.0 - own));
        place + (moment - own) * scale
    }
}

#[cfg(test)]
mod tests {
    use super::Stretch;

    #[test]
    fn a_rows_samples_fill_its_slice() {
        let stretch = Stretch::new([(1.0, 10.0), (3.0, 14.0), (2.5, 15.0), (5.0, 15.0)].into_iter(), 0.0);
        assert_eq!([0.0, 1.0, 2.0, 4.0, 6.0].map(|moment| stretch.place(moment)), [9.0, 10.0, 12.0, 14.5, 16.0]);
    }
}
