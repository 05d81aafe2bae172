//! The constants that a shader uses, by name, with the bytes that a draw gives them.

use std::{cell::OnceCell, collections::BTreeMap, rc::Rc};

use rdc_core::state::{Binding, Origin, Shader, State};
use rdc_protocol::problems::Link;
use rdc_replay::Result;
use rdc_shader::{Kind, Matrix, Numeric, Packing, Resource, Scalar, Shape, Type, ir, values};

use super::{Reach, Survey, Surveyed, graph::Loaded};
use crate::{
    Work,
    context::{Context, Draft},
};

/// The fields of a block that are looked at.
const MOST_FIELDS: usize = 4096;

/// A scalar, vector or matrix of 32-bit floats.
pub struct Field {
    /// Such as `lights[2].colour`.
    pub name: String,
    pub numeric: Numeric,
    pub offset: u64,
    /// The offsets of its words that make a difference.
    pub used: Vec<u64>,
    pub reach: Reach,
    /// Its place in an array that the shader indexes as it runs. Such a field may never be read.
    pub element: Option<u32>,
    collapses: OnceCell<bool>,
}

#[derive(Default)]
pub struct Layout {
    /// By offset.
    fields: BTreeMap<u64, Field>,
    /// Where the last word ends that every invocation uses.
    sure_end: u64,
    end: u64,
}

/// A block of constants, as one draw or dispatch finds it.
pub struct Block<'a> {
    pub shader: &'a Shader,
    pub resource: &'a Resource,
    /// `None` for GL's loose uniforms.
    pub binding: Option<&'a Binding>,
    pub bytes: Vec<u8>,
    survey: &'a Survey,
    index: usize,
    layout: Rc<Layout>,
}

impl Block<'_> {
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.layout.fields.values()
    }

    /// The bytes that every invocation needs.
    pub fn needed_bytes(&self) -> u64 {
        self.layout.sure_end
    }

    pub fn word(&self, offset: u64) -> Option<u32> {
        self.bytes.get(usize::try_from(offset).ok()?..)?.first_chunk().copied().map(u32::from_le_bytes)
    }

    /// All of a field's numbers, row by row.
    pub fn floats(&self, field: &Field) -> Option<Vec<f32>> {
        field.numeric.offsets().map(|inner| self.word(field.offset + inner).map(f32::from_bits)).collect()
    }

    /// Whether zeros in a field put every vertex in the same place.
    pub fn collapses(&self, field: &Field) -> bool {
        *field.collapses.get_or_init(|| self.survey.graph.collapses(self.index, field.offset..field.end()))
    }

    /// Says what a field holds, and links to it and to what set it.
    pub fn cite(&self, problem: &mut Draft, work: Work, field: &Field) {
        if let Some(numbers) = values::Number::read(field.numeric, &self.bytes, field.offset) {
            problem.say(format!("Its value is {}.", values::spell(&numbers, field.numeric.columns)));
        }
        let link =
            Link::Constant { stage: self.shader.stage, block: self.resource.label().into(), name: field.name.clone() };
        problem.link(format!("`{}`", field.name), link);
        match self.setter(problem, work, field) {
            Some(origin) if origin.eid > 0 => {
                problem.say(format!("It was set by {}.", problem.facts.call(origin))).call("set", origin);
            }
            _ => _ = problem.say("No call of the frame has set it."),
        }
        if let Some(binding) = self.binding {
            problem.resource(binding.view.resource).call("bound", binding.origin);
        }
        problem.shader(self.shader, None);
    }

    fn setter(&self, problem: &Draft, work: Work, field: &Field) -> Option<Origin> {
        let Some(Binding { view, word_origins, .. }) = self.binding else {
            let mut uniforms = work.state.programs.iter().flat_map(|program| program.uniforms.values());
            return uniforms.find(|uniform| *uniform.name == field.name).map(|uniform| uniform.origin);
        };
        if let Some(origins) = word_origins {
            return *origins.get(field.offset as usize / 4)?;
        }
        let bytes = view.offset.saturating_add(field.offset)..view.offset.saturating_add(field.end());
        Some(problem.facts.origin(problem.facts.writes().last_write(view.resource, bytes, work.eid)?))
    }
}

impl Field {
    fn end(&self) -> u64 {
        self.offset + self.numeric.offsets().max().unwrap_or(0) + 4
    }
}

impl Context<'_> {
    /// The blocks that a stage uses, but for those whose bytes or layout are not known.
    pub fn blocks<'a>(&mut self, work: Work<'a>, stage: &'a Surveyed) -> Result<Vec<Block<'a>>> {
        let Surveyed { shader, survey } = stage;
        let mut blocks = Vec::new();
        for (index, resource, _) in stage.used_resources().filter(|(_, resource, _)| resource.count == Some(1)) {
            let binding = match resource.kind {
                Kind::Uniforms if are_uniforms_known(work.state) => None,
                Kind::Constants | Kind::PushConstants => {
                    match stage.bindings(self.facts.api, work.state, resource).next() {
                        None => continue,
                        binding => binding,
                    }
                }
                _ => continue,
            };
            let lay_out = || Rc::new(self.layout(stage, index, binding));
            let layout = survey.layouts.borrow_mut().entry(index).or_insert_with(lay_out).clone();
            if let Some(bytes) = self.model.constants(work, shader, binding, layout.end)? {
                blocks.push(Block { shader, resource, binding, bytes, survey, index, layout });
            }
        }
        Ok(blocks)
    }

    fn layout(&self, Surveyed { shader, survey }: &Surveyed, index: usize, binding: Option<&Binding>) -> Layout {
        let mut layout = Layout::default();
        let loads = survey.graph.loads_from(index);
        let Some(binding) = binding else {
            loads.for_each(|load| layout.add_uniform(&survey.ir().uniforms, &load));
            return layout;
        };
        let reflection = self.model.reflection(shader);
        let mut declared = reflection.iter().flat_map(|reflection| &reflection.resources);
        let declared = declared.find(|it| it.is_used && it.element(self.facts.api, shader.stage, binding).is_some());
        // Only the capturing driver knew where an assumed block has its members.
        let Some(declared) = declared.filter(|declared| declared.packing != Packing::Assumed) else { return layout };
        for load in loads {
            if !load.is_indexed && load.reach.is_surely_used() {
                layout.sure_end = layout.sure_end.max(u64::from(load.offset) + 4);
                layout.end = layout.end.max(layout.sure_end);
            }
            // With no names, only their use tells floats from integers.
            if let Some(of) =
                declared.contents.as_ref().filter(|_| declared.packing != Packing::Unknown || load.is_float_operand)
            {
                layout.add_member(
                    of,
                    Site { name: String::new(), offset: 0, element: None },
                    load.offset.into(),
                    &load,
                );
            }
        }
        layout
    }
}

/// With no description from the driver, a capture lacks the values from before the frame.
fn are_uniforms_known(state: &State) -> bool {
    state.programs.iter().all(|program| program.is_described) && state.shaders.iter().all(|it| it.entry_point.is_none())
}

/// Where a part of a block is.
struct Site {
    name: String,
    offset: u64,
    element: Option<u32>,
}

impl Layout {
    /// `inner` is the load's offset in `of`.
    fn add_member(&mut self, of: &Type, site: Site, inner: u64, load: &Loaded) {
        match &of.shape {
            Shape::Numeric(numeric) => self.add(site, *numeric, inner, load.reach),
            Shape::Struct(members) => {
                let holds = |it: &&rdc_shader::Member| it.offset <= inner && inner - it.offset < it.of.size;
                if let Some(member) = members.iter().find(holds).filter(|member| member.of.doubt().is_none()) {
                    let name = format!("{}{}{}", site.name, if site.name.is_empty() { "" } else { "." }, member.name);
                    let site = Site { name, offset: site.offset + member.offset, ..site };
                    self.add_member(&member.of, site, inner - member.offset, load);
                }
            }
            Shape::Array { element, length: Some(length), stride: stride @ 1.. } => {
                let first = (inner / stride) as u32;
                let is_indexed = load.is_indexed && site.element.is_none();
                let count = if is_indexed { length.saturating_sub(first) as usize } else { 1 };
                for index in (first..*length).take(count.min(MOST_FIELDS)) {
                    let site = Site {
                        name: format!("{}[{index}]", site.name),
                        offset: site.offset + u64::from(index) * stride,
                        element: if is_indexed { Some(index - first) } else { site.element },
                    };
                    self.add_member(element, site, inner % stride, load);
                }
            }
            _ => {}
        }
    }

    fn add_uniform(&mut self, uniforms: &[ir::Uniform], load: &Loaded) {
        let Some(first) = uniforms.partition_point(|uniform| uniform.offset <= load.offset).checked_sub(1) else {
            return;
        };
        let inner = u64::from(load.offset - uniforms[first].offset);
        let parts = |index: usize| uniforms[index].name.split(['[', ']']).step_by(2);
        let end = if load.is_indexed { uniforms.len().min(first + MOST_FIELDS) } else { first + 1 };
        for (index, element) in (first..end).filter(|&index| parts(index).eq(parts(first))).zip(0..) {
            let ir::Uniform { ref name, scalar, components, offset, .. } = uniforms[index];
            let numeric = match components {
                9 | 16 => {
                    let side = components.isqrt() as u8;
                    let matrix = Some(Matrix { stride: 4 * u32::from(side), is_row_major: false });
                    Numeric { scalar, rows: side, columns: side, matrix }
                }
                _ => Numeric::vector(scalar, components as u8),
            };
            let site = Site { name: name.clone(), offset: offset.into(), element: load.is_indexed.then_some(element) };
            self.add(site, numeric, inner, load.reach);
        }
    }

    fn add(&mut self, Site { name, offset, element }: Site, numeric: Numeric, inner: u64, reach: Reach) {
        let is_full = self.fields.len() >= MOST_FIELDS && !self.fields.contains_key(&offset);
        if is_full || numeric.scalar != Scalar::Float(4) || numeric.offsets().all(|own| own != inner) {
            return;
        }
        let new = || Field { name, numeric, offset, used: Vec::new(), reach, element, collapses: OnceCell::new() };
        let field = self.fields.entry(offset).or_insert_with(new);
        field.reach |= reach;
        if !field.used.contains(&(offset + inner)) {
            field.used.push(offset + inner);
        }
        self.end = self.end.max(field.end());
    }
}
