//! Shaders, programs with their uniforms, and program pipelines.

use alloc::{collections::BTreeMap, format, rc::Rc, vec::Vec};

use crate::{
    ResourceId,
    api::gl::{self, Call, GLNamespace, GLRenderState, GLenum, UniformType},
    state::{Objects, Origin, Program, Shader, Stage, State, Uniform},
};

/// In the order of a saved pipeline, each with its type and its bit.
const STAGES: [(Stage, GLenum, u32); 6] = [
    (Stage::Vertex, GLenum::GL_VERTEX_SHADER, 0x1),
    (Stage::TessControl, GLenum::GL_TESS_CONTROL_SHADER, 0x8),
    (Stage::TessEvaluation, GLenum::GL_TESS_EVALUATION_SHADER, 0x10),
    (Stage::Geometry, GLenum::GL_GEOMETRY_SHADER, 0x4),
    (Stage::Fragment, GLenum::GL_FRAGMENT_SHADER, 0x2),
    (Stage::Compute, GLenum::GL_COMPUTE_SHADER, 0x20),
];

#[derive(Clone, Default)]
struct Link {
    attached: Vec<ResourceId>,
    /// Those that were attached when it was last linked.
    shaders: Vec<Shader>,
    /// The names of its uniform and storage blocks, by index, for calls that lack them.
    blocks: [Vec<Rc<str>>; 2],
}

#[derive(Clone, Default)]
pub struct Programs {
    shaders: Objects<Option<Shader>>,
    links: Objects<Link>,
    programs: Objects<Program>,
    pipelines: Objects<[ResourceId; 6]>,
    program: (ResourceId, Origin),
    pipeline: (ResourceId, Origin),
}

impl Programs {
    fn edit(&mut self, id: ResourceId) -> &mut Program {
        let program = self.programs.edit(id);
        program.id = id;
        program
    }

    pub fn apply(&mut self, call: &Call, origin: Origin, version: u64) {
        let shader = |kind, id| STAGES.iter().find(|it| it.1 == kind).map(|it| Shader::new(it.0, id, origin));
        match call {
            Call::GlCreateShader(c) => *self.shaders.edit(c.shader) = shader(c.type_, c.shader),
            Call::GlSpecializeShader(c) => {
                if let Some(shader) = self.shaders.edit(c.shader) {
                    let values = c.values.iter().map(|&bits| bits.into());
                    shader.entry_point = Some(c.entry_point.as_str().into());
                    shader.specialisation = Rc::new(c.indices.iter().copied().zip(values).collect());
                }
            }
            Call::GlCreateShaderProgramv(c) => {
                self.links.edit(c.program).shaders = shader(c.type_, c.program).into_iter().collect();
                self.edit(c.program);
            }
            Call::GlAttachShader(c) => {
                let attached = &mut self.links.edit(c.program).attached;
                attached.extend((attached.len() < 256 && !attached.contains(&c.shader)).then_some(c.shader));
            }
            Call::GlDetachShader(c) => self.links.edit(c.program).attached.retain(|&id| id != c.shader),
            Call::GlLinkProgram(c) => {
                let link = self.links.edit(c.program);
                link.shaders = link.attached.iter().filter_map(|&id| (**self.shaders.get(id)?).clone()).collect();
                link.shaders.sort_by_key(|shader| shader.stage);
                self.edit(c.program);
            }
            Call::InitialContents(c) if c.kind == GLNamespace::Program => {
                let names = |blocks: &[gl::ProgramBinding]| blocks.iter().map(|it| it.name.as_str().into()).collect();
                self.links.edit(c.id).blocks = [names(&c.uniforms.uniform_blocks), names(&c.uniforms.storage_blocks)];
                *self.edit(c.id) = described(c, origin, version);
            }
            Call::InitialContents(c) if c.pipeline.valid => *self.pipelines.edit(c.id) = c.pipeline.programs,
            Call::GlUseProgram(c) => self.program = (c.program, origin),
            Call::GlBindProgramPipeline(c) => self.pipeline = (c.pipeline, origin),
            Call::GlUseProgramStages(c) => {
                let stages = self.pipelines.edit(c.pipeline).iter_mut().zip(STAGES);
                stages.filter(|(_, stage)| c.stages.0 & stage.2 != 0).for_each(|(program, _)| *program = c.program);
            }
            Call::GlUniformBlockBinding(c) => {
                if let Some(name) = self.block_name(c.program, 0, c.index, &c.name) {
                    self.edit(c.program).uniform_blocks.insert(name, c.binding);
                }
            }
            Call::GlShaderStorageBlockBinding(c) => {
                if let Some(name) = self.block_name(c.program, 1, c.index, &c.name) {
                    self.edit(c.program).storage_blocks.insert(name, c.binding);
                }
            }
            Call::GlProgramUniformVector(c) => {
                let width = c.type_.0.div_ceil(4).clamp(1, 4) as usize;
                let values = numbers(&c.floats, &c.ints, &c.uints, &c.doubles);
                assign(self.edit(c.program), c.location, values.chunks(width).map(Rc::from), origin);
            }
            Call::GlProgramUniformMatrix(c) => {
                const SHAPES: [(usize, usize); 9] =
                    [(2, 2), (2, 3), (2, 4), (3, 3), (3, 2), (3, 4), (4, 4), (4, 2), (4, 3)];
                let (columns, rows) = SHAPES[c.type_.0.wrapping_sub(UniformType::Mat2f.0) as usize % 9];
                let from = |at: usize| if c.transpose { at % rows * columns + at / rows } else { at };
                let values = numbers(&c.floats, &[], &[], &c.doubles);
                let matrices =
                    values.chunks_exact(columns * rows).map(|it| (0..it.len()).map(|at| it[from(at)]).collect());
                assign(self.edit(c.program), c.location, matrices, origin);
            }
            _ => {}
        }
    }

    fn block_name(&self, program: ResourceId, kind: usize, index: u32, name: &str) -> Option<Rc<str>> {
        if name.is_empty() {
            self.links.get(program)?.blocks[kind].get(index as usize).cloned()
        } else {
            Some(name.into())
        }
    }

    pub fn restore(&mut self, state: &GLRenderState, origin: Origin) {
        (self.program, self.pipeline) = ((state.program, origin), (state.pipeline, origin));
    }

    pub fn describe(&self, state: &mut State) {
        let (id, origin) = if self.program.0.is_null() { self.pipeline } else { self.program };
        state.pipeline = id.non_null().map(|id| (id, origin));
        let by_stage = self.pipelines.get(id).map_or([self.program.0; 6], |programs| **programs);
        for (program, (stage, ..)) in by_stage.into_iter().zip(STAGES) {
            let linked = self.links.get(program).filter(|_| state.is_compute == (stage == Stage::Compute));
            for shader in linked.iter().flat_map(|link| &link.shaders).filter(|shader| shader.stage == stage) {
                state.shaders.push(Shader { program, origin, ..shader.clone() });
                if state.programs.iter().all(|known| known.id != program) {
                    state.programs.extend(self.programs.get(program).cloned());
                }
            }
        }
    }

    pub fn weight(&self) -> usize {
        let uniforms = self.programs.weight(|program| 1024 + 160 * program.uniforms.len());
        uniforms + self.shaders.weight(|_| 0) + self.links.weight(|_| 256) + self.pipelines.weight(|_| 0)
    }
}

/// A call fills only one of these.
fn numbers(floats: &[f32], ints: &[i32], uints: &[u32], doubles: &[f64]) -> Vec<f64> {
    let whole = ints.iter().map(|&value| f64::from(value)).chain(uints.iter().map(|&value| value.into()));
    whole.chain(floats.iter().map(|&value| value.into())).chain(doubles.iter().copied()).collect()
}

/// The elements of an array have consecutive locations. GL ignores those past its end.
fn assign(program: &mut Program, first: i32, elements: impl Iterator<Item = Rc<[f64]>>, origin: Origin) {
    for (location, values) in (first..i32::MAX).zip(elements).filter(|_| first >= 0) {
        match program.uniforms.get_mut(&location) {
            Some(known) if location == first || !program.is_described || is_later_element(&known.name) => {
                (known.values, known.origin) = (values, origin);
            }
            None if !program.is_described => {
                program.uniforms.insert(location, Uniform { name: "".into(), kind: GLenum::GL_NONE, values, origin });
            }
            _ => break,
        }
    }
}

fn is_later_element(name: &str) -> bool {
    name.ends_with(']') && !name.ends_with("[0]")
}

fn described(saved: &gl::InitialContents, origin: Origin, version: u64) -> Program {
    let mut uniforms = BTreeMap::new();
    for uniform in &saved.uniforms.values {
        for (index, it) in uniform.elements.iter().enumerate().filter(|(_, it)| it.location >= 0) {
            let name = if uniform.is_array { format!("{}[{index}]", uniform.name) } else { uniform.name.clone() };
            let mut values = numbers(&it.floats, &it.ints, &it.uints, &it.doubles);
            if version < 0x1C {
                let halves =
                    it.float_pairs.iter().flat_map(|pair| [pair.to_bits() as u32, (pair.to_bits() >> 32) as u32]);
                values.extend(halves.map(|bits| f64::from(f32::from_bits(bits))));
            }
            values.truncate(components(it.kind));
            uniforms.insert(it.location, Uniform { name: name.into(), kind: it.kind, values: values.into(), origin });
        }
    }
    let bound = |it: &gl::ProgramBinding| Some((Rc::from(it.name.as_str()), u32::try_from(it.binding).ok()?));
    Program {
        id: saved.id,
        uniforms,
        uniform_blocks: saved.uniforms.uniform_blocks.iter().filter_map(bound).collect(),
        storage_blocks: saved.uniforms.storage_blocks.iter().filter_map(bound).collect(),
        inputs: saved.inputs.iter().filter_map(bound).map(|(name, location)| (location, name)).collect(),
        outputs: BTreeMap::new(),
        is_described: true,
    }
}

/// From the end of the type's name: `VEC3`, `MAT4` or `MAT2x3`.
fn components(kind: GLenum) -> usize {
    let digit = |byte: &u8| usize::from(byte.saturating_sub(b'0'));
    match format!("{kind}").as_bytes() {
        [.., b'V', b'E', b'C', size] => digit(size),
        [.., b'M', b'A', b'T', size] => digit(size).pow(2),
        [.., b'M', b'A', b'T', columns, b'x', rows] => digit(columns) * digit(rows),
        _ => 1,
    }
}
