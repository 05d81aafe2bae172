//! Finds the samples that shapes cover in a band, runs the early tests on them, and queues the quads that are left.
//!
//! A draw whose shader need not run ends here.

use std::ops::Range;

use super::{
    Statistics,
    bins::{BAND_ROWS, Drawn, Entry},
    depth_stencil::Incoming,
    edges::Edges,
    plan::FragmentStages,
    samples::{Probe, from_centre},
    setup::Binned,
    shape::{DEPTH, Facet, Region, Shape},
    targets::Band,
    tile::{TILE_WIDTH, Tile, TileMask, mask_where, per_pixel, quad_of},
};
use crate::vectorised;

/// Enough quads that the rasteriser and the shader each run for a while, and few enough that their depths are fresh.
const QUEUED_QUADS: usize = 256;

/// Two columns of two rows, from even ones.
#[derive(Clone, Copy, Debug)]
pub struct Quad {
    pub column: u16,
    pub row: u16,
    /// An index of [`Queue::shapes`].
    pub shape: u32,
    /// Four bits for each sample, in the order of a quad's lanes.
    pub coverage: u64,
}

pub struct Queued<'a> {
    pub facet: Facet,
    pub chunk: &'a Binned,
}

/// Quads of one draw that wait for its shader, in order.
#[derive(Default)]
pub struct Queue<'a> {
    pub quads: Vec<Quad>,
    pub shapes: Vec<Queued<'a>>,
}

impl Queue<'_> {
    pub fn is_full(&self) -> bool {
        self.quads.len() >= QUEUED_QUADS
    }

    /// Drops the first quads, and the shapes that only they had.
    pub fn remove(&mut self, quads: usize) {
        self.quads.drain(..quads);
        let shapes = self.quads.first().map_or(self.shapes.len() as u32, |quad| quad.shape);
        self.shapes.drain(..shapes as usize);
        self.quads.iter_mut().for_each(|quad| quad.shape -= shapes);
    }
}

/// Takes one draw through one band.
pub struct Scanner<'a> {
    stages: &'a FragmentStages<'a>,
    /// Some pixels can be dropped by a stipple or by discard rectangles.
    has_pixel_tests: bool,
    /// By probe, for the two rows at hand.
    spans: Vec<Spans>,
    pub statistics: Statistics,
}

/// The columns that are covered in each of two rows.
#[derive(Clone, Default)]
struct Spans([Range<i32>; 2]);

impl Spans {
    #[inline(always)]
    fn mask(&self, column: i32) -> TileMask {
        let before = |bound: i32| (1 << (bound - column).clamp(0, TILE_WIDTH as i32)) - 1;
        let row = |span: &Range<i32>| -> TileMask { before(span.end) & !before(span.start) };
        row(&self.0[0]) | row(&self.0[1]) << TILE_WIDTH
    }
}

vectorised! {
    fn scan_entries<'a>(scanner: &mut Scanner, chunk: &'a Binned, entries: &[Entry], band: &mut Band, queue: &mut Queue<'a>) -> usize {
        let rules = &scanner.stages.rules;
        let viewport = rules.viewport(0, chunk.view);
        let mut spans = std::mem::take(&mut scanner.spans);
        let mut scanned = 0;
        while scanned < entries.len() && !queue.is_full() {
            let shape = match entries[scanned].drawn() {
                Drawn::Triangle(primitive) => chunk.triangle(rules, viewport, primitive),
                Drawn::Shape(index) => chunk.shapes[index],
            };
            let quads = queue.quads.len();
            // The first call is compiled for a single sample.
            match rules.samples.probes[..] {
                [Probe { sample: 0, pixels: u16::MAX, place }] if !scanner.has_pixel_tests => {
                    let probes = [Probe { sample: 0, pixels: u16::MAX, place }];
                    scanner.scan_shape(&shape, None, &probes, &mut [Spans::default()], band, queue);
                }
                ref probes => scanner.scan_shape(&shape, Some(chunk), probes, &mut spans, band, queue),
            }
            if queue.quads.len() > quads {
                queue.shapes.push(Queued { facet: shape.facet, chunk });
            }
            scanned += 1;
        }
        scanner.spans = spans;
        scanned
    }
}

impl<'a> Scanner<'a> {
    pub fn new(stages: &'a FragmentStages<'a>) -> Self {
        let rasteriser = stages.rules.rasteriser;
        let has_pixel_tests = rasteriser.line_stipple.value.is_some() || rasteriser.discard_rectangles.value.is_some();
        let spans = vec![Spans::default(); stages.rules.samples.probes.len()];
        Self { stages, has_pixel_tests, spans, statistics: Statistics::default() }
    }

    /// Scans entries until the queue is full, and gives the rest.
    pub fn scan<'c, 'e>(
        &mut self,
        chunk: &'c Binned,
        entries: &'e [Entry],
        band: &mut Band,
        queue: &mut Queue<'c>,
    ) -> &'e [Entry] {
        &entries[scan_entries(self, chunk, entries, band, queue)..]
    }

    /// With no `chunk`, there are no pixel tests.
    #[inline(always)]
    fn scan_shape(
        &mut self,
        shape: &Shape,
        chunk: Option<&Binned>,
        probes: &[Probe],
        spans: &mut [Spans],
        band: &mut Band,
        queue: &mut Queue,
    ) {
        let Shape { outline, region, facet } = shape;
        let edges = Edges::new(outline, *region, &self.stages.rules.samples);
        let first_row = band.first_row() as i32;
        let rows = region.start[1].max(first_row)..region.end[1].min(first_row + BAND_ROWS as i32);
        let mut row = rows.start & !1;
        while row < rows.end {
            let (mut column, mut end) = (i32::MAX, 0);
            for (probe, spans) in probes.iter().zip(&mut *spans) {
                for (row, span) in (row..).zip(&mut spans.0) {
                    *span = edges.span(row, probe.place);
                    let is_covered = rows.contains(&row) & (span.start < span.end);
                    *span = std::hint::select_unpredictable(is_covered, span.clone(), 1 << 30..0);
                    column = column.min(span.start);
                    end = end.max(span.end);
                }
            }

            column &= !(TILE_WIDTH as i32 - 1);
            while column < end {
                let allowed = match chunk {
                    Some(chunk) if self.has_pixel_tests => self.pixel_tests(chunk, facet, [column, row]),
                    _ => TileMask::MAX,
                };
                let mut coverage = [0; 2];
                let mut pixels = 0;
                for (probe, spans) in probes.iter().zip(&*spans) {
                    let pattern = TileMask::from(probe.pixels >> (row as usize % 4 * TILE_WIDTH));
                    let mask =
                        self.early_tests(facet, probe, [column, row], spans.mask(column) & pattern & allowed, band);
                    coverage[0] |= u64::from(quad_of(mask, 0)) << (4 * probe.sample);
                    coverage[1] |= u64::from(quad_of(mask, 1)) << (4 * probe.sample);
                    pixels |= mask;
                }
                self.finish_tile([column, row], coverage, pixels, queue);
                column += TILE_WIDTH as i32;
            }
            row += 2;
        }
    }

    #[inline(always)]
    fn early_tests(
        &self,
        facet: &Facet,
        probe: &Probe,
        [column, row]: [i32; 2],
        mask: TileMask,
        band: &mut Band,
    ) -> TileMask {
        let Some(tests) = &self.stages.early_tests else { return mask };
        if mask == 0 {
            return 0;
        }
        let planes = &facet.planes;
        let depths = per_pixel(|pixel| {
            let x = column - planes.origin[0] + (pixel % TILE_WIDTH) as i32;
            let y = row - planes.origin[1] + (pixel / TILE_WIDTH) as i32;
            planes.at(DEPTH, x as f32 + from_centre(probe.place[0]), y as f32 + from_centre(probe.place[1]))
        });
        let tile = Tile { column: column as usize, row: row as usize % BAND_ROWS };
        let mut images = tests.images(band, facet.layer, probe.sample);
        tests.run(&mut images, facet, &Incoming { tile, mask, depths, references: None }).depth
    }

    #[inline(always)]
    fn finish_tile(&mut self, [column, row]: [i32; 2], coverage: [u64; 2], pixels: TileMask, queue: &mut Queue) {
        if !self.stages.queues_quads {
            self.statistics.samples_passed += u64::from(coverage[0].count_ones() + coverage[1].count_ones());
            self.statistics.fragment_invocations += u64::from(pixels.count_ones()) * u64::from(self.stages.has_shader);
            return;
        }
        for (column, coverage) in [(column, coverage[0]), (column + 2, coverage[1])] {
            if coverage != 0 {
                queue.quads.push(Quad {
                    column: column as u16,
                    row: row as u16,
                    shape: queue.shapes.len() as u32,
                    coverage,
                });
            }
        }
    }

    /// The pixels of a tile that the stipple and the discard rectangles keep.
    fn pixel_tests(&self, chunk: &Binned, facet: &Facet, [column, row]: [i32; 2]) -> TileMask {
        let rasteriser = self.stages.rules.rasteriser;
        let stroke = facet.stroke.and_then(|stroke| chunk.strokes.get(stroke as usize));
        mask_where(|pixel| {
            let pixel = [column + (pixel % TILE_WIDTH) as i32, row + (pixel / TILE_WIDTH) as i32];
            let is_kept = rasteriser.discard_rectangles.value.as_ref().is_none_or(|test| {
                test.rectangles.iter().any(|&rectangle| Region::from(rectangle).contains(pixel)) == test.keeps_inside
            });
            is_kept
                && stroke
                    .zip(rasteriser.line_stipple.value)
                    .is_none_or(|(stroke, stipple)| stroke.is_drawn(stipple, pixel))
        })
    }
}
