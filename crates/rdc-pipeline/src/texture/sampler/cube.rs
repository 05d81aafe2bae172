//! Directions, faces, and the seams between them.

use super::level::Gradients;
use crate::{
    LANES, Lanes,
    texture::vector::{clamp, to_float},
    vectorised,
};

/// Each lane's place on its face.
pub struct Projection {
    pub s: Lanes,
    pub t: Lanes,
    pub layers: Lanes,
}

/// The face that a direction points at.
#[derive(Clone, Copy)]
struct Face {
    is_y: bool,
    is_z: bool,
    /// 1 or -1.
    sign: f32,
}

impl Face {
    /// Z wins a tie over Y, and Y over X.
    #[inline(always)]
    fn of([x, y, z]: [f32; 3]) -> Self {
        let is_z = (z.abs() >= x.abs()) & (z.abs() >= y.abs());
        let is_y = !is_z & (y.abs() >= x.abs());
        let lower = if is_y { y } else { x };
        Self { is_y, is_z, sign: 1_f32.copysign(if is_z { z } else { lower }) }
    }

    #[inline(always)]
    fn layer(self) -> u32 {
        4 * u32::from(self.is_z) + 2 * u32::from(self.is_y) + (self.sign.to_bits() >> 31)
    }

    /// A vector along the face's s, its t and its normal.
    #[inline(always)]
    fn local(self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        let of_x = [-self.sign * z, -y, self.sign * x];
        let lower = if self.is_y { [x, self.sign * z, self.sign * y] } else { of_x };
        if self.is_z { [self.sign * x, -y, self.sign * z] } else { lower }
    }
}

#[inline(always)]
fn vector([x, y, z]: [&Lanes; 3], lane: usize) -> [f32; 3] {
    [x.float(lane), y.float(lane), z.float(lane)]
}

vectorised! {
    /// `first_layers` are those of each lane's cube.
    pub fn project(directions: [&Lanes; 3], first_layers: &Lanes) -> Projection {
        let mut projection = Projection { s: Lanes::ZERO, t: Lanes::ZERO, layers: Lanes::ZERO };
        for lane in 0..LANES {
            let direction = vector(directions, lane);
            let face = Face::of(direction);
            let [s, t, normal] = face.local(direction);
            let scale = 0.5 / normal;
            projection.s[lane] = clamp(s * scale + 0.5, 0.0, const { 1_f32.next_down() }).to_bits();
            projection.t[lane] = clamp(t * scale + 0.5, 0.0, const { 1_f32.next_down() }).to_bits();
            projection.layers[lane] = first_layers[lane].wrapping_add(face.layer());
        }
        projection
    }
}

vectorised! {
    /// From the gradients of directions to those of the coordinates on each lane's face.
    pub fn project_gradients(directions: [&Lanes; 3], gradients: &mut Gradients) {
        for gradient in gradients {
            for lane in 0..LANES {
                let direction = vector(directions, lane);
                let face = Face::of(direction);
                let [s, t, normal] = face.local(direction);
                let change = face.local(vector([&gradient[0], &gradient[1], &gradient[2]], lane));
                let inverse = 1.0 / normal;
                gradient[0][lane] = (0.5 * inverse * (change[0] - s * inverse * change[2])).to_bits();
                gradient[1][lane] = (0.5 * inverse * (change[1] - t * inverse * change[2])).to_bits();
                gradient[2][lane] = 0;
            }
        }
    }
}

/// The face and the texel that lie just over one edge of a face. One of `texel`'s coordinates is -1 or `side`.
pub fn across_seam(face: u32, texel: [u32; 2], side: u32) -> (u32, [u32; 2]) {
    // In halves of a texel from the cube's centre, the coordinate that is outside is the greatest.
    let normal = to_float(side);
    let [s, t] = texel.map(|coordinate| 2.0 * to_float(coordinate) + 1.0 - normal);
    let direction = match face {
        0 => [normal, -t, -s],
        1 => [-normal, -t, s],
        2 => [s, normal, t],
        3 => [s, -normal, -t],
        4 => [s, -t, normal],
        _ => [-s, -t, -normal],
    };
    let next = Face::of(direction);
    let [s, t, _] = next.local(direction);
    (next.layer(), [s, t].map(|coordinate| (0.5 * (coordinate + normal - 1.0)) as u32))
}
