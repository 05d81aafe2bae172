//! A draw's rules for clipping, culling and coverage, in the form that setup and the rasteriser use.

use rdc_core::{
    Api,
    format::Format,
    state::{self, ClipOrigin, CullMode, DepthBias, FillMode, LineMode, Rasteriser, ViewLocation, Winding},
};

use super::{
    Draw,
    clipper::{self, Outcode},
    interface::VertexColumns,
    limits,
    samples::Samples,
    shape::{Corner, DEPTH, Planes, Region},
    targets::Targets,
    vertices::Kind,
    viewport::Viewport,
};
use crate::{Error, Result, texture::depth_steps};

pub struct Rules<'a> {
    pub api: Api,
    pub rasteriser: &'a Rasteriser,
    pub columns: &'a VertexColumns,
    pub samples: Samples,
    pub fill_mode: FillMode,
    /// Never the default.
    pub line_mode: LineMode,
    /// A primitive is dropped if all its vertices are outside one of these planes.
    pub rejecting: Outcode,
    /// A triangle is cut at these.
    pub clipping: Outcode,
    /// How many of the targets' layers the draw can reach.
    pub layers: u32,
    /// The width and the height of the targets.
    pub target_size: [i32; 2],
    /// Never empty.
    viewports: Vec<Viewport>,
    view_locations: &'a [ViewLocation],
    /// A front face has a positive area.
    is_front_positive: bool,
    culls_front: bool,
    culls_back: bool,
    bias: Option<DepthBias>,
    /// The least step of depth. `None` for floats, where that depends on the depth.
    depth_step: Option<f32>,
}

impl<'a> Rules<'a> {
    /// `kind` is that of the primitives that leave the last vertex stage. No pixel outside `focus` is drawn.
    pub fn new(
        draw: &'a Draw,
        columns: &'a VertexColumns,
        kind: Kind,
        targets: &Targets,
        focus: Option<Region>,
    ) -> Result<Self> {
        let Draw { api, fixed_function: fixed, .. } = draw;
        let rasteriser = &fixed.rasteriser;
        let fill_mode = rasteriser.fill_mode.value;
        if let FillMode::Unknown(number) = fill_mode {
            return Err(Error::Unsupported(format!("fill mode {number}")));
        }

        let is_multisampled = fixed.multisampling.enabled.value && targets.samples > 1;
        let line_mode = match rasteriser.line_mode.value {
            LineMode::Default | LineMode::Smooth if *api == Api::Gl && is_multisampled => LineMode::Rectangular,
            LineMode::Default if *api == Api::Vulkan => LineMode::Rectangular,
            LineMode::Default | LineMode::Unknown(_) => LineMode::Bresenham,
            mode => mode,
        };
        let draws_lines = kind == Kind::Lines || kind == Kind::Triangles && fill_mode == FillMode::Lines;
        let covers_pixels = draws_lines && matches!(line_mode, LineMode::Bresenham | LineMode::Smooth);
        let samples = Samples::new(fixed, *api, targets.samples, covers_pixels)?;

        let region = draw.area.map_or(targets.region, |area| targets.region.within(Region::from(area)));
        let drawn = focus.map_or(region, |focus| focus.within(region));
        let unset = [state::Viewport::default()];
        let stated = if fixed.viewports.is_empty() { &unset[..] } else { &fixed.viewports };
        let reached = if columns.viewport.is_none() && draw.view_locations.is_empty() { 1 } else { stated.len() };
        let viewports = stated[..reached].iter().map(|it| Viewport::new(it, rasteriser, *api, drawn)).collect();
        let is_layered = columns.layer.is_some() || draw.view_mask != 0;

        let depth_planes = if rasteriser.depth_clip.value { clipper::NEAR | clipper::FAR } else { 0 };
        let distances = (rasteriser.clip_distances.value % (1 << limits::DISTANCES)) << clipper::FIRST_CLIP_DISTANCE;
        // GL's rows run up the picture, unless its clip origin turns them over.
        let rows_run_up = *api == Api::Gl && rasteriser.clip_origin.value != ClipOrigin::PositiveY;
        let cull_mode = if rasteriser.culling.value { rasteriser.cull_mode.value } else { CullMode::None };
        let is_biased = match fill_mode {
            FillMode::Lines => rasteriser.biases_lines.value,
            FillMode::Points => rasteriser.biases_points.value,
            _ => rasteriser.biases_fills.value,
        };
        Ok(Self {
            api: *api,
            rasteriser,
            columns,
            samples,
            fill_mode,
            line_mode,
            rejecting: clipper::SIDES | depth_planes | distances | clipper::CULL_DISTANCES,
            clipping: clipper::GUARDS | depth_planes | distances,
            layers: if is_layered { targets.layers } else { 1 },
            target_size: if draw.api == Api::Gl { region.end } else { targets.region.end },
            viewports,
            view_locations: &draw.view_locations,
            is_front_positive: (rasteriser.front_face.value == Winding::CounterClockwise) == rows_run_up,
            culls_front: matches!(cull_mode, CullMode::Front | CullMode::Both),
            culls_back: matches!(cull_mode, CullMode::Back | CullMode::Both),
            bias: Some(rasteriser.depth_bias.value).filter(|bias| is_biased && *bias != DepthBias::default()),
            depth_step: targets.depth.as_ref().and_then(|target| depth_step(target.format, *api)),
        })
    }

    /// The viewport of a primitive, given the index that its shader chose.
    pub fn viewport(&self, chosen: u32, view: u32) -> &Viewport {
        let added = self.view_locations.get(view as usize).map_or(0, |location| location.viewport);
        self.viewports.get(chosen.saturating_add(added) as usize).unwrap_or(&self.viewports[0])
    }

    /// The layer of a primitive, given the one that its shader chose. Only D3D says what one out of range means.
    #[inline(always)]
    pub fn layer(&self, chosen: u32, view: u32) -> u32 {
        if self.layers == 1 {
            return 0;
        }
        let added = self.view_locations.get(view as usize).map_or(view, |location| location.layer);
        match chosen.saturating_add(added) {
            layer if layer < self.layers => layer,
            _ if matches!(self.api, Api::D3d11 | Api::D3d12) => 0,
            _ => self.layers - 1,
        }
    }

    #[inline(always)]
    pub fn is_front(&self, area: i64) -> bool {
        (area != 0) & ((area > 0) == self.is_front_positive)
    }

    #[inline(always)]
    pub fn culls(&self, is_front: bool) -> bool {
        is_front & self.culls_front | !is_front & self.culls_back
    }

    /// Whether a filled triangle is drawn.
    #[inline(always)]
    pub fn keeps(&self, area: i64) -> bool {
        (area != 0) & !self.culls(self.is_front(area))
    }

    /// What is added to a triangle's depth.
    #[inline(always)]
    pub fn depth_bias(&self, planes: &Planes, corners: &[Corner; 3]) -> f32 {
        let Some(bias) = self.bias else { return 0.0 };
        let step = self.depth_step.unwrap_or_else(|| {
            let exponent = |corner: &Corner| corner.terms[DEPTH].to_bits() & f32::INFINITY.to_bits();
            f32::from_bits(corners.iter().map(exponent).max().unwrap_or(0)) * f32::EPSILON
        });
        let sum = bias.constant * step + bias.slope * planes.across[DEPTH].abs().max(planes.down[DEPTH].abs());
        match bias.clamp {
            limit if limit > 0.0 => sum.min(limit),
            limit if limit < 0.0 => sum.max(limit),
            _ => sum,
        }
    }
}

/// D3D fixes the step. GL and Vulkan want one that rounding cannot lose, and allow twice as much.
fn depth_step(format: Format, api: Api) -> Option<f32> {
    let steps = if matches!(api, Api::D3d11 | Api::D3d12) { 1.0 } else { 2.0 };
    Some(steps / depth_steps(format)?)
}
