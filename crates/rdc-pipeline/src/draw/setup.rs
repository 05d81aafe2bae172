//! Primitive setup: culls a chunk's primitives, and turns the rest into shapes.

use rdc_core::state::{FillMode, ProvokingVertex};

use super::{
    bins::{Drawn, Placed},
    clipper::{Clipper, Outcode},
    lines::Stroke,
    rules::Rules,
    shape::{Corner, DEPTH, Facet, Outline, Planes, Region, SUBPIXEL_BITS, Shape, area},
    vertices::{Kind, Primitives},
    viewport::{Projected, Viewport},
};

/// Whether any of a primitive is inside the view volume and the clip distances.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clipping {
    Outside,
    Inside,
}

/// Makes the parts of a [`Binned`](super::binned::Binned).
pub struct Setup<'a> {
    pub rules: &'a Rules<'a>,
    pub primitives: &'a Primitives,
    pub view: u32,
    pub strokes: Vec<Stroke>,
    /// The pixels of the line strip so far, for its stipple.
    pub stippled: f32,
    pub projected: Vec<Projected>,
    pub shapes: Vec<Shape>,
    pub placed: Vec<Placed>,
    pub pixels: u64,
    pub unclipped: u64,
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

impl Setup<'_> {
    /// The general path, for any primitive.
    pub fn add(&mut self, index: usize) {
        let Self { rules, primitives, view, .. } = *self;
        let corners = match *primitives.corners_of(index) {
            [a] => [a, a, a],
            [a, b] => [a, b, b],
            [a, b, c] => [a, b, c],
            _ => return,
        };
        let provoking = provoking_vertex(rules, corners);
        let chosen = rules.columns.viewport.map_or(0, |column| primitives.vertices.in_column(provoking, column));
        let viewport = rules.viewport(chosen, view);
        let clipper = Clipper { vertices: &primitives.vertices, columns: rules.columns, viewport, corners };
        let outcodes = [0, 1, 2].map(|corner| clipper.outcode(corner));
        if outcodes[0] & outcodes[1] & outcodes[2] & rules.rejecting != 0 {
            return;
        }

        let facet = facet_of(rules, primitives, index, corners, viewport, view);
        let primitive = Primitive { clipper, outcodes, facet, bias: 0.0 };
        let clipping = match primitives.kind {
            Kind::Points => self.add_point(&primitive, 0),
            Kind::Lines => self.add_line(&primitive, [0, 1], primitives.sources[index].continues_strip),
            _ => self.add_triangle(primitive),
        };
        self.unclipped += u64::from(clipping == Clipping::Inside);
    }

    fn add_triangle(&mut self, mut primitive: Primitive) -> Clipping {
        let rules = self.rules;
        let clipper = &primitive.clipper;
        let planes = primitive.outcodes.iter().fold(0, |planes, outcode| planes | outcode) & rules.clipping;
        let polygon: Option<Vec<_>> =
            clipper.clip_triangle(planes).iter().map(|point| clipper.project(point)).collect();
        let Some([first, rest @ ..]) = polygon.as_deref() else { return Clipping::Outside };
        let fan = || rest.windows(2).map(|side| [*first, side[0], side[1]]);
        let area_of = |corners: &[Corner; 3]| area(corners.map(|corner| corner.snapped));
        let whole_area: i64 = fan().map(|corners| area_of(&corners)).sum();
        primitive.facet.is_front = rules.is_front(whole_area);
        if rules.culls(primitive.facet.is_front) {
            return Clipping::Inside;
        }

        // Snapping can turn a thin piece over, and it would then cover its neighbours' samples again.
        let pieces = fan().filter(|corners| area_of(corners).signum() * whole_area.signum() > 0);
        if rules.fill_mode == FillMode::Fill {
            pieces.for_each(|corners| self.push(triangle_shape(rules, clipper.viewport, &corners, primitive.facet)));
            return Clipping::Inside;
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
        Clipping::Inside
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
pub fn facet_of(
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
pub fn triangle_shape(rules: &Rules, viewport: &Viewport, corners: &[Corner; 3], facet: Facet) -> Shape {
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
