//! Points, as squares. The weights of their second and third corners are their sprite coordinates.

use rdc_core::Api;

use super::{
    clipper, limits,
    setup::{Clipping, Primitive, Setup, origin_near},
    shape::{Facet, INVERSE_W, Planes, SECOND, SUBPIXELS, THIRD},
};

impl Setup<'_> {
    /// Adds a corner of a primitive as a point. Gives the reason if it is dropped.
    pub fn add_point(&mut self, primitive: &Primitive, corner: usize) -> Clipping {
        let rules = self.rules;
        let is_inside = primitive.outcodes[corner] & (rules.rejecting | clipper::GUARDS) == 0;
        let centre = primitive.clipper.project(&primitive.clipper.point(corner));
        let Some(mut centre) = centre.filter(|_| is_inside) else { return Clipping::Outside };

        let vertex = primitive.facet.corners[corner];
        let written = rules.columns.point_size.filter(|_| rules.rasteriser.shader_sets_point_size.value);
        let stated = match written {
            Some(_) => self.primitives.vertices.float(vertex, written),
            None => rules.rasteriser.point_size.value,
        };
        let fades = rules.api == Api::Gl && rules.samples.is_multisampled;
        let least = if fades { rules.rasteriser.point_fade_threshold.value } else { 1.0 };
        let size = stated.max(least).min(limits::POINT_SIZE);
        let opacity = if fades && stated < size { (stated / size) * (stated / size) } else { 1.0 };

        let inverse_w = centre.terms[INVERSE_W];
        centre.terms[SECOND] = 0.5 * inverse_w;
        centre.terms[THIRD] = 0.5 * inverse_w;
        let step = f64::from(inverse_w) / f64::from(size);
        let runs_with_rows = rules.rasteriser.is_point_origin_upper_left.value != (rules.api == Api::Gl);
        let (mut across, mut down) = ([0.0; 4], [0.0; 4]);
        across[SECOND] = step;
        down[THIRD] = if runs_with_rows { step } else { -step };
        let planes = Planes::new(origin_near(&centre), &centre, across.into(), down.into());

        let side = ((size * SUBPIXELS as f32).round_ties_even() as i32).max(0);
        let [x, y] = centre.snapped.map(|subpixels| subpixels - side / 2);
        let outline = [[x, y], [x + side, y], [x + side, y + side], [x, y + side]];
        self.push_wide(primitive, outline, Facet { planes, corners: [vertex; 3], opacity, ..primitive.facet });
        Clipping::Inside
    }
}
