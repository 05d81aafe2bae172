//! Which dynamic states are baked, for one frame on one device.

use std::collections::BTreeSet;

use ash::vk::DynamicState as State;
use rdc_core::Capture;

use crate::{
    driver::{Gpu, formats},
    plan::{Definitions, OPTIONAL_STATES, needs},
};

const STIPPLES: [&str; 3] = ["stippledRectangularLines", "stippledBresenhamLines", "stippledSmoothLines"];

pub struct LackingStates(BTreeSet<State>);

impl LackingStates {
    /// Those that the device cannot set, and those through which replay makes up for something else that it lacks.
    pub fn find(gpu: &Gpu, capture: &Capture, definitions: &Definitions) -> Self {
        let features = &gpu.features;
        let lacking = OPTIONAL_STATES.iter().filter(|row| !features.meets(row.need));
        let mut states: BTreeSet<_> = lacking.map(|row| row.state).collect();

        let vertex_formats = needs::vertex_formats(capture, definitions);
        let converts_vertices = vertex_formats.into_iter().any(|format| !formats::is_vertex_format(gpu, format));
        if converts_vertices || features.lacks_wanted("vertexInputDynamicState") {
            states.extend([State::VERTEX_INPUT_EXT, State::VERTEX_INPUT_BINDING_STRIDE]);
        }
        if features.lacks_wanted("colorWriteEnable") {
            states.insert(State::COLOR_WRITE_MASK_EXT);
        }
        if features.lacks_wanted("dynamicRendering") {
            states.extend([State::DEPTH_TEST_ENABLE, State::STENCIL_TEST_ENABLE]);
        }
        if STIPPLES.iter().any(|feature| features.lacks_wanted(feature)) {
            states.extend([State::LINE_STIPPLE_KHR, State::LINE_STIPPLE_ENABLE_EXT]);
        }
        Self(states)
    }

    pub fn contains(&self, state: State) -> bool {
        self.0.contains(&state)
    }
}
