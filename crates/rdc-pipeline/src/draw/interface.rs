//! The slots through which the shaders meet the rasteriser and the targets.

use std::array;

use rdc_shader::ir::{BuiltIn, Interpolation, SampledAt, Slot};

use super::{limits, link::source_of, vertices::Columns};
use crate::{Error, Result, machine::Program};

/// The outputs that hold red, green, blue and alpha.
pub type ColourSlots = [Option<usize>; 4];

pub struct Interface {
    pub vertex: VertexColumns,
    /// The fragment shader's, where it reads them.
    pub inputs: Vec<Input>,
    pub outputs: FragmentOutputs,
}

/// Where the last vertex stage's built-ins are, if it writes them.
pub struct VertexColumns {
    pub position: [Option<usize>; 4],
    pub point_size: Option<usize>,
    pub clip_distances: [Option<usize>; limits::DISTANCES],
    pub cull_distances: [Option<usize>; limits::DISTANCES],
    pub layer: Option<usize>,
    pub viewport: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Input {
    pub slot: usize,
    pub supply: Supply,
    pub component: usize,
    pub interpolation: Interpolation,
    pub sampled_at: SampledAt,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Supply {
    /// From a column of the vertices.
    Varying(usize),
    /// From a colour target.
    Target(usize),
    BuiltIn(BuiltIn),
    Zero,
}

/// The fragment shader's outputs that it writes.
#[derive(Default)]
pub struct FragmentOutputs {
    /// By target.
    pub colours: [ColourSlots; limits::COLOUR_TARGETS],
    pub second_colour: ColourSlots,
    pub depth: Option<usize>,
    pub stencil_reference: Option<usize>,
    pub sample_mask: Option<usize>,
}

impl Interface {
    /// `outputs` and `columns` are those of the last vertex stage.
    pub fn new(outputs: &[Slot], columns: &Columns, stream: u32, fragment: Option<&Program>) -> Result<Self> {
        let vertex = VertexColumns::new(outputs, columns, stream)?;
        let Some(fragment) = fragment else {
            return Ok(Self { vertex, inputs: Vec::new(), outputs: FragmentOutputs::default() });
        };
        let read = fragment.inputs.iter().enumerate().filter(|&(slot, _)| fragment.reads_input(slot));
        let column_of = |input| source_of(input, outputs, stream).and_then(|source| columns.of(source));
        let inputs = read.map(|(slot, input)| Input::new(slot, input, column_of(input))).collect();
        Ok(Self { vertex, inputs, outputs: FragmentOutputs::new(fragment) })
    }

    /// Whether the fragment shader asks to be run for each sample.
    pub fn shades_samples(&self) -> bool {
        self.inputs.iter().any(|input| {
            let names_sample = matches!(input.supply, Supply::BuiltIn(BuiltIn::SampleId | BuiltIn::SamplePosition));
            names_sample || matches!(input.supply, Supply::Target(_)) || input.sampled_at == SampledAt::Sample
        })
    }

    /// A bit for each colour target that the fragment shader reads.
    pub fn fetched_targets(&self) -> u8 {
        self.inputs.iter().fold(0, |targets, input| match input.supply {
            Supply::Target(target) => targets | 1 << target,
            _ => targets,
        })
    }
}

impl VertexColumns {
    fn new(outputs: &[Slot], columns: &Columns, stream: u32) -> Result<Self> {
        let is_distance = |slot: &Slot| matches!(slot.built_in, Some(BuiltIn::ClipDistance | BuiltIn::CullDistance));
        if outputs.iter().any(|slot| is_distance(slot) && slot.component as usize >= limits::DISTANCES) {
            return Err(Error::TooLarge { what: "clip or cull distances", limit: limits::DISTANCES as u64 });
        }
        let find = |built_in, component: usize| {
            let is_it = |slot: &Slot| slot.built_in == Some(built_in) && slot.component as usize == component;
            columns.of(outputs.iter().position(|slot| slot.stream == stream && is_it(slot))?)
        };
        Ok(Self {
            position: array::from_fn(|component| find(BuiltIn::Position, component)),
            point_size: find(BuiltIn::PointSize, 0),
            clip_distances: array::from_fn(|index| find(BuiltIn::ClipDistance, index)),
            cull_distances: array::from_fn(|index| find(BuiltIn::CullDistance, index)),
            layer: find(BuiltIn::Layer, 0),
            viewport: find(BuiltIn::ViewportIndex, 0),
        })
    }
}

impl Input {
    /// Whether it depends on where in its primitive a fragment is.
    #[inline(always)]
    pub fn is_interpolated(&self) -> bool {
        use BuiltIn::*;
        match self.supply {
            Supply::Varying(_) => self.interpolation != Interpolation::Flat,
            Supply::BuiltIn(built_in) => matches!(built_in, FragmentCoordinate | PointCoordinate | Barycentrics),
            _ => false,
        }
    }

    fn new(slot: usize, input: &Slot, column: Option<usize>) -> Self {
        let target = input.location.unwrap_or(0) as usize;
        let supply = match (column, input.built_in) {
            (Some(column), _) => Supply::Varying(column),
            (_, Some(BuiltIn::LastColour)) if target < limits::COLOUR_TARGETS => Supply::Target(target),
            (_, Some(built_in)) => Supply::BuiltIn(built_in),
            (None, None) => Supply::Zero,
        };
        let is_index = matches!(input.built_in, Some(BuiltIn::PrimitiveId | BuiltIn::Layer | BuiltIn::ViewportIndex));
        let interpolation = if is_index { Interpolation::Flat } else { input.interpolation };
        Self { slot, supply, component: input.component as usize, interpolation, sampled_at: input.sampled_at }
    }
}

impl FragmentOutputs {
    fn new(program: &Program) -> Self {
        let mut outputs = Self::default();
        for (slot, output) in program.outputs.iter().enumerate().filter(|&(slot, _)| program.writes_output(slot)) {
            let place = |colour: &mut ColourSlots| {
                if let Some(channel) = colour.get_mut(output.component as usize) {
                    *channel = Some(slot);
                }
            };
            match (output.built_in, output.location) {
                (Some(BuiltIn::EveryColour), _) => outputs.colours.iter_mut().for_each(place),
                (Some(BuiltIn::SecondColour), _) => place(&mut outputs.second_colour),
                (Some(BuiltIn::Depth | BuiltIn::StencilReference), _) if program.modes.has_early_tests => {}
                (Some(BuiltIn::Depth), _) => outputs.depth = Some(slot),
                (Some(BuiltIn::StencilReference), _) => outputs.stencil_reference = Some(slot),
                (Some(BuiltIn::SampleMask), _) if output.component == 0 => outputs.sample_mask = Some(slot),
                (None, Some(target)) => outputs.colours.get_mut(target as usize).into_iter().for_each(place),
                _ => {}
            }
        }
        outputs
    }
}
