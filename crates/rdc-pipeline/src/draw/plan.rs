//! All that is worked out once for a draw.

use rdc_core::{
    Api,
    state::{AlphaTest, CompareOp},
};
use rdc_shader::Stage;

use super::{
    Draw,
    chunk::VertexStages,
    colour::{ColourOutput, ColourTarget},
    depth_stencil::Tests,
    interface::Interface,
    rules::Rules,
    shape::Region,
    targets::{Needs, Targets},
    vertices::{Kind, Shader},
};
use crate::{Error, Result, Storage, lanes_of, machine::Bound};

pub struct Plan<'a> {
    pub vertex: VertexStages<'a>,
    /// `None` if nothing is rasterised.
    pub fragment: Option<FragmentStages<'a>>,
}

/// A draw's stages from the clipper on.
pub struct FragmentStages<'a> {
    pub draw: &'a Draw,
    pub interface: &'a Interface,
    pub rules: Rules<'a>,
    /// `None` if there is none, or if running it would change nothing.
    pub shader: Option<Bound<'a>>,
    /// Invocations are counted even if the shader need not run.
    pub has_shader: bool,
    /// Without it, the draw ends at its early tests.
    pub queues_quads: bool,
    pub early_tests: Option<Tests>,
    pub late_tests: Option<Tests>,
    pub outputs: Vec<ColourOutput>,
    /// The targets that the shader reads.
    pub fetched: Vec<ColourTarget>,
    /// The shader runs for each sample.
    pub shades_samples: bool,
    /// Every input is then interpolated at the sample, as the state and not the shader asked for it.
    pub forces_samples: bool,
    pub alpha_test: Option<AlphaTest>,
    pub alpha_to_coverage: bool,
    pub alpha_to_one: bool,
    /// The shader's output, if it applies.
    pub sample_mask: Option<usize>,
}

impl Draw {
    /// Binds the program of a stage, if there is one.
    pub(super) fn shader(&self, stage: Stage) -> Option<Shader<'_>> {
        let index = self.pipeline.programs.iter().position(|program| program.stage == stage)?;
        let bound = self.pipeline.programs[index].bind(self.resources.get(index)?);
        Some(Shader { bound, link: self.pipeline.links.get(index)? })
    }
}

impl<'a> Plan<'a> {
    /// If it is `inspected`, only those pixels are drawn, and every fragment is shaded before it is tested.
    pub fn new(draw: &'a Draw, targets: &Targets, storage: &Storage, inspected: Option<Region>) -> Result<Self> {
        if draw.resources.len() != draw.pipeline.programs.len() {
            return Err(Error::Invalid("it lacks the resources of a shader".into()));
        }
        let vertex = VertexStages::new(draw, storage)?;
        let rasteriser = &draw.fixed_function.rasteriser;
        let interface = draw.pipeline.interfaces.get(rasteriser.stream.value as usize);
        let fragment = match (interface, vertex.last_kind()) {
            _ if rasteriser.discard.value => None,
            (None, _) | (_, Kind::Patches(_)) => None,
            (Some(interface), kind) => Some(FragmentStages::new(draw, interface, kind, targets, inspected)?),
        };
        Ok(Self { vertex, fragment })
    }

    pub fn needs(&self) -> Needs {
        let Some(stages) = &self.fragment else { return Needs::default() };
        let tests = || stages.early_tests.iter().chain(&stages.late_tests);
        let colours = stages.outputs.iter().map(|output| &output.target).chain(&stages.fetched);
        Needs {
            colours: colours.fold(0, |bits, target| bits | 1 << target.index),
            writes_depth: tests().any(Tests::writes_depth),
            writes_stencil: tests().any(Tests::writes_stencil),
            layers: stages.rules.layers,
        }
    }
}

impl<'a> FragmentStages<'a> {
    fn new(
        draw: &'a Draw,
        interface: &'a Interface,
        kind: Kind,
        targets: &Targets,
        inspected: Option<Region>,
    ) -> Result<Self> {
        let fixed = &*draw.fixed_function;
        let multisampling = &fixed.multisampling;
        let rules = Rules::new(draw, &interface.vertex, kind, targets, inspected)?;
        let samples = &rules.samples;
        let outputs = ColourOutput::all(draw, &interface.outputs, targets)?;
        let fetched = lanes_of(interface.fetched_targets().into());
        let fetched = fetched.filter_map(|index| ColourTarget::new(draw, targets, index)).collect::<Result<_>>()?;

        // The first colour's alpha means nothing if it is an integer.
        let is_integer = targets.colour.first().and_then(Option::as_ref).is_some_and(|it| it.format.is_integer());
        let has_alpha = interface.outputs.colours[0][3].is_some() && !is_integer;
        let alpha_test = fixed.blending.alpha_test.value.filter(|test| has_alpha && test.function != CompareOp::Always);
        let alpha_to_coverage = multisampling.alpha_to_coverage.value && samples.is_multisampled && has_alpha;
        let sample_mask = interface.outputs.sample_mask.filter(|_| samples.is_multisampled);
        let shaded_samples = multisampling.min_sample_shading.value * samples.count as f32;
        let forces_samples = multisampling.sample_shading.value && samples.is_multisampled && shaded_samples > 1.0;

        let program = draw.pipeline.programs.last().filter(|program| program.stage == Stage::Fragment);
        let can_discard = program.is_some_and(|program| program.can_discard());
        let has_effects = program.is_some_and(|program| program.has_effects());
        let must_test_early = program.is_some_and(|program| program.modes.has_early_tests);
        let drops_samples = can_discard || alpha_test.is_some() || alpha_to_coverage || sample_mask.is_some();
        let steers_tests = interface.outputs.depth.is_some() || interface.outputs.stencil_reference.is_some();
        let tests = Tests::new(&fixed.depth_stencil, targets, samples.count)?;
        let (early_tests, late_tests) = match tests {
            _ if inspected.is_some() => (None, tests),
            _ if must_test_early => (tests, None),
            _ if steers_tests || has_effects => (None, tests),
            Some(tests) if drops_samples && (tests.writes_depth() || tests.writes_stencil()) => {
                (tests.preview(), Some(tests))
            }
            _ => (tests, None),
        };
        let queues_quads =
            inspected.is_some() || has_effects || drops_samples || late_tests.is_some() || !outputs.is_empty();

        Ok(Self {
            draw,
            interface,
            shader: queues_quads.then(|| draw.shader(Stage::Fragment)).flatten().map(|shader| shader.bound),
            has_shader: program.is_some(),
            queues_quads,
            early_tests,
            late_tests,
            outputs,
            fetched,
            shades_samples: samples.count > 1
                && samples.is_multisampled
                && (forces_samples || interface.shades_samples()),
            forces_samples,
            alpha_test,
            alpha_to_coverage,
            alpha_to_one: multisampling.alpha_to_one.value && samples.is_multisampled,
            sample_mask,
            rules,
        })
    }

    pub fn is_d3d(&self) -> bool {
        matches!(self.draw.api, Api::D3d11 | Api::D3d12)
    }
}
