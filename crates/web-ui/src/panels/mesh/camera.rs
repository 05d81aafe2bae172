//! How a mesh is turned, moved and zoomed. It is relative to the mesh's bounds, so it suits any mesh.

use std::f64::consts::{FRAC_PI_2, TAU};

use crate::prelude::*;

const LEAST_ZOOM: f64 = 0.001;
const MOST_ZOOM: f64 = 1e5;
/// In CSS pixels.
const MOST_SHIFT: f64 = 1e9;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    yaw: f64,
    pitch: f64,
    pub zoom: f64,
    pub shift: (f64, f64),
}

impl Camera {
    pub fn facing(yaw: f64, pitch: f64) -> Self {
        Self { yaw, pitch, zoom: 1.0, shift: (0.0, 0.0) }
    }

    /// A link can hold any numbers.
    pub fn within_limits(self) -> Self {
        let shift = |shift: f64| shift.clamp(-MOST_SHIFT, MOST_SHIFT);
        Self {
            yaw: self.yaw % TAU,
            pitch: self.pitch.clamp(-FRAC_PI_2, FRAC_PI_2),
            zoom: self.zoom.clamp(LEAST_ZOOM, MOST_ZOOM),
            shift: (shift(self.shift.0), shift(self.shift.1)),
        }
    }

    /// From the mesh's space, with y up, to the canvas's.
    pub fn turn(self) -> impl Fn([f64; 3]) -> (f64, f64) {
        let (yaw, pitch) = (self.yaw.sin_cos(), self.pitch.sin_cos());
        move |[x, y, z]| (x * yaw.1 - z * yaw.0, (x * yaw.0 + z * yaw.1) * pitch.0 - y * pitch.1)
    }

    /// The rows of the same turn, in a space whose z points away.
    pub fn rotation(self) -> [[f64; 3]; 3] {
        let ((yaw_sine, yaw_cosine), (pitch_sine, pitch_cosine)) = (self.yaw.sin_cos(), self.pitch.sin_cos());
        [
            [yaw_cosine, 0.0, yaw_sine],
            [-yaw_sine * pitch_sine, pitch_cosine, yaw_cosine * pitch_sine],
            [-yaw_sine * pitch_cosine, -pitch_sine, yaw_cosine * pitch_cosine],
        ]
    }

    pub fn dragged(self, (x, y): (f64, f64), is_shifting: bool) -> Self {
        match is_shifting {
            true => Self { shift: (self.shift.0 + x, self.shift.1 + y), ..self },
            false => {
                Self { yaw: self.yaw - x / 150.0, pitch: (self.pitch + y / 150.0).clamp(-FRAC_PI_2, FRAC_PI_2), ..self }
            }
        }
    }

    pub fn zoomed(self, factor: f64) -> Self {
        let zoom = (self.zoom * factor).clamp(LEAST_ZOOM, MOST_ZOOM);
        Self { zoom, shift: (self.shift.0 * zoom / self.zoom, self.shift.1 * zoom / self.zoom), ..self }
    }
}
