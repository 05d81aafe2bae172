//! Runs one draw alone, or a part of it, and reports what becomes of each primitive and fragment.
//!
//! It takes the same steps as [`run`](super::run), one quad at a time, and looks at the targets between them.

use rdc_core::state::Rectangle;
use rdc_shader::Stage;

use super::{
    Draw, Fate, Framebuffer, Statistics,
    bins::BAND_ROWS,
    chunk::Chunk,
    colour::ColourTarget,
    depth_stencil::clamp_depth,
    fragment_shader::{Buffers, Shaded},
    interpolation::Fragments,
    plan::{FragmentStages, Plan},
    quads::{Coverage, Quads},
    rasteriser::{Queue, Scanner},
    setup::Binned,
    shape::Region,
    targets::{Band, Needs, Targets},
    tile::Tile,
    vertices::{Primitives, Shader, Source},
    workers::Worker,
};
use crate::{Lanes, Mask, Result, Storage, lanes_of, machine::Batch};

/// The part of a draw that is run. What is `None` is not narrowed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Focus {
    pub view: Option<u32>,
    /// Counted from 0 in the draw.
    pub instance: Option<u32>,
    /// The ID of an assembled primitive. It stands for all that later stages make of it.
    pub primitive: Option<u32>,
    /// The only pixels that are drawn. With `None`, no fragment is made.
    pub pixels: Option<Rectangle>,
}

/// The assembled primitive that something comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub view: u32,
    pub instance: u32,
    pub primitive: u32,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A primitive leaves a stage. Each of its vertices has a word for each of the stage's outputs.
    Shaded {
        origin: Origin,
        stage: Stage,
        vertices: Vec<Vec<u32>>,
    },
    /// A primitive of the last vertex stage has been set up. It is missed if it lies outside the focus's pixels.
    SetUp {
        origin: Origin,
        fate: Fate,
    },
    Fragment(Fragment),
}

/// One covered sample.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fragment {
    pub origin: Origin,
    pub pixel: [u32; 2],
    pub layer: u32,
    pub sample: u32,
    pub is_front: bool,
    /// A word for each of the fragment shader's outputs.
    pub outputs: Vec<u32>,
    /// The shader's, or else the primitive's.
    pub depth: f32,
    /// `None` if it passed.
    pub rejection: Option<Rejection>,
    pub before: Stored,
    pub after: Stored,
}

/// The first step that dropped a fragment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rejection {
    Discard,
    AlphaTest,
    /// The shader's sample mask, or alpha to coverage.
    Coverage,
    DepthBounds,
    Stencil,
    Depth,
}

/// What the targets hold at one sample.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stored {
    /// By target, as the draw's shader would read them.
    pub colours: Vec<Option<[u32; 4]>>,
    pub depth: Option<f32>,
    pub stencil: Option<u8>,
}

/// Every covered fragment is shaded, so a shader with early tests has its effects even where those fail.
pub fn inspect(
    draw: &Draw,
    framebuffer: &mut Framebuffer,
    storage: &mut Storage,
    focus: Focus,
    report: &mut dyn FnMut(Event),
) -> Result<()> {
    let targets = Targets::new(framebuffer)?;
    let plan = Plan::new(draw, &targets, storage, Some(focus.pixels.map_or(targets.region, Region::from)))?;
    let colours = (0..targets.colour.len()).map(|index| ColourTarget::new(draw, &targets, index).transpose());
    let mut inspector = Inspector { focus, targets: &targets, colours: colours.collect::<Result<_>>()?, report };
    let mut bands = match focus.pixels {
        Some(_) => targets.open(framebuffer, Needs { colours: u8::MAX, ..plan.needs() }),
        None => Vec::new(),
    };
    let worker =
        &mut Worker { batch: &mut Batch::default(), buffers: &mut Buffers::default(), storage, tick: &mut || {} };

    for chunk in plan.vertex.chunks().filter(|chunk| focus.reaches(chunk)) {
        let watch =
            &mut |shader: &Shader, primitives: &Primitives| inspector.report_stage(shader, primitives, chunk.view);
        let primitives = plan.vertex.run(&chunk, worker, &mut Statistics::default(), watch)?;
        let Some((primitives, stages)) = primitives.zip(plan.fragment.as_ref()) else { continue };
        let binned = Binned::with(&stages.rules, primitives, chunk.view, |setup| {
            for (index, origin) in focus.select(setup.primitives, chunk.view) {
                (inspector.report)(Event::SetUp { origin, fate: setup.add(index) });
            }
        });
        for band in bands.get_mut(binned.bins.bands.clone()).unwrap_or_default() {
            inspector.draw_band(stages, &binned, band, worker)?;
        }
    }
    Ok(())
}

impl Origin {
    fn new(source: Source, view: u32) -> Self {
        Self { view, instance: source.instance, primitive: source.id }
    }
}

impl Focus {
    fn reaches(self, chunk: &Chunk) -> bool {
        self.view.is_none_or(|view| view == chunk.view)
            && self.instance.is_none_or(|instance| chunk.instances.contains(&instance))
            && self.primitive.is_none_or(|id| chunk.part.ids.contains(&id))
    }

    /// The place and the origin of each primitive in focus.
    fn select(self, primitives: &Primitives, view: u32) -> impl Iterator<Item = (usize, Origin)> {
        primitives.sources.iter().map(move |&source| Origin::new(source, view)).enumerate().filter(
            move |(_, origin)| {
                self.instance.is_none_or(|instance| instance == origin.instance)
                    && self.primitive.is_none_or(|id| id == origin.primitive)
            },
        )
    }
}

struct Inspector<'a> {
    focus: Focus,
    targets: &'a Targets,
    colours: Vec<Option<ColourTarget>>,
    report: &'a mut dyn FnMut(Event),
}

impl Inspector<'_> {
    fn report_stage(&mut self, shader: &Shader, primitives: &Primitives, view: u32) {
        let program = shader.bound.program;
        let outputs = |&vertex| (0..program.outputs.len()).map(|slot| primitives.vertices.word(vertex, slot)).collect();
        for (index, origin) in self.focus.select(primitives, view) {
            let vertices = primitives.corners_of(index).iter().map(outputs).collect();
            (self.report)(Event::Shaded { origin, stage: program.stage, vertices });
        }
    }

    fn draw_band(
        &mut self,
        stages: &FragmentStages,
        binned: &Binned,
        band: &mut Band,
        worker: &mut Worker,
    ) -> Result<()> {
        let mut scanner = Scanner::new(stages);
        let mut entries = binned.bins.of_band(band.index);
        stages.shader.iter().for_each(|shader| worker.batch.load(shader));
        while !entries.is_empty() {
            let mut queue = Queue::default();
            entries = scanner.scan(binned, entries, band, &mut queue);
            for quad in queue.quads.chunks(1) {
                let quads = Quads::new(quad, &queue.shapes, stages.rules.samples.count, false);
                for sample in stages.invocations() {
                    let fragments = Fragments { stages, quads: &quads, sample };
                    let kept = fragments.run(band, worker)?;
                    let shaded = Shaded::new(&fragments, worker.batch);
                    fragments.samples().for_each(|sample| self.finish(&shaded, kept, sample, band, worker.buffers));
                }
            }
        }
        Ok(())
    }

    /// Tests and writes one sample of a quad's pixels. `kept` are the lanes that were not discarded.
    fn finish(&mut self, shaded: &Shaded, kept: Mask, sample: usize, band: &mut Band, buffers: &mut Buffers) {
        let Fragments { stages, quads, .. } = *shaded.fragments;
        let covered = quads.coverage[sample];
        let before: Vec<_> = lanes_of(covered).map(|lane| self.stored(quads, lane, sample, band)).collect();

        let shader_steps = [
            (Rejection::Discard, kept),
            (Rejection::AlphaTest, shaded.alpha_test()),
            (Rejection::Coverage, shaded.coverage(sample)),
        ];
        let left_by = |steps: &[(Rejection, Mask)]| steps.iter().fold(covered, |left, (_, passed)| left & passed);
        let is_early = stages.shader.as_ref().is_some_and(|shader| shader.program.modes.has_early_tests);
        let mut steps = Vec::from(shader_steps);
        if let Some(tests) = &stages.late_tests {
            let tested = if is_early { covered } else { left_by(&steps) };
            let passed = shaded.test_quad(tests, 0, sample, tested as u32, band);
            let tests = [
                (Rejection::DepthBounds, passed.bounds),
                (Rejection::Stencil, passed.stencil),
                (Rejection::Depth, passed.depth),
            ];
            let turn = if is_early { 0 } else { steps.len() };
            steps.splice(turn..turn, tests.map(|(test, passed)| (test, passed.into())));
        }
        let mut coverage = Coverage::default();
        coverage[sample] = left_by(&steps);
        shaded.write(&coverage, band, buffers);

        let shape = &quads.shapes()[0];
        let slots = stages.shader.as_ref().map_or(0, |shader| shader.program.outputs.len());
        let interpolated = shaded.interpolated_depths(&quads.quads[0], sample);
        for (lane, before) in lanes_of(covered).zip(before) {
            let written = stages.interface.outputs.depth.map(|slot| shaded.output(Some(slot)).float(lane));
            let fragment = Fragment {
                origin: Origin::new(shape.chunk.primitives.sources[shape.facet.primitive as usize], shape.chunk.view),
                pixel: quads.pixel(lane),
                layer: shape.facet.layer,
                sample: sample as u32,
                is_front: shape.facet.is_front,
                outputs: (0..slots).map(|slot| shaded.output(Some(slot))[lane]).collect(),
                depth: clamp_depth(written.unwrap_or(interpolated[lane]), &shape.facet),
                rejection: steps.iter().find(|(_, passed)| passed >> lane & 1 == 0).map(|&(step, _)| step),
                before,
                after: self.stored(quads, lane, sample, band),
            };
            (self.report)(Event::Fragment(fragment));
        }
    }

    fn stored(&self, quads: &Quads, lane: usize, sample: usize, band: &Band) -> Stored {
        let layer = quads.shapes()[0].facet.layer;
        let colour = |target: &ColourTarget| target.read(quads, sample, band).map(|channel: Lanes| channel[lane]);
        let [column, row] = quads.pixel(lane).map(|place| place as usize);
        let tile = Tile { column, row: row % BAND_ROWS };
        let Targets { depth, stencil, .. } = self.targets;
        let image = |samples: usize| layer as usize * samples + sample.min(samples - 1);
        Stored {
            colours: self.colours.iter().map(|target| target.as_ref().map(colour)).collect(),
            depth: depth.as_ref().and_then(|target| {
                Some(f32::from_le_bytes(tile.load(band.depth.get(image(target.samples))?, target.width)[0]))
            }),
            stencil: stencil.as_ref().and_then(|target| {
                Some(u8::from_le_bytes(tile.load(band.stencil.get(image(target.samples))?, target.width)[0]))
            }),
        }
    }
}
