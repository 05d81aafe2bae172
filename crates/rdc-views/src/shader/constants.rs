//! The values that an event gives a shader, under the shader's own names.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    rc::Rc,
};

use rdc_core::{
    Api, ResourceId,
    frame::Eid,
    state::{self, Binding, Origin, Program, Stage, State},
};
use rdc_shader::{
    Kind, Language, Numeric, Packing, Reflection, Resource, Shape, Specialisation, Type, limits,
    values::{self, Constant, Number},
};
use serde::{Deserialize, Serialize};

use super::{Library, decoded::DecodedBlocks, history, uniforms::Uniforms};
use crate::{
    mesh::{Buffers, Provenance},
    pipeline::SetBy,
};

/// A uniform buffer, or another group of constants.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Block {
    pub name: String,
    /// Where the block is bound, such as `set 0, binding 1`, `b2` or `push constants`.
    pub slot: String,
    /// The buffer that holds the block, and the block's offset in it.
    pub buffer: Option<(ResourceId, u64)>,
    pub constants: Vec<Constant>,
    /// What has to be said beside the values: that they may be out of date, or that their offsets are assumed.
    pub caveats: Vec<String>,
    pub provenance: Provenance,
    /// The call that bound it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set_by: Option<SetBy>,
    /// The shader declares it, and never reads it.
    #[serde(default)]
    pub unused: bool,
    /// The GPU may have changed it since the action that it is compared with, and only replay can tell.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub may_have_changed: bool,
    /// What the values were read from.
    #[serde(skip)]
    pub(super) bytes: Vec<u8>,
}

/// Which blocks have their values read. The others are listed empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocks {
    All,
    /// Engines bind large blocks that a shader never reads.
    Used,
}

impl Library {
    /// The constants of one of the shaders of `state`. [`Buffers::for_event`] gives the buffers that go with it.
    pub fn constants(&self, buffers: Buffers, state: &State, shader: &state::Shader) -> Vec<Block> {
        self.constants_of(buffers, state, &[shader], Blocks::All)
    }

    /// The constants of a whole stage, each once. GL can link several shaders into one.
    pub fn stage_constants(&self, buffers: Buffers, state: &State, stage: Stage) -> Vec<Block> {
        self.stage_blocks(buffers, state, stage, Blocks::All)
    }

    /// As [`stage_constants`](Self::stage_constants), with a choice of the blocks to read.
    pub fn stage_blocks(&self, buffers: Buffers, state: &State, stage: Stage, read: Blocks) -> Vec<Block> {
        let shaders: Vec<_> = state.shaders.iter().filter(|shader| shader.stage == stage).collect();
        self.constants_of(buffers, state, &shaders, read)
    }

    fn constants_of(&self, buffers: Buffers, state: &State, shaders: &[&state::Shader], read: Blocks) -> Vec<Block> {
        let Some(first) = shaders.first() else { return Vec::new() };
        let program = state.programs.iter().find(|program| program.id == first.program).map(|program| &**program);
        let language = self.code_of(first).map_or(Language::Unknown, |code| code.language);
        let stage = StageInputs { buffers, decoded: &self.decoded, read, state, stage: first.stage, program, language };
        let reflections: Vec<_> =
            shaders.iter().filter_map(|shader| self.reflection(buffers.capture, shader)).collect();

        let mut blocks = Vec::from_iter(stage.default_block(&reflections));
        let mut earlier_names = BTreeSet::new();
        for reflection in &reflections {
            let declared =
                reflection.resources.iter().filter(|it| matches!(it.kind, Kind::Constants | Kind::PushConstants));
            for resource in declared.clone().filter(|resource| !earlier_names.contains(&resource.name)) {
                stage.add_blocks(resource, &mut blocks);
            }
            earlier_names.extend(declared.map(|resource| &resource.name));
        }
        if blocks.len() > limits::BLOCKS {
            blocks.truncate(limits::BLOCKS);
            blocks[limits::BLOCKS - 1].caveats.push("The stage has more blocks, which are not listed.".into());
        }
        blocks.extend(reflections.iter().filter_map(|reflection| Block::of_specialisation(&reflection.specialisation)));
        blocks
    }
}

/// What an event gives one stage.
struct StageInputs<'a> {
    buffers: Buffers<'a>,
    decoded: &'a DecodedBlocks,
    read: Blocks,
    state: &'a State,
    stage: Stage,
    /// On GL, the program that runs the stage.
    program: Option<&'a Program>,
    language: Language,
}

impl StageInputs<'_> {
    /// `None` if no shader declares a uniform outside a block.
    fn default_block(&self, reflections: &[Rc<Reflection>]) -> Option<Block> {
        let program = self.program?;
        let mut uniforms = Uniforms::new(program);
        let mut block = None;
        for reflection in reflections {
            if let Some(resource) = reflection.resources.iter().find(|resource| resource.kind == Kind::Uniforms) {
                uniforms.add(resource.contents.as_ref()?, reflection, self.language);
                block = Some(Block { name: resource.name.clone(), ..Block::default() });
            }
        }
        let caveat = "The capture does not name this program's uniforms, and holds only those that the frame sets.";
        let caveats = Vec::from_iter((!program.is_described).then(|| caveat.into()));
        Some(Block { constants: uniforms.finish(), caveats, ..block? })
    }

    /// Adds a block for each element of `resource` that is bound, up to one more than the limit.
    fn add_blocks(&self, resource: &Resource, blocks: &mut Vec<Block>) {
        let room = (limits::BLOCKS + 1).saturating_sub(blocks.len());
        let Some(contents) = resource.contents.as_ref().filter(|_| room > 0) else { return };
        let api = self.buffers.capture.api();
        let element_of = |binding: &Binding| resource.element(api, self.stage, binding);
        let elements = self.state.bindings.iter().filter_map(|it| Some(((element_of(it)?, &it.name), it)));
        let bindings: BTreeMap<_, _> = elements.collect();
        if bindings.is_empty() && resource.is_used {
            blocks.extend(self.unbound(resource));
        }
        for ((element, gl_name), binding) in bindings.into_iter().take(room) {
            let name = match gl_name {
                _ if resource.count == Some(1) => resource.name.clone(),
                Some(name) => name.to_string(),
                None => format!("{}[{element}]", resource.name),
            };
            let slot = match api {
                _ if resource.kind == Kind::PushConstants => "push constants".into(),
                // A GL program can move a block from the binding that its source states.
                Api::Gl => format!("binding {}", binding.slot),
                _ => resource.slot(api),
            };
            let mut block = Block { name, slot, ..Block::default() }.with_memory(resource, contents, binding, self);
            block.caveats.extend(self.caveats(resource, contents));
            blocks.push(block);
        }
    }

    /// `None` for a block that GL's driver has found the program not to have.
    fn unbound(&self, resource: &Resource) -> Option<Block> {
        let slot = match self.program.filter(|program| program.is_described && self.language == Language::Glsl) {
            Some(program) => format!("binding {}", binding_in(program, resource)?),
            None => resource.slot(self.buffers.capture.api()),
        };
        let mut caveats = resource.caveats.clone();
        caveats.push(if self.state.has_unlisted_bindings {
            "Nothing is bound here, or it is among the descriptors that are not listed.".into()
        } else {
            "Nothing is bound here.".into()
        });
        Some(Block { name: resource.name.clone(), slot, caveats, ..Block::default() })
    }

    /// What is assumed or not known about a block's layout and binding.
    fn caveats(&self, resource: &Resource, contents: &Type) -> Vec<String> {
        let mut caveats = resource.caveats.clone();
        if caveats.is_empty() && !contents.is_certain() {
            caveats.push("The capture does not settle this block's whole layout, so some values are not shown.".into());
        }
        caveats.extend(packing_caveat(resource.packing).map(String::from));
        if self.program.is_some_and(|program| !program.is_described && binding_in(program, resource).is_none()) {
            caveats
                .push("The capture does not hold the block's binding. It is taken to be the one in the code.".into());
        }
        caveats
    }
}

/// The binding that a GL program has for a block.
fn binding_in(program: &Program, block: &Resource) -> Option<u32> {
    program.uniform_blocks.iter().find(|(name, _)| block.element_named(name).is_some()).map(|(_, &binding)| binding)
}

impl Block {
    /// Reads the values from the memory that `binding` gives.
    fn with_memory(mut self, resource: &Resource, contents: &Type, binding: &Binding, inputs: &StageInputs) -> Self {
        if inputs.read == Blocks::Used && !resource.is_used {
            return Self { unused: true, ..self };
        }
        let view = binding.view;
        let size = bytes_needed(contents).min(view.size.unwrap_or(u64::MAX)).min(limits::BLOCK_BYTES);
        let bytes = match &binding.bytes {
            Some(inline) => inline.to_vec(),
            None => inputs.buffers.read(view.resource, view.offset, size, &mut self.provenance),
        };
        self.buffer = view.resource.non_null().map(|buffer| (buffer, view.offset));
        self.constants = inputs.decoded.decode(contents, &bytes);
        if let Some(if_std430) = &resource.contents_if_std430 {
            values::mark_assumed(&mut self.constants, &values::decode_bytes(if_std430, &bytes));
        }
        if let Some(origins) = &binding.word_origins {
            history::trace(&mut self.constants, "", &|_, constant| last_origin(origins, &constant.bytes));
        }
        self.caveats.extend(self.provenance.caveat());
        Self { set_by: Some(binding.origin.into()), unused: !resource.is_used, bytes, ..self }
    }

    /// `None` if there are no constants.
    fn of_specialisation(constants: &[Specialisation]) -> Option<Self> {
        let constants: Vec<_> = constants.iter().take(limits::CONSTANTS).map(specialisation_constant).collect();
        (!constants.is_empty()).then(|| Self { name: "Specialisation".into(), constants, ..Self::default() })
    }
}

/// The last event that wrote any of some bytes, given the call that wrote each word.
fn last_origin(word_origins: &[Option<Origin>], bytes: &Range<u64>) -> Option<Eid> {
    let words =
        word_origins.get(usize::try_from(bytes.start / 4).ok()?..usize::try_from(bytes.end.div_ceil(4)).ok()?)?;
    words.iter().flatten().map(|origin| origin.eid).max()
}

/// A block that ends in an array with no length takes all that is bound.
fn bytes_needed(block: &Type) -> u64 {
    match block.members().last() {
        Some(last) if matches!(last.of.shape, Shape::Array { length: None, .. }) => u64::MAX,
        _ => block.size,
    }
}

fn packing_caveat(packing: Packing) -> Option<&'static str> {
    match packing {
        Packing::Assumed => Some("The driver chooses this block's offsets. They are assumed to be std140's."),
        Packing::Unknown => Some("The shader does not name this block's members, so it is shown as floats."),
        _ => None,
    }
}

fn specialisation_constant(declared: &Specialisation) -> Constant {
    let type_name = Numeric::vector(declared.scalar, 1).glsl_name();
    let number = Number::from_bits(declared.scalar, declared.bits);
    let mut constant = Constant::new(&declared.name, &type_name, 1, &[number]);
    if declared.is_default {
        constant.text += " (default)";
    }
    constant
}
