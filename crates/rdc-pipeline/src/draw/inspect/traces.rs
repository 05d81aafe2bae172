//! One invocation of a draw's last shader, which was [compiled for tracing](crate::machine::Program::compile_for_tracing).

use super::{Focus, Origin, fragments::shade_and_follow};
use crate::{
    LANES, Result,
    draw::{Draw, Framebuffer, Workers, chunk::VertexStages, interpolation::Fragments},
    lanes_of,
    machine::{Event, Watch},
};

/// One of the fragments that [`shade`](super::shade) reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Followed {
    pub origin: Origin,
    pub pixel: [u32; 2],
    pub sample: u32,
    /// How many fragments like it come first. Tessellation and geometry shaders can cover a sample again and again.
    pub earlier: u32,
}

/// Looks for a fragment in each batch.
pub(super) struct Follower<'a> {
    followed: Followed,
    found: u32,
    observer: &'a mut dyn FnMut(Event),
}

impl Follower<'_> {
    /// No two quads of the batch share a sample.
    pub fn watch(&mut self, fragments: &Fragments, focus: Focus) -> Option<Watch<'_>> {
        let Followed { origin, pixel, sample, earlier } = self.followed;
        let quads = fragments.quads;
        let sample = fragments.samples().find(|&own| own == sample as usize)?;
        let lane = lanes_of(quads.coverage[sample]).find(|&lane| {
            let shape = quads.shape_of_lane(lane);
            quads.pixel(lane) == pixel && Origin::of(shape) == origin && focus.shows(shape)
        })?;
        self.found += 1;
        (self.found - 1 == earlier).then_some(Watch { lane, observer: self.observer })
    }
}

/// Draws as [`shade`](super::shade) does, and tells `observer` what one fragment's shader does.
pub fn trace_fragment(
    draw: &Draw,
    framebuffer: &mut Framebuffer,
    focus: Focus,
    followed: Followed,
    workers: &mut Workers,
    observer: &mut dyn FnMut(Event),
) -> Result<()> {
    let follower = Follower { followed, found: 0, observer };
    shade_and_follow(draw, framebuffer, focus, None, workers, &mut |_| (), Some(follower))
}

/// Shades the vertex at a place in the draw, beside its neighbours. `focus` names an instance and a view.
///
/// Gives false if the draw has no vertex there, as at a restart.
pub fn trace_vertex(
    draw: &Draw,
    place: u32,
    focus: Focus,
    workers: &mut Workers,
    observer: &mut dyn FnMut(Event),
) -> Result<bool> {
    let stages = VertexStages::new(draw, workers.storage)?;
    let own = place as usize % LANES;
    let first = place - own as u32;
    let places = first..draw.work.vertices.min(first.saturating_add(LANES as u32));
    let indices = stages.assembler(workers.storage).indices(places);
    if !matches!(indices.get(own), Some(Some(_))) {
        return Ok(false);
    }
    let watch = &mut Watch { lane: indices[..own].iter().flatten().count(), observer };
    let indices: Vec<_> = indices.into_iter().flatten().collect();
    let (instance, view) = (focus.instance.unwrap_or(0), focus.view.unwrap_or(0));
    workers.alone(|worker| stages.trace(&indices, instance, view, worker, watch)).map(|()| true)
}
