//! Blend states.

use alloc::{vec, vec::Vec};

use super::{TARGETS, from_each, is_on};
use crate::{
    api::{d3d11::*, d3d12::*},
    state::model::*,
};

#[derive(Clone)]
pub struct BlendState {
    alpha_to_coverage: bool,
    /// Otherwise the first target's blending is that of all.
    is_independent: bool,
    targets: Vec<Blend>,
}

#[derive(Clone, Copy)]
struct Blend {
    enabled: bool,
    colour: Weights,
    alpha: Weights,
    write_mask: u8,
    /// `None` in D3D11's first version of the description.
    logic: Option<Logic>,
}

#[derive(Clone, Copy)]
struct Weights {
    source: BlendFactor,
    destination: BlendFactor,
    operation: BlendOp,
}

#[derive(Clone, Copy)]
struct Logic {
    enabled: bool,
    operation: LogicOp,
}

impl BlendState {
    pub fn apply(&self, fixed: &mut FixedFunction, origin: Origin) {
        fixed.multisampling.alpha_to_coverage = origin.sets(self.alpha_to_coverage);
        let own = |index: u32| self.targets.get(if self.is_independent { index as usize } else { 0 });
        fixed.blending.targets = (0..TARGETS).map_while(own).map(|blend| blend.set_by(origin)).collect();
        // A logic operation cannot differ between targets.
        if let Some(logic) = self.targets.first().and_then(|blend| blend.logic) {
            fixed.blending.logic_test = origin.sets(logic.enabled);
            fixed.blending.logic_op = origin.sets(logic.operation);
        }
    }
}

/// What a null state means on D3D11.
impl Default for BlendState {
    fn default() -> Self {
        let replace = Weights { source: BlendFactor::One, destination: BlendFactor::Zero, operation: BlendOp::Add };
        let blend = Blend { enabled: false, colour: replace, alpha: replace, write_mask: 0xF, logic: None };
        Self { alpha_to_coverage: false, is_independent: false, targets: vec![blend] }
    }
}

impl Blend {
    fn set_by(&self, origin: Origin) -> TargetBlending {
        let equation = |weights: Weights| Equation {
            source: origin.sets(weights.source),
            destination: origin.sets(weights.destination),
            operation: origin.sets(weights.operation),
        };
        TargetBlending {
            enabled: origin.sets(self.enabled),
            colour: equation(self.colour),
            alpha: equation(self.alpha),
            write_mask: origin.sets(self.write_mask),
            ..TargetBlending::default()
        }
    }
}

macro_rules! blend {
    ($it:ident, $logic:expr) => {
        Blend {
            enabled: $it.blend_enable,
            colour: Weights {
                source: $it.src_blend.into(),
                destination: $it.dest_blend.into(),
                operation: $it.blend_op.into(),
            },
            alpha: Weights {
                source: $it.src_blend_alpha.into(),
                destination: $it.dest_blend_alpha.into(),
                operation: $it.blend_op_alpha.into(),
            },
            write_mask: $it.render_target_write_mask.0,
            logic: $logic,
        }
    };
}

from_each! { Blend:
    |it: D3D11_RENDER_TARGET_BLEND_DESC| blend!(it, None);
    |it: D3D11_RENDER_TARGET_BLEND_DESC1, D3D12_RENDER_TARGET_BLEND_DESC| {
        blend!(it, Some(Logic { enabled: it.logic_op_enable, operation: it.logic_op.into() }))
    };
}

from_each! { BlendState:
    |it: D3D11_BLEND_DESC, D3D11_BLEND_DESC1, D3D12_BLEND_DESC| Self {
        alpha_to_coverage: is_on(it.alpha_to_coverage_enable),
        is_independent: is_on(it.independent_blend_enable),
        targets: it.render_target.iter().map(Blend::from).collect(),
    };
}
