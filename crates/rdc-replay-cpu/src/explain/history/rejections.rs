//! The test that dropped a fragment, with what it compared.

use rdc_core::state::{CompareOp, CullMode, Rasteriser, Rectangle, State};
use rdc_pipeline::draw::inspect::{self, Fragment};
use rdc_protocol::explain::{Comparison, Number, Rejection, Test};

pub fn of_fragment(step: inspect::Rejection, fragment: &Fragment, state: &State) -> Rejection {
    let fixed = &state.fixed_function;
    let tests = &fixed.depth_stencil;
    let (test, comparison) = match step {
        inspect::Rejection::Discard => (Test::Discard, None),
        inspect::Rejection::Coverage => (Test::Coverage, None),
        inspect::Rejection::AlphaTest => {
            let compared = fixed.blending.alpha_test.value.zip(fragment.colour(0)[3]);
            (Test::Alpha, compared.map(|(test, alpha)| compare(f32::from_bits(alpha), test.function, test.reference)))
        }
        inspect::Rejection::DepthBounds => {
            let [least, greatest] = tests.bounds.value;
            let bound = |stored| match stored < least {
                true => compare(stored, CompareOp::GreaterOrEqual, least),
                false => compare(stored, CompareOp::LessOrEqual, greatest),
            };
            (Test::DepthBounds, fragment.before.depth.map(bound))
        }
        inspect::Rejection::Stencil => {
            let face = if fragment.is_front { &tests.front } else { &tests.back };
            let masked = |value: u32| Number::Uint((value & face.read_mask.value & 0xFF).into());
            let reference = masked(fragment.stencil_reference().unwrap_or(face.reference.value));
            let stored = fragment.before.stencil.map(|stored| masked(stored.into()));
            (Test::Stencil, stored.map(|stored| compare(reference, face.function.value, stored)))
        }
        inspect::Rejection::Depth => (
            Test::Depth,
            fragment.before.depth.map(|stored| compare(fragment.depth, tests.depth_function.value, stored)),
        ),
    };
    Rejection { test, comparison }
}

/// Why a primitive that covers a sample has no fragment there. `None` if the state gives no reason.
pub fn before_shading(state: &State, pixel: [u32; 2], sample: u32, is_front: bool) -> Option<Rejection> {
    let fixed = &state.fixed_function;
    let rasteriser = &fixed.rasteriser;
    let scissors = fixed.viewports.iter().filter(|viewport| viewport.scissor_test.value);
    let is_scissored = scissors.take(1).any(|viewport| !has_pixel(viewport.scissor.value, pixel));
    let is_masked = fixed.multisampling.mask_test.value && fixed.multisampling.sample_mask.value >> sample & 1 == 0;
    let reasons = [
        (rasteriser.discard.value, Test::RasteriserDiscard),
        (culls(rasteriser, is_front), Test::Culling),
        (is_scissored, Test::Scissor),
        (is_masked, Test::SampleMask),
        (rasteriser.depth_clip.value || rasteriser.clip_distances.value != 0, Test::Clipping),
    ];
    reasons.into_iter().find(|&(applies, _)| applies).map(|(_, test)| Rejection { test, comparison: None })
}

fn culls(rasteriser: &Rasteriser, is_front: bool) -> bool {
    let face = if is_front { CullMode::Front } else { CullMode::Back };
    rasteriser.culling.value && [face, CullMode::Both].contains(&rasteriser.cull_mode.value)
}

fn has_pixel(Rectangle { x, y, width, height }: Rectangle, pixel: [u32; 2]) -> bool {
    let is_within =
        |place: u32, start: i32, length: u32| (0..length.into()).contains(&(i64::from(place) - i64::from(start)));
    is_within(pixel[0], x, width) && is_within(pixel[1], y, height)
}

fn compare<T: Into<Number>>(left: T, function: CompareOp, right: T) -> Comparison {
    let operator = match function {
        CompareOp::Less => "<",
        CompareOp::LessOrEqual => "<=",
        CompareOp::Equal => "==",
        CompareOp::NotEqual => "!=",
        CompareOp::GreaterOrEqual => ">=",
        CompareOp::Greater => ">",
        _ => "never",
    };
    Comparison { left: left.into(), operator: operator.into(), right: right.into() }
}
