#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    rdscope_fuzz::file_around(bytes).map(rdscope_fuzz::frame);
});
