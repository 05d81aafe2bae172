//! What must hold whatever is drawn. The scene `gl-rasterisation` holds each rule against a driver.

use rdc_core::{
    contents::{ImageIndex, TextureKind},
    format::Numeric,
    state::*,
};
use rdc_shader::{
    Scalar, Stage,
    ir::{self, Builder, BuiltIn, Expression, Slot},
};

use super::{
    Attachment, Attribute, AttributeSource, Draw, Framebuffer, Indices, Pipeline, Statistics, Wanted, Workers,
    inspect::{self, Focus, Fragment, Rejection},
    run,
};
use crate::{
    BufferView, Error, Resources, Result, Storage,
    texture::{Shape, Texture},
};

/// Neither is a whole number of tiles or bands.
const SIZE: [u32; 2] = [151, 99];
const PIXELS: u64 = SIZE[0] as u64 * SIZE[1] as u64;

/// Copies a vector from location 0 to location 0, and to the position.
fn passing(stage: Stage) -> ir::Shader {
    let mut builder = Builder::new(stage);
    for component in 0..4 {
        let slot = Slot { location: Some(0), ..Slot::new("", Scalar::Float(4), component) };
        let position = Slot { built_in: Some(BuiltIn::Position), location: None, ..slot.clone() };
        builder.shader.inputs.push(slot.clone());
        let value = builder.value(Expression::Input { slot: component, vertex: None });
        for output in [slot].into_iter().chain((stage == Stage::Vertex).then_some(position)) {
            builder.shader.outputs.push(output);
            builder.effect(Expression::Output { slot: builder.shader.outputs.len() as u32 - 1, vertex: None, value });
        }
    }
    builder.finish().unwrap()
}

fn draw_of(topology: Topology, positions: &[[f32; 4]], edit: impl FnOnce(&mut FixedFunction)) -> Draw {
    let mut fixed = FixedFunction::default();
    fixed.viewports.push(Viewport::default());
    fixed.viewports[0].area.value = Area { x: 0.0, y: 0.0, width: SIZE[0] as f32, height: SIZE[1] as f32 };
    fixed.viewports[0].scissor_test.value = false;
    fixed.blending.targets.push(TargetBlending::default());
    edit(&mut fixed);
    let wanted = Wanted { colours: 1, ..Wanted::default() };
    let buffer = BufferView::of(positions.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect());
    let format = rdc_core::format::Format::plain("R32G32B32A32", Numeric::Float);
    Draw {
        api: rdc_core::Api::Vulkan,
        pipeline: Pipeline::link(&[&passing(Stage::Vertex), &passing(Stage::Fragment)], wanted).unwrap().into(),
        resources: vec![Resources::default(); 2],
        work: rdc_core::frame::Draw { vertices: positions.len() as u32, instances: 1, ..Default::default() },
        draw_index: 0,
        topology,
        restart_index: None,
        indices: None,
        attributes: vec![Attribute {
            location: 0,
            source: AttributeSource::Buffer { buffer, stride: 16, format, divisor: None },
        }],
        fixed_function: fixed.into(),
        area: None,
        view_mask: 0,
        view_locations: Vec::new(),
        feedback: None,
    }
}

fn framebuffer(samples: u32) -> Framebuffer {
    let plain = rdc_core::format::Format::plain;
    let shape = Shape {
        kind: TextureKind::D2,
        format: plain("R32G32B32A32", Numeric::Float),
        window_depth: Some(plain("D24S8", Numeric::Unorm)),
        size: [SIZE[0], SIZE[1], 1],
        mips: 1,
        layers: 1,
        samples,
    };
    let whole = Some(Attachment { texture: 0, format: None, plane: 0, mip: 0, layers: 0..1, is_read_only: false });
    Framebuffer {
        textures: vec![Texture::new(shape).unwrap()],
        colour: vec![whole.clone()],
        depth: whole.clone(),
        stencil: whole,
        has_foreign_depths: false,
    }
}

fn run_on(draws: &[Draw], framebuffer: &mut Framebuffer) -> Vec<Result<Statistics>> {
    run(draws, framebuffer, &mut Storage::default(), &mut || {})
}

fn contents(framebuffer: &Framebuffer) -> Vec<Vec<u8>> {
    framebuffer.textures[0].images().map(|image| image.bytes().to_vec()).collect()
}

/// From -1 to 1.
fn random_numbers() -> impl FnMut() -> f32 {
    let mut seed = 1_u64;
    move || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 40) as f32 / (1 << 23) as f32 - 1.0
    }
}

fn count_in_stencil(fixed: &mut FixedFunction) {
    fixed.depth_stencil.stencil_test.value = true;
    fixed.depth_stencil.front.pass.value = StencilOp::IncrementAndWrap;
    fixed.depth_stencil.back.pass.value = StencilOp::IncrementAndWrap;
}

fn blend_and_test(fixed: &mut FixedFunction) {
    count_in_stencil(fixed);
    fixed.depth_stencil.depth_test.value = true;
    fixed.depth_stencil.depth_write.value = true;
    fixed.depth_stencil.depth_function.value = CompareOp::Greater;
    fixed.blending.targets[0].enabled.value = true;
    fixed.blending.targets[0].colour.destination.value = BlendFactor::SourceColour;
}

#[test]
fn a_mesh_covers_each_sample_once() {
    const SIDE: u32 = 50;
    let mut random = random_numbers();
    // Many corners lie on the centres of pixels, and the outermost lie past the guard band.
    let mut place = |line: u32, pixels: u32| match line {
        0 => -900.0,
        SIDE => 700.0,
        _ => ((line as f32 - 5.0) * 4.0 + 0.5 * random().round()) * 2.0 / pixels as f32 - 1.0,
    };
    let corner = |at: u32| [place(at % (SIDE + 1), SIZE[0]), place(at / (SIDE + 1), SIZE[1]), 0.5, 1.0];
    let corners: Vec<_> = (0..(SIDE + 1) * (SIDE + 1)).map(corner).collect();
    let strip = |row: u32| (0..=SIDE).flat_map(move |column| [row, row + 1].map(|row| row * (SIDE + 1) + column));
    let indices: Vec<_> = (0..SIDE).flat_map(|row| strip(row).chain([u32::MAX])).collect();

    let mut draw = draw_of(Topology::TriangleStrip, &corners, count_in_stencil);
    draw.work.is_indexed = true;
    draw.work.vertices = indices.len() as u32;
    draw.restart_index = Some(u32::MAX);
    draw.indices =
        Some(Indices { buffer: BufferView::of(indices.iter().flat_map(|it| it.to_le_bytes()).collect()), width: 4 });
    for samples in [1, 4, 16] {
        let mut framebuffer = framebuffer(samples);
        let statistics = run_on(&[draw.clone()], &mut framebuffer).remove(0).unwrap();
        assert_eq!(statistics.input_primitives, u64::from(2 * SIDE * SIDE));
        assert!(statistics.vertex_invocations < corners.len() as u64 * 11 / 10);
        assert_eq!(statistics.samples_passed, PIXELS * u64::from(samples));
        let stencil = framebuffer.textures[0].stencil.as_ref().unwrap();
        let image = |sample| stencil.image(ImageIndex { mip: 0, layer: 0, sample }).unwrap();
        assert!((0..samples).all(|sample| image(sample).bytes().iter().all(|&count| count == 1)));
    }
}

#[test]
fn neither_threads_nor_inspection_change_a_byte() {
    let mut random = random_numbers();
    let mut triangle = |size: f32| {
        let centre = [random(), random(), random().abs()];
        [(); 3].map(|()| {
            [
                centre[0] + size * random(),
                centre[1] + size * random(),
                centre[2] + size * random(),
                1.0 + size * random(),
            ]
        })
    };
    let positions: Vec<_> = (0..5000).flat_map(|index| triangle(if index % 200 == 0 { 1.5 } else { 0.05 })).collect();
    let draws =
        [Topology::Triangles, Topology::Lines, Topology::Points].map(|it| draw_of(it, &positions, blend_and_test));
    let on_threads = |threads| {
        let mut framebuffer = framebuffer(1);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        (pool.install(|| run_on(&draws, &mut framebuffer)), contents(&framebuffer))
    };
    let (outcomes, bytes) = on_threads(1);
    assert!(on_threads(4) == (outcomes.clone(), bytes.clone()));

    let mut inspected = framebuffer(1);
    let workers = &mut Workers { storage: &mut Storage::default(), tick: &mut || {} };
    for (draw, outcome) in draws.iter().zip(outcomes) {
        let reach = inspect::reach(draw, &inspected, workers).unwrap();
        let (mut passed, mut shaded, mut covered) = (0, 0, 0);
        let count = &mut |fragment: &Fragment| {
            assert!(reach.may_touch(fragment.pixel));
            shaded += 1;
            passed += u64::from(fragment.rejection.is_none());
        };
        inspect::shade(draw, &mut inspected, Focus::default(), None, workers, count).unwrap();
        inspect::cover(draw, &inspected, Focus::default(), workers, |_| covered += 1).unwrap();
        assert!(passed > 100 && passed == outcome.unwrap().samples_passed && covered == shaded);
    }
    assert!(contents(&inspected) == bytes);
}

#[test]
fn inspection_tells_what_became_of_each_fragment() {
    let half =
        |depths: [f32; 3]| [[-1.0, -1.0, depths[0], 1.0], [-1.0, 1.0, depths[1], 1.0], [1.0, -1.0, depths[2], 1.0]];
    let [a, b, c] = half([0.5; 3]);
    let positions = [[a, b, c], half([0.25; 3]), [a, c, b], half([2.0; 3]), half([0.75, 0.75, 1.25])].concat();
    let draw = draw_of(Topology::Triangles, &positions, |fixed| {
        blend_and_test(fixed);
        fixed.rasteriser.cull_mode.value = CullMode::Back;
    });
    let workers = &mut Workers { storage: &mut Storage::default(), tick: &mut || {} };
    let mut fragments_of = |primitive| {
        let mut seen = Vec::new();
        let see = &mut |it: &Fragment| {
            assert_eq!(it.pixel, [3, 41]);
            assert_eq!(it.rejection.is_some(), it.before == it.after);
            // Its depth is rounded to what the target can hold.
            assert!((f32::from_bits(it.colour(0)[2].unwrap()) - it.depth).abs() < 1e-7);
            seen.push((it.origin.primitive, it.rejection, it.after.stencil));
        };
        let focus = Focus { primitive, ..Focus::on_pixel([3, 41], 0) };
        inspect::shade(&draw, &mut framebuffer(1), focus, Some(0), workers, see).unwrap();
        seen
    };
    assert_eq!(fragments_of(None), [(0, None, Some(1)), (1, Some(Rejection::Depth), Some(1)), (4, None, Some(2))]);
    assert_eq!(fragments_of(Some(1)), [(1, None, Some(1))]);

    let reach = inspect::reach(&draw_of(Topology::Points, &[a], |_| ()), &framebuffer(1), workers).unwrap();
    assert!(!reach.may_touch([SIZE[0] / 2, SIZE[1] / 2]));
}

#[test]
fn no_number_makes_a_draw_panic() {
    use Topology::*;
    let numbers = [0.0, -0.0, 0.5, 1.0, 1.0, -1.0, 0.3, 300.0, 1e-42, 1e30, -3e38, f32::INFINITY, f32::NAN];
    let mut random = random_numbers();
    let mut number = || numbers[(random().abs() * 1e4) as usize % numbers.len()];
    let topologies = [Points, LineLoop, LineStripAdjacent, Triangles, TriangleFan, QuadStrip, TriangleStripAdjacent];
    let modes = [FillMode::Fill, FillMode::Lines, FillMode::Points, FillMode::Fill];
    let mut passed = 0;
    for round in 0..420 {
        let positions: Vec<_> = (0..60).map(|_| [number(), number(), number(), number()]).collect();
        let mut draw = draw_of(topologies[round % 7], &positions, |fixed| {
            blend_and_test(fixed);
            if round % 2 == 0 {
                fixed.viewports[0].area.value = Area { x: number(), y: number(), width: number(), height: number() };
                fixed.viewports[0].depth_range.value = [number(), number()];
            }
            let rasteriser = &mut fixed.rasteriser;
            rasteriser.fill_mode.value = modes[round / 7 % 4];
            rasteriser.line_mode.value = [LineMode::Default, LineMode::Bresenham, LineMode::Smooth][round % 3];
            rasteriser.conservative.value = if round % 5 == 0 { Conservative::Overestimate } else { Conservative::Off };
            rasteriser.extra_overestimation.value = number();
            rasteriser.depth_clip.value = round % 3 == 0;
            rasteriser.line_width.value = number();
            rasteriser.point_size.value = number();
            rasteriser.biases_fills.value = true;
            rasteriser.depth_bias.value = DepthBias { constant: number(), slope: number(), clamp: number() };
        });
        draw.api = rdc_core::Api::DECODED[round / 3 % 4];
        draw.work.vertices += 3;
        passed += run_on(&[draw], &mut framebuffer(1)).remove(0).unwrap().samples_passed;
    }
    assert!(passed > PIXELS);

    let mut endless = draw_of(Points, &[], |_| {});
    endless.work.vertices = u32::MAX;
    endless.work.instances = u32::MAX;
    assert!(matches!(run_on(&[endless], &mut framebuffer(1))[..], [Err(Error::TooLarge { what: "vertices", .. })]));
}
