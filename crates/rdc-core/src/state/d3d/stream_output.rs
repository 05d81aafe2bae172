//! What a geometry shader or a pipeline declares about stream output.

use alloc::{format, rc::Rc, vec::Vec};

use super::from_each;
use crate::{
    api::{d3d11::*, d3d12::*},
    state::model::*,
};

const NO_RASTERIZED_STREAM: u32 = u32::MAX;

pub struct StreamOutput {
    outputs: Rc<[FeedbackOutput]>,
    strides: Rc<[u32]>,
    rasterised_stream: u32,
}

impl StreamOutput {
    pub fn is_empty(&self) -> bool {
        self.outputs.is_empty()
    }

    pub fn apply(&self, fixed: &mut FixedFunction, origin: Origin) {
        let is_discarded = self.rasterised_stream == NO_RASTERIZED_STREAM;
        fixed.rasteriser.discard = origin.sets(is_discarded);
        if !is_discarded {
            fixed.rasteriser.stream = origin.sets(self.rasterised_stream);
        }
    }

    /// `None` if nothing is recorded.
    pub fn feedback(&self, buffers: Vec<FeedbackBuffer>) -> Option<Feedback> {
        let records = !self.is_empty() && !buffers.is_empty();
        records.then(|| Feedback { buffers, outputs: self.outputs.clone(), strides: self.strides.clone() })
    }
}

from_each! { FeedbackOutput:
    |it: D3D11_SO_DECLARATION_ENTRY, D3D12_SO_DECLARATION_ENTRY| Self {
        name: (!it.semantic_name.is_empty()).then(|| format!("{}{}", it.semantic_name, it.semantic_index).into()),
        slot: it.output_slot.into(),
        stream: it.stream,
        component: it.start_component,
        components: Some(it.component_count),
    };
}

from_each! { StreamOutput:
    |it: CreateGeometryShaderWithStreamOutput, D3D12_STREAM_OUTPUT_DESC| Self {
        outputs: it.p_so_declaration.iter().map(FeedbackOutput::from).collect(),
        strides: it.p_buffer_strides.as_slice().into(),
        rasterised_stream: it.rasterized_stream,
    };
}
