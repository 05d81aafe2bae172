//! The classes of each overlay, from 1.
//!
//! No meaning rests on red against green. Pairs are blue and orange from Okabe and Ito's palette, and ramps are steps of
//! viridis, which also grow lighter.

use rdc_protocol::explain::OverlayKind;

type Colour = [u8; 4];
type Entry = (&'static str, Colour);

const BLUE: Colour = [0, 114, 178, 255];
const ORANGE: Colour = [230, 159, 0, 255];
const YELLOW: Colour = [240, 228, 66, 255];
const WHITE: Colour = [255, 255, 255, 255];
const SHADOW: Colour = [0, 0, 0, 200];
const NO_VEIL: Colour = [0; 4];
const VEIL: Colour = [0, 0, 0, 150];

pub const RAMP: [Colour; 8] = [
    [68, 1, 84, 255],
    [70, 50, 126, 255],
    [54, 92, 141, 255],
    [39, 127, 142, 255],
    [31, 161, 135, 255],
    [74, 193, 109, 255],
    [160, 218, 57, 255],
    [253, 231, 37, 255],
];

/// The least count of each class of overdraw.
pub const OVERDRAW_STEPS: [u32; 8] = [1, 2, 3, 4, 6, 9, 16, 32];
/// The area, in pixels, that a triangle of each class after the first is under.
pub const AREA_STEPS: [f32; 7] = [4096.0, 1024.0, 256.0, 64.0, 16.0, 4.0, 1.0];

/// The classes, and the veil over pixels that have none.
pub fn of(kind: OverlayKind) -> (Vec<Entry>, Colour) {
    use OverlayKind::*;
    let ramp = |labels: [&'static str; 8]| labels.into_iter().zip(RAMP).collect();
    match kind {
        Wireframe => (vec![("Edges", YELLOW)], NO_VEIL),
        Changed => (vec![("Changed by this event", YELLOW)], VEIL),
        Depth => (vec![("Fails the depth test", ORANGE), ("Passes", BLUE)], VEIL),
        Stencil => (vec![("Fails the stencil test", ORANGE), ("Passes", BLUE)], VEIL),
        Culling => (vec![("Only culled faces", ORANGE), ("A face that is kept", BLUE)], VEIL),
        Viewport => {
            let classes = [
                ("Inside both", [0; 4]),
                ("In the viewport, outside the scissor", [230, 159, 0, 70]),
                ("Cut off by the scissor", ORANGE),
                ("The viewport's edge", BLUE),
                ("The scissor's edge", WHITE),
            ];
            (classes.into(), VEIL)
        }
        Nan => (vec![("Negative infinity", BLUE), ("Infinity", ORANGE), ("NaN", WHITE)], VEIL),
        Range => (vec![("Below 0", BLUE), ("Above 1", ORANGE), ("NaN", WHITE)], VEIL),
        TriangleSize => {
            let labels = ["4,096 pixels or more", "< 4,096", "< 1,024", "< 256", "< 64", "< 16", "< 4", "< 1"];
            (ramp(labels), VEIL)
        }
        Overdraw | PassOverdraw | QuadOverdraw | PassQuadOverdraw => {
            (ramp(["Shaded once", "2", "3", "4 to 5", "6 to 8", "9 to 15", "16 to 31", "32 or more"]), [0, 0, 0, 220])
        }
        // Its classes depend on the times.
        Cost => (Vec::new(), VEIL),
        _ => (vec![("Its shadow", SHADOW), ("The draw's outline", YELLOW)], NO_VEIL),
    }
}
