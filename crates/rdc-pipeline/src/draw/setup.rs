//! Primitive setup: culls a chunk's primitives, and turns the rest into shapes.
//!
//! A filled triangle that needs no clipping is only binned here. Its band makes its shape, which is cheaper than
//! storing one.

use rdc_core::state::{FillMode, ProvokingVertex};

use super::{
    bins::{Bins, Drawn, Placed},
    clipper::{CULL_DISTANCES, Clipper, Outcode},
    lines::Stroke,
    rules::Rules,
    shape::{Corner, DEPTH, Facet, Outline, Planes, Region, SUBPIXEL_BITS, Shape, area},
    vertices::{Kind, Primitives},
    viewport::{Projected, ProjectedVertex, Viewport, project_all},
};
use crate::vectorised;

/// What becomes of a primitive before any of its samples is tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    /// All of it is outside the view volume, a clip distance or a cull distance, or it has a position that is not finite.
    Outside,
    /// It faces the way that is culled.
    Culled,
    /// It has no area, or lies between samples, or outside the scissor.
    Missed,
    /// Some of it is cut off, and the rest is drawn.
    Clipped,
    Drawn,
}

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

pub struct Setup<'a> {
    pub rules: &'a Rules<'a>,
    pub primitives: &'a Primitives,
    pub view: u32,
    pub strokes: Vec<Stroke>,
    /// The pixels of the line strip so far, for its stipple.
    pub stippled: f32,
    projected: Vec<Projected>,
    shapes: Vec<Shape>,
    placed: Vec<Placed>,
    pixels: u64,
    unclipped: u64,
}

/// One primitive on its way through the general path.
pub struct Primitive<'a> {
    pub clipper: Clipper<'a>,
    pub outcodes: [Outcode; 3],
    /// All but its planes.
    pub facet: Facet,
    /// What is added to its depth.
    pub bias: f32,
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
                (0..primitives.count()).for_each(|primitive| _ = setup.add(primitive));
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
        let mut kept = 0;
        setup.placed.resize(triangles.len(), Placed::default());
        for (primitive, &[a, b, c]) in triangles.iter().enumerate() {
            let vertex = |vertex| ProjectedVertex::new(projected, vertex);
            let (a, b, c) = (vertex(a), vertex(b), vertex(c));
            if a.outcode() & b.outcode() & c.outcode() & rules.rejecting != 0 {
                continue;
            }
            if (a.outcode() | b.outcode() | c.outcode()) & rules.clipping != 0 {
                // Its pieces are added at the end, and then moved to their turn.
                let end = setup.placed.len();
                setup.add(primitive);
                let added = setup.placed.len() - end;
                setup.placed.copy_within(end.., kept);
                kept += added;
                continue;
            }
            let (a, b, c) = (a.snapped(), b.snapped(), c.snapped());
            let region = rules.samples.region_of(&[a, b, c, c]).within(viewport.region);
            let is_kept = rules.keeps(area([a, b, c])) & !region.is_empty();
            setup.placed[kept] = Placed::new(Drawn::Triangle(primitive), region);
            kept += usize::from(is_kept);
            setup.pixels += region.pixels() * u64::from(is_kept);
            setup.unclipped += 1;
        }
        setup.placed.truncate(kept);
    }
}

impl Setup<'_> {
    /// The general path, for any primitive.
    pub fn add(&mut self, index: usize) -> Fate {
        let Self { rules, primitives, view, .. } = *self;
        let corners = match *primitives.corners_of(index) {
            [a] => [a, a, a],
            [a, b] => [a, b, b],
            [a, b, c] => [a, b, c],
            _ => return Fate::Missed,
        };
        let provoking = provoking_vertex(rules, corners);
        let chosen = rules.columns.viewport.map_or(0, |column| primitives.vertices.in_column(provoking, column));
        let viewport = rules.viewport(chosen, view);
        let clipper = Clipper { vertices: &primitives.vertices, columns: rules.columns, viewport, corners };
        let outcodes = [0, 1, 2].map(|corner| clipper.outcode(corner));
        if outcodes[0] & outcodes[1] & outcodes[2] & rules.rejecting != 0 {
            return Fate::Outside;
        }

        let facet = facet_of(rules, primitives, index, corners, viewport, view);
        let primitive = Primitive { clipper, outcodes, facet, bias: 0.0 };
        let shapes = self.shapes.len();
        let dropped = match primitives.kind {
            Kind::Points => self.add_point(&primitive, 0),
            Kind::Lines => self.add_line(&primitive, [0, 1], primitives.sources[index].continues_strip),
            _ => self.add_triangle(primitive),
        };
        self.unclipped += u64::from(dropped != Some(Fate::Outside));
        match dropped {
            Some(fate) => fate,
            None if self.shapes.len() == shapes => Fate::Missed,
            None if outcodes.iter().any(|outcode| outcode & rules.rejecting & !CULL_DISTANCES != 0) => Fate::Clipped,
            None => Fate::Drawn,
        }
    }

    /// Gives the reason if it is dropped.
    fn add_triangle(&mut self, mut primitive: Primitive) -> Option<Fate> {
        let rules = self.rules;
        let clipper = &primitive.clipper;
        let planes = primitive.outcodes.iter().fold(0, |planes, outcode| planes | outcode) & rules.clipping;
        let polygon: Option<Vec<_>> =
            clipper.clip_triangle(planes).iter().map(|point| clipper.project(point)).collect();
        let Some([first, rest @ ..]) = polygon.as_deref() else { return Some(Fate::Outside) };
        let fan = || rest.windows(2).map(|side| [*first, side[0], side[1]]);
        let area_of = |corners: &[Corner; 3]| area(corners.map(|corner| corner.snapped));
        let whole_area: i64 = fan().map(|corners| area_of(&corners)).sum();
        primitive.facet.is_front = rules.is_front(whole_area);
        if rules.culls(primitive.facet.is_front) {
            return Some(if whole_area == 0 { Fate::Missed } else { Fate::Culled });
        }

        // Snapping can turn a thin piece over, and it would then cover its neighbours' samples again.
        let pieces = fan().filter(|corners| area_of(corners).signum() * whole_area.signum() > 0);
        if rules.fill_mode == FillMode::Fill {
            pieces.for_each(|corners| self.push(triangle_shape(rules, clipper.viewport, &corners, primitive.facet)));
            return None;
        }
        if let Some(corners) = pieces.max_by_key(|corners| area_of(corners).abs()) {
            primitive.bias = rules.depth_bias(&Planes::of_triangle([0, 0], &corners, area_of(&corners)), &corners);
        }
        let inner_edges = self.primitives.sources[primitive.facet.primitive as usize].inner_edges;
        for corner in (0..3).filter(|corner| inner_edges >> corner & 1 == 0) {
            match rules.fill_mode {
                FillMode::Points => self.add_point(&primitive, corner),
                _ => self.add_line(&primitive, [corner, (corner + 1) % 3], corner > 0),
            };
        }
        None
    }

    /// Adds the parallelogram of a line or a point.
    pub fn push_wide(&mut self, primitive: &Primitive, mut outline: Outline, mut facet: Facet) {
        if area([outline[0], outline[1], outline[2]]) < 0 {
            outline.reverse();
        }
        facet.planes.base[DEPTH] += primitive.bias;
        let region = self.rules.samples.region_of(&outline).within(primitive.clipper.viewport.wide_region);
        self.push(Shape { outline, region, facet });
    }

    fn push(&mut self, shape: Shape) {
        if !shape.region.is_empty() {
            self.placed.push(Placed::new(Drawn::Shape(self.shapes.len()), shape.region));
            self.pixels += shape.region.pixels();
            self.shapes.push(shape);
        }
    }
}

/// The vertex that flat outputs come from.
#[inline(always)]
pub fn provoking_vertex(rules: &Rules, corners: [u32; 3]) -> u32 {
    if rules.rasteriser.provoking_vertex.value == ProvokingVertex::Last { corners[2] } else { corners[0] }
}

/// The origin of the planes of a shape with this corner.
pub fn origin_near(corner: &Corner) -> [i32; 2] {
    corner.snapped.map(|subpixels| subpixels >> SUBPIXEL_BITS)
}

#[inline(always)]
fn facet_of(
    rules: &Rules,
    primitives: &Primitives,
    index: usize,
    corners: [u32; 3],
    viewport: &Viewport,
    view: u32,
) -> Facet {
    let chosen =
        rules.columns.layer.map_or(0, |column| primitives.vertices.in_column(provoking_vertex(rules, corners), column));
    Facet {
        planes: Planes::default(),
        primitive: index as u32,
        corners,
        layer: rules.layer(chosen, view),
        depth_limits: viewport.depth_limits,
        is_front: true,
        opacity: 1.0,
        stroke: None,
    }
}

/// Of a triangle that has an area.
#[inline(always)]
fn triangle_shape(rules: &Rules, viewport: &Viewport, corners: &[Corner; 3], facet: Facet) -> Shape {
    let [a, b, c] = [corners[0].snapped, corners[1].snapped, corners[2].snapped];
    let area = area([a, b, c]);
    let outline = std::hint::select_unpredictable(area > 0, [a, b, c, a], [a, c, b, a]);
    let Region { start, end } = rules.samples.region_of(&outline);
    let origin = [start[0].max(viewport.corner[0]), start[1].max(viewport.corner[1])];
    let mut planes = Planes::of_triangle(origin, corners, area);
    planes.base[DEPTH] += rules.depth_bias(&planes, corners);
    let region = Region { start, end }.within(viewport.region);
    Shape { outline, region, facet: Facet { planes, is_front: rules.is_front(area), ..facet } }
}
