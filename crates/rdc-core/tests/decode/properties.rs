use std::{fs, ops::ControlFlow, sync::LazyLock};

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use rdc_core::{Blob, Capture, Container, Opening};

use crate::support::*;

#[path = "../../../../fuzz/exercise.rs"]
mod exercise;

static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let stem = |entry: fs::DirEntry| Some(entry.file_name().to_str()?.strip_suffix(".rdc")?.to_owned());
    let mut names: Vec<_> = fs::read_dir(FIXTURES).unwrap().flatten().filter_map(stem).collect();
    names.sort();
    names
});

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(0x5244_4f43),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn reading_piecewise_equals_reading_whole(
        packing in select(&PACKINGS[..]),
        size in 0..12 * MIB,
        pieces in vec((any::<Index>(), 0..200 * KIB), 1..20),
    ) {
        let mut parts = Parts::of("gl-quads");
        parts.add_buffer(&echoing_bytes(size));
        let capture = open(parts.file(packing));
        prop_assert_eq!(problems(&capture), []);
        for (start, length) in pieces {
            let start = start.index(parts.stream.len());
            let expected = &parts.stream[start..parts.stream.len().min(start + length)];
            let blob = Blob { offset: start as u64, size: expected.len() as u64 };
            prop_assert!(capture.bytes(blob).unwrap() == expected);
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn opening_chunk_by_chunk_equals_opening_at_once(name in select(&NAMES[..]), place: Index, byte: u8) {
        let mut file = fixture(&name);
        *place.get_mut(&mut file) = byte;
        let Ok(whole) = Capture::open(file.clone()) else { return Ok(()) };
        let mut opening = Opening::new(Container::read(file).unwrap()).unwrap();
        while !opening.advance(&mut |_| ControlFlow::Continue(()), &|| true).unwrap() {}
        let stepwise = opening.finish();
        prop_assert_eq!((stepwise.chunk_ids(), problems(&stepwise)), (whole.chunk_ids(), problems(&whole)));
    }

    #[test]
    fn any_cut_ends_without_a_panic_and_is_noticed(name in select(&NAMES[..]), length in any::<Index>()) {
        let mut file = fixture(&name);
        file.truncate(length.index(open(fixture(&name)).container().sections[0].stored.end as usize));
        prop_assert!(!exercise::file(&file));
    }

    #[test]
    fn any_flipped_file_ends_without_a_panic(name in select(&NAMES[..]), flips in vec((any::<Index>(), 0..8_u8), 1..4)) {
        let mut file = fixture(&name);
        flips.into_iter().for_each(|(place, bit)| *place.get_mut(&mut file) ^= 1_u8 << bit);
        exercise::file(&file);
    }

    #[test]
    fn any_changed_stream_ends_without_a_panic(
        name in select(&NAMES[..]),
        changes in vec((any::<Index>(), select(&[0_u8, 1, 0x40, 0x7f, 0x80, 0xff][..])), 1..200),
    ) {
        let mut parts = Parts::of(&name);
        changes.into_iter().for_each(|(place, byte)| *place.get_mut(&mut parts.stream) = byte);
        exercise::file(&parts.file(Packing::Raw));
    }
}

#[test]
fn every_fixture_decodes_whole() {
    for name in NAMES.iter() {
        assert!(exercise::file(&fixture(name)), "{name}");
    }
}

#[test]
fn what_the_fuzzers_found_stays_fixed() {
    let targets =
        [("file", exercise::file as fn(&[u8]) -> bool), ("stream", exercise::stream), ("chunk", exercise::chunk)];
    for entry in fs::read_dir(format!("{FIXTURES}/../../fuzz/found")).unwrap().map(Result::unwrap) {
        // The `cpu` device's tests run the other targets.
        for (_, run) in targets.iter().filter(|target| entry.file_name().to_str().unwrap().starts_with(target.0)) {
            run(&fs::read(entry.path()).unwrap());
        }
    }
}
