//! A user's change of fixed-function state, in the terms of one draw.

use rdc_core::{
    Api,
    contents::Contents,
    state::{BlendFactor, CompareOp, CullMode, Rectangle, State},
};
use rdc_protocol::edits::{Blend, Comparison, Cull, Scissor, StateChange};

use super::{Blending, Overrides};
use crate::{Result, require};

/// Every device has framebuffers so large. It bounds a draw that has neither a target nor a render area.
const LARGEST_SIDE: u32 = 4096;

pub fn check(set: &StateChange) -> Result<()> {
    require!(*set != StateChange::default(), BadRequest, "it sets nothing");
    require!(set.write_mask.is_none_or(|mask| mask <= 0xF), BadRequest, "a write mask is from 0 to 15");
    Ok(())
}

/// The pixels that a draw can reach.
#[derive(Clone, Copy)]
pub struct Bounds {
    area: Rectangle,
    /// The height of the first target, if its first row is the picture's lowest.
    turned_height: Option<u32>,
}

impl Bounds {
    pub fn of(state: &State, contents: &Contents, api: Api) -> Self {
        let sizes = state.targets.iter().filter_map(|it| Some(contents.texture(it.view.resource)?.size(it.view.mip)));
        let targets = sizes.map(|[width, height, _]| Rectangle { x: 0, y: 0, width, height });
        let areas: Vec<_> = targets.chain(state.render_pass.and_then(|pass| pass.area)).collect();
        let largest = Rectangle { x: 0, y: 0, width: LARGEST_SIDE, height: LARGEST_SIDE };
        Self {
            area: areas.iter().copied().reduce(overlap).unwrap_or(largest),
            turned_height: areas.first().filter(|_| api == Api::Gl).map(|first| first.height),
        }
    }

    fn place(self, scissor: Scissor) -> Rectangle {
        let Scissor::Rectangle(upright) = scissor else { return self.area };
        let [left, top, width, height] = upright.map(|number| number.min(1 << 29));
        let y = self.turned_height.map_or(top.into(), |all| i64::from(all) - i64::from(top + height));
        overlap(self.area, Rectangle { x: left as i32, y: y as i32, width, height })
    }
}

/// Where there is none, it is empty and lies at the corner of `one`.
fn overlap(one: Rectangle, other: Rectangle) -> Rectangle {
    let span = |starts: [i32; 2], lengths: [u32; 2]| {
        let start = starts[0].max(starts[1]);
        let end = [0, 1].map(|side| i64::from(starts[side]) + i64::from(lengths[side]));
        u32::try_from(end[0].min(end[1]) - i64::from(start)).map_or((starts[0], 0), |length| (start, length))
    };
    let (x, width) = span([one.x, other.x], [one.width, other.width]);
    let (y, height) = span([one.y, other.y], [one.height, other.height]);
    Rectangle { x, y, width, height }
}

impl Overrides {
    /// `bounds` are needed for a scissor.
    pub(super) fn add(&mut self, set: &StateChange, bounds: Option<Bounds>) {
        *self = Self {
            depth_test: set.depth_test.or(self.depth_test),
            depth_write: set.depth_write.or(self.depth_write),
            depth_function: set.depth_function.map(compare_op).or(self.depth_function),
            stencil_test: set.stencil_test.or(self.stencil_test),
            stencil_function: set.stencil_function.map(compare_op).or(self.stencil_function),
            stencil_reference: set.stencil_reference.map(u32::from).or(self.stencil_reference),
            blending: set.blend.map(blending).or(self.blending),
            cull_mode: set.cull.map(cull_mode).or(self.cull_mode),
            scissor: set.scissor.zip(bounds).map(|(scissor, bounds)| bounds.place(scissor)).or(self.scissor),
            write_mask: set.write_mask.or(self.write_mask),
        };
    }
}

fn compare_op(comparison: Comparison) -> CompareOp {
    match comparison {
        Comparison::Never => CompareOp::Never,
        Comparison::Less => CompareOp::Less,
        Comparison::Equal => CompareOp::Equal,
        Comparison::LessOrEqual => CompareOp::LessOrEqual,
        Comparison::Greater => CompareOp::Greater,
        Comparison::NotEqual => CompareOp::NotEqual,
        Comparison::GreaterOrEqual => CompareOp::GreaterOrEqual,
        Comparison::Always => CompareOp::Always,
    }
}

fn blending(blend: Blend) -> Blending {
    use BlendFactor::{One, OneMinusSourceAlpha, SourceAlpha};
    let over = [One, OneMinusSourceAlpha];
    match blend {
        Blend::Off => Blending::Off,
        Blend::Alpha => Blending::Add { colour: [SourceAlpha, OneMinusSourceAlpha], alpha: over },
        Blend::Premultiplied => Blending::Add { colour: over, alpha: over },
        Blend::Additive => Blending::Add { colour: [One, One], alpha: [One, One] },
    }
}

fn cull_mode(cull: Cull) -> CullMode {
    match cull {
        Cull::None => CullMode::None,
        Cull::Front => CullMode::Front,
        Cull::Back => CullMode::Back,
    }
}
