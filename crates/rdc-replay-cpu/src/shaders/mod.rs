//! The shaders of a state, translated and linked. Each is done once, and so is each failure.

mod locations;
mod traced;
mod uniforms;

use std::{collections::BTreeMap, rc::Rc, sync::Arc};

use rdc_core::{
    Api, ResourceId,
    state::{self, Attachment, Attribute, Stage, State},
};
use rdc_pipeline::{
    draw::{Pipeline, Wanted},
    machine::Program,
};
use rdc_replay::{Fault, FaultKind, Result, edits::Refusal, fault, require};
use rdc_shader::{
    Entry, Language, ir,
    translate::{Source, translate},
};

pub use self::traced::Traced;
use self::uniforms::Uniforms;
use crate::{pipeline_fault, player::Subject};

/// All that the translation of a stage depends on.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Code {
    stage: Stage,
    resource: ResourceId,
    /// The other shaders that GL has linked into the stage.
    partners: Vec<ResourceId>,
    /// The chunk of a GL program's link, which settles its sources and their locations.
    link: Option<u32>,
    code_chunk: Option<u32>,
    entry_point: Option<Rc<str>>,
    specialisation: Rc<BTreeMap<u32, u64>>,
    subroutines: Rc<[u32]>,
    /// The units and bindings that calls have moved in a GL program with no description.
    moved: Vec<(i64, u32)>,
}

pub struct Translated {
    pub ir: ir::Shader,
    pub uniforms: Uniforms,
}

impl AsRef<ir::Shader> for Translated {
    fn as_ref(&self) -> &ir::Shader {
        &self.ir
    }
}

pub struct Linked {
    pub stages: Vec<Rc<Translated>>,
    pub compiled: Compiled,
}

pub enum Compiled {
    Compute(Box<Program>),
    Draw(Arc<Pipeline>),
}

#[derive(Default)]
pub struct Pipelines {
    translated: BTreeMap<Code, Result<Rc<Translated>>>,
    linked: BTreeMap<(Vec<Code>, Wanted), Result<Rc<Linked>>>,
    traced: BTreeMap<Vec<Code>, Result<Rc<Traced>>>,
}

impl Pipelines {
    /// Drops all that was made from a shader's code for a stage.
    pub fn forget(&mut self, shader: ResourceId, stage: Stage) {
        let is_stale =
            |code: &Code| code.stage == stage && (code.resource == shader || code.partners.contains(&shader));
        self.translated.retain(|code, _| !is_stale(code));
        self.linked.retain(|(codes, _), _| !codes.iter().any(is_stale));
        self.traced.retain(|codes, _| !codes.iter().any(is_stale));
    }

    pub fn get(&mut self, subject: &Subject, state: &State) -> Result<Rc<Linked>> {
        self.wanting(subject, state, wanted_outputs(state))
    }

    pub fn wanting(&mut self, subject: &Subject, state: &State, wanted: Wanted) -> Result<Rc<Linked>> {
        let shaders = running_shaders(state);
        let key = (shaders.iter().map(|shader| Code::of(shader)).collect::<Vec<_>>(), wanted);
        if let Some(known) = self.linked.get(&key) {
            return known.clone();
        }
        let linked = self.stages(subject, state, &shaders).and_then(|stages| Linked::new(stages, key.1)).map(Rc::new);
        self.linked.insert(key, linked.clone());
        linked
    }

    fn stages(&mut self, subject: &Subject, state: &State, shaders: &[&state::Shader]) -> Result<Vec<Rc<Translated>>> {
        shaders.iter().map(|shader| self.stage(subject, state, shader)).collect()
    }

    pub fn stage(&mut self, subject: &Subject, state: &State, shader: &state::Shader) -> Result<Rc<Translated>> {
        let translated = || read_stage(subject, state, shader, translate).map(|ir| place(subject, state, shader, ir));
        self.translated.entry(Code::of(shader)).or_insert_with(translated).clone()
    }
}

/// The first shader of each stage.
fn running_shaders(state: &State) -> Vec<&state::Shader> {
    let runs = |it: &&state::Shader| (it.stage == Stage::Compute) == state.is_compute && !it.only_records;
    let mut shaders: Vec<_> = state.shaders.iter().filter(runs).collect();
    shaders.dedup_by_key(|shader| shader.stage);
    shaders
}

impl Code {
    fn of(shader: &state::Shader) -> Self {
        let units = shader.rebindings.units.iter().map(|(&location, &unit)| (location.into(), unit));
        let blocks = shader.rebindings.blocks.iter().map(|block| (-1 - i64::from(block.index), block.binding));
        let linked = shader.link.iter().flat_map(|link| &link.shaders);
        let partners = linked.filter(|other| other.stage == shader.stage && other.resource != shader.resource);
        Self {
            stage: shader.stage,
            resource: shader.resource,
            partners: partners.map(|partner| partner.resource).collect(),
            link: shader.link.as_ref().map(|link| link.chunk),
            code_chunk: shader.code_chunk,
            entry_point: shader.entry_point.clone(),
            specialisation: shader.specialisation.clone(),
            subroutines: shader.subroutines.clone(),
            moved: units.chain(blocks).collect(),
        }
    }
}

impl Linked {
    fn new(stages: Vec<Rc<Translated>>, wanted: Wanted) -> Result<Self> {
        let shaders: Vec<_> = stages.iter().map(|stage| &stage.ir).collect();
        let compiled = match shaders[..] {
            [] => return Err(fault!(Invalid, "no shader is bound")),
            [shader] if shader.stage == Stage::Compute => {
                Program::compile(shader, &|_| false).map(Box::new).map(Compiled::Compute)
            }
            _ => Pipeline::link(&shaders, wanted).map(Arc::new).map(Compiled::Draw),
        };
        Ok(Self { compiled: compiled.map_err(pipeline_fault)?, stages })
    }

    pub fn programs(&self) -> &[Program] {
        match &self.compiled {
            Compiled::Compute(program) => std::slice::from_ref(program),
            Compiled::Draw(pipeline) => &pipeline.programs,
        }
    }

    pub fn fetches_targets(&self) -> bool {
        matches!(&self.compiled, Compiled::Draw(pipeline) if pipeline.fetches_targets())
    }

    /// The location of the vertex input that an attribute fills, if the shader reads it.
    pub fn input_location(&self, api: Api, attribute: &Attribute) -> Option<u32> {
        let vertex = self.programs().first()?;
        let is_filled = |slot: &ir::Slot| match api {
            Api::D3d11 | Api::D3d12 => {
                attribute.name.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(&slot.name))
            }
            _ => slot.location == Some(attribute.location),
        };
        let mut slots = vertex.inputs.iter().enumerate();
        slots.find(|&(index, slot)| slot.built_in.is_none() && is_filled(slot) && vertex.reads_input(index))?.1.location
    }
}

pub fn wanted_outputs(state: &State) -> Wanted {
    let fixed = &state.fixed_function;
    let mut colours = 0;
    for target in &state.targets {
        if let Attachment::Colour(index @ 0..8) = target.attachment {
            let blending = fixed.blending.targets.get(index as usize).copied().unwrap_or_default();
            colours |= u8::from(blending.writes.value && blending.write_mask.value != 0) << index;
        }
    }
    // D3D gives the second colour of dual-source blending as that of the second target.
    if colours == 1 && fixed.blending.targets.first().is_some_and(|blending| blending.enabled.value) {
        colours |= 2;
    }
    let alpha = fixed.multisampling.alpha_to_coverage.value || fixed.blending.alpha_test.value.is_some();
    Wanted { colours, alpha, all_vertex_outputs: state.feedback.is_some() }
}

/// Refuses the stage of an edited shader, if a state runs that, and it cannot be translated.
pub fn check_stage(subject: &Subject, state: &State, edited: ResourceId, stage: Stage) -> Result<(), Refusal> {
    let mut parts = state.shaders.iter().filter(|shader| shader.stage == stage);
    let Some(first) = parts.clone().next().filter(|_| parts.any(|part| part.resource == edited)) else { return Ok(()) };
    read_stage(subject, state, first, |source| Ok(translate(source)))?.map(drop).map_err(|error| {
        let diagnostics = vec![rdc_replay::edits::shaders::diagnostic(&error)];
        Refusal { culprit: None, fault: fault!(Invalid, "it does not compile"), diagnostics }
    })
}

/// Hands a stage's code to a front end. `shader` is the first of those that make up the stage.
fn read_stage<T>(
    subject: &Subject,
    state: &State,
    shader: &state::Shader,
    read: fn(Source) -> ir::Result<T>,
) -> Result<T> {
    let Subject { capture, library, .. } = subject;
    let stage = shader.stage.name_in(capture.api()).to_lowercase();
    let about = |fault: Fault| fault.about(format_args!("{stage} shader {}", shader.resource));
    require!(!matches!(shader.stage, Stage::Task | Stage::Mesh), Unsupported, "the cpu device cannot run mesh shaders");

    let mut code = Vec::new();
    let mut language = Language::Unknown;
    for part in state.shaders.iter().filter(|part| part.stage == shader.stage) {
        let listed =
            library.code_of(part).ok_or_else(|| about(fault!(Absent, "the capture does not hold its code")))?;
        language = listed.language;
        code.push(listed.code(capture).map_err(|error| about(error.into()))?);
    }
    let entry = Entry {
        stage: Some(shader.stage),
        name: shader.entry_point.as_deref().map(String::from),
        specialisation: (*shader.specialisation).clone(),
    };
    let mut source = Source::new(language, &code, &entry);
    source.is_for_gl = capture.api() == Api::Gl;
    source.active_names = shader.link.as_ref().map_or(&[], |link| &link.active_names);
    source.subroutines = &shader.subroutines;
    source.driver_packing = subject.driver_packing;
    read(source).map_err(|error| {
        let kind = if matches!(error, ir::Error::Invalid(_)) { FaultKind::Invalid } else { FaultKind::Unsupported };
        about(Fault::new(kind, error.to_string()))
    })
}

/// Gives a shader the locations and bindings that its GL program has.
fn place(subject: &Subject, state: &State, shader: &state::Shader, mut ir: ir::Shader) -> Rc<Translated> {
    let Subject { capture, library, .. } = subject;
    let language = language_of(subject, shader);
    let program = state.programs.iter().find(|program| program.id == shader.program);
    if let Some(program) = program {
        locations::assign(&mut ir, program, shader.link.as_deref().unwrap_or(&state::Link::default()));
    }
    if *shader.rebindings != state::Rebindings::default()
        && let Some(reflection) = library.reflection(capture, shader)
    {
        locations::rebind(&mut ir, &reflection);
    }
    Rc::new(Translated { uniforms: Uniforms::new(&ir, program.map(|program| &**program), language), ir })
}

fn language_of(subject: &Subject, shader: &state::Shader) -> Language {
    subject.library.code_of(shader).map_or(Language::Unknown, |listed| listed.language)
}
