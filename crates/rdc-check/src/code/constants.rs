//! The constants that a shader uses, by name, with the bytes that a draw gives them.

use std::rc::Rc;

use rdc_core::state::{Binding, Origin, Shader, State};
use rdc_protocol::problems::Link;
use rdc_replay::Result;
use rdc_shader::{Kind, Packing, Resource, values};

use super::{Field, Survey, Surveyed, graph::Making, layout::Layout};
use crate::{
    Work,
    context::{Context, Draft},
};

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

    /// Whether zeros from a field to `end` put every vertex in the same place. A field is always asked with one `end`.
    pub fn collapses(&self, field: &Field, end: u64) -> bool {
        let is_inside = |making| {
            matches!(making, Making::Load { resource, offset, is_indexed: false }
                if resource as usize == self.index && (field.offset..end).contains(&offset.into()))
        };
        *field.collapses.get_or_init(|| self.survey.graph.collapses(is_inside))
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
            loads.filter(|load| load.may_be_float).for_each(|load| layout.add_uniform(&survey.ir().uniforms, &load));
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
            // With no names, only their use tells floats from integers. And a float can hold packed bits.
            let is_float = if declared.packing == Packing::Unknown { load.is_float_operand } else { load.may_be_float };
            if let Some(of) = declared.contents.as_ref().filter(|_| is_float) {
                layout.add_load(of, &load);
            }
        }
        layout
    }
}

/// With no description from the driver, a capture lacks the values from before the frame.
fn are_uniforms_known(state: &State) -> bool {
    state.programs.iter().all(|program| program.is_described) && state.shaders.iter().all(|it| it.entry_point.is_none())
}
