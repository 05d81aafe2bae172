//! Finds the samples that shapes cover in a band, runs the early tests on them, and queues the quads that are left.
//!
//! A draw whose shader need not run ends here.

use super::{
    Statistics,
    binned::Binned,
    bins::{BAND_ROWS, Drawn, Entry},
    depth_stencil::{DepthTest, Incoming},
    edges::{Edges, Spans},
    plan::FragmentStages,
    quad::{Quad, QuadMask, WHOLE_QUAD},
    queue::{Queue, Queued},
    samples::{Probe, from_centre},
    shape::{DEPTH, Facet, Region, Shape},
    tally::Tally,
    targets::Band,
};
use crate::vectorised;

/// The width from which depths alone are tested faster by rows than by quads.
const WIDE_SHAPE: i32 = 32;

/// Takes one draw through one band.
pub struct Scanner<'a> {
    stages: &'a FragmentStages<'a>,
    /// Some pixels can be dropped by a stipple or by discard rectangles.
    has_pixel_tests: bool,
    /// By probe, for the two rows at hand.
    spans: Vec<Spans>,
    pub statistics: Statistics,
    pub tally: Option<Tally>,
}

impl<'a> Scanner<'a> {
    pub fn new(stages: &'a FragmentStages<'a>) -> Self {
        let rasteriser = stages.rules.rasteriser;
        let has_pixel_tests = rasteriser.line_stipple.value.is_some() || rasteriser.discard_rectangles.value.is_some();
        Self { stages, has_pixel_tests, spans: Vec::new(), statistics: Statistics::default(), tally: None }
    }

    /// Scans entries until the queue is full, and gives the rest.
    pub fn scan<'c, 'e>(
        &mut self,
        chunk: &'c Binned,
        entries: &'e [Entry],
        band: &mut Band,
        queue: &mut Queue<'c>,
    ) -> &'e [Entry] {
        let Self { stages, has_pixel_tests, ref mut spans, ref mut statistics, ref mut tally } = *self;
        let samples = &stages.rules.samples;
        let scanned = match samples.probes[..] {
            [Probe { pixels: u16::MAX, place, .. }] if samples.count == 1 && !has_pixel_tests && tally.is_none() => {
                scan_single_sampled(stages, place, chunk, entries, band, queue)
            }
            _ => {
                spans.resize(samples.probes.len(), Spans::default());
                let probing = Probing {
                    probes: &samples.probes,
                    spans,
                    has_pixel_tests,
                    only_depth: None,
                    tally: tally.as_mut(),
                };
                scan_any(stages, probing, chunk, entries, band, queue)
            }
        };
        statistics.samples_passed += scanned.samples;
        statistics.fragment_invocations += if stages.has_shader { scanned.pixels } else { 0 };
        &entries[scanned.entries..]
    }
}

/// How coverage is found.
struct Probing<'a> {
    probes: &'a [Probe],
    spans: &'a mut [Spans],
    has_pixel_tests: bool,
    /// The one thing that the draw does, if that is so.
    only_depth: Option<DepthTest>,
    tally: Option<&'a mut Tally>,
}

/// The pixels and the samples are those that ended at the early tests, and passed.
#[derive(Default)]
struct Scanned {
    entries: usize,
    pixels: u64,
    samples: u64,
}

vectorised! {
    /// The same as [`scan_any`], with its tally and its loops over probes compiled away.
    fn scan_single_sampled<'a>(
        stages: &FragmentStages,
        place: [i32; 2],
        chunk: &'a Binned,
        entries: &[Entry],
        band: &mut Band,
        queue: &mut Queue<'a>,
    ) -> Scanned {
        let probes = &[Probe { sample: 0, place, pixels: u16::MAX }];
        let only_depth = stages.early_tests.filter(|_| !stages.queues_quads).and_then(|tests| tests.only_depth());
        let probing = Probing { probes, spans: &mut [Spans::default()], has_pixel_tests: false, only_depth, tally: None };
        scan_entries(stages, probing, chunk, entries, band, queue)
    }
}

vectorised! {
    fn scan_any<'a>(
        stages: &FragmentStages,
        probing: Probing,
        chunk: &'a Binned,
        entries: &[Entry],
        band: &mut Band,
        queue: &mut Queue<'a>,
    ) -> Scanned {
        scan_entries(stages, probing, chunk, entries, band, queue)
    }
}

#[inline(always)]
fn scan_entries<'a>(
    stages: &FragmentStages,
    probing: Probing,
    chunk: &'a Binned,
    entries: &[Entry],
    band: &mut Band,
    queue: &mut Queue<'a>,
) -> Scanned {
    let viewport = stages.rules.viewport(0, chunk.view);
    let first_row = band.first_row() as i32;
    let rows = Region { start: [0, first_row], end: [i32::MAX, first_row + BAND_ROWS as i32] };
    let mut scan = Scan { stages, chunk, probing, scanned: Scanned::default() };
    while scan.scanned.entries < entries.len() && !queue.is_full() {
        let Shape { outline, region, facet } = match entries[scan.scanned.entries].drawn() {
            Drawn::Triangle(primitive) => chunk.triangle(&stages.rules, viewport, primitive),
            Drawn::Shape(index) => chunk.shapes[index],
        };
        let region = region.within(rows);
        let edges = Edges::new(&outline, region, &stages.rules.samples);
        let quads = queue.quads.len();
        let mut row = region.start[1] & !1;
        while row < region.end[1] {
            match scan.probing.only_depth {
                Some(test) if region.end[0] - region.start[0] >= WIDE_SHAPE => {
                    scan.test_rows(&test, &edges, &facet, row, band)
                }
                _ => scan.cover_quads(&edges, &facet, row, band, queue),
            }
            row += 2;
        }
        if queue.quads.len() > quads {
            queue.shapes.push(Queued { facet, chunk });
        }
        scan.scanned.entries += 1;
    }
    scan.scanned
}

struct Scan<'a, 'p> {
    stages: &'a FragmentStages<'a>,
    chunk: &'a Binned,
    probing: Probing<'p>,
    scanned: Scanned,
}

impl Scan<'_, '_> {
    /// Tests the depths of `row` and the next, where there is one probe and no more to do.
    #[inline(always)]
    fn test_rows(&mut self, test: &DepthTest, edges: &Edges, facet: &Facet, row: i32, band: &mut Band) {
        let place = self.probing.probes[0].place;
        let spans = edges.spans(row, place);
        for index in 0..2 {
            let span = spans.of_row(index);
            if !span.is_empty() {
                let passed = u64::from(test.run_span(band, facet, row + index as i32, span, from_centre(place)));
                self.scanned.pixels += passed;
                self.scanned.samples += passed;
            }
        }
    }

    /// Covers, tests and queues the quads that start in `row`.
    #[inline(always)]
    fn cover_quads(&mut self, edges: &Edges, facet: &Facet, row: i32, band: &mut Band, queue: &mut Queue) {
        let (mut column, mut end) = (i32::MAX, 0);
        for (index, probe) in self.probing.probes.iter().enumerate() {
            let spans = edges.spans(row, probe.place);
            column = column.min(spans.of_row(0).start).min(spans.of_row(1).start);
            end = end.max(spans.of_row(0).end).max(spans.of_row(1).end);
            self.probing.spans[index] = spans;
        }

        column &= !1;
        while column < end {
            let allowed = if self.probing.has_pixel_tests {
                pixel_tests(self.stages, self.chunk, facet.stroke, [column, row])
            } else {
                WHOLE_QUAD
            };
            let (mut coverage, mut pixels) = (0, 0);
            for (index, probe) in self.probing.probes.iter().enumerate() {
                let mut mask = self.probing.spans[index].mask(column) & probe.pixels_in_quad([column, row]) & allowed;
                if let Some(tally) = &mut self.probing.tally {
                    tally.covered += u64::from(mask.count_ones());
                }
                if let Some(tests) = &self.stages.early_tests {
                    let incoming = incoming(facet, probe, [column, row], mask);
                    mask = match &mut self.probing.tally {
                        None => tests.run(band, facet, &incoming).depth,
                        Some(tally) => tally.test(tests, band, facet, incoming).depth,
                    };
                }
                coverage |= u64::from(mask) << (4 * probe.sample);
                pixels |= mask;
            }
            if self.stages.queues_quads {
                // Whether a small shape's quad is empty cannot be predicted, so it is added and taken off again.
                let kept = queue.quads.len() + usize::from(coverage != 0);
                queue.quads.push(Quad {
                    column: column as u16,
                    row: row as u16,
                    shape: queue.shapes.len() as u32,
                    coverage,
                });
                queue.quads.truncate(kept);
            } else {
                self.scanned.pixels += u64::from(pixels.count_ones());
                self.scanned.samples += u64::from(coverage.count_ones());
            }
            column += 2;
        }
    }
}

#[inline(always)]
fn incoming(facet: &Facet, probe: &Probe, first_pixel: [i32; 2], mask: QuadMask) -> Incoming {
    let [x, y] = from_centre(probe.place);
    let places = facet.planes.places(first_pixel, [x.into(), y.into()]);
    let depths = facet.planes.in_quad(DEPTH, places);
    Incoming { first_pixel, sample: probe.sample, mask, depths, references: None }
}

/// The pixels of a quad that the stipple and the discard rectangles keep.
fn pixel_tests(stages: &FragmentStages, chunk: &Binned, stroke: Option<u32>, [column, row]: [i32; 2]) -> QuadMask {
    let rasteriser = stages.rules.rasteriser;
    let stroke = stroke.and_then(|stroke| chunk.strokes.get(stroke as usize));
    let is_kept = |pixel: [i32; 2]| {
        let is_inside = |&rectangle| Region::from(rectangle).contains(pixel);
        let rectangles = rasteriser.discard_rectangles.value.as_ref();
        rectangles.is_none_or(|test| test.rectangles.iter().any(is_inside) == test.keeps_inside)
            && stroke.zip(rasteriser.line_stipple.value).is_none_or(|(stroke, stipple)| stroke.is_drawn(stipple, pixel))
    };
    (0..4).map(|pixel| QuadMask::from(is_kept([column + pixel % 2, row + pixel / 2])) << pixel).sum()
}
