//! A chunk between setup and the rasteriser.
//!
//! A filled triangle that needs no clipping is only culled and binned. Its band makes its shape, which is cheaper than
//! storing one.

use rdc_core::state::FillMode;

use super::{
    bins::{Bins, Drawn, Placed},
    lines::Stroke,
    rules::Rules,
    setup::{Setup, facet_of, triangle_shape},
    shape::{Region, Shape, area},
    vertices::{Kind, Primitives},
    viewport::{Projected, ProjectedVertex, Viewport, project_all},
};
use crate::vectorised;

/// A chunk that is ready for the rasteriser.
pub struct Binned {
    pub primitives: Primitives,
    pub view: u32,
    pub bins: Bins,
    pub shapes: Vec<Shape>,
    pub strokes: Vec<Stroke>,
    /// The pixels in the boxes of all its shapes.
    pub pixels: u64,
    /// The primitives that left the clipper.
    pub unclipped: u64,
    projected: Vec<Projected>,
}

impl Binned {
    pub fn new(rules: &Rules, primitives: Primitives, view: u32) -> Self {
        Self::with(rules, primitives, view, |setup| {
            let primitives = setup.primitives;
            if primitives.kind == Kind::Triangles
                && rules.fill_mode == FillMode::Fill
                && rules.columns.viewport.is_none()
            {
                let viewport = rules.viewport(0, view);
                let projected = project_all(&primitives.vertices, rules.columns, viewport);
                place_triangles(setup, &projected, viewport);
                setup.projected = projected;
            } else {
                (0..primitives.count()).for_each(|primitive| setup.add(primitive));
            }
        })
    }

    /// With only the primitives that `add` sets up.
    pub fn with(rules: &Rules, primitives: Primitives, view: u32, add: impl FnOnce(&mut Setup)) -> Self {
        let mut setup = Setup {
            rules,
            primitives: &primitives,
            view,
            strokes: Vec::new(),
            stippled: 0.0,
            projected: Vec::new(),
            shapes: Vec::new(),
            placed: Vec::new(),
            pixels: 0,
            unclipped: 0,
        };
        add(&mut setup);
        let Setup { shapes, strokes, placed, pixels, unclipped, projected, .. } = setup;
        Self { primitives, view, bins: Bins::new(&placed), shapes, strokes, pixels, unclipped, projected }
    }

    /// The box of each shape. Some come more than once.
    pub fn regions(&self, rules: &Rules) -> impl Iterator<Item = Region> {
        self.bins.entries().iter().map(|entry| match entry.drawn() {
            Drawn::Shape(index) => self.shapes[index].region,
            Drawn::Triangle(primitive) => {
                let corners = self.primitives.corners.as_chunks::<3>().0[primitive];
                let [a, b, c] = corners.map(|vertex| ProjectedVertex::new(&self.projected, vertex).snapped());
                rules.samples.region_of(&[a, b, c, c]).within(rules.viewport(0, self.view).region)
            }
        })
    }

    /// The shape of a triangle that was binned whole.
    #[inline(always)]
    pub fn triangle(&self, rules: &Rules, viewport: &Viewport, primitive: usize) -> Shape {
        let vertices = self.primitives.corners.as_chunks::<3>().0[primitive];
        let corner = |index: usize| ProjectedVertex::new(&self.projected, vertices[index]).corner(index);
        let facet = facet_of(rules, &self.primitives, primitive, vertices, viewport, self.view);
        triangle_shape(rules, viewport, &[corner(0), corner(1), corner(2)], facet)
    }
}

vectorised! {
    /// It has no branch on whether a triangle is kept, which no processor could predict.
    fn place_triangles(setup: &mut Setup, projected: &[Projected], viewport: &Viewport) {
        let rules = setup.rules;
        let triangles = setup.primitives.corners.as_chunks::<3>().0;
        let (mut kept, mut pixels, mut unclipped) = (0, 0, 0);
        let mut placed = vec![Placed::default(); triangles.len()];
        for (primitive, &[a, b, c]) in triangles.iter().enumerate() {
            let vertex = |vertex| ProjectedVertex::new(projected, vertex);
            let (a, b, c) = (vertex(a), vertex(b), vertex(c));
            if a.outcode() & b.outcode() & c.outcode() & rules.rejecting != 0 {
                continue;
            }
            if (a.outcode() | b.outcode() | c.outcode()) & rules.clipping != 0 {
                setup.add(primitive);
                let pieces = setup.placed.len();
                placed.resize(placed.len() + pieces, Placed::default());
                placed[kept..kept + pieces].copy_from_slice(&setup.placed);
                setup.placed.clear();
                kept += pieces;
                continue;
            }
            let (a, b, c) = (a.snapped(), b.snapped(), c.snapped());
            let region = rules.samples.region_of(&[a, b, c, c]).within(viewport.region);
            let is_kept = rules.keeps(area([a, b, c])) & !region.is_empty();
            placed[kept] = Placed::new(Drawn::Triangle(primitive), region);
            kept += usize::from(is_kept);
            pixels += region.pixels() * u64::from(is_kept);
            unclipped += 1;
        }
        placed.truncate(kept);
        setup.placed = placed;
        setup.pixels += pixels;
        setup.unclipped += unclipped;
    }
}
