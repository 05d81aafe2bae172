//! Workgroups, atomics, budgets, and tracing one thread.

use rdc_shader::{
    SourceLine, Stage,
    ir::{Atomic, AtomicOperation, Binary, BuiltIn},
};

use super::*;
use crate::Error;

fn compute(group_size: [u32; 3]) -> Builder {
    let mut builder = Builder::new(Stage::Compute);
    builder.shader.modes.group_size = group_size;
    builder
}

fn built_in(builder: &mut Builder, built_in: BuiltIn, component: u32) -> Value {
    let value = input(builder);
    let slot = builder.shader.inputs.last_mut().unwrap();
    slot.built_in = Some(built_in);
    slot.component = component;
    value
}

fn store(builder: &mut Builder, memory: Memory, index: Value, value: Value) {
    let offset = builder.binary_with(Binary::Multiply, index, 4);
    builder.effect(Expression::Store { memory, offset, bytes: 4, value });
}

fn count(builder: &mut Builder, memory: Memory) -> Value {
    let value = [builder.constant(1), Builder::ZERO];
    let atomic = Box::new(Atomic { operation: AtomicOperation::Add, is_wide: false, value, expected: value });
    builder.value(Expression::Atomic { memory, offset: Builder::ZERO, atomic })
}

/// Gives the contents of a buffer of so many words.
fn run(builder: Builder, groups: [u32; 3], words: usize, tick: crate::Tick) -> Result<Vec<u8>> {
    let mut storage = Storage { buffers: vec![vec![0; words * 4]], ..Storage::default() };
    let (program, resources) = (&compile(builder), &resources([stored(0, words * 4)]));
    dispatch(&Dispatch { program, resources, groups, first_group: [0; 3] }, &mut storage, tick)?;
    Ok(storage.buffers.remove(0))
}

#[test]
fn a_barrier_waits_for_every_batch_of_a_group() {
    let mut builder = compute([1000, 1, 1]);
    builder.shader.shared_bytes = 4000;
    let memory = buffer(&mut builder, Kind::Buffer, Builder::ZERO);
    let (local, global) =
        (built_in(&mut builder, BuiltIn::LocalIndex, 0), built_in(&mut builder, BuiltIn::GlobalId, 0));
    store(&mut builder, Memory::Shared, local, global);
    builder.effect(Expression::Barrier);
    let backwards = builder.binary_with(Binary::Multiply, local, 4_u32.wrapping_neg());
    let offset = builder.binary_with(Binary::Add, backwards, 3996);
    let mirrored = builder.value(Expression::Load { memory: Memory::Shared, offset, bytes: 4 });
    store(&mut builder, memory, global, mirrored);
    assert_eq!(run(builder, [2, 1, 1], 2000, &mut || {}), Ok(bytes_of((0..1000).rev().chain((1000..2000).rev()))));
}

#[test]
fn small_groups_share_a_batch_and_count_in_order() {
    let mut builder = compute([3, 2, 1]);
    let memory = buffer(&mut builder, Kind::Buffer, Builder::ZERO);
    let [x, y] = [0, 1].map(|axis| built_in(&mut builder, BuiltIn::GlobalId, axis));
    let row = builder.binary_with(Binary::Multiply, y, 100);
    let (place, ticket) = (builder.binary(Binary::Add, row, x), count(&mut builder, memory));
    let index = builder.binary_with(Binary::Add, ticket, 1);
    store(&mut builder, memory, index, place);
    let places = (0..15)
        .flat_map(|group| (0..6).map(move |local| (group / 5 * 2 + local / 3) * 100 + group % 5 * 3 + local % 3));
    assert_eq!(run(builder, [5, 3, 1], 91, &mut || {}), Ok(bytes_of([90].into_iter().chain(places))));
}

#[test]
fn a_subgroup_is_32_invocations_of_one_group() {
    let mut builder = compute([40, 1, 1]);
    let memory = buffer(&mut builder, Kind::Buffer, Builder::ZERO);
    let global = built_in(&mut builder, BuiltIn::GlobalId, 0);
    let place = built_in(&mut builder, BuiltIn::SubgroupInvocation, 0);
    let (truth, invocation) = (builder.constant(u32::MAX), builder.binary_with(Binary::Xor, place, 1));
    let ballot = builder.value(Expression::Ballot(truth));
    let neighbour = builder.value(Expression::Shuffle { value: global, invocation });
    let both = builder.binary(Binary::Xor, ballot, neighbour);
    store(&mut builder, memory, global, both);
    let expected = (0..80).map(|global| global ^ 1 ^ if global % 40 < 32 { u32::MAX } else { 0xff });
    assert_eq!(run(builder, [2, 1, 1], 80, &mut || {}), Ok(bytes_of(expected)));
}

#[test]
fn endless_loops_and_huge_dispatches_are_stopped() {
    let mut builder = compute([128, 1, 1]);
    builder.begin_loop();
    builder.effect(Expression::Barrier);
    builder.end();
    let mut ticks = 0;
    let outcome = run(builder, [1; 3], 0, &mut || ticks += 1);
    assert!(matches!(outcome, Err(Error::Endless { stage: Stage::Compute, .. })) && ticks > 8);
    for (size, groups) in [([1; 3], [u32::MAX; 3]), ([1025, 1, 1], [1; 3])] {
        assert!(matches!(run(compute(size), groups, 0, &mut || {}), Err(Error::TooLarge { .. })));
    }
}

#[test]
fn one_thread_of_one_group_is_traced() {
    let mut builder = compute([100, 1, 1]);
    let memory = buffer(&mut builder, Kind::Buffer, Builder::ZERO);
    let line = SourceLine { file: 0, line: 7 };
    builder.begin_function("main");
    builder.line(line);
    let global = built_in(&mut builder, BuiltIn::GlobalId, 0);
    builder.name("id", Scalar::Uint(4), vec![global]);
    store(&mut builder, memory, global, global);
    builder.end();

    let program = &Program::compile_for_tracing(&builder.finish().unwrap()).unwrap();
    let dispatch =
        Dispatch { program, resources: &resources([stored(0, 404)]), groups: [3, 1, 1], first_group: [0; 3] };
    let mut storage = Storage { buffers: vec![vec![0; 404]], ..Storage::default() };
    let mut expected = vec![
        Event::Return,
        Event::OutOfRange { target: Target::Buffer { resource: 0, element: 0, offset: 680 }, is_write: true },
        Event::Name { name: "id", scalar: Scalar::Uint(4), words: &[170] },
        Event::Line(line),
        Event::Call { function: "main" },
    ];
    let mut statements = Vec::new();
    let observer = &mut |event: Event| match event {
        Event::Statement { site, results } => statements.push((site, results.to_vec())),
        _ => assert_eq!(Some(event), expected.pop()),
    };
    trace_group(&dispatch, [1, 0, 0], &mut storage, &mut Watch { lane: 70, observer }).unwrap();
    assert_eq!(expected, []);
    assert_eq!(statements, [(2, vec![170]), (3, vec![]), (4, vec![680]), (5, vec![])]);
    assert_eq!(storage.buffers[0], bytes_of([0; 100].into_iter().chain([100])));
}
