//! Quads, discards, descriptors, and what the compiler leaves out.

use rdc_shader::{
    Stage,
    ir::{Axis, Binary, Unary},
};

use super::*;

#[test]
fn discarded_fragments_serve_derivatives_but_neither_write_nor_loop() {
    let mut builder = Builder::new(Stage::Fragment);
    let (lane, memory) = (input(&mut builder), buffer(&mut builder, Kind::Buffer, Builder::ZERO));
    let is_odd = builder.binary_with(Binary::And, lane, 1);
    builder.begin_if(is_odd);
    builder.effect(Expression::Discard);
    builder.end();
    builder.effect(Expression::Store { memory, offset: lane, bytes: 1, value: lane });
    let square = builder.binary(Binary::Multiply, lane, lane);
    let value = builder.unary(Unary::SignedToFloat, square);
    for (axis, is_fine) in [(Axis::X, true), (Axis::X, false), (Axis::Y, true)] {
        let change = builder.value(Expression::Derivative { axis, is_fine, value });
        output(&mut builder, change);
    }
    let label = builder.begin_loop();
    builder.effect(Expression::Store { memory, offset: lane, bytes: 1, value: lane });
    let is_even = builder.binary_with(Binary::Equal, is_odd, 0);
    builder.break_if(is_even, label);
    builder.end();

    let (program, resources) = (compile(builder), resources([stored(0, 8)]));
    let mut storage = Storage { buffers: vec![vec![9; 8]], ..Storage::default() };
    let bound = program.bind(&resources);
    let mut batch = loaded(&bound, &[lane_numbers()], Batch::default());
    assert_eq!(batch.run(&bound, Active { live: 0xef, helpers: 0x10 }, &mut storage, &mut ()), Ok(0x45));
    assert_eq!(storage.buffers[0], [0, 9, 2, 9, 9, 9, 6, 9]);
    assert_eq!([0, 1, 2].map(|slot| batch.output(&bound, slot).float(6)), [49.0 - 36.0, 25.0 - 16.0, 36.0 - 16.0]);
    assert!(program.can_discard() && program.needs_quads() && program.has_effects());
}

#[test]
fn each_lane_reads_its_own_descriptor_and_address() {
    let mut builder = Builder::new(Stage::Vertex);
    let lane = input(&mut builder);
    let chosen = buffer(&mut builder, Kind::Buffer, lane);
    let second = Memory::Buffer(Handle { resource: 0, element: builder.constant(1) });
    for memory in [chosen, second, Memory::Address([lane, Builder::ZERO])] {
        let word = builder.value(Expression::Load { memory, offset: Builder::ZERO, bytes: 1 });
        output(&mut builder, word);
    }
    let program = compile(builder);
    let mut resources = resources([BufferView::of(vec![5]), stored(0, 1)]);
    resources.addressed = vec![(1, BufferView::of(vec![7, 8]))];
    let bound = program.bind(&resources);
    let mut batch = loaded(&bound, &[lane_numbers()], Batch::default());
    batch.run(&bound, EVERY_LANE, &mut Storage { buffers: vec![vec![6]], ..Storage::default() }, &mut ()).unwrap();
    assert_eq!([0, 1, 2].map(|slot| &batch.output(&bound, slot)[..4]), [[5, 6, 0, 0], [6; 4], [0, 7, 8, 0]]);
}

#[test]
fn an_unwanted_output_takes_its_inputs_and_resources_with_it() {
    let mut builder = Builder::new(Stage::Vertex);
    let (kept, offset) = (input(&mut builder), input(&mut builder));
    let memory = buffer(&mut builder, Kind::Constants, Builder::ZERO);
    let dropped = builder.value(Expression::Load { memory, offset, bytes: 4 });
    output(&mut builder, kept);
    output(&mut builder, dropped);
    builder.shader.outputs[0].location = Some(0);
    let program = Program::compile(&builder.finish().unwrap(), &|slot| slot.location.is_some()).unwrap();
    assert_eq!([0, 1].map(|slot| program.reads_input(slot)), [true, false]);
    assert_eq!([0, 1].map(|slot| program.writes_output(slot)), [true, false]);
    assert_eq!(program.access(0), Access::None);
}
