//! Why setup dropped a primitive. It is worked out afterwards, so setup itself keeps no record.

use super::Tally;
use crate::draw::{
    binned::Binned,
    bins::Drawn,
    clipper::{self, Clipper, Outcode},
    inspect::Origin,
    rules::Rules,
    setup::provoking_vertex,
    shape::area,
    vertices::Kind,
};

/// The reason that a primitive never reached the rasteriser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dropped {
    /// A position is NaN or infinite.
    NonFinite,
    /// Every position has a w of 0.
    ZeroW,
    Behind,
    Left,
    Right,
    NegativeY,
    PositiveY,
    Near,
    Far,
    /// By a clip or cull distance.
    Distance,
    /// It passes a corner of the view volume.
    Outside,
    /// All its corners have one position.
    Collapsed,
    ZeroArea,
    BackFacing,
    FrontFacing,
    /// Its box holds no sample.
    BetweenSamples,
    /// It is outside the scissor, the render area or the targets.
    Scissored,
}

impl Dropped {
    pub const ALL: [Self; 17] = {
        use Dropped::*;
        [
            NonFinite,
            ZeroW,
            Behind,
            Left,
            Right,
            NegativeY,
            PositiveY,
            Near,
            Far,
            Distance,
            Outside,
            Collapsed,
            ZeroArea,
            BackFacing,
            FrontFacing,
            BetweenSamples,
            Scissored,
        ]
    };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DroppedPrimitive {
    pub origin: Origin,
    /// In clip space: that of its first corner, or of the first that is not finite.
    pub position: [f32; 4],
}

const PLANES: [(Outcode, Dropped); 6] = [
    (clipper::LEFT, Dropped::Left),
    (clipper::RIGHT, Dropped::Right),
    (clipper::BELOW, Dropped::NegativeY),
    (clipper::ABOVE, Dropped::PositiveY),
    (clipper::NEAR, Dropped::Near),
    (clipper::FAR, Dropped::Far),
];

impl Tally {
    pub(in crate::draw) fn count_primitives(&mut self, rules: &Rules, binned: &Binned) {
        let primitives = &binned.primitives;
        let mut is_drawn = vec![false; primitives.count()];
        for entry in binned.bins.entries() {
            is_drawn[match entry.drawn() {
                Drawn::Triangle(primitive) => primitive,
                Drawn::Shape(index) => binned.shapes[index].facet.primitive as usize,
            }] = true;
        }
        for index in (0..primitives.count()).filter(|&index| !is_drawn[index]) {
            let own = primitives.corners_of(index);
            let corners = [0, 1, 2].map(|corner| own[corner.min(own.len() - 1)]);
            let provoking = provoking_vertex(rules, corners);
            let chosen = rules.columns.viewport.map_or(0, |column| primitives.vertices.in_column(provoking, column));
            let viewport = rules.viewport(chosen, binned.view);
            let clipper = Clipper { vertices: &primitives.vertices, columns: rules.columns, viewport, corners };
            let positions = [0, 1, 2].map(|corner| clipper.position(corner));
            self.dropped[reason(rules, &clipper, positions, primitives.kind) as usize] += 1;
            self.first_dropped.get_or_insert_with(|| DroppedPrimitive {
                origin: Origin::new(primitives.sources[index], binned.view),
                position: positions.into_iter().find(|position| !is_finite(position)).unwrap_or(positions[0]),
            });
        }
    }
}

fn is_finite(position: &[f32; 4]) -> bool {
    position.iter().all(|number| number.is_finite())
}

fn reason(rules: &Rules, clipper: &Clipper, positions: [[f32; 4]; 3], kind: Kind) -> Dropped {
    let [a, b, c] = [0, 1, 2].map(|corner| clipper.outcode(corner));
    let shared = a & b & c & rules.rejecting;
    match positions.map(|position| position[3]) {
        _ if !positions.iter().all(is_finite) => Dropped::NonFinite,
        [0.0, 0.0, 0.0] => Dropped::ZeroW,
        ws if ws.iter().all(|&w| w <= 0.0) => Dropped::Behind,
        _ if shared != 0 => PLANES.iter().find(|(plane, _)| shared & plane != 0).map_or(Dropped::Distance, |it| it.1),
        _ if kind != Kind::Points && positions.iter().all(|position| *position == positions[0]) => Dropped::Collapsed,
        _ if kind == Kind::Triangles => triangle_reason(rules, clipper, (a | b | c) & rules.clipping),
        _ if clipper.clip_line([0, 1], (a | b) & (rules.clipping | clipper::SIDES)).is_none() => Dropped::Outside,
        _ => {
            let end = |corner| clipper.project(&clipper.point(corner));
            let is_allowed = |place: [f32; 2]| clipper.viewport.wide_region.contains(place.map(|it| it as i32));
            let has_allowed_end = [0, 1].into_iter().filter_map(end).any(|end| is_allowed(end.place));
            if has_allowed_end { Dropped::BetweenSamples } else { Dropped::Scissored }
        }
    }
}

/// For a triangle that is not wholly outside any one plane, and is cut at `planes`.
fn triangle_reason(rules: &Rules, clipper: &Clipper, planes: Outcode) -> Dropped {
    let snapped = |point: &clipper::Point| Some(clipper.project(point)?.snapped);
    if planes != 0 {
        let polygon: Option<Vec<_>> = clipper.clip_triangle(planes).iter().map(snapped).collect();
        return polygon_reason(rules, &polygon.unwrap_or_default());
    }
    match [0, 1, 2].map(|corner| snapped(&clipper.point(corner))) {
        [Some(a), Some(b), Some(c)] => polygon_reason(rules, &[a, b, c]),
        _ => Dropped::Outside,
    }
}

fn polygon_reason(rules: &Rules, polygon: &[[i32; 2]]) -> Dropped {
    let [first, rest @ ..] = polygon else { return Dropped::Outside };
    let fan = || rest.windows(2).map(|side| [*first, side[0], side[1]]);
    let whole_area = fan().map(area).sum();
    match rules.is_front(whole_area) {
        _ if whole_area == 0 => Dropped::ZeroArea,
        true if rules.culls(true) => Dropped::FrontFacing,
        false if rules.culls(false) => Dropped::BackFacing,
        _ if fan().all(|[a, b, c]| rules.samples.region_of(&[a, b, c, c]).is_empty()) => Dropped::BetweenSamples,
        _ => Dropped::Scissored,
    }
}
