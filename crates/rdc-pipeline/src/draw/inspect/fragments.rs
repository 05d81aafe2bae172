//! What becomes of each fragment, from its shader to the targets.

use wide::bytemuck::cast;

use super::{Focus, Origin, each_queue, traces::Follower};
use crate::{
    LANES, Mask, Result,
    draw::{
        Draw, Framebuffer, Workers,
        bins::BAND_ROWS,
        depth_stencil::clamp_depths,
        foreign,
        interpolation::Fragments,
        plan::FragmentStages,
        quad::{QuadMask, Texels, WHOLE_QUAD},
        quads::{Coverage, Quads},
        queue::Queue,
        shaded::Shaded,
        targets::{Band, Needs, Target, Targets},
        workers::Worker,
    },
    lanes_of,
    texture::{depth_steps, round_depth},
};

/// One covered sample.
#[non_exhaustive]
pub struct Fragment<'a> {
    pub origin: Origin,
    pub pixel: [u32; 2],
    pub sample: u32,
    /// It rises with each quad that the shader runs for.
    pub quad: u64,
    pub is_front: bool,
    /// The shader's or else the primitive's, as the depth test sees it.
    pub depth: f32,
    /// `None` if it passed.
    pub rejection: Option<Rejection>,
    pub before: Stored,
    pub after: Stored,
    shaded: &'a Shaded<'a>,
    lane: usize,
}

impl Fragment<'_> {
    /// A word of one of the shader's outputs.
    pub fn output(&self, slot: usize) -> u32 {
        self.shaded.output(Some(slot))[self.lane]
    }

    /// The shader's colour for a target. A channel that it does not write is `None`.
    pub fn colour(&self, target: usize) -> [Option<u32>; 4] {
        let slots = self.shaded.fragments.stages.interface.outputs.colours.get(target).copied().unwrap_or_default();
        slots.map(|slot| slot.map(|slot| self.output(slot)))
    }

    /// The shader's own stencil reference, if it has one.
    pub fn stencil_reference(&self) -> Option<u32> {
        self.shaded.fragments.stages.interface.outputs.stencil_reference.map(|slot| self.output(slot))
    }
}

/// The first step that dropped a fragment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    Discard,
    AlphaTest,
    /// The shader's sample mask, or alpha to coverage.
    Coverage,
    DepthBounds,
    Stencil,
    Depth,
}

/// What one sample holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stored {
    /// The texel's bytes, and then zeros.
    pub colour: Option<[u8; 32]>,
    pub depth: Option<f32>,
    pub stencil: Option<u8>,
}

impl Stored {
    pub(crate) fn colour_of(texel: &[u8]) -> Option<[u8; 32]> {
        let mut bytes = [0; 32];
        bytes.get_mut(..texel.len())?.copy_from_slice(texel);
        Some(bytes)
    }
}

/// Draws into `framebuffer`. `watched` is the colour target whose texels are reported.
///
/// Every covered fragment is shaded, so a shader with early tests has its effects even where those fail.
pub fn shade(
    draw: &Draw,
    framebuffer: &mut Framebuffer,
    focus: Focus,
    watched: Option<usize>,
    workers: &mut Workers,
    report: &mut dyn FnMut(&Fragment),
) -> Result<()> {
    shade_and_follow(draw, framebuffer, focus, watched, workers, report, None)
}

pub(super) fn shade_and_follow(
    draw: &Draw,
    framebuffer: &mut Framebuffer,
    focus: Focus,
    watched: Option<usize>,
    workers: &mut Workers,
    report: &mut dyn FnMut(&Fragment),
    follower: Option<Follower>,
) -> Result<()> {
    let targets = Targets::new(framebuffer)?;
    let plan = focus.plan(draw, &targets, workers.storage)?;
    let watched = watched.and_then(|index| Some((index, targets.colour.get(index)?.as_ref()?)));
    let needs = plan.needs();
    let colours = needs.colours | watched.map_or(0, |(index, _)| 1 << index);
    let mut bands = targets.open(framebuffer, Needs { colours, ..needs });
    let mut inspector = Inspector { focus, targets: &targets, watched, report, follower, quads: 0, before: Vec::new() };
    workers.alone(|worker| {
        focus.each_chunk(&plan, worker, |stages, binned, worker| {
            stages.shader.iter().for_each(|shader| worker.batch.load(shader));
            bands.get_mut(binned.bins.bands.clone()).unwrap_or_default().iter_mut().try_for_each(|band| {
                each_queue(stages, binned, band, |queue, band| inspector.shade_queue(stages, queue, band, worker))
            })
        })
    })
}

struct Inspector<'a, 'f> {
    focus: Focus,
    targets: &'a Targets,
    watched: Option<(usize, &'a Target)>,
    report: &'a mut dyn FnMut(&Fragment),
    follower: Option<Follower<'f>>,
    /// Those that have been shaded.
    quads: u64,
    /// By sample, and then by lane.
    before: Vec<Stored>,
}

/// The steps that one sample of a batch meets, in order, each with the lanes that it lets through.
type Steps = [(Rejection, Mask); 6];

impl Inspector<'_, '_> {
    fn shade_queue(
        &mut self,
        stages: &FragmentStages,
        queue: &Queue,
        band: &mut Band,
        worker: &mut Worker,
    ) -> Result<()> {
        let mut rest = &queue.quads[..];
        while !rest.is_empty() {
            // No two share a sample, so the targets before and after the batch are those before and after each.
            let quads = Quads::new(rest, &queue.shapes, stages.rules.samples.count, true);
            rest = &rest[quads.quads.len()..];
            for sample in stages.invocations() {
                let fragments = Fragments { stages, quads: &quads, sample };
                let mut watch = self.follower.as_mut().and_then(|follower| follower.watch(&fragments, self.focus));
                let kept = fragments.trace(band, worker, watch.as_mut())?;
                let shaded = Shaded::new(&fragments, worker.batch);
                self.read_before(&fragments, band);
                let mut coverage = Coverage::default();
                let mut steps = Vec::new();
                for sample in fragments.samples() {
                    let own = self.test(&shaded, kept, sample, band);
                    coverage[sample] = left_by(quads.coverage[sample], &own);
                    steps.push((sample, own));
                }
                shaded.write(&coverage, band, &mut worker.buffers.colour);
                self.report_batch(&shaded, &steps, band);
            }
        }
        (worker.tick)();
        Ok(())
    }

    /// Runs the tests on one sample of a batch. `kept` are the lanes that were not discarded.
    fn test(&self, shaded: &Shaded, kept: Mask, sample: usize, band: &mut Band) -> Steps {
        let Fragments { stages, quads, .. } = *shaded.fragments;
        let covered = quads.coverage[sample];
        let own = [
            (Rejection::Discard, kept),
            (Rejection::AlphaTest, shaded.alpha_test()),
            (Rejection::Coverage, shaded.coverage(sample)),
        ];
        let is_early = stages.shader.as_ref().is_some_and(|shader| shader.program.modes.has_early_tests);
        let tested = if is_early { covered } else { left_by(covered, &own) };

        let mut fixed = [Rejection::DepthBounds, Rejection::Stencil, Rejection::Depth].map(|step| (step, 0));
        for index in 0..quads.quads.len() {
            let lanes = (tested >> (4 * index)) as QuadMask & WHOLE_QUAD;
            let depths = self.depths(shaded, index, sample).into();
            let passed =
                stages.late_tests.as_ref().map(|tests| shaded.test_quad(tests, index, sample, lanes, depths, band));
            let masks = passed.map_or([lanes; 3], |passed| [passed.bounds, passed.stencil, passed.depth]);
            fixed.iter_mut().zip(masks).for_each(|((_, all), mask)| *all |= Mask::from(mask) << (4 * index));
        }
        let [[a, b, c], [d, e, f]] = if is_early { [fixed, own] } else { [own, fixed] };
        [a, b, c, d, e, f]
    }

    /// Those of one sample in the batch's quad `index`, as the depth test sees them.
    fn depths(&self, shaded: &Shaded, index: usize, sample: usize) -> [f32; 4] {
        let quads = shaded.fragments.quads;
        let facet = &quads.shape(&quads.quads[index]).facet;
        let depths = clamp_depths(shaded.depths(index, sample), facet).to_array();
        let Some(target) = &self.targets.depth else { return depths };
        std::array::from_fn(|pixel| {
            let depth = round_depth(depths[pixel], target.format);
            let stored =
                self.before[sample * LANES + 4 * index + pixel].depth.filter(|_| self.targets.has_foreign_depths);
            stored.map_or(depth, |stored| foreign::meet(depth, stored, facet, depth_steps(target.format)))
        })
    }

    fn read_before(&mut self, fragments: &Fragments, band: &Band) {
        self.before.resize(fragments.samples().end * LANES, Stored::default());
        for sample in fragments.samples() {
            for lane in lanes_of(fragments.quads.coverage[sample]) {
                self.before[sample * LANES + lane] = self.stored(fragments.quads, lane, sample, band);
            }
        }
    }

    fn report_batch(&mut self, shaded: &Shaded, steps: &[(usize, Steps)], band: &Band) {
        let quads = shaded.fragments.quads;
        for (index, quad) in quads.quads.iter().enumerate() {
            let shape = quads.shape(quad);
            self.quads += 1;
            for (sample, steps) in steps.iter().filter(|_| self.focus.shows(shape)) {
                let depths = self.depths(shaded, index, *sample);
                for lane in lanes_of(quads.coverage[*sample] & Mask::from(WHOLE_QUAD) << (4 * index)) {
                    let fragment = Fragment {
                        origin: Origin::of(shape),
                        pixel: quads.pixel(lane),
                        sample: *sample as u32,
                        quad: self.quads,
                        is_front: shape.facet.is_front,
                        depth: depths[lane % 4],
                        rejection: steps.iter().find(|(_, passed)| passed >> lane & 1 == 0).map(|&(step, _)| step),
                        before: self.before[sample * LANES + lane],
                        after: self.stored(quads, lane, *sample, band),
                        shaded,
                        lane,
                    };
                    (self.report)(&fragment);
                }
            }
        }
    }

    fn stored(&self, quads: &Quads, lane: usize, sample: usize, band: &Band) -> Stored {
        let layer = quads.shapes()[0].facet.layer as usize;
        let image = |target: &Target| layer * target.samples + sample.min(target.samples - 1);
        let first_pixel = quads.quads[lane / 4].first_pixel();
        let [column, row] = quads.pixel(lane).map(|place| place as usize);
        Stored {
            colour: self.watched.and_then(|(index, target)| {
                let size = target.format.block_bytes() as usize;
                let start = (row % BAND_ROWS * target.width + column) * size;
                Stored::colour_of(band.colour[index].get(image(target))?.get(start..start + size)?)
            }),
            depth: self.targets.depth.as_ref().and_then(|target| {
                let pairs = Texels::<8>::new(first_pixel, target.width).load(band.depth.get(image(target))?);
                Some(cast::<_, [f32; 4]>(pairs)[lane % 4])
            }),
            stencil: self.targets.stencil.as_ref().and_then(|target| {
                let pairs = Texels::<2>::new(first_pixel, target.width).load(band.stencil.get(image(target))?);
                Some(pairs.as_flattened()[lane % 4])
            }),
        }
    }
}

fn left_by(covered: Mask, steps: &[(Rejection, Mask)]) -> Mask {
    steps.iter().fold(covered, |left, (_, passed)| left & passed)
}
