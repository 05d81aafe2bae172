//! The control shader, the tessellator and the evaluation shader.

mod control;
mod division;
mod pattern;
mod stitch;

use rdc_shader::ir::{BuiltIn, Domain, Modes, Slot, Spacing};

pub use self::control::Controlled;
use self::pattern::{Levels, Pattern};
use super::{
    invocations::Invocations,
    limits,
    vertices::{Context, Kind, Primitives, Shader, Source},
};
use crate::{Error, LANES, Lanes, Result, machine::Host};

/// Turns patches into points, lines or triangles. With no `control`, `evaluation` is linked to the vertex shader.
pub fn run(
    control: Option<&Shader>,
    evaluation: &Shader,
    patches: &Primitives,
    context: &mut Context,
) -> Result<Primitives> {
    let fixed = context.draw.fixed_function.tessellation;
    let modes = merged_modes(control, evaluation);
    let domain = modes.domain.ok_or_else(|| Error::Invalid("its tessellation shaders state no domain".into()))?;
    let kind = match domain {
        _ if modes.tessellates_to_points => Kind::Points,
        Domain::Isolines => Kind::Lines,
        _ => Kind::Triangles,
    };
    let is_reversed = modes.is_clockwise.unwrap_or(false) == fixed.is_domain_lower_left.value;
    let points = control_points(&modes)?;
    let controlled = control.map(|control| control::run(control, patches, points, context)).transpose()?;

    let inputs = Inputs {
        shader: evaluation,
        patches,
        controlled,
        fixed_levels: Levels { outer: fixed.outer_levels.value, inner: fixed.inner_levels.value },
        domain,
    };
    let mut waiting = Waiting { invocations: Invocations::NONE, coordinates: [Lanes::ZERO; 2] };
    let mut primitives = Primitives::new(kind, &evaluation.link.columns);
    let mut pattern = Pattern::default();
    let mut pattern_levels = None;
    context.batch.load(&evaluation.bound);
    for (patch, &Source { id, instance, .. }) in patches.sources.iter().enumerate() {
        let levels = inputs.levels(patch);
        if pattern_levels.replace(levels) != Some(levels) {
            pattern = Pattern::new(domain, modes.spacing.unwrap_or(Spacing::Equal), &levels);
        }
        let first = primitives.vertices.count() + waiting.invocations.count as u32;
        add_primitives(&pattern, first, is_reversed, Source { id, instance, ..Source::default() }, &mut primitives);
        for &point in &pattern.points {
            waiting.push(patch, point);
            if waiting.invocations.count == LANES {
                waiting.evaluate(&inputs, &mut primitives, context)?;
            }
        }
    }
    if waiting.invocations.count > 0 {
        waiting.evaluate(&inputs, &mut primitives, context)?;
    }
    Ok(primitives)
}

/// Runs the control shader alone.
pub fn control(shader: &Shader, patches: &Primitives, context: &mut Context) -> Result<Controlled> {
    control::run(shader, patches, control_points(&shader.bound.program.modes)?, context)
}

fn control_points(modes: &Modes) -> Result<usize> {
    if modes.output_vertices > limits::PATCH_VERTICES {
        return Err(Error::TooLarge { what: "control points in a patch", limit: limits::PATCH_VERTICES.into() });
    }
    Ok(modes.output_vertices.max(1) as usize)
}

fn merged_modes(control: Option<&Shader>, evaluation: &Shader) -> Modes {
    let own = &evaluation.bound.program.modes;
    let other = control.map_or(own, |control| &control.bound.program.modes);
    Modes {
        output_vertices: other.output_vertices.max(own.output_vertices),
        domain: own.domain.or(other.domain),
        spacing: own.spacing.or(other.spacing),
        is_clockwise: own.is_clockwise.or(other.is_clockwise),
        tessellates_to_points: own.tessellates_to_points || other.tessellates_to_points,
        ..Modes::default()
    }
}

/// The pattern's points will be the vertices from `first`.
fn add_primitives(pattern: &Pattern, first: u32, is_reversed: bool, source: Source, primitives: &mut Primitives) {
    match primitives.kind {
        Kind::Points => (first..).take(pattern.points.len()).for_each(|vertex| primitives.push(&[vertex], source)),
        Kind::Lines => {
            for line in pattern.corners.as_chunks::<2>().0 {
                primitives.push(&line.map(|point| first + point), source);
            }
        }
        _ => {
            for &[a, b, c] in pattern.corners.as_chunks().0 {
                let triangle = if is_reversed { [a, c, b] } else { [a, b, c] };
                primitives.push(&triangle.map(|point| first + point), source);
            }
        }
    }
}

/// What the evaluation shader reads.
struct Inputs<'a> {
    shader: &'a Shader<'a>,
    patches: &'a Primitives,
    controlled: Option<Controlled>,
    /// Those that count with no control shader.
    fixed_levels: Levels,
    domain: Domain,
}

impl Inputs<'_> {
    fn levels(&self, patch: usize) -> Levels {
        self.controlled.as_ref().map_or(self.fixed_levels, |controlled| controlled.levels(patch))
    }

    fn of_points(&self, invocations: &Invocations, slot: usize, points: &Lanes) -> Lanes {
        match (&self.controlled, self.shader.link.sources[slot]) {
            (Some(controlled), Some(output)) => {
                invocations.words(|lane, patch| controlled.word(patch, output, points[lane]))
            }
            _ => invocations.corner_input(self.shader, self.patches, slot, points),
        }
    }
}

/// Points of any patches, until they fill a batch.
struct Waiting {
    invocations: Invocations,
    coordinates: [Lanes; 2],
}

impl Waiting {
    fn push(&mut self, patch: usize, [u, v]: [f32; 2]) {
        let lane = self.invocations.count;
        self.invocations.primitives[lane] = patch as u32;
        self.coordinates[0][lane] = u.to_bits();
        self.coordinates[1][lane] = v.to_bits();
        self.invocations.count += 1;
    }

    fn evaluate(&mut self, inputs: &Inputs, primitives: &mut Primitives, context: &mut Context) -> Result<()> {
        let invocations = &self.invocations;
        let mut host = EvaluationHost { inputs, invocations };
        invocations.run(
            inputs.shader,
            inputs.patches,
            &|slot, input| self.input(inputs, slot, input),
            &mut host,
            context,
        )?;
        primitives.vertices.push_batch(invocations.count, |slot| context.batch.output(&inputs.shader.bound, slot))?;
        context.statistics.evaluation_invocations += invocations.count as u64;
        self.invocations.count = 0;
        Ok(())
    }

    fn input(&self, inputs: &Inputs, slot: usize, input: &Slot) -> Lanes {
        let [u, v] = &self.coordinates;
        let component = input.component as usize;
        let level = |levels: &[f32]| levels.get(component).map_or(0, |level| level.to_bits());
        match input.built_in {
            Some(BuiltIn::TessCoordinate) => match component {
                0 | 1 => self.coordinates[component],
                _ if inputs.domain == Domain::Triangles => {
                    Lanes::from_floats(|lane| 1.0 - u.float(lane) - v.float(lane))
                }
                _ => Lanes::ZERO,
            },
            Some(BuiltIn::OuterLevels) => self.invocations.words(|_, patch| level(&inputs.levels(patch).outer)),
            Some(BuiltIn::InnerLevels) => self.invocations.words(|_, patch| level(&inputs.levels(patch).inner)),
            Some(BuiltIn::PatchVertices) => {
                let points =
                    inputs.controlled.as_ref().map_or(inputs.patches.kind.corners(), |controlled| controlled.points);
                Lanes::splat(points as u32)
            }
            _ => inputs.of_points(&self.invocations, slot, &Lanes::ZERO),
        }
    }
}

struct EvaluationHost<'a> {
    inputs: &'a Inputs<'a>,
    invocations: &'a Invocations,
}

impl Host for EvaluationHost<'_> {
    fn vertex_input(&mut self, slot: usize, vertex: &Lanes) -> Lanes {
        self.inputs.of_points(self.invocations, slot, vertex)
    }
}
