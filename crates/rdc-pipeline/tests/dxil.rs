//! Runs compute shaders as SPIR-V, and as the DXIL that another compiler made of that. Both must write the same.

use std::{fs, iter, sync::Arc};

use rdc_core::{
    contents::{Aspect, Dimension, Swizzle, TextureKind},
    format::Format,
    state::{Filter, Sampling},
};
use rdc_pipeline::{
    Backing, BufferView, Descriptor, Resources, Storage, Table,
    machine::{Dispatch, Program, dispatch},
    texture::{Shape, Texture, TextureView},
};
use rdc_shader::{
    Entry,
    translate::{Source, translate},
};

const THREADS: usize = 128;
/// Each thread has 64 words in each of the buffers that it writes.
const WRITTEN_BYTES: usize = THREADS * 64 * 4;
const R8G8B8A8_UNORM: u32 = 28;

/// For each thread, four floats from -4 to 4, and four words.
fn seeds(random: &mut fastrand::Rng) -> Vec<u8> {
    let word = |place| if place % 8 < 4 { (random.f32() * 8.0 - 4.0).to_bits() } else { random.u32(..) };
    (0..8 * THREADS).map(word).flat_map(u32::to_le_bytes).collect()
}

fn texture(random: &mut fastrand::Rng, format: Format) -> TextureView {
    let shape =
        Shape { kind: TextureKind::D2, format, window_depth: None, size: [8, 4, 1], mips: 3, layers: 2, samples: 1 };
    let mut texture = Texture::new(shape).unwrap();
    for mip in 0..shape.mips {
        texture.colour[0].layers_mut(mip, 0..shape.layers).into_iter().for_each(|layer| random.fill(layer));
    }
    TextureView {
        backing: Backing::Shared(Arc::new(texture)),
        format: None,
        aspect: Aspect::All,
        dimension: Some(Dimension::D2Array),
        mips: 0..shape.mips,
        layers: 0..shape.layers,
        swizzle: Swizzle::default(),
        min_lod: 0.0,
    }
}

/// By binding.
fn descriptors() -> Vec<Descriptor> {
    let random = &mut fastrand::Rng::with_seed(16);
    let format = Format::from_dxgi(R8G8B8A8_UNORM).unwrap();
    let buffer = |view| Descriptor { buffer: Some(view), ..Descriptor::default() };
    let written = |index| buffer(BufferView { backing: Backing::Stored(index), offset: 0, size: WRITTEN_BYTES });
    let mut sampling = Sampling::default();
    sampling.mag_filter = Filter::Linear;
    sampling.mip_filter = Some(Filter::Linear);
    vec![
        buffer(BufferView::of(seeds(random))),
        written(0),
        written(1),
        buffer(BufferView::of((0..32_u8).flat_map(|number| f32::from(number).to_le_bytes()).collect())),
        Descriptor { texture: Some(texture(random, format)), ..Descriptor::default() },
        Descriptor { sampling: Some(sampling), ..Descriptor::default() },
        Descriptor {
            format: Some(format),
            ..buffer(BufferView::of(iter::repeat_with(|| random.u8(..)).take(48).collect()))
        },
    ]
}

/// Gives the buffer of floats, and that of words.
fn run(file: &str) -> [Vec<u32>; 2] {
    let code = [fs::read(format!("../../tests/fixtures/dxil/{file}")).unwrap()];
    let shader = translate(Source::new(rdc_shader::language(&code[0]), &code, &Entry::default())).unwrap();
    let descriptors = descriptors();
    let bound = shader.resources.iter().map(|resource| descriptors[resource.binding.unwrap() as usize].clone());
    let tables = bound.map(|descriptor| Arc::new(Table(vec![(0, descriptor)]))).collect();
    let resources = &Resources { tables, ..Resources::default() };
    let program = &Program::compile(&shader, &|_| true).unwrap();
    let mut storage = Storage { buffers: vec![vec![0; WRITTEN_BYTES]; 2], ..Storage::default() };
    dispatch(&Dispatch { program, resources, groups: [2, 1, 1], first_group: [0; 3] }, &mut storage, &mut || {})
        .unwrap();
    [0, 1].map(|index| storage.buffers[index].as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

#[test]
fn dxil_writes_what_spirv_does() {
    let mut misses = Vec::new();
    for name in ["expressions", "flow", "textures", "widths"] {
        let [expected_floats, expected_words] = run(&format!("{name}.spv"));
        let [floats, words] = run(&format!("{name}.dxil"));
        assert!([&floats, &words].iter().all(|all| all.iter().filter(|&&word| word != 0).count() > THREADS), "{name}");
        for (index, pair) in iter::zip(floats, expected_floats).enumerate() {
            // Mesa has series of its own for some functions.
            let [actual, expected] = [pair.0, pair.1].map(f32::from_bits);
            if actual.is_nan() || (actual - expected).abs() > 1e-3 * expected.abs().max(1.0) {
                misses.push(format!(
                    "{name}: float {} of thread {} is {actual}, not {expected}",
                    index % 64,
                    index / 64
                ));
            }
        }
        for (index, (actual, expected)) in iter::zip(words, expected_words).enumerate() {
            if actual != expected {
                misses.push(format!(
                    "{name}: word {} of thread {} is {actual}, not {expected}",
                    index % 64,
                    index / 64
                ));
            }
        }
    }
    assert!(misses.is_empty(), "{} misses: {:#?}", misses.len(), &misses[..misses.len().min(40)]);
}
