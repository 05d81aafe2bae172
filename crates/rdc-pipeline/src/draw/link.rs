//! Compiles a draw's shaders, and ties each stage's inputs to the outputs of the stage before it.

use std::sync::Arc;

use rdc_shader::{
    Stage,
    ir::{self, BuiltIn, Slot},
};

use super::{Pipeline, Wanted, interface::Interface, limits, vertices::Columns};
use crate::{Error, Result, machine::Program};

const STAGES: [Stage; 5] = [Stage::Vertex, Stage::TessControl, Stage::TessEvaluation, Stage::Geometry, Stage::Fragment];

/// How a program meets its neighbours.
pub struct Link {
    /// By input: the output of the program before it. `None` for what the pipeline supplies, or reads as zero.
    pub sources: Vec<Option<usize>>,
    /// For the [`Vertices`](super::vertices::Vertices) that it makes.
    pub columns: Arc<Columns>,
}

impl Pipeline {
    /// `shaders` are in the order of their stages. Each vertex input and fragment colour has a location.
    pub fn link(shaders: &[&ir::Shader], wanted: Wanted) -> Result<Self> {
        check_stages(&shaders.iter().map(|shader| shader.stage).collect::<Vec<_>>())?;
        Self::complete(shaders, Vec::new(), wanted)
    }

    /// As [`link`](Self::link), with the last shader compiled by the caller: for tracing, say.
    pub fn link_to(earlier: &[&ir::Shader], last: Program) -> Result<Self> {
        let stages: Vec<_> = earlier.iter().map(|shader| shader.stage).chain([last.stage]).collect();
        check_stages(&stages)?;
        Self::complete(earlier, vec![last], Wanted::default())
    }

    /// Compiles the shaders that come before `programs`.
    fn complete(shaders: &[&ir::Shader], mut programs: Vec<Program>, wanted: Wanted) -> Result<Self> {
        // From the last stage back, so that each knows which of its outputs the next one reads.
        for shader in shaders.iter().rev() {
            programs.insert(0, compile(shader, programs.first(), wanted)?);
        }

        let mut links = Vec::new();
        let mut outputs: &[Slot] = &[];
        for program in &programs {
            let sources = program.inputs.iter().map(|input| source_of(input, outputs, 0)).collect();
            links.push(Link { sources, columns: Arc::new(Columns::new(program)) });
            outputs = &program.outputs;
        }

        let fragment = programs.last().filter(|program| program.stage == Stage::Fragment);
        let last = programs.len() - 1 - usize::from(fragment.is_some());
        let interface = |stream| Interface::new(&programs[last].outputs, &links[last].columns, stream, fragment);
        let interfaces = streams(&programs[last].outputs).map(interface).collect::<Result<_>>()?;
        Ok(Self { programs, links, interfaces })
    }
}

fn check_stages(stages: &[Stage]) -> Result<()> {
    if stages.iter().any(|stage| matches!(stage, Stage::Task | Stage::Mesh)) {
        return Err(Error::Unsupported("mesh shaders".into()));
    }
    let has = |stage| stages.contains(&stage);
    let in_order = STAGES.into_iter().filter(|&stage| has(stage));
    let fault = if !has(Stage::Vertex) {
        "it has no vertex shader"
    } else if !in_order.eq(stages.iter().copied()) {
        "its shaders are not those of a draw, in the order of their stages"
    } else if has(Stage::TessControl) && !has(Stage::TessEvaluation) {
        "it has a tessellation control shader, and no evaluation shader"
    } else {
        return Ok(());
    };
    Err(Error::Invalid(fault.into()))
}

fn compile(shader: &ir::Shader, next: Option<&Program>, wanted: Wanted) -> Result<Program> {
    if shader.stage == Stage::Fragment {
        return Program::compile(shader, &|slot| reaches_target(slot, wanted));
    }
    let is_last = next.is_none_or(|next| next.stage == Stage::Fragment);
    // A control shader's outputs go to the tessellator, and to its own other invocations.
    if shader.stage == Stage::TessControl || is_last && wanted.all_vertex_outputs {
        return Program::compile(shader, &|_| true);
    }
    let mut read = Vec::new();
    if let Some(next) = next {
        for (_, input) in next.inputs.iter().enumerate().filter(|&(slot, _)| next.reads_input(slot)) {
            let sources = streams(&shader.outputs).filter_map(|stream| source_of(input, &shader.outputs, stream));
            read.extend(sources.map(|source| &shader.outputs[source]));
        }
    }
    Program::compile(shader, &|slot| is_last && steers_rasteriser(slot) || read.contains(&slot))
}

fn streams(outputs: &[Slot]) -> impl Iterator<Item = u32> + use<> {
    let last = outputs.iter().map(|output| output.stream).max().unwrap_or(0);
    0..=last.min(limits::STREAMS - 1)
}

fn steers_rasteriser(output: &Slot) -> bool {
    use BuiltIn::*;
    matches!(output.built_in, Some(Position | PointSize | ClipDistance | CullDistance | Layer | ViewportIndex))
}

fn reaches_target(output: &Slot, wanted: Wanted) -> bool {
    let is_wanted_alpha = wanted.alpha && output.component == 3;
    match (output.built_in, output.location) {
        (Some(BuiltIn::EveryColour), _) => wanted.colours != 0 || is_wanted_alpha,
        (Some(BuiltIn::SecondColour), _) => wanted.colours & 1 != 0,
        (Some(_), _) => true,
        (None, Some(0)) if is_wanted_alpha => true,
        (None, Some(location)) => wanted.colours.checked_shr(location).is_some_and(|bits| bits & 1 != 0),
        (None, None) => false,
    }
}

/// The output of a stream that an input reads, by the rule at [`Slot`].
pub fn source_of(input: &Slot, outputs: &[Slot], stream: u32) -> Option<usize> {
    let find = |is_same: &dyn Fn(&Slot) -> bool| {
        outputs
            .iter()
            .position(|output| output.stream == stream && output.component == input.component && is_same(output))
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
