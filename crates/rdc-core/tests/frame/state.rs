//! Snapshots, and state from damaged calls.

use proptest::{prelude::*, test_runner::RngSeed};
use rdc_core::{
    frame::{Frame, Writes},
    state::{States, Usage, passes},
};

use crate::support::{Packing, Parts, open};

#[test]
fn the_state_does_not_depend_on_what_was_asked_before() {
    for name in ["gl-steps", "vk-secondaries"] {
        let mut parts = Parts::of(name);
        let chunks = parts.original.frame_chunks();
        let [start, end] =
            [chunks.start, chunks.end - 1].map(|chunk| parts.original.chunk(chunk).header.offset as usize);
        let repeated = parts.stream[start..end].repeat(60);
        parts.stream.splice(start..end, repeated);
        let capture = open(parts.file(Packing::Raw));
        let frame = Frame::build(&capture);
        assert!(frame.last_eid() > 3000);

        let eids: Vec<_> = (1..=frame.last_eid()).step_by(97).chain([1023, 1024, 1025]).collect();
        let mut states = States::new(&capture);
        for &eid in eids.iter().rev() {
            let afresh = States::new(&capture).at(&capture, &frame, eid).unwrap();
            assert_eq!(
                format!("{:?}", states.at(&capture, &frame, eid).unwrap()),
                format!("{afresh:?}"),
                "{name} {eid}"
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn extreme_arguments_cause_no_panic(
        name in prop::sample::select(&["gl-quads", "gl-steps", "gl-feedback", "vk-quads", "vk-steps", "vk-compute"][..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..96_u64, prop::sample::select(&[0, 1, 255, 1 << 31, u32::MAX][..])), 1..40),
    ) {
        let mut parts = Parts::of(name);
        for (chunk, offset, value) in edits {
            let payload = parts.original.chunk(chunk.index(parts.original.chunk_ids().len()) as u32).header.payload;
            if payload.start + offset + 4 <= payload.end {
                parts.put((payload.start + offset) as usize, value);
            }
        }
        let capture = open(parts.file(Packing::Raw));
        let frame = Frame::build(&capture);
        let (usage, writes) = (Usage::of(&capture, &frame, &mut |_, _| true), Writes::of(&capture, &frame));
        for (resource, it) in usage.writes() {
            prop_assert!(frame.event(it.eid).is_some());
            prop_assert!(writes.read(&capture, resource, 0..64, it.eid + 1).is_none_or(|held| held.bytes.len() <= 64));
        }
        prop_assert!(passes(&capture, &frame).is_sorted_by(|a, b| a.last < b.first));
    }
}
