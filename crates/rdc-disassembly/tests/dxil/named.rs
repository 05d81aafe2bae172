//! A module with what only Microsoft's compiler writes: names, types, source, lines, and a descriptor from the heap.

use super::writer::{Block, text};

pub const SOURCE: &str = "cbuffer Scene : register(b2, space1) { float gain; row_major float2x3 turns[2]; };
[numthreads(1, 1, 1)] void tally() {
    RWStructuredBuffer<uint> counts = ResourceDescriptorHeap[7];
    counts.IncrementCounter();
}
";

/// The constants from 0 up to this are in the module, after its four functions.
const NUMBERS: u64 = 17;

fn number(number: u64) -> u64 {
    4 + number
}

pub fn container() -> Vec<u8> {
    let mut types = Block::default();
    let [void, float, int] = [(2, &[][..]), (3, &[]), (7, &[32])].map(|(code, fields)| types.record(code, fields));
    let pointer = types.record(8, &[int, 0]);
    let row = types.record(12, &[3, float]);
    let matrix = types.record(11, &[2, row]);
    let matrices = types.record(11, &[2, matrix]);
    let [handle, properties, scene] = [
        ("dx.types.Handle", &[0, pointer][..]),
        ("dx.types.ResourceProperties", &[0, int, int]),
        ("hostlayout.Scene", &[0, float, matrices]),
    ]
    .map(|(name, fields)| {
        types.unnumbered(19, &text(name));
        types.record(20, fields)
    });
    let scene_pointer = types.record(8, &[scene, 0]);
    let functions = [
        ("tally", &[0, void][..]),
        ("dx.op.createHandleFromHeap", &[0, handle, int, int, int, int]),
        ("dx.op.annotateHandle", &[0, handle, int, handle, properties]),
        ("dx.op.bufferUpdateCounter", &[0, int, int, handle, int]),
    ];

    let mut module = Block::default();
    let mut symbols = Block::default();
    let signatures = functions.map(|(_, fields)| types.record(21, fields));
    module.record(1, &[1]);
    module.nest(17, types);
    for (((name, _), signature), id) in functions.into_iter().zip(signatures).zip(0..) {
        module.record(8, &[signature, 0, (id > 0).into()]);
        symbols.record(1, &[vec![id], text(name)].concat());
    }

    let mut constants = Block::default();
    let mut add = |of, code, fields: &[u64]| {
        constants.unnumbered(1, &[of]);
        number(constants.record(code, fields))
    };
    (0..NUMBERS).for_each(|small| _ = add(int, 4, &[small << 1]));
    let [from_heap, annotate, count, structured_uav] = [218, 216, 70, 0x100c].map(|it| add(int, 4, &[it << 1]));
    let annotation = add(properties, 7, &[structured_uav, number(4)]);
    let [scene_value, scene_variable] = [scene, scene_pointer].map(|of| add(of, 3, &[]));
    module.nest(11, constants);
    let (metadata, function_scope) = metadata(scene_value, scene_variable);
    module.nest(15, metadata);
    module.nest(14, symbols);

    let first_result = scene_variable + 1;
    let calls = [
        (3, &[1, from_heap, number(7), number(0), number(0)][..]),
        (3, &[2, annotate, first_result, annotation]),
        (4, &[3, count, first_result + 1, number(1)]),
    ];
    let mut body = Block::default();
    for ((line, operands), result) in calls.into_iter().zip(first_result..) {
        body.record(34, &[0, 0].into_iter().chain(operands.iter().map(|id| result - id)).collect::<Vec<_>>());
        body.record(35, &[line, 5, function_scope, 0]);
    }
    body.record(10, &[]);
    module.nest(12, body);
    module.container()
}

/// Gives the block, and the scope of the function's locations. An operand is an ID plus 1.
fn metadata(scene_value: u64, scene_variable: u64) -> (Block, u64) {
    let mut block = Block::default();
    let n: Vec<u64> = (0..NUMBERS).map(|small| 1 + block.record(2, &[0, number(small)])).collect();
    let [function, scene_value, scene_variable] =
        [0, scene_value, scene_variable].map(|id| 1 + block.record(2, &[0, id]));
    let [tally, scene, gain, turns, path, source] =
        ["tally", "Scene", "gain", "turns", "tally.hlsl", SOURCE].map(|it| 1 + block.record(1, &text(it)));
    let file = 1 + block.record(16, &[0, path, 0]);
    let scope = 1 + block.record(21, &[0, file, tally, 0, file, 2]);

    let mut tuple = |members: &[u64]| 1 + block.record(3, members);
    let gain = tuple(&[n[6], gain, n[3], n[0], n[7], n[9]]);
    let matrix = tuple(&[n[2], n[3], n[1]]);
    let turns = tuple(&[n[6], turns, n[2], matrix, n[3], n[16], n[7], n[9]]);
    let members = tuple(&[n[0], gain, turns]);
    let buffer = tuple(&[n[0], scene_variable, scene, n[1], n[2], n[1], n[16], 0]);
    let buffers = tuple(&[buffer]);
    let group_size = tuple(&[n[1]; 3]);
    let properties = tuple(&[n[4], group_size]);
    let lists = [
        ("dx.typeAnnotations", tuple(&[n[0], scene_value, members])),
        ("dx.resources", tuple(&[0, 0, buffers, 0])),
        ("dx.entryPoints", tuple(&[function, tally, 0, 0, properties])),
        ("dx.source.contents", tuple(&[path, source])),
    ];
    for (name, member) in lists {
        block.unnumbered(4, &text(name));
        block.unnumbered(10, &[member - 1]);
    }
    (block, scope)
}
