//! Ties each stage's inputs to the outputs of the stage before it.

use std::sync::Arc;

use rdc_shader::ir::{BuiltIn, Slot};

use super::vertices::Columns;

/// How a program meets its neighbours.
pub struct Link {
    /// By input: the output of the program before it. `None` for what the pipeline supplies, and for what reads as zero.
    pub sources: Vec<Option<usize>>,
    /// For the [`Vertices`](super::vertices::Vertices) that it makes.
    pub columns: Arc<Columns>,
}

/// The output that an input reads, by the rule at [`Slot`].
pub fn source_of(input: &Slot, outputs: &[Slot]) -> Option<usize> {
    let find = |is_same: &dyn Fn(&Slot) -> bool| {
        outputs.iter().position(|output| output.component == input.component && is_same(output))
    };
    if let Some(built_in) = input.built_in {
        let source = find(&|output| output.built_in == input.built_in);
        // On D3D, one stage can write as a plain register what the next reads as one of these.
        if source.is_some() || !matches!(built_in, BuiltIn::Position | BuiltIn::ClipDistance | BuiltIn::CullDistance) {
            return source;
        }
    }
    let by_location = |output: &Slot| output.location.is_some() && output.location == input.location;
    let by_name = |output: &Slot| !output.name.is_empty() && output.name == input.name;
    find(&|output| output.is_patch == input.is_patch && by_location(output))
        .or_else(|| find(&|output| output.is_patch == input.is_patch && by_name(output)))
}
