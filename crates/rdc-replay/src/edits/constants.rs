//! Finds a constant by its name, and makes the patches that give it other numbers.

use half::f16;
use rdc_core::{
    Api, Capture, ResourceId,
    state::{Binding, Program, Shader, State},
};
use rdc_shader::{Kind, Numeric, Reflection, Resource, Scalar, Shape, Type, values::uniform_locations};
use rdc_views::shader::Library;

use super::{ConstantPatch, Slot};
use crate::{Result, fault, require};

/// So many constants are named where the user's is not among them.
const NAMED_CONSTANTS: usize = 16;

pub struct Assignment<'a> {
    pub shader: ResourceId,
    pub block: Option<&'a str>,
    pub name: &'a str,
    /// Row by row.
    pub values: &'a [f64],
}

/// A block that has the constant.
struct Found<'a> {
    block: &'a Resource,
    label: String,
    /// `None` for GL's uniforms outside any block.
    binding: Option<&'a Binding>,
    offset: u64,
    numeric: Numeric,
}

impl Assignment<'_> {
    /// `work` is that of one event.
    pub fn patches(&self, capture: &Capture, library: &Library, work: &[State]) -> Result<Vec<ConstantPatch>> {
        let runs_it = |state: &State| state.shaders.iter().any(|shader| shader.resource == self.shader);
        require!(work.iter().all(runs_it), Unsupported, "it is a bundle in which other shaders read the same slots");
        let mut outcome = Err(fault!(Absent, "the capture does not hold the code of shader {}", self.shader));
        // A pipeline that holds its own code is the shader of each of its stages.
        for (state, shader) in work.iter().take(1).flat_map(|state| state.shaders.iter().map(move |it| (state, it))) {
            if shader.resource == self.shader
                && let Some(reflection) = library.reflection(capture, shader)
            {
                outcome = match (outcome, self.in_stage(capture.api(), state, shader, &reflection)) {
                    (Ok(earlier), Ok(more)) => Ok([earlier, more].concat()),
                    (earlier, later) => earlier.or(later),
                };
            }
        }
        outcome
    }

    fn in_stage(
        &self,
        api: Api,
        state: &State,
        shader: &Shader,
        reflection: &Reflection,
    ) -> Result<Vec<ConstantPatch>> {
        let name = self.name;
        let found: Vec<_> = reflection.resources.iter().flat_map(|it| self.find(api, state, shader, it)).collect();
        let found = match &found[..] {
            [only] => only,
            [] => return Err(fault!(BadRequest, "{}", self.absence(reflection))),
            several => {
                let labels: Vec<_> = several.iter().take(NAMED_CONSTANTS).map(|found| &*found.label).collect();
                return Err(fault!(BadRequest, "{name} is in several blocks. Name one of {}", labels.join(", ")));
            }
        };
        self.check_numbers(found.numeric)?;
        match (found.binding, state.programs.iter().find(|program| program.id == shader.program)) {
            (Some(binding), _) => self.in_memory(found, binding),
            (None, Some(program)) => Ok(vec![self.in_program(found, program, reflection)?]),
            (None, None) => Err(fault!(Absent, "the capture does not describe the program")),
        }
    }

    fn find<'a>(&self, api: Api, state: &'a State, shader: &Shader, block: &'a Resource) -> Vec<Found<'a>> {
        let holds_constants = matches!(block.kind, Kind::Constants | Kind::PushConstants | Kind::Uniforms);
        let located = block.contents.as_ref().filter(|_| holds_constants).and_then(|it| locate(it, self.name));
        let Some((offset, numeric)) = located else { return Vec::new() };
        let mut found = Vec::new();
        if block.kind == Kind::Uniforms && self.block.is_none_or(|wanted| wanted == block.name) {
            found.push(Found { block, label: block.name.clone(), binding: None, offset, numeric });
        }
        for binding in &state.bindings {
            let Some(element) = block.element(api, shader.stage, binding) else { continue };
            let names = names_of(api, block, element, binding);
            if self.block.is_none_or(|wanted| names.iter().any(|name| name == wanted)) {
                let label = names.into_iter().find(|name| !name.is_empty()).unwrap_or_default();
                found.push(Found { block, label, binding: Some(binding), offset, numeric });
            }
        }
        found
    }

    fn absence(&self, reflection: &Reflection) -> String {
        let Self { shader, name, .. } = *self;
        let is_block = |it: &&Resource| matches!(it.kind, Kind::Constants | Kind::PushConstants | Kind::Uniforms);
        let blocks = reflection.resources.iter().filter(is_block).filter_map(|block| block.contents.as_ref());
        if blocks.clone().any(|contents| locate(contents, name).is_some()) {
            let block = self.block.map_or("block".into(), |block| format!("block {block:.80}"));
            return format!("no {block} that holds {name} is bound");
        }
        let members: Vec<_> = blocks.flat_map(Type::members).take(NAMED_CONSTANTS).map(|it| &*it.name).collect();
        let others = if members.is_empty() { "no constants".into() } else { members.join(", ") };
        format!("shader {shader} has no scalar, vector or matrix {name:.80}. It has {others}")
    }

    fn check_numbers(&self, numeric: Numeric) -> Result<()> {
        let (name, type_name, given) = (self.name, numeric.glsl_name(), self.values.len());
        let needed = usize::from(numeric.rows) * usize::from(numeric.columns);
        require!(given == needed, BadRequest, "{name} is a {type_name}, which takes {needed} numbers and not {given}");
        let misfit = self.values.iter().find(|&&value| bits_of(numeric.scalar, value).is_none());
        misfit.map_or(Ok(()), |value| Err(fault!(BadRequest, "{name} is a {type_name}, which cannot hold {value}")))
    }

    fn in_memory(&self, found: &Found, binding: &Binding) -> Result<Vec<ConstantPatch>> {
        let Found { block, label, offset, numeric, .. } = found;
        let name = self.name;
        let is_settled =
            block.contents_if_std430.as_ref().is_none_or(|other| locate(other, name) == Some((*offset, *numeric)));
        require!(is_settled, Unsupported, "the driver chooses where {name} lies in {label}");
        let size = numeric.scalar.size() as usize;
        let bound = binding.bytes.as_ref().map(|bytes| bytes.len() as u64).or(binding.view.size);
        let mut patches: Vec<ConstantPatch> = Vec::new();
        let mut numbers: Vec<_> =
            numeric.offsets().map(|inner| offset.saturating_add(inner)).zip(self.values).collect();
        numbers.sort_by_key(|&(offset, _)| offset);
        for (start, &value) in numbers {
            let fits = start.checked_add(size as u64).is_some_and(|end| bound.is_none_or(|bound| end <= bound));
            require!(fits, Invalid, "{name} lies past the end of what is bound to {label}");
            let number = &bits_of(numeric.scalar, value).unwrap_or(0).to_le_bytes()[..size];
            match patches.last_mut() {
                Some(ConstantPatch::Bytes { offset, bytes, .. }) if *offset + bytes.len() as u64 == start => {
                    bytes.extend(number);
                }
                _ => {
                    patches.push(ConstantPatch::Bytes { slot: Slot::of(binding), offset: start, bytes: number.into() })
                }
            }
        }
        Ok(patches)
    }

    fn in_program(&self, found: &Found, program: &Program, reflection: &Reflection) -> Result<ConstantPatch> {
        let name = self.name;
        let is_it = |own: &str| own == name || name.strip_suffix("[0]") == Some(own);
        let named = program.uniforms.iter().find(|(_, uniform)| is_it(&uniform.name)).map(|(&location, _)| location);
        // SPIR-V need not name anything.
        let declared = || {
            let locations = uniform_locations(found.block.contents.as_ref()?, &reflection.uniform_locations);
            Some(locations.get(name)?.cast_signed()).filter(|location| program.uniforms.contains_key(location))
        };
        let location = named.or_else(declared);
        let location = location.ok_or_else(|| fault!(Absent, "{name} is not active in program {}", program.id))?;
        let (rows, columns) = (usize::from(found.numeric.rows), usize::from(found.numeric.columns));
        let values = (0..rows * columns).map(|index| self.values[index % rows * columns + index / rows]).collect();
        Ok(ConstantPatch::Uniform { program: program.id, location, values })
    }
}

/// What a bound block goes by where constants are listed, the best first.
fn names_of(api: Api, block: &Resource, element: u32, binding: &Binding) -> Vec<String> {
    let own = if block.count == Some(1) { block.name.clone() } else { format!("{}[{element}]", block.name) };
    let slot = match api {
        _ if block.kind == Kind::PushConstants => "push constants".into(),
        Api::Gl => format!("binding {}", binding.slot),
        _ => block.slot(api),
    };
    [own, slot].into_iter().chain(binding.name.as_deref().map(String::from)).collect()
}

/// The offset and the type of the scalar, vector or matrix at a path such as `lights[2].colour`.
fn locate(within: &Type, path: &str) -> Option<(u64, Numeric)> {
    let (start, (inner, numeric)) = match &within.shape {
        Shape::Numeric(numeric) if path.is_empty() => (0, (0, *numeric)),
        Shape::Array { element, length, stride } => {
            let (index, rest) = path.strip_prefix('[')?.split_once(']')?;
            let index = index.parse::<u32>().ok().filter(|&index| length.is_none_or(|length| index < length))?;
            (stride.checked_mul(index.into())?, locate(element, rest)?)
        }
        Shape::Struct(members) => members.iter().find_map(|member| {
            let rest = path.strip_prefix('.').unwrap_or(path).strip_prefix(&*member.name)?;
            let ends_here = member.name.is_empty() || rest.is_empty() || rest.starts_with(['.', '[']);
            Some((member.offset, locate(&member.of, rest).filter(|_| ends_here)?))
        })?,
        _ => return None,
    };
    Some((start.checked_add(inner)?, numeric))
}

/// `None` for a value that the type cannot hold. Floats are rounded.
fn bits_of(scalar: Scalar, value: f64) -> Option<u64> {
    let span = 2_f64.powi(8 * scalar.size() as i32);
    let whole_within = |range: std::ops::Range<f64>| value.fract() == 0.0 && range.contains(&value);
    match scalar {
        Scalar::Float(2) => Some(f16::from_f64(value)).filter(|it| it.is_finite()).map(|it| it.to_bits().into()),
        Scalar::Float(4) => Some(value as f32).filter(|it| it.is_finite()).map(|it| it.to_bits().into()),
        Scalar::Float(_) => Some(value.to_bits()),
        Scalar::Bool => whole_within(0.0..2.0).then_some(value as u64),
        Scalar::Int(_) => whole_within(-span / 2.0..span / 2.0).then_some((value as i64).cast_unsigned()),
        Scalar::Uint(_) => whole_within(0.0..span).then_some(value as u64),
        _ => None,
    }
}
